// One simulation, running or past.

import { get, post } from "../core/api.js";
import { el, fill } from "../core/dom.js";
import { empty, toast } from "../core/states.js";
import { confirmed } from "../forms/dialog.js";
import { button } from "../forms/groups.js";
import { counted } from "../forms/problems.js";
import { castOf } from "./cast.js";
import { draft, flat, mayReplace } from "./config.js";
import { notices } from "./notices.js";
import { Record } from "./record.js";
import { Table } from "./table.js";
import { trends } from "./trends.js";
import { isOver, moment, statusChip } from "./words.js";

/** A button that does nothing more until its work is done. */
function action(words, act, props) {
  const node = button(words, async () => {
    if (node.ariaBusy) return;
    node.ariaBusy = "true";
    await act().catch(toast);
    node.ariaBusy = null;
  }, props);
  return node;
}

/** Screen readers say a live region again each time it is filled. */
function refill(node, ...children) {
  const fresh = el("div", null, children);
  if (fresh.textContent !== node.textContent) fill(node, [...fresh.childNodes]);
}

/** `onStatus()` is called when its status changes. */
export async function simulation(root, id, onStatus) {
  const listed = (await get("/sim/catalog")).find((each) => each.id === id);
  if (!listed) {
    fill(root, empty("There is no such simulation", "It may have been deleted. Choose another, or ", el("a", { href: "#/negotiate" }, "start one"), "."));
    return undefined;
  }
  const config = flat(await get("/sim/config", { id }));
  const [state, warnings, results] = [el("div", { class: "row", role: "status" }), el("div", { class: "stack", role: "status" }), el("div", { class: "stack" })];
  const stop = action("Stop", () => post("/sim/stop", { id }), { hidden: isOver(listed.status) });
  const learned = action("Edit what was learned", () => copy(flat(outcome.optimized)), { hidden: true });
  const record = new Record(id, listed.status, draw);
  const cast = castOf(listed, config, record);
  const table = new Table(id, cast, record);
  let [drawn, outcome] = [{}, undefined];

  async function copy(document) {
    if (!(await mayReplace())) return;
    const { seed, seats, seat_seconds: seconds, by_model: byModel, num_runs: runs } = listed;
    draft.open({ ...document, num_runs: runs, seed, mind: byModel ? "model" : "rules", ...(seats.length > 0 && { seats, seat_seconds: seconds }) });
    location.hash = "#/negotiate";
  }

  async function forget() {
    if (!(await confirmed("Delete this simulation?", `The config and episodes of “${listed.name}” cannot be brought back.`, "Delete"))) return;
    await post("/sim/del_catalog", { id });
    location.hash = "#/negotiate";
  }

  async function readOutcome() {
    outcome = await get("/sim/results", { id, show_messages: false });
    learned.hidden = !(outcome.optimized && record.versions.some(({ accepted }) => accepted));
    draw();
  }

  function draw() {
    const { status, versions, ended } = record;
    const played = record.results.length;
    refill(state, statusChip(status), el("span", { class: "muted grow" },
      `${played} of ${counted(listed.num_runs, "episode")} · ${cast.inWords(record.lines)} · seed ${listed.seed} · ${moment(listed.created)}`));
    if (played !== drawn.played || versions.length !== drawn.versions || status !== drawn.status) fill(results, trends(record, cast));
    if (status !== drawn.status) onStatus();
    if (ended && !drawn.ended && status === "complete") readOutcome().catch(toast);
    drawn = { played, status, ended, versions: versions.length };
    stop.hidden = isOver(status) || isOver(listed.status);
    refill(warnings, notices(record, cast, config, outcome));
    table.draw();
  }

  fill(root,
    el("header", { class: "row" },
      el("div", { class: "grow title" }, el("h1", null, listed.name), state),
      el("div", { class: "row" }, stop, action("Edit a copy", () => copy(config)), learned, action("Delete", forget, { class: "danger" }))),
    warnings, table.node, results);
  draw();
  return () => record.close();
}
