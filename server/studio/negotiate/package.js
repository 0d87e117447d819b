// Composing a package in a seat, with what it is worth to the person.

import { el, fill } from "../core/dom.js";
import { amount, exact, termChips } from "./words.js";

function slider({ min, max, step = 1 }, value, name) {
  return el("input", { type: "range", min, max, step, value: value ?? min, "aria-label": name });
}

/** Its control, and the points for what the control holds. */
function issueControl(name, { units, options, range }, own, first) {
  if (options) {
    const control = el("select", { "aria-label": name, value: first },
      options.map((option) => el("option", { value: option }, `${option} (${amount(own[option])})`)));
    return { control, read: () => control.value, points: (option) => own[option], hint: "Points are in brackets" };
  }
  const control = slider(range ?? { min: 0, max: units }, first, name);
  const read = () => Number(control.value);
  if (units) return { control, read, points: (count) => own * count, words: (count) => `you get ${count} of ${units}`, hint: `${amount(own)} for each that you get` };
  const points = (value) => own.min + ((own.max - own.min) * (value - range.min)) / (range.max - range.min);
  return { control, read, points, words: exact, hint: `${amount(own.min)} at ${exact(range.min)}, ${amount(own.max)} at ${exact(range.max)}` };
}

/** What suits the person best. */
function bestOf({ units, options, range }, own) {
  if (options) return options.toSorted((a, b) => own[b] - own[a])[0];
  if (units) return own > 0 ? units : 0;
  return own.max > own.min ? range.max : range.min;
}

/** It begins as `last`, the person's last offer, or else as their best package. */
export function packageForm({ agent, packages: { issues, values, reserve, binding, standing, standing_points: standingPoints } }, last) {
  const total = el("p", { class: "worth", role: "status" });
  const rows = Object.entries(issues).map(([name, issue]) => {
    const before = issue.units ? last?.[name][agent] : last?.[name];
    return { name, shown: el("span", { class: "setting" }), worth: el("strong"), ...issueControl(name, issue, values[name], before ?? bestOf(issue, values[name])) };
  });
  const sum = () => Number(rows.reduce((all, { read, points }) => all + points(read()), 0).toFixed(6));

  function draw() {
    for (const { read, points, words, shown, worth } of rows) {
      fill(shown, words?.(read()));
      fill(worth, amount(points(read()) + 0));
    }
    total.classList.toggle("low", sum() < reserve);
    fill(total, "Your package is worth ", el("strong", null, amount(sum())), ` to you. No deal is worth ${amount(reserve)}.`);
  }

  draw();
  const node = el("div", { class: "stack package", oninput: draw },
    standing && el("div", { class: "notice standing" }, "On the table, worth ", el("strong", null, amount(standingPoints)), " to you",
      binding && standingPoints < reserve && ", which is less than no deal", termChips(standing)),
    rows.map(({ name, hint, control, shown, worth }) =>
      el("div", { class: "term" }, el("div", null, el("strong", null, name), el("small", { class: "muted" }, hint)), el("div", null, control, shown), worth)),
    total);
  return {
    node,
    read() {
      if (binding && sum() < reserve) throw new Error(`This is worth less to you than no deal. Ask for at least ${amount(reserve)} points.`);
      return { terms: Object.fromEntries(rows.map(({ name, read }) => [name, read()])) };
    },
  };
}
