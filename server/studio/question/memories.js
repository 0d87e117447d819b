import { el } from "../core/dom.js";
import { empty } from "../core/states.js";
import { live } from "../watch/live.js";
import { note } from "../watch/parts.js";
import { dayAndClock, instant, plural } from "../watch/words.js";

const [PAGE, MOST] = [25, 500];

export function memoriesTab(run, route) {
  let limit = PAGE;
  const search = el("input", { type: "search", "aria-label": "Search memories", placeholder: "What comes to mind about…", oninput: () => list.refresh() });

  function more() {
    limit = Math.min(MOST, 2 * limit);
    list.refresh();
  }

  const list = live(run, () => run.get(`${route}/memories`, { q: search.value, limit }), ({ total, memories }) => total
    ? [
      note(`${plural(total, "memory", "memories")}, ${search.value.trim() ? "as they would come to mind" : "the newest first"}.`),
      el("ol", { class: "memories", "aria-label": "Memories" }, memories.map(memory)),
      limit < Math.min(total, MOST) && el("button", { type: "button", onclick: more }, "Show more"),
    ]
    : empty("No memories yet", "Play the run, or add a story event under Steer."));
  return el("div", { class: "stack" }, search, list);
}

const memory = ({ text, kind, time, importance, valence, told_by: teller }) =>
  el("li", { class: valence > 0 ? "good" : valence < 0 ? "bad" : null }, el("p", null, text),
    note([dayAndClock(instant(time)), kind, `importance ${importance}`, teller && `from ${teller}`].filter(Boolean).join(" · ")));
