// Controls for one value each. A field is a function from its table's slot to a node.

import { el } from "../core/dom.js";
import { asList } from "./slot.js";

const ARROW_PIXELS = 28;
const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

export const asText = (value) => (typeof value === "object" && value ? JSON.stringify(value) : String(value ?? ""));
export const orNothing = (typed) => (typed.trim() ? typed : undefined);

/** What is not a number goes to the engine as it was typed, so that the engine says what is wrong. */
export function asNumber(typed) {
  const number = Number(typed.normalize("NFKC").replace("−", "-"));
  return typed.trim() && Number.isFinite(number) ? number : orNothing(typed);
}

/** Problems with the slot are shown at the end of this node. */
export const holder = (slot, classes, ...children) =>
  el("div", { class: classes, "data-field": slot.field }, children);

const labelled = (slot, label, control, { hint, wide }) =>
  holder(slot, wide ? "cell wide" : "cell",
    el("label", { class: "field" }, el("span", null, label), control),
    hint && el("small", { class: "muted" }, hint));

/** A browser suggests only what matches the text. So a press on the arrow sets the text aside, to show them all. */
function suggestAll({ target: control, offsetX }) {
  const { value, placeholder } = control;
  if (!value || offsetX < control.clientWidth - ARROW_PIXELS) return;
  const aside = new AbortController();
  const end = ({ type }) => {
    Object.assign(control, { placeholder }, type === "blur" && { value });
    aside.abort();
  };
  Object.assign(control, { value: "", placeholder: value });
  for (const type of ["input", "blur"]) control.addEventListener(type, end, { signal: aside.signal });
}

/** `from` names a list of suggestions. */
export const input = (value, onType, { from, usual, label } = {}) =>
  el("input", {
    value: asText(value),
    list: from && `known-${from}`,
    placeholder: usual,
    "aria-label": label,
    autocomplete: "off",
    onpointerdown: from && suggestAll,
    oninput: (event) => onType(event.target.value),
  });

/** A field of one line, from how to read what is typed and how to show what is there. */
export const typed = (parse, show = asText) => (key, label, options = {}) => (table) => {
  const slot = table.at(key);
  return labelled(slot, label, input(show(slot.value), (words) => slot.write(parse(words)), options), options);
};

export const text = typed(orNothing);
export const number = typed(asNumber);

function area(slot, label, value, parse, options) {
  const oninput = (event) => slot.write(parse(event.target.value));
  const control = el("textarea", { rows: 2, value, class: options.classes, placeholder: options.usual, oninput });
  return labelled(slot, label, control, { ...options, wide: true });
}

export const prose = (key, label, { show = asText, ...options } = {}) => (table) =>
  area(table.at(key), label, show(table.at(key).value), orNothing, options);

/** A list, with one item to a line. */
export const lines = (key, label, { show = asText, parse = asText, ...options } = {}) => (table) =>
  area(table.at(key), label, asList(table.at(key).value).map((item) => show(item)).join("\n"), (words) => {
    const items = words.split("\n").map((item) => item.trim()).filter(Boolean).map((item) => parse(item));
    return items.length ? items : undefined;
  }, options);

/** `choices` is [[value, words]], where undefined leaves the key out. A value of the file's own is kept. */
export const choice = (key, label, choices, options = {}) => (table) => {
  const slot = table.at(key);
  const current = slot.value ?? options.usual;
  const all = choices.some(([value]) => value === current) ? choices : [...choices, [current, asText(current)]];
  const control = el("select", { onchange: (event) => slot.write(all[event.target.selectedIndex][0]) },
    all.map(([value, words]) => el("option", { selected: value === current }, words)));
  return labelled(slot, label, control, options);
};

export const flag = (key, label, usual = false) => (table) => {
  const slot = table.at(key);
  const onchange = ({ target }) => slot.write(target.checked === usual ? undefined : target.checked);
  return holder(slot, "cell wide",
    el("label", { class: "flag" }, el("input", { type: "checkbox", checked: Boolean(slot.value ?? usual), onchange }), label));
};

const named = (slot, label, classes, ...controls) =>
  holder(slot, classes, el("div", { class: "field", role: "group", "aria-label": label }, el("span", null, label), controls));

/** A list of fixed length, such as a tile or opening hours. */
export const pair = (key, label, halves, { parse = orNothing, show = asText, from, wide, hint } = {}) => (table) => {
  const slot = table.at(key);
  const write = () => {
    const values = inputs.map((each) => parse(each.value));
    slot.write(values.some((value) => value !== undefined) ? values.map((value) => value ?? "") : undefined);
  };
  const inputs = halves.map((half, index) => input(show(asList(slot.value)[index]), write, { from, label: half, usual: half }));
  return named(slot, label, wide ? "cell wide" : "cell", el("div", { class: "pair" }, inputs),
    hint && el("small", { class: "muted" }, hint));
};

/** A list of some of `choices`, as boxes to tick. */
export const some = (key, label, choices, fold = asText) => (table) => {
  const slot = table.at(key);
  const given = asList(slot.value).map(fold);
  const all = [...new Set([...choices, ...given])];
  const onchange = () => {
    const ticked = all.filter((_, index) => boxes[index].checked);
    slot.write(ticked.length ? ticked : undefined);
  };
  const boxes = all.map((each) => el("input", { type: "checkbox", checked: given.includes(each), onchange }));
  return named(slot, label, "cell wide",
    el("div", { class: "ticks" }, all.map((each, index) => el("label", { class: "flag" }, boxes[index], each))));
};

export const days = some("days", "Only on", WEEKDAYS, (day) => asText(day).trim().toLowerCase().slice(0, 3));

/** The lists that `from` names, out of {name: [words]}. */
export const suggestions = (lists) =>
  Object.entries(lists).map(([name, words]) =>
    el("datalist", { id: `known-${name}` }, [...new Set(words)].map((word) => el("option", { value: word }))));
