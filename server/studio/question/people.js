import { el } from "../core/dom.js";
import { empty } from "../core/states.js";
import { live } from "../watch/live.js";
import { avatar, note } from "../watch/parts.js";
import { count, sentence } from "../watch/words.js";

/** Everybody, by name. */
export function peopleList(run) {
  const search = el("input", { type: "search", "aria-label": "Find somebody", placeholder: "Find somebody by name", oninput: () => list.refresh() });
  const person = ({ id, name, mood, doing, emoji }) =>
    el("button", { type: "button", class: "person", "data-key": id, onclick: () => run.select(id) },
      avatar(name, mood.emoji),
      el("span", { class: "grow" }, el("b", null, name), el("span", { class: "muted small" }, sentence(doing))),
      el("span", { "aria-hidden": true }, emoji));
  const list = live(run, () => run.get("/agents", { q: search.value }), ({ total, agents }) => [
    total ? el("div", null, agents.map(person)) : empty("Nobody has that name", "Try a part of it."),
    total > agents.length && note(`${agents.length} of ${count(total)}. Type a name to find the others.`),
  ]);
  return el("div", { class: "stack" }, search, list);
}
