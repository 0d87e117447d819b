// The open world: its forms, its map and its problems, kept in step.

import { post } from "../core/api.js";
import { el, fill } from "../core/dom.js";
import { failure, loading, toast } from "../core/states.js";
import { tabs } from "../core/tabs.js";
import { asText, suggestions } from "../forms/fields.js";
import { button } from "../forms/groups.js";
import { checker, counted, focusField, holding, problemList } from "../forms/problems.js";
import { sourceEditor, UNPARSED } from "../forms/source.js";
import { knownNames } from "./known.js";
import { Pane, titleOf } from "./pane.js";
import { Placer } from "./placer.js";
import { save, saveAs } from "./saving.js";
import { AGENTS, SECTIONS } from "./sections.js";
import { tryOut } from "./trial.js";

const JSON_TAB = "JSON";
const JSON_HINT = "The whole scenario, with the keys that the forms do not show.";

export class Editor {
  #draft;
  #panes;
  #pane;
  #tabs;
  #preview;
  #suggested;
  #problems = [];
  #title = el("h1");
  #state = el("span", { role: "status" });
  #body = el("div", { class: "body", role: "tabpanel" });
  #report = el("div", { class: "report" }, loading("Checking…"));
  #known = el("div", { hidden: true });
  #undo = button("Undo", () => this.#takeBack());
  #placer = new Placer((name) => this.#showAgent(name), (tile) => this.#place(tile));
  #checks = checker(() => this.#check(), (review) => this.#reviewed(review),
    (error) => fill(this.#report, failure(error, this.#checks.soon)));

  constructor(draft, onBrowse) {
    this.#draft = draft;
    this.#panes = SECTIONS.map((section) => new Pane(section, draft.root, () => this.#aim()));
    this.#tabs = tabs("Parts of the world", [...SECTIONS.map(({ title }) => title), JSON_TAB], (title) => this.#show(title));
    const action = (words, act, props) => button(words, (event) => this.#ifSound(event.target, act), props);
    this.node = el("div", { class: "editor" },
      el("header", { class: "row" },
        el("div", { class: "row grow" }, this.#title, this.#state),
        el("div", { class: "row" },
          button("Open…", onBrowse), this.#undo,
          action("Save", () => save(draft)), action("Save as…", () => saveAs(draft)),
          action("Trial run", () => tryOut(draft.document), { class: "primary" }))),
      el("section", { class: "card forms" }, this.#tabs.node, this.#body),
      el("aside", { class: "stack" }, this.#placer.node,
        el("section", { class: "card stack checks", "aria-label": "Problems" }, this.#report)),
      this.#known);
    draft.onchange = () => this.#changed();
    this.#tabs.select(AGENTS.title);
    this.#changed();
  }

  close() {
    this.#draft.onchange = () => {};
    this.#checks.stop();
    this.#placer.close();
  }

  #show(title) {
    this.#pane = this.#panes.find(({ section }) => section.title === title);
    // The forms would write over JSON that is half typed.
    if (this.#pane && this.#draft.unparsed !== undefined) return this.#tabs.select(JSON_TAB);
    fill(this.#body, this.#pane?.node ?? sourceEditor(this.#draft, JSON_HINT));
    this.#pane?.choose();
    this.#pane?.refresh(this.#problems);
    return this.#aim();
  }

  #changed() {
    const { document, file, dirty, canUndo } = this.#draft;
    const [kind, words] = dirty ? ["warn", "Unsaved changes"] : ["", file.revision ? `Saved as ${file.name}` : "Not saved yet"];
    this.#title.textContent = asText(document.name ?? "World");
    Object.assign(this.#state, { className: `chip ${kind}`, textContent: words });
    this.#undo.disabled = !canUndo;
    this.#pane?.refresh();
    this.#checks.soon();
  }

  #takeBack() {
    this.#draft.undo();
    this.#show(this.#pane?.section.title);
  }

  #check() {
    if (this.#draft.unparsed !== undefined) return { ok: false, problems: [UNPARSED] };
    return post("/api/check", { document: this.#draft.document, preview: true });
  }

  #reviewed({ ok, problems, preview }) {
    this.#problems = problems;
    this.#preview = preview ?? this.#preview;
    const errors = problems.filter((each) => !each.warning).length;
    const warnings = problems.length - errors;
    const focused = this.#report.contains(document.activeElement);
    fill(this.#report,
      el("div", { class: "row", role: "status" },
        el("h3", { class: "grow" }, "Checks"),
        warnings > 0 && el("span", { class: "chip warn" }, counted(warnings, "warning")),
        el("span", { class: ok ? "chip good" : "chip bad" }, ok ? "Ready to run" : counted(errors, "error"))),
      problems.length ? problemList(problems, (field) => this.#goTo(field), (field) => this.#describe(field))
        : el("p", { class: "muted" }, "The engine finds nothing wrong. Give it a trial run."));
    if (focused) this.#report.querySelector("button")?.focus();
    this.#suggest(knownNames(this.#draft.root, this.#preview));
    this.#pane?.refresh(problems);
    this.#placer.show(this.#preview);
    this.#aim();
  }

  /** Redrawing a list would close it under the user's hand. */
  #suggest(names) {
    if (JSON.stringify(names) !== this.#suggested) fill(this.#known, suggestions(names));
    this.#suggested = JSON.stringify(names);
  }

  async #ifSound(control, act) {
    if (control.ariaBusy) return;
    control.ariaBusy = "true";
    try {
      const review = await this.#check();
      this.#reviewed(review);
      if (review.ok) {
        await act();
      } else {
        toast(new Error("Mend the errors first. Your changes are kept in this tab."));
        this.#goTo(review.problems[0].field);
      }
    } catch (error) {
      toast(error);
    }
    control.ariaBusy = null;
  }

  #locate(field) {
    const all = this.#panes.flatMap((pane) => pane.entries.filter(({ fixed }) => !fixed).map((entry) => ({ pane, entry })));
    return holding(field, all, ({ entry }) => entry.slot.field);
  }

  #describe(field) {
    const entry = this.#locate(field)?.entry;
    return entry ? titleOf(entry) + field.slice(entry.slot.field.length).replace(".", " › ") : field;
  }

  #goTo(field) {
    const { pane = this.#panes.at(-1), entry } = this.#locate(field) ?? {};
    pane.chosen = entry?.slot.field;
    this.#tabs.select(pane.section.title);
    if (field && focusField(this.#body, field)) return;
    this.#tabs.select(JSON_TAB);
    this.#body.querySelector("textarea").focus();
  }

  get #agent() {
    return this.#pane?.section === AGENTS ? this.#pane.entry : undefined;
  }

  #aim() {
    this.#placer.aim(this.#agent && titleOf(this.#agent).trim());
  }

  #showAgent(name) {
    const pane = this.#panes.find(({ section }) => section === AGENTS);
    const entry = pane.entries.find((each) => titleOf(each).trim() === name);
    if (!entry) return toast(`${name} is one of a crowd. Edit populations in the JSON.`);
    pane.chosen = entry.slot.field;
    return this.#tabs.select(AGENTS.title);
  }

  #place(tile) {
    this.#agent.slot.at("at").write(tile);
    this.#pane.choose();
  }
}
