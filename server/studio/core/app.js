// The router: #/PAGE/A/B calls that page's mount(root, ["A", "B"]), which returns its clean-up.

import { el, fill } from "./dom.js";
import { empty, failure, loading } from "./states.js";

const PAGES = new Map([
  ["watch", () => import("../watch/page.js")],
  ["author", () => import("../author/page.js")],
  ["negotiate", () => import("../negotiate/page.js")],
]);
const main = document.getElementById("page");
let mounted = Promise.resolve();

async function open() {
  const [first, ...params] = location.hash.replace(/^#\/?/, "").split("/").filter(Boolean);
  const name = first ?? "watch";
  for (const link of document.querySelectorAll("[data-page]")) {
    link.ariaCurrent = link.dataset.page === name ? "page" : null;
  }
  if (!PAGES.has(name)) {
    fill(main, empty("There is no such page", el("a", { href: "#/watch" }, "Watch a world")));
    return undefined;
  }
  // Each visit has a root of its own, so that a late answer cannot draw on the next page.
  const root = el("div", { class: `page ${name}` }, loading());
  fill(main, root);
  try {
    const { mount } = await PAGES.get(name)();
    return await mount(fill(root), params.map(decodeURIComponent));
  } catch (error) {
    fill(root, failure(error, () => location.reload()));
    return undefined;
  }
}

function route() {
  mounted.then((cleanUp) => cleanUp?.());
  mounted = open();
}

addEventListener("hashchange", route);
route();
