// The runs that the server has, and the worlds and recordings that one can start from.

import { get, post, remove } from "../core/api.js";
import { el, fill } from "../core/dom.js";
import { failure, loading, toast } from "../core/states.js";
import { field, form, note, option } from "./parts.js";
import { routeOf } from "./run.js";
import { dayAndClock, instant, plural } from "./words.js";

const [GENERATED, USUAL_TOWN] = ["town", 1000];
const GROUPS = { bundled: "Bundled", file: "Your files", folder: "Your folders", recording: "Recorded runs" };

export const linkTo = (...parts) => `#/watch/${parts.map(encodeURIComponent).join("/")}`;
export const describe = ({ recorded, parent, seed }) =>
  recorded ? "recording" : parent ? `fork at tick ${parent.tick}` : `seed ${seed}`;

export async function lobby(root) {
  const show = () => lobby(root);
  if (!root.firstChild) fill(root, loading());
  try {
    const [runs, worlds, { limits }] = await Promise.all(["/api/runs", "/api/worlds", "/api/about"].map((route) => get(route)));
    fill(root, el("div", { class: "lobby stack" },
      el("h1", null, "Watch a world"),
      el("div", { class: "card stack" }, el("h2", null, "Start a run"), starter(worlds, limits)),
      el("div", { class: "card stack" }, el("h2", null, "Runs"),
        runs.length ? runs.toReversed().map((run) => entry(run, show)) : note("Nothing is running. Start the village above to see how it works."))));
  } catch (error) {
    fill(root, failure(error, show));
  }
}

const entry = (run, changed) =>
  el("div", { class: "row run" },
    el("div", { class: "grow" },
      el("a", { href: linkTo(run.id) }, run.world),
      note([describe(run), plural(run.agents, "agent"), dayAndClock(instant(run.time))].join(" · "))),
    el("span", { class: run.state === "playing" ? "chip good" : "chip" }, run.state),
    el("button", {
      type: "button", class: "quiet", "aria-label": `Delete ${run.world}`,
      onclick: () => confirm(`Delete this run of ${run.world}? No file is touched.`) && remove(routeOf(run.id)).then(changed, toast),
    }, "Delete"));

function starter(worlds, limits) {
  const seed = field("Seed", el("input", { name: "seed", type: "number", value: 0, required: true }));
  const size = field("Agents", el("input", { name: "agents", type: "number", value: USUAL_TOWN, min: 1, max: limits.agents, required: true }));
  const choice = el("select", { onchange: adapt }, [...Map.groupBy(worlds, (world) => world.kind)].map(([kind, group]) =>
    el("optgroup", { label: GROUPS[kind] }, group.map((world) => option(worlds.indexOf(world), world.name)))));

  function adapt() {
    const { name, kind } = worlds[choice.value];
    [seed.hidden, size.hidden] = [kind === "recording", !(kind === "bundled" && name === GENERATED)];
  }

  choice.value = Math.max(0, worlds.findIndex((world) => world.name === "village"));
  adapt();
  return form("Start a run", el("div", { class: "columns" }, field("World", choice), size, seed), "Start", async (fields) => {
    const { name, kind } = worlds[choice.value];
    const { id } = await post("/api/runs", kind === "recording"
      ? { recording: name }
      : { world: name, seed: Number(fields.seed), agents: size.hidden ? null : Number(fields.agents) });
    if (kind !== "recording") await post(`${routeOf(id)}/play`);
    location.hash = linkTo(id);
  });
}
