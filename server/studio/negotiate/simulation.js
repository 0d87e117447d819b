// One simulation, running or past.

import { get, post } from "../core/api.js";
import { el, fill } from "../core/dom.js";
import { empty, toast } from "../core/states.js";
import { confirmed } from "../forms/dialog.js";
import { button } from "../forms/groups.js";
import { counted } from "../forms/problems.js";
import { draft, flat, mayReplace } from "./config.js";
import { Record } from "./record.js";
import { Table } from "./table.js";
import { trends } from "./trends.js";
import { isOver, moment, statusChip } from "./words.js";

const LOST = "The connection is lost, and is being tried again. Check that the server is running.";
const attempt = (act) => () => act().catch(toast);

/** `onStatus()` is called when its status changes. */
export async function simulation(root, id, onStatus) {
  const listed = (await get("/sim/catalog")).find((each) => each.id === id);
  if (!listed) {
    fill(root, empty("There is no such simulation", "It may have been deleted. Choose another, or ", el("a", { href: "#/negotiate" }, "start one"), "."));
    return undefined;
  }
  const config = flat(await get("/sim/config", { id }));
  const agents = config.agents.map(({ name }) => String(name).trim());
  const players = [listed.seats.length > 0 && "you", listed.seats.length < agents.length && (listed.by_model ? "a model" : "the rules")];
  const [state, notices, results] = [el("div", { class: "row", role: "status" }), el("div", { class: "stack" }), el("div", { class: "stack" })];
  const stop = button("Stop", attempt(() => post("/sim/stop", { id })), { hidden: isOver(listed.status) });
  const record = new Record(id, listed.status, draw);
  const table = new Table(id, agents, record);
  let [drawn, warnings] = [{}, undefined];

  async function copy() {
    if (!(await mayReplace())) return;
    draft.open(config);
    location.hash = "#/negotiate";
  }

  async function forget() {
    if (!(await confirmed("Delete this simulation?", `The config and episodes of “${listed.name}” cannot be brought back.`, "Delete"))) return;
    await post("/sim/del_catalog", { id });
    location.hash = "#/negotiate";
  }

  async function warn() {
    warnings = [];
    ({ warnings } = await get("/sim/results", { id }));
    draw();
  }

  function draw() {
    const { status, error, connected, versions, ended } = record;
    const played = record.results.length;
    if (played !== drawn.played || status !== drawn.status) {
      fill(state, statusChip(status), el("span", { class: "muted grow" },
        `${played} of ${counted(listed.num_runs, "episode")} · played by ${players.filter(Boolean).join(" and ")} · ${moment(listed.created)}`));
    }
    if (played !== drawn.played || versions.length !== drawn.versions) fill(results, trends(record, agents, listed.by_model));
    if (status !== drawn.status) onStatus();
    if (ended && status === "complete" && !warnings) attempt(warn)();
    drawn = { played, status, versions: versions.length };
    stop.hidden = isOver(status) || isOver(listed.status);
    fill(notices,
      !connected && el("p", { class: "notice warn" }, LOST),
      error && el("p", { class: "notice bad" }, error.replace(/\.?$/, "."), " Edit a copy to play it again."),
      warnings?.map((warning) => el("p", { class: "notice warn" }, warning)));
    table.draw();
  }

  fill(root,
    el("header", { class: "row" },
      el("div", { class: "grow title" }, el("h1", null, listed.name), state),
      el("div", { class: "row" }, stop, button("Edit a copy", copy), button("Delete", attempt(forget), { class: "danger" }))),
    notices, table.node, results);
  draw();
  return () => record.close();
}
