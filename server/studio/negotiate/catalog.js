// The list of simulations, newest first.

import { get, path } from "../core/api.js";
import { el, fill } from "../core/dom.js";
import { failure, loading } from "../core/states.js";
import { isOver, moment, statusChip } from "./words.js";

const POLL_MS = 2000;

export function catalog(current) {
  const list = el("div", { class: "past" }, loading());
  let [timer, shown] = [0, ""];

  const link = ({ id, name, created, status, played, num_runs: asked }) =>
    el("a", { href: path`#/negotiate/${id}`, "aria-current": id === current ? "page" : null },
      el("strong", null, name),
      el("small", null, `${moment(created)} · ${played} of ${asked}`),
      status !== "complete" && statusChip(status));

  function draw(all) {
    const focused = list.querySelector(":focus")?.hash;
    fill(list, all.length ? all.map(link) : el("p", { class: "muted small" }, "Each one that you start is kept here."));
    [...list.children].find(({ hash }) => focused && hash === focused)?.focus();
  }

  async function refresh() {
    try {
      const all = await get("/sim/catalog");
      if (JSON.stringify(all) !== shown) draw(all);
      shown = JSON.stringify(all);
      clearTimeout(timer);
      if (list.isConnected && !all.every(({ status }) => isOver(status))) timer = setTimeout(refresh, POLL_MS);
    } catch (error) {
      shown = "";
      fill(list, failure(error, refresh));
    }
  }

  refresh();
  const node = el("nav", { class: "catalog stack", "aria-label": "Simulations" },
    el("a", { class: "button", href: "#/negotiate", "aria-current": current ? null : "page" }, "New negotiation"),
    el("h3", null, "Simulations"), list);
  return { node, refresh, close: () => clearTimeout(timer) };
}
