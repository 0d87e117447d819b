// The engine's problems: asked for as one types, shown beside their fields and listed.

import { el } from "../core/dom.js";

const PAUSE_MS = 250;

export const inWords = ({ message, mend }) => {
  const sentence = message[0].toUpperCase() + message.slice(1);
  return mend ? `${sentence}. ${mend}` : sentence;
};

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Of some things that each have a field, the innermost that holds this one. */
export function holding(field, things, fieldOf) {
  const holds = (outer) => field === outer || field.startsWith(`${outer}.`) || field.startsWith(`${outer}[`);
  return things.filter((thing) => holds(fieldOf(thing))).sort((a, b) => fieldOf(b).length - fieldOf(a).length)[0];
}

const nodeOf = (form, field) => holding(field, [...form.querySelectorAll("[data-field]")], (node) => node.dataset.field);

export function markFields(form, problems) {
  for (const note of form.querySelectorAll(".problem")) note.remove();
  for (const control of form.querySelectorAll("[aria-describedby]")) {
    control.removeAttribute("aria-describedby");
    control.ariaInvalid = null;
  }
  problems.forEach((problem, index) => {
    const node = nodeOf(form, problem.field);
    if (!node) return;
    const [id, isGroup] = [`problem-${index}`, node.querySelector("[data-field]")];
    const inner = isGroup && problem.field.slice(node.dataset.field.length).replace(/^\./, "");
    const note = el("p", { id, class: problem.warning ? "problem warn" : "problem" }, inner && `${inner}: `, inWords(problem));
    if (isGroup) node.prepend(note);
    else node.append(note);
    for (const control of isGroup ? [] : node.querySelectorAll("input, textarea, select")) {
      control.setAttribute("aria-describedby", [...node.querySelectorAll(".problem")].map((each) => each.id).join(" "));
      if (!problem.warning) control.ariaInvalid = "true";
    }
  });
}

/** Move to a field's control, if the form has one. */
export function focusField(form, field) {
  const node = nodeOf(form, field);
  const control = node?.querySelector("input, textarea, select, button");
  for (let part = control?.closest("details"); part; part = part.parentNode.closest("details")) part.open = true;
  control?.focus();
  return Boolean(control);
}

export const problemList = (problems, onPick, describe = (field) => field) =>
  el("ul", { class: "problems" }, problems.map((problem) =>
    el("li", null, el("button", { type: "button", class: problem.warning && "warn", onclick: () => onPick(problem.field) },
      problem.field && el("strong", null, describe(problem.field)), inWords(problem)))));

/** Calls `ask()` once typing pauses, one at a time, and passes on only the answer for the latest text. */
export function checker(ask, onAnswer, onFailure) {
  let [timer, wanted, busy] = [0, 0, Promise.resolve()];
  const run = async (turn) => {
    if (turn !== wanted) return;
    try {
      const answer = await ask();
      if (turn === wanted) onAnswer(answer);
    } catch (error) {
      if (turn === wanted) onFailure(error);
    }
  };
  const stop = () => {
    clearTimeout(timer);
    wanted += 1;
  };
  const soon = () => {
    stop();
    timer = setTimeout((turn) => {
      busy = busy.then(() => run(turn));
    }, PAUSE_MS, wanted);
  };
  return { soon, stop };
}
