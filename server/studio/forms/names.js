// Controls for names: a thing's own, and a list of the names of others.

import { el, fill } from "../core/dom.js";
import { toast } from "../core/states.js";
import { asText, holder, input } from "./fields.js";
import { button } from "./groups.js";
import { asList } from "./slot.js";

/** It renames on Enter or on leaving, since a half-typed name may be that of something else. */
export function nameInput(first, taken, rename) {
  let name = first;
  const isTaken = (wanted) => taken().some((other) => other !== name && other.toLowerCase() === wanted.toLowerCase());
  const control = input(name, (typed) => {
    control.setCustomValidity(isTaken(typed.trim()) ? `“${typed.trim()}” is taken. Give another name.` : "");
    control.reportValidity();
  });
  control.addEventListener("change", () => {
    const [old, wanted] = [name, control.value.trim()];
    if (isTaken(wanted)) toast(`“${wanted}” is taken, so the name stays “${name}”.`);
    else if (wanted) name = wanted;
    control.value = name;
    control.setCustomValidity("");
    if (name !== old) rename(old, name);
  });
  return control;
}

/** A list of names. One is picked from the suggestions, or typed. */
export const names = (key, label, { from, hint } = {}) => (table) => {
  const slot = table.at(key);
  const chips = el("span", { class: "chosen" });
  const write = (all) => {
    slot.write(all.length ? all : undefined);
    draw();
  };
  const draw = () => fill(chips, asList(slot.value).map((name, index) =>
    button([asText(name), " ×"], () => write(asList(slot.value).toSpliced(index, 1)), { class: "chip", "aria-label": `Remove ${asText(name)}` })));
  const control = input("", () => {}, { from, label, usual: from ? "Pick or type…" : "Type, then Enter" });
  control.addEventListener("change", () => {
    const name = control.value.trim();
    control.value = "";
    if (name && !asList(slot.value).includes(name)) write([...asList(slot.value), name]);
  });
  draw();
  return holder(slot, "cell wide",
    el("div", { class: "field" }, el("span", null, label), el("div", { class: "names" }, chips, control)),
    hint && el("small", { class: "muted" }, hint));
};
