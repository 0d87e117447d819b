// The open world: its forms, its map and its problems, kept in step.

import { el, fill } from "../core/dom.js";
import { failure, loading, toast } from "../core/states.js";
import { tabs } from "../core/tabs.js";
import { asText, suggestions } from "../forms/fields.js";
import { button } from "../forms/groups.js";
import { checker, counted, focusField, holding, problemList } from "../forms/problems.js";
import { sourceEditor } from "../forms/source.js";
import { learnNames } from "./known.js";
import { Pane, titleOf } from "./pane.js";
import { Placer } from "./placer.js";
import { save, saveAs } from "./saving.js";
import { AGENTS, PLACES, SECTIONS } from "./sections.js";
import { review } from "./review.js";
import { tryOut } from "./trial.js";
import { wordsFor } from "./words.js";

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
  #undo = button("Undo", () => this.#travel("undo"), { repeats: true });
  #redo = button("Redo", () => this.#travel("redo"), { repeats: true });
  #placer;
  #isBusy = false;
  #checks = checker(() => review(this.#draft), (answer) => this.#reviewed(answer),
    (error) => fill(this.#report, failure(error, this.#checks.soon)));

  constructor(draft, onBrowse) {
    this.#draft = draft;
    this.#placer = new Placer(draft.root, {
      agent: (name) => this.#reveal(AGENTS, (entry) => entry.name?.trim() === name || entry.crowd?.includes(name)),
      place: (address) => this.#reveal(PLACES, ({ kind, name }) => kind === "places" && `${address}:`.startsWith(`${name}:`)),
      drawn: ({ field }) => this.#reveal(PLACES, ({ slot }) => slot.field === field),
      start: (tile) => this.#place(tile),
    });
    const context = { onChoose: () => this.#aim(), preview: () => this.#preview, describe: (field) => this.#describe(field) };
    this.#panes = SECTIONS.map((section) => new Pane(section, draft.root, context));
    this.#tabs = tabs("Parts of the world", [...SECTIONS.map(({ title }) => title), JSON_TAB], (title) => this.#show(title));
    const action = (words, act, props) => button(words, (event) => this.#ifSound(event.target, act), props);
    this.node = el("div", { class: "editor", onkeydown: (event) => this.#onKey(event) },
      el("header", { class: "row" },
        el("div", { class: "row grow" }, this.#title, this.#state),
        el("div", { class: "row" },
          button("Open…", onBrowse), this.#undo, this.#redo,
          action("Save", () => save(draft)), action("Save as…", () => saveAs(draft)),
          action("Trial run", () => tryOut(draft.document), { class: "primary" }))),
      el("section", { class: "card forms" }, this.#tabs.node, this.#body),
      el("aside", { class: "stack" }, this.#placer.node,
        el("section", { class: "card stack checks", "aria-label": "Problems" }, this.#report)),
      this.#known);
    draft.onchange = () => this.#changed();
    this.#changed();
    this.#tabs.select((draft.document.agents || draft.document.populations ? AGENTS : PLACES).title);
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
    if (this.#pane?.section === AGENTS) this.#placer.putDownTool();
    this.#pane?.choose();
    this.#pane?.refresh(this.#problems);
    return this.#aim();
  }

  #changed() {
    const { document, file, dirty, canUndo, canRedo } = this.#draft;
    const [kind, words] = dirty ? ["warn", "Unsaved changes"] : ["", file.revision ? `Saved as ${file.name}` : "Not saved yet"];
    this.#title.textContent = asText(document.name ?? "World");
    Object.assign(this.#state, { className: `chip ${kind}`, textContent: words });
    [this.#undo.disabled, this.#redo.disabled] = [!canUndo, !canRedo];
    this.#suggest();
    this.#pane?.refresh();
    this.#checks.soon();
  }

  #travel(way) {
    if ((way === "undo" ? this.#undo : this.#redo).disabled) return;
    this.#draft[way]();
    this.#show(this.#pane?.section.title);
  }

  /** A text field has an undo of its own. */
  #onKey(event) {
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || event.target.matches("input, textarea")) return;
    event.preventDefault();
    this.#travel(event.shiftKey ? "redo" : "undo");
  }

  #reviewed({ ok, problems, preview, ground }) {
    this.#problems = problems;
    this.#preview = preview ?? (ground ? { ...(this.#preview ?? ground), map: ground.map } : this.#preview);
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
    this.#suggest();
    this.#pane?.refresh(problems);
    this.#placer.show(this.#preview);
    this.#aim();
  }

  /** Redrawing a list would close it under the user's hand. */
  #suggest() {
    const names = learnNames(this.#draft.root, this.#preview);
    if (JSON.stringify(names) !== this.#suggested) fill(this.#known, suggestions(names));
    this.#suggested = JSON.stringify(names);
  }

  async #ifSound(control, act) {
    if (this.#isBusy) return;
    [this.#isBusy, control.ariaBusy] = [true, "true"];
    try {
      const answer = await review(this.#draft);
      this.#reviewed(answer);
      if (answer.ok) {
        await act();
      } else {
        toast(new Error("Mend the errors first. Your changes are kept in this tab."));
        this.#goTo(answer.problems[0].field);
      }
    } catch (error) {
      toast(error);
    }
    [this.#isBusy, control.ariaBusy] = [false, null];
  }

  #locate(field) {
    const all = this.#panes.flatMap((pane) => pane.entries.filter(({ fixed }) => !fixed).map((entry) => ({ pane, entry })));
    return holding(field, all, ({ entry }) => entry.slot.field);
  }

  #describe(field) {
    const entry = this.#locate(field)?.entry;
    const steps = field.slice(entry?.slot.field.length ?? 0).match(/[^.[\]]+/g) ?? [];
    const inWords = (step) => (/^\d+$/.test(step) ? Number(step) + 1 : wordsFor("", step)[0]);
    return [...(entry ? [titleOf(entry)] : []), ...steps.map(inWords)].join(" › ");
  }

  #goTo(field) {
    if (/^map\.(rows|size)/.test(field) && this.#preview) return this.#placer.node.querySelector("[tabindex]").focus();
    const whole = SECTIONS.find(({ shelves }) => shelves.some(({ key }) => key === field));
    if (whole) return this.#tabs.select(whole.title);
    const { pane = this.#panes.at(-1), entry } = this.#locate(field) ?? {};
    pane.chosen = entry?.slot.field;
    this.#tabs.select(pane.section.title);
    if (field && focusField(this.#body, field)) return undefined;
    this.#tabs.select(JSON_TAB);
    return this.#body.querySelector("textarea").focus();
  }

  get #agent() {
    return this.#pane?.entry?.kind === "agents" ? this.#pane.entry : undefined;
  }

  #aim() {
    this.#placer.aim(this.#agent && titleOf(this.#agent).trim(), this.#pane?.entry?.slot.at("area").value);
  }

  /** Show the entry that `matches` and has the longest name: of places, that is the innermost. */
  #reveal(section, matches) {
    const pane = this.#panes.find((each) => each.section === section);
    const [entry] = pane.entries.filter(matches).sort((a, b) => titleOf(b).length - titleOf(a).length);
    if (!entry) return;
    pane.chosen = entry.slot.field;
    this.#tabs.select(section.title);
  }

  #place(tile) {
    this.#agent.slot.at("at").write(tile);
    this.#pane.choose();
  }
}
