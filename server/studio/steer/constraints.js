// Changing what is asked of an agent.

import { el, fill } from "../core/dom.js";
import { live } from "../watch/live.js";
import { field, form, note } from "../watch/parts.js";
import { percent, sentence } from "../watch/words.js";
import { OPERATOR } from "./audit.js";
import { unlessFixed } from "./fork.js";

const [FULL, NEW_SHARE] = [100, 0.5];

export const constraintsForm = (run, route) => unlessFixed(run, editor(run, route));

function editor(run, route) {
  const sliders = new Map();
  const rows = el("div", { class: "topic" });
  const wholeRole = el("input", { type: "checkbox" });
  const why = el("input", { name: "note", required: true, autocomplete: "off" });
  let agent;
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
    add(another.value.trim(), NEW_SHARE);
    another.value = "";
  }

  const another = el("input", { class: "grow", "aria-label": "Another goal", placeholder: "Another goal", onkeydown: (event) => {
    if (event.key === "Enter") addTyped(event.preventDefault());
  } });
  // The sliders start again whenever the constraints change, and only then, so that an edit is not lost.
  const asked = live(run, async () => [(agent = await run.get(route)).constraints, agent.role], ([constraints, role]) => {
    const unconstrained = !Object.values(constraints).some(Boolean);
    // A goal may be typed before the first answer comes.
    const early = rows.isConnected ? [] : [...sliders.keys()];
    sliders.clear();
    fill(rows);
    for (const goal of Object.keys({ ...agent.tendency, ...constraints })) add(goal, (unconstrained ? agent.tendency : constraints)[goal] ?? 0);
    for (const goal of early) add(goal, NEW_SHARE);
    return [
      note(unconstrained ? "Nothing is asked of this agent yet." : "This is what is asked of this agent.", " Its tendency follows only through what it then does."),
      rows,
      role && el("label", { class: "row" }, wholeRole, `Ask it of every ${role}`),
    ];
  });

  return form("Constraints", [
    asked,
    el("div", { class: "row" }, another, el("button", { type: "button", onclick: addTyped }, "Add")),
    field("Note for the audit log", why),
  ], "Apply", async (fields) => {
    if (!total()) throw new Error("Give at least one goal some weight.");
    const weights = [...sliders].map(([goal, slider]) => [goal, shareOf(slider)]).filter(([, share]) => share);
    const whom = wholeRole.checked && agent.role ? { roles: [agent.role] } : { agents: [agent.name] };
    await run.submit("/interventions", { ...whom, constraints: Object.fromEntries(weights), operator: OPERATOR, note: fields.note });
    why.value = "";
    return "Applied. It can be undone in the log below.";
  });
}
