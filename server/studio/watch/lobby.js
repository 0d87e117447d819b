// The runs that the server has, and the worlds and recordings that one can start from.

import { get, post, remove } from "../core/api.js";
import { el, fill } from "../core/dom.js";
import { failure, loading, toast } from "../core/states.js";
import { field, form, note, option } from "./parts.js";
import { recordingsList } from "./recordings.js";
import { routeOf } from "./run.js";
import { dayAndClock, instant, plainly, plural } from "./words.js";

const [GENERATED, USUAL_TOWN, LOOK_MS] = ["town", 1000, 1500];
const GROUPS = { bundled: "Bundled", file: "Your files", folder: "Your folders" };

export const linkTo = (...parts) => `#/watch/${parts.map(encodeURIComponent).join("/")}`;
export const describe = ({ recorded, parent, seed, name }) =>
  [name && `“${name}”`, recorded ? "recording" : parent ? `fork at tick ${parent.tick}` : `seed ${seed}`].filter(Boolean).join(" · ");

export async function lobby(root) {
  if (!root.firstChild) fill(root, loading());
  try {
    const [worlds, { limits }] = await Promise.all(["/api/worlds", "/api/about"].map((route) => get(route)));
    const runs = polled("Runs", "/api/runs", (all, look) => (all.length
      ? all.toReversed().map((run) => entry(run, look))
      : note("Nothing is running. Start the village above to see how it works.")));
    fill(root, el("div", { class: "lobby stack" },
      el("h1", null, "Watch a world"),
      el("div", { class: "card stack" }, el("h2", null, "Start a run"), starter(worlds.filter(({ kind }) => GROUPS[kind]), limits)),
      runs,
      polled("Saved and recorded", "/api/runs/recorded", (all) => recordingsList(all, (id) => (location.hash = linkTo(id))), 3 * LOOK_MS)));
  } catch (error) {
    fill(root, failure(error, () => lobby(root)));
  }
}

/** A card that follows a list on the server, which others may change and a restart may empty. */
function polled(title, route, draw, everyMs = LOOK_MS) {
  const list = el("div", { class: "stack" }, loading());
  let [shown, timer] = [];

  async function look() {
    const answer = await get(route).catch((error) => error);
    const text = answer instanceof Error ? answer.message : JSON.stringify(answer);
    // Replacing a button that is being pressed would lose the click.
    if (text !== shown && !list.matches(":active")) {
      const focused = list.contains(document.activeElement) && document.activeElement.dataset.key;
      fill(list, answer instanceof Error ? el("p", { class: "notice warn" }, text) : draw(answer, look));
      [...list.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === focused)?.focus();
      shown = text;
    }
    clearTimeout(timer);
    timer = setTimeout(() => list.isConnected && look(), everyMs);
  }

  look();
  return el("div", { class: "card stack", role: "group", "aria-label": title }, el("h2", null, title), list);
}

const entry = (run, changed) =>
  el("div", { class: "row run" },
    el("div", { class: "grow" },
      el("a", { href: linkTo(run.id), "data-key": run.id }, run.world),
      note([describe(run), plural(run.agents, "agent"), dayAndClock(instant(run.time))].join(" · "))),
    el("span", { class: run.state === "playing" ? "chip good" : "chip" }, run.state),
    el("button", {
      type: "button", class: "quiet", "aria-label": `Delete ${run.world}`, "data-key": `delete ${run.id}`,
      onclick: () => confirm(`Delete this run of ${run.world}? No file is touched.`) && remove(routeOf(run.id)).then(changed, (error) => toast(plainly(error))),
    }, "Delete"));

function starter(worlds, limits) {
  const seed = field("Seed", el("input", { name: "seed", type: "number", value: 0, required: true }));
  const size = field("Agents", el("input", { name: "agents", type: "number", value: USUAL_TOWN, min: 1, max: limits.agents, required: true }));
  const choice = el("select", { onchange: adapt }, [...Map.groupBy(worlds, (world) => world.kind)].map(([kind, group]) =>
    el("optgroup", { label: GROUPS[kind] }, group.map((world) => option(worlds.indexOf(world), world.name)))));

  function adapt() {
    const { name, kind } = worlds[choice.value];
    size.hidden = !(kind === "bundled" && name === GENERATED);
  }

  choice.value = Math.max(0, worlds.findIndex((world) => world.name === "village"));
  adapt();
  return form("Start a run", el("div", { class: "columns" }, field("World", choice), size, seed), "Start", async (fields) => {
    const { name } = worlds[choice.value];
    const { id } = await post("/api/runs", { world: name, seed: Number(fields.seed), agents: size.hidden ? null : Number(fields.agents) });
    await post(`${routeOf(id)}/play`);
    location.hash = linkTo(id);
  });
}
