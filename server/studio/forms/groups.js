// Fields that hold other fields.

import { el, fill } from "../core/dom.js";
import { asNumber, holder, input, typed } from "./fields.js";
import { asList, freshName, Slot } from "./slot.js";

export const grid = (slot, fields) => el("div", { class: "fields" }, fields.map((field) => field(slot)));

/** The second click of a double-click does nothing, unless the button `repeats`. */
export const button = (words, act, { repeats, ...props } = {}) =>
  el("button", { type: "button", onclick: (event) => (repeats || event.detail < 2) && act(event), ...props }, words);

const remover = (what, onclick) => button("×", onclick, { class: "quiet remove", "aria-label": `Remove ${what}`, title: "Remove" });

/** The fields of the table under `key`. */
export const within = (key, fields) => (table) => holder(table.at(key), "cell wide", grid(table.at(key), fields));

const has = (table, dotted) => dotted.split(".").reduce((slot, key) => slot.at(key), table).value !== undefined;

/** A part that folds away. It begins open if the table has any of `keys`, or if none are given. */
export const part = (title, keys, fields, hint) => (table) =>
  el("details", { class: "part wide", open: !keys.length || keys.some((key) => has(table, key)) },
    el("summary", null, title),
    hint && el("p", { class: "muted small" }, hint),
    grid(table, fields));

/** Rows that come and go. `rows(redraw)` gives their nodes. */
function growing(slot, { label, hint }, noun, rows, add) {
  const body = el("div", { class: "rows" });
  const draw = () => fill(body, rows(() => {
    draw();
    adder.focus();
  }));
  const adder = button(`Add ${noun}`, () => {
    add();
    draw();
    const first = body.lastElementChild.querySelector("input, select, textarea");
    first.focus();
    first.select?.();
  }, { class: "quiet add" });
  draw();
  return holder(slot, "cell wide",
    el("div", { class: "field", role: "group", "aria-label": label ?? noun }, label && el("span", null, label),
      hint && el("small", { class: "muted" }, hint), body, adder));
}

/** A list of tables. `fresh(others)` is a new one. */
export const list = (key, noun, fields, fresh, words = {}) => (table) => {
  const slot = table.at(key);
  const rows = (removed) => slot.items().map((item, index) =>
    holder(item, "entry", grid(item, fields), remover(`${noun} ${index + 1}`, () => {
      item.write(undefined);
      removed();
    })));
  return growing(slot, words, noun, rows, () => slot.append(fresh(asList(slot.value))));
};

/**
 * An input for a key of a table. A name that is empty or taken is not written, and is put back on leaving.
 * Once the name is whole, the event `renamed` has {from, to}.
 */
export function keyInput(table, first, options, onRename) {
  let [name, whole] = [first, first];
  const control = input(name, (words) => {
    const wanted = words.trim();
    const taken = wanted !== name && table.keys().includes(wanted);
    control.setCustomValidity(taken ? `“${wanted}” is taken. Give another name.` : "");
    if (taken) control.reportValidity();
    if (taken || !wanted) return;
    const old = name;
    name = wanted;
    onRename(name);
    table.rename(old, name);
  }, options);
  control.addEventListener("change", () => {
    if (name !== whole) control.dispatchEvent(new CustomEvent("renamed", { bubbles: true, detail: { from: whole, to: name } }));
    whole = name;
  });
  control.addEventListener("blur", () => {
    control.value = name;
    control.setCustomValidity("");
  });
  return control;
}

/** Names with a value each. `field(name)` is the field of a value, and `fresh(taken)` a new name. */
export const table = (key, label, noun, field, { from, hint, first, fresh = (taken) => freshName(noun, taken) }) => (outer) => {
  const slot = outer.at(key);
  // Emptying a value must not remove its name, since its row is still there.
  const emptied = () => Object.fromEntries(slot.keys().map((name) => [name, Array.isArray(first) ? [] : ""]));
  const keeping = new Slot(() => slot.value, (value) => slot.write({ ...emptied(), ...value }), () => slot.field);
  const row = (given, removed) => {
    let name = given;
    const value = el("div", { class: "value" }, field(name)(keeping));
    const control = keyInput(slot, name, { from, label: `Name of ${noun}` }, (to) => (name = to));
    control.addEventListener("input", () => fill(value, field(name)(keeping)));
    return el("div", { class: "named" }, control, value, remover(noun, () => {
      slot.at(name).write(undefined);
      removed();
    }));
  };
  return growing(slot, { label, hint }, noun, (removed) => slot.keys().map((name) => row(name, removed)),
    () => slot.at(fresh(slot.keys())).write(first));
};

/** Names with a value of one line each, such as the weights of goals. */
export const pairs = (key, label, noun, { from, first = 1, what = "weight", show = (v) => v, parse = asNumber } = {}) =>
  table(key, label, noun, (name) => typed(parse, show)(name, `${name}: ${what}`, { usual: what }), { from, first });
