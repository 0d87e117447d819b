// Fields that hold other fields.

import { el, fill } from "../core/dom.js";
import { asNumber, holder, input } from "./fields.js";
import { freshName } from "./slot.js";

export const grid = (slot, fields) => el("div", { class: "fields" }, fields.map((field) => field(slot)));

export const button = (words, onclick, props) => el("button", { type: "button", onclick, ...props }, words);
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
function growing(slot, label, noun, rows, add) {
  const body = el("div", { class: "rows" });
  const draw = () => fill(body, rows(() => {
    draw();
    adder.focus();
  }));
  const adder = button(`Add ${noun}`, () => {
    add();
    draw();
    const first = body.lastElementChild.querySelector("input");
    first.focus();
    first.select();
  }, { class: "quiet add" });
  draw();
  return holder(slot, "cell wide",
    el("div", { class: "field", role: "group", "aria-label": label ?? noun }, label && el("span", null, label), body, adder));
}

/** A list of tables. `fresh()` is a new one. */
export const list = (key, noun, fields, fresh) => (table) => {
  const slot = table.at(key);
  const rows = (removed) => slot.items().map((item, index) =>
    holder(item, "entry", grid(item, fields), remover(`${noun} ${index + 1}`, () => {
      item.write(undefined);
      removed();
    })));
  return growing(slot, null, noun, rows, () => slot.append(fresh()));
};

/** An input for a key of a table. A name that is empty or taken is not written, and is put back on leaving. */
export function keyInput(table, first, options, onRename) {
  let name = first;
  const control = input(name, (typed) => {
    const wanted = typed.trim();
    const taken = wanted !== name && table.keys().includes(wanted);
    control.setCustomValidity(taken ? `“${wanted}” is taken. Give another name.` : "");
    if (taken) control.reportValidity();
    if (taken || !wanted) return;
    const old = name;
    name = wanted;
    onRename(name);
    table.rename(old, name);
  }, options);
  control.addEventListener("blur", () => {
    control.value = name;
    control.setCustomValidity("");
  });
  return control;
}

/** Names with a value each, such as the weights of goals. */
export const pairs = (key, label, noun, { from, first = 1, what = "weight", show = (v) => v, parse = asNumber } = {}) => (table) => {
  const slot = table.at(key);
  const row = (name, removed) => {
    let own = slot.at(name);
    const value = input(show(own.value), (typed) => own.write(parse(typed) ?? ""), { label: `${name}: ${what}`, usual: what });
    const renamed = (to) => {
      own = slot.at(to);
      node.dataset.field = own.field;
      value.ariaLabel = `${to}: ${what}`;
    };
    const node = holder(own, "named", keyInput(slot, name, { from, label: `Name of ${noun}` }, renamed), value,
      remover(noun, () => {
        own.write(undefined);
        removed();
      }));
    return node;
  };
  return growing(slot, label, noun, (removed) => slot.keys().map((name) => row(name, removed)),
    () => slot.at(freshName(noun, slot.keys())).write(first));
};
