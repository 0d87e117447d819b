// One section: its entries down the side, and the form of the chosen one.

import { el, fill } from "../core/dom.js";
import { empty, toast } from "../core/states.js";
import { asText, holder } from "../forms/fields.js";
import { button, grid } from "../forms/groups.js";
import { holding, markFields } from "../forms/problems.js";

export const titleOf = (entry) => asText(entry.title) || "Unnamed";

export class Pane {
  #root;
  #onChoose;
  #problems = [];
  #listed = "";
  #list = el("div", { class: "entries", role: "radiogroup" });
  #heading = el("h2", { class: "grow" });
  #form = el("div", { class: "sheet" });
  /** The field of the chosen entry. */
  chosen;

  constructor(section, root, onChoose) {
    [this.section, this.#root, this.#onChoose] = [section, root, onChoose];
    this.#list.ariaLabel = section.title;
    const adders = Object.entries(section.adders).map(([noun, add]) => button(`Add ${noun}`, () => this.#add(add)));
    this.node = el("div", { class: "pane" }, adders.length > 0 && el("div", { class: "index" }, this.#list, adders), this.#form);
  }

  get entries() {
    return this.section.entries(this.#root, (field) => this.#moved(field));
  }

  get entry() {
    return this.entries.find(({ slot }) => slot.field === this.chosen);
  }

  choose(field = this.chosen) {
    this.chosen = field;
    const entry = this.entry ?? this.entries[0];
    this.chosen = entry?.slot.field;
    if (entry) {
      const remove = !entry.fixed && button("Remove", () => this.#remove(), { class: "quiet danger" });
      fill(this.#form, el("div", { class: "row" }, this.#heading, remove), holder(entry.slot, "whole", grid(entry.slot, entry.fields)));
    } else {
      fill(this.#form, empty("Nothing here yet", this.section.none));
    }
    this.refresh();
    this.#onChoose();
  }

  /** Bring all but the controls up to date, so that typing is not disturbed. */
  refresh(problems = this.#problems) {
    this.#problems = problems;
    const { entries, entry: chosen } = this;
    const faulty = new Set(problems.filter((each) => !each.warning).map((each) => holding(each.field, entries, ({ slot }) => slot.field)));
    this.#index(entries.map((entry) =>
      ({ field: entry.slot.field, title: titleOf(entry), detail: asText(entry.detail), isFaulty: faulty.has(entry) })));
    for (const radio of this.#list.querySelectorAll("input")) radio.checked = radio.value === this.chosen;
    this.#heading.textContent = chosen ? titleOf(chosen) : "";
    markFields(this.#form, problems);
  }

  #index(rows) {
    if (JSON.stringify(rows) === this.#listed) return;
    this.#listed = JSON.stringify(rows);
    const focused = this.#list.contains(document.activeElement);
    fill(this.#list, rows.map(({ field, title, detail, isFaulty }) =>
      el("label", { class: isFaulty && "faulty" },
        el("input", { type: "radio", name: "entry", class: "unseen", value: field, onchange: () => this.choose(field) }),
        el("strong", null, title),
        el("small", null, detail))));
    if (focused) [...this.#list.querySelectorAll("input")].find(({ value }) => value === this.chosen)?.focus();
  }

  #moved(field) {
    for (const node of this.#form.querySelectorAll("[data-field]")) {
      node.dataset.field = field + node.dataset.field.slice(this.chosen.length);
    }
    this.chosen = field;
  }

  #add(add) {
    this.choose(add(this.#root).field);
    this.#list.querySelector(":checked").parentNode.scrollIntoView({ block: "nearest" });
    const first = this.#form.querySelector("input");
    first.focus();
    first.select();
  }

  #remove() {
    const { entry } = this;
    entry.slot.write(undefined);
    toast(`Removed ${titleOf(entry)}. Undo brings it back.`);
    this.choose();
    this.node.querySelector(".index :checked, .index button").focus();
  }
}
