// One section: its entries down the side, and the form of the chosen one.

import { el, fill } from "../core/dom.js";
import { empty, toast } from "../core/states.js";
import { dialog } from "../forms/dialog.js";
import { asText, holder } from "../forms/fields.js";
import { button, grid } from "../forms/groups.js";
import { holding, markFields } from "../forms/problems.js";
import { addEntry, entriesOf } from "./entries.js";
import { renamed, usesOf } from "./references.js";

const [MOST_USES, MOST_SOUGHT] = [8, 50];

export const titleOf = (entry) => asText(entry.title) || "Unnamed";

export class Pane {
  #root;
  #editor;
  #problems = [];
  #list = el("div", { class: "entries", role: "radiogroup" });
  #heading = el("h2", { class: "grow" });
  #summary = el("div");
  #form = el("div", { class: "sheet", onrenamed: (event) => this.#carry(event) });
  /** The field of the chosen entry. */
  chosen;

  /** `editor` has onChoose(), preview(), and describe(field), which puts a field in words. */
  constructor(section, root, editor) {
    [this.section, this.#root, this.#editor] = [section, root, editor];
    this.#list.ariaLabel = section.title;
    const adders = section.shelves.map((shelf) => button(`Add ${shelf.noun}`, () => this.#add(shelf)));
    this.node = el("div", { class: "pane" }, adders.length > 0 && el("div", { class: "index" }, this.#list, adders), this.#form);
  }

  get entries() {
    return entriesOf(this.section, this.#root, { onMove: (field) => this.#moved(field), preview: this.#editor.preview });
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
      fill(this.#form, el("div", { class: "row" }, this.#heading, remove), this.#summary,
        holder(entry.slot, "whole", grid(entry.slot, entry.fields())));
    } else {
      fill(this.#form, empty("Nothing here yet", this.section.none));
    }
    this.refresh();
    this.#editor.onChoose();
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
    fill(this.#summary, chosen?.summary?.());
    markFields(this.#form, problems);
  }

  /** Rows are changed in place: a rename ends as the next row is pressed, and that press must still count. */
  #index(rows) {
    while (this.#list.children.length > rows.length) this.#list.lastChild.remove();
    rows.forEach(({ field, title, detail, isFaulty }, index) => {
      const row = this.#list.children[index] ?? this.#list.appendChild(el("label", null,
        el("input", { type: "radio", name: "entry", class: "unseen", onchange: ({ target }) => this.choose(target.value) }),
        el("strong"), el("small")));
      const [radio, strong, small] = row.children;
      row.classList.toggle("faulty", isFaulty);
      radio.value = field;
      if (strong.textContent !== title) strong.textContent = title;
      if (small.textContent !== detail) small.textContent = detail;
    });
  }

  #moved(field) {
    for (const node of this.#form.querySelectorAll("[data-field]")) {
      node.dataset.field = field + node.dataset.field.slice(this.chosen.length);
    }
    this.chosen = field;
  }

  /** Each copy of a building is a place, and its name is a key inside the form. */
  #carry({ target, detail: { from, to } }) {
    const isCopy = this.entry.kind === "buildings" && target.closest("[data-field]").dataset.field === `${this.chosen}.at`;
    if (isCopy) this.#root.write(renamed(this.#root.value, "places", from, to));
  }

  #add(shelf) {
    this.choose(addEntry(this.#root, shelf).field);
    this.#list.querySelector(":checked").parentNode.scrollIntoView({ block: "nearest" });
    const first = this.#form.querySelector("input, textarea");
    first.focus();
    first.select();
  }

  /** Whether the entry is used by nothing else, or the user wants it gone all the same. */
  #mayRemove({ slot, gives: [kind, names] }) {
    const fields = names.slice(0, MOST_SOUGHT).flatMap((name) => usesOf(this.#root.value, kind, name));
    const uses = [...new Set(fields.filter((field) => !holding(field, [slot], (own) => own.field)).map(this.#editor.describe))];
    const more = uses.length - MOST_USES;
    return !uses.length || dialog(`${titleOf(this.entry)} is in use`, [
      el("p", null, "If you remove it, these will need mending:"),
      el("ul", { class: "uses" }, uses.slice(0, MOST_USES).map((use) => el("li", null, use)), more > 0 && el("li", null, `and ${more} more`)),
    ], el("button", { class: "primary" }, "Remove anyway"));
  }

  async #remove() {
    const { entry } = this;
    if (!(await this.#mayRemove(entry))) return;
    entry.slot.write(undefined);
    toast(`Removed ${titleOf(entry)}. Undo brings it back.`);
    this.choose();
    this.node.querySelector(".index :checked, .index button").focus();
  }
}
