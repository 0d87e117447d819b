// The log of changes to constraints, from which one can be undone.

import { el } from "../core/dom.js";
import { toast } from "../core/states.js";
import { live } from "../watch/live.js";
import { note, section, who } from "../watch/parts.js";
import { dayAndClock, instant, listed, plainly, weights } from "../watch/words.js";

export const OPERATOR = "studio";
const [MOST_ENTRIES, MOST_NAMES, REDRAWN_MS] = [30, 3, 2000];

/** Of everybody, or of the agent at `route`. */
export function auditLog(run, route) {
  const undoing = new Set();

  async function undo(id, names, replaced) {
    if (undoing.has(id)) return;
    if (replaced && !confirm("This puts back the weights from before it, and so ends the later changes too. Go on?")) return;
    if (names.length > 1 && !confirm(`This was one change for ${listed(names)}. Undo it for all of them?`)) return;
    undoing.add(id);
    await run.submit("/undo", { id, operator: OPERATOR }).catch((error) => toast(plainly(error)));
    // Until the log is drawn again, the button is still there.
    setTimeout(() => undoing.delete(id), REDRAWN_MS);
  }

  /** The log has a line for each agent of a change. `latest` has the change in force for each. */
  function entry(lines, name, latest) {
    const own = lines.filter(({ agent }) => !name || agent === name);
    const [{ id, time, old, new: now, note: why, operator, revoked, undoes }] = own;
    const names = lines.map(({ agent }) => agent);
    const stands = !revoked && undoes === null;
    const state = revoked ? "undone" : !stands ? "an undoing" : own.some(({ agent }) => latest.get(agent) === id) ? "in force" : "replaced";
    const alike = own.every((line) => weights(line.old) === weights(old));
    return el("li", null,
      el("div", { class: "row spread" },
        el("span", { class: "grow" }, names.slice(0, MOST_NAMES).map((each, index) => [index > 0 && ", ", who(run, each)]),
          names.length > MOST_NAMES && ` and ${names.length - MOST_NAMES} more`),
        el("span", { class: state === "in force" ? "chip good" : "chip" }, state),
        stands && !run.status.recorded &&
          el("button", { type: "button", "data-key": id, onclick: () => undo(id, names, lines.some(({ agent }) => latest.get(agent) !== id)) }, names.length > 1 ? `Undo for all ${names.length}` : "Undo")),
      why && el("p", null, why),
      note(dayAndClock(instant(time)), operator && ` by ${operator}`, " · ", alike ? weights(old) : "each their own", " → ",
        own.every((line) => weights(line.new) === weights(now)) ? weights(now) : "each their own"));
  }

  return live(run, () => Promise.all([run.get("/interventions"), route && run.get(route).then(({ name }) => name)]), ([audit, name]) => {
    const present = new Map(audit.map((line) => [line.agent, weights(line.new)]));
    const holds = (line) => !line.revoked && line.undoes === null && weights(line.new) === present.get(line.agent);
    const latest = new Map(audit.filter(holds).map(({ agent, id }) => [agent, id]));
    const changes = [...Map.groupBy(audit, ({ id }) => id).values()].filter((lines) => !name || lines.some(({ agent }) => agent === name));
    return section("Audit log", changes.length
      ? el("ol", { class: "memories", "aria-label": "Audit log" }, changes.slice(-MOST_ENTRIES).reverse().map((lines) => entry(lines, name, latest)))
      : note(name ? "No changes so far." : "No constraints have been changed. Choose somebody under People, and open Values."));
  });
}
