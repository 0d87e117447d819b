// The form of the issues, each with the points that it is worth to each agent.

import { el, fill } from "../core/dom.js";
import { asText, holder, input } from "../forms/fields.js";
import { button, keyInput } from "../forms/groups.js";
import { asList, asTable, freshName, isTable } from "../forms/slot.js";
import { choicesIn, rangeInWords } from "./variables.js";
import { numberOrText } from "./words.js";

/** `keys` gives the names in an agent's table of points, or nothing if it has one number. */
const KINDS = {
  units: { title: "Units to divide", label: "How many", first: 3, show: asText, parse: numberOrText, keys: () => undefined },
  options: {
    title: "One of some options",
    label: "Options, with | between",
    first: ["yes", "no"],
    show: (options) => asList(options).map(asText).join(" | "),
    parse: choicesIn,
    keys: (options) => asList(options).map(asText),
  },
  range: { title: "A number in a range", label: "Range", first: "0 to 100 by 10", show: rangeInWords, parse: (typed) => typed, keys: () => ["min", "max"] },
};
const ENDS = { min: "at the lowest", max: "at the highest" };

const kindOf = (issue) => Object.keys(KINDS).find((kind) => kind in asTable(issue)) ?? "units";
const keysOf = (issue) => KINDS[kindOf(issue)].keys(asTable(issue)[kindOf(issue)]);
const field = (label, control) => el("label", { class: "field" }, el("span", null, label), control);
/** An agent whose values are a variable has no table to keep in step with the issues. */
const tablesOf = (root) => root.at("agents").items().map((agent) => agent.at("values")).filter(({ value }) => typeof value !== "string");

export function firstPoints(issue) {
  const keys = keysOf(issue);
  return keys ? Object.fromEntries(keys.map((key) => [key, 0])) : 1;
}

/** Replace an issue, or with undefined remove it. The agents' points for it start afresh. */
function setIssue(root, name, issue) {
  root.at("issues", true).at(name).write(issue);
  for (const values of tablesOf(root)) values.at(name).write(issue && firstPoints(issue));
}

export const addIssue = (root) => setIssue(root, freshName("issue", root.at("issues").keys()), { units: KINDS.units.first });

/** Points stay with an option of the same name, or else with one that is renamed in its place. */
function followOptions(root, name, before, after) {
  for (const points of tablesOf(root).map((values) => values.at(name)).filter(({ value }) => isTable(value))) {
    const old = (key, index) => points.at(before.includes(key) || before.length !== after.length ? key : before[index]).value;
    points.write(Object.fromEntries(after.map((key, index) => [key, old(key, index) ?? 0])));
  }
}

function pointsOf(agent, name, issue, redraw) {
  const [who, values, keys] = [asText(agent.value?.name), agent.at("values"), keysOf(issue)];
  const own = values.at(name);
  const box = (slot, label) =>
    field(label, input(slot.value, (typed) => slot.write(numberOrText(typed) ?? ""), { label: `${who}: points for ${name}, ${label}` }));
  const split = () => {
    own.write(firstPoints(issue));
    redraw();
  };
  let boxes;
  if (typeof values.value === "string") boxes = el("span", { class: "muted" }, `From the variable ${values.value}`);
  else if (!keys) boxes = box(own, "each unit");
  else if (isTable(own.value ?? {})) boxes = keys.map((key) => box(own.at(key), kindOf(issue) === "range" ? ENDS[key] : key));
  else boxes = [box(own, typeof own.value === "number" ? "times the amount" : "from a variable"), button("Type them here", split, { class: "quiet" })];
  return holder(own, "cell", el("div", { class: "points" }, el("strong", null, `Points for ${who}`), boxes));
}

function issueRow(root, first, removed) {
  let name = first;
  const issues = root.at("issues", true);
  const [detail, points] = [el("div", { class: "cell" }), el("div", { class: "cell wide" })];
  const issue = () => issues.at(name).value;
  const drawPoints = () => fill(points, root.at("agents").items().map((agent) => pointsOf(agent, name, issue(), drawPoints)));

  function drawDetail() {
    const kind = kindOf(issue());
    const { label, show, parse } = KINDS[kind];
    detail.dataset.field = issues.at(name).field;
    fill(detail, field(label, input(show(asTable(issue())[kind]), (typed) => {
      const before = keysOf(issue());
      issues.at(name).write({ [kind]: parse(typed) ?? "" });
      if (kind !== "options") return;
      followOptions(root, name, before, keysOf(issue()));
      drawPoints();
    })));
    drawPoints();
  }

  const renamed = (to) => {
    for (const values of tablesOf(root).filter((each) => each.keys().includes(name))) values.rename(name, to);
    name = to;
  };
  const onchange = ({ target: { value: kind } }) => {
    setIssue(root, name, { [kind]: KINDS[kind].first });
    drawDetail();
  };
  const remove = () => {
    setIssue(root, name, undefined);
    removed();
  };
  drawDetail();
  return el("div", { class: "entry issue" },
    el("div", { class: "fields" },
      el("div", { class: "cell", oninput: drawDetail }, field("Issue", keyInput(issues, name, {}, renamed))),
      el("div", { class: "cell" }, field("Kind", el("select", { "aria-label": "Kind", value: kindOf(issue()), onchange },
        Object.entries(KINDS).map(([value, { title }]) => el("option", { value }, title))))),
      detail, points),
    button("×", remove, { class: "quiet remove", "aria-label": "Remove issue", title: "Remove" }));
}

/** Call `redraw` when the agents change. */
export function issueList(root) {
  const rows = el("div", { class: "rows" });
  const redraw = () => fill(rows, root.at("issues").keys().map((name) => issueRow(root, name, () => {
    redraw();
    adder.focus();
  })));
  const adder = button("Add issue", () => {
    addIssue(root);
    redraw().lastElementChild.querySelector("input").select();
  }, { class: "quiet add" });
  redraw();
  return { node: holder(root.at("issues"), "cell wide", rows, adder), redraw };
}
