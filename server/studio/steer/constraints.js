// Changing what is asked of an agent, and the log of such changes, from which one can be undone.

import { el, fill } from "../core/dom.js";
import { failure, loading, toast } from "../core/states.js";
import { live } from "../watch/live.js";
import { field, form, note, section, who } from "../watch/parts.js";
import { dayAndClock, instant, percent, sentence } from "../watch/words.js";
import { unlessFixed } from "./fork.js";

const [OPERATOR, MOST_LINES, FULL] = ["studio", 30, 100];

export function constraintsForm(run, route) {
  const node = el("div", null, loading());
  const show = () => run.get(route).then((agent) => fill(node, editor(run, agent)), (error) => fill(node, failure(error, show)));
  show();
  return unlessFixed(run, node);
}

function editor(run, { name, constraints, tendency }) {
  const sliders = new Map();
  const rows = el("div", { class: "topic" });
  const total = () => [...sliders.values()].reduce((sum, slider) => sum + slider.valueAsNumber, 0);
  const shareOf = (slider) => slider.valueAsNumber / (total() || 1);
  const showShares = () => sliders.forEach((slider) => (slider.nextSibling.textContent = percent(shareOf(slider))));

  function add(goal, share) {
    if (!goal || sliders.has(goal)) return;
    sliders.set(goal, el("input", { type: "range", "aria-label": goal, max: FULL, value: Math.round(share * FULL), oninput: showShares }));
    rows.append(el("div", { class: "gauge" }, el("span", null, sentence(goal)), sliders.get(goal), el("span", { class: "reading" })));
    showShares();
  }

  function addTyped() {
    add(another.value.trim(), 0.5);
    another.value = "";
  }

  const another = el("input", { class: "grow", "aria-label": "Another goal", placeholder: "Another goal", onkeydown: (event) => {
    if (event.key === "Enter") addTyped(event.preventDefault());
  } });
  const unconstrained = !Object.values(constraints).some(Boolean);
  for (const goal of Object.keys({ ...tendency, ...constraints })) add(goal, (unconstrained ? tendency : constraints)[goal] ?? 0);

  return form("Constraints", [
    note(unconstrained ? "Nothing is asked of this agent yet." : "This is what is asked of this agent.", " Its tendency follows only through what it then does."),
    rows,
    el("div", { class: "row" }, another, el("button", { type: "button", onclick: addTyped }, "Add")),
    field("Note for the audit log", el("input", { name: "note", required: true, autocomplete: "off" })),
  ], "Apply", async (fields) => {
    if (!total()) throw new Error("Give at least one goal some weight.");
    const weights = [...sliders].map(([goal, slider]) => [goal, shareOf(slider)]).filter(([, share]) => share);
    await run.submit("/interventions", { agents: [name], constraints: Object.fromEntries(weights), operator: OPERATOR, note: fields.note });
    return "Applied. It can be undone in the log below.";
  });
}

/** Of everybody, or of the agent at `route`. */
export function auditLog(run, route) {
  const weights = (goals) => Object.entries(goals).map(([goal, share]) => `${goal} ${percent(share)}`).join(", ") || "none";
  const undo = (id) => run.submit("/undo", { id, operator: OPERATOR }).catch(toast);
  const line = ({ id, time, agent, old, new: now, note: why, operator, revoked, undoes }) =>
    el("li", null,
      el("div", { class: "row spread" },
        el("span", null, who(run, agent), " ", el("span", { class: "muted small" }, dayAndClock(instant(time)), operator && ` by ${operator}`)),
        revoked || undoes !== null
          ? el("span", { class: "chip" }, revoked ? "undone" : "an undoing")
          : !run.status.recorded && el("button", { type: "button", "data-key": id, onclick: () => undo(id) }, "Undo")),
      why && el("p", null, why),
      note(`${weights(old)} → ${weights(now)}`));

  return live(run, () => Promise.all([run.get("/interventions"), route && run.get(route).then(({ name }) => name)]), ([audit, name]) => {
    const lines = audit.filter(({ agent }) => !name || agent === name).slice(-MOST_LINES).reverse();
    return section("Audit log", lines.length
      ? el("ol", { class: "memories", "aria-label": "Audit log" }, lines.map(line))
      : note(name ? "No changes so far." : "No constraints have been changed. Choose somebody under People, and open Values."));
  });
}
