// Writing a config, and starting it.

import { get, path, post } from "../core/api.js";
import { el, fill } from "../core/dom.js";
import { failure, toast } from "../core/states.js";
import { tabs } from "../core/tabs.js";
import { suggestions } from "../forms/fields.js";
import { button, grid } from "../forms/groups.js";
import { checker, counted, focusField, markFields, problemList } from "../forms/problems.js";
import { sourceEditor, UNPARSED } from "../forms/source.js";
import { draft, flat, mayReplace } from "./config.js";
import { describer } from "./describing.js";
import { EXAMPLE, ISSUES_EXAMPLE } from "./example.js";
import { configFields, KNOWN, playFields } from "./form.js";
import { fieldInWords, withChoice } from "./problems.js";

const [FORM, JSON_TAB] = ["Form", "JSON"];
const JSON_HINT = "Paste a config here, flat or wrapped. Saved as a file, this is what townsfolk negotiate reads.";

export async function composer(root) {
  const { model } = await get("/api/about");
  if (!root.isConnected) return undefined;
  const [body, options, report] = [el("div", { class: "sheet", role: "tabpanel" }), el("div"), el("div", { class: "stack" })];
  const undo = button("Undo", () => redraw(draft.undo()));
  const start = button("Start", play, { class: "primary" });
  const views = tabs("Config", [FORM, JSON_TAB], show);
  // A model that only the config names is never called unless it is chosen here.
  const usual = model ? "model" : "rules";
  const order = () => ({ ...draft.document, mind: draft.document.mind ?? usual });
  const check = (sent = order()) => (draft.unparsed === undefined ? post("/sim/check", sent) : { problems: [UNPARSED], model: offered });
  const checks = checker(check, reviewed, (error) => fill(report, failure(error, checks.soon)));
  let [tab, problems, offered] = [FORM, [], model];

  function show(title) {
    if (title === FORM && draft.unparsed !== undefined) return views.select(JSON_TAB);
    tab = title;
    fill(body, tab === FORM ? grid(draft.root, configFields(draft.root, redraw)) : sourceEditor(draft, JSON_HINT, flat));
    return markFields(root, problems);
  }

  function redraw() {
    views.select(tab);
  }

  function drawOptions() {
    fill(options, grid(draft.root, playFields(draft.root, offered, usual)));
  }

  function changed() {
    undo.disabled = !draft.canUndo;
    options.inert = draft.unparsed !== undefined;
    if (!options.contains(document.activeElement)) drawOptions();
    else if (tab === JSON_TAB) redraw();
    checks.soon();
  }

  function reviewed(verdict) {
    const before = offered;
    [problems, offered] = [verdict.problems.map((problem) => withChoice(problem, verdict.model)), verdict.model];
    if (offered !== before) drawOptions();
    fill(report,
      el("div", { role: "status" }, el("span", { class: verdict.ok ? "chip good" : "chip bad" }, verdict.ok ? "Ready to play" : counted(problems.length, "error"))),
      problems.length > 0 && problemList(problems, goTo, (field) => fieldInWords(field, draft.document)));
    markFields(root, problems);
  }

  function goTo(field) {
    views.select(FORM);
    if (focusField(root, field)) return;
    views.select(JSON_TAB);
    body.querySelector("textarea").focus();
  }

  async function play() {
    if (start.ariaBusy) return;
    start.ariaBusy = "true";
    try {
      const [{ document }, sent, shown] = [draft, order(), offered];
      const verdict = await check(sent);
      reviewed(verdict);
      if (verdict.ok && sent.mind === "model" && offered !== shown) {
        toast(`The model ${offered} would play. Press Start again to go on.`);
      } else if (verdict.ok) {
        const created = await post("/sim/create", sent);
        draft.saved(document);
        location.hash = path`#/negotiate/${created.simulation_id}`;
      } else {
        goTo(problems[0].field);
      }
    } catch (error) {
      toast(error);
    }
    start.ariaBusy = null;
  }

  const example = (words, config) => button(words, async () => (await mayReplace()) && redraw(draft.open(config)));
  fill(root,
    el("header", { class: "row" },
      el("h1", { class: "grow" }, "New negotiation"),
      el("div", { class: "row" }, undo, example("Example: one price", EXAMPLE), example("Example: several issues", ISSUES_EXAMPLE))),
    el("div", { class: "composer" },
      el("section", { class: "card forms" }, views.node, body),
      el("aside", { class: "stack" },
        el("section", { class: "card stack play", "aria-label": "Play" }, el("h3", null, "Play"), options, report, start),
        describer(model, redraw))),
    suggestions(KNOWN));
  draft.onchange = changed;
  changed();
  redraw();
  return () => {
    draft.onchange = () => {};
    checks.stop();
  };
}
