import { el } from "../core/dom.js";
import { empty } from "../core/states.js";
import { live } from "../watch/live.js";
import { note } from "../watch/parts.js";
import { count, dayAndClock, instant, plural } from "../watch/words.js";

const [PAGE, MOST] = [25, 500];

export function memoriesTab(run, route) {
  let limit = PAGE;
  /** The search for which memories without its words are wanted too. */
  let loose = null;
  const search = el("input", { type: "search", "aria-label": "Search memories", placeholder: "What comes to mind about…", oninput: () => list.refresh() });

  function more() {
    limit = Math.min(MOST, 2 * limit);
    list.refresh();
  }

  function loosen() {
    loose = search.value;
    list.refresh();
  }

  async function load() {
    const q = search.value.trim();
    const matching = loose !== search.value;
    return { q, matching, ...(await run.get(`${route}/memories`, { q, matching, limit })) };
  }

  const list = live(run, load, ({ q, matching, total, matches, memories }) => {
    if (!total) return empty("No memories yet", "Play the run, or add a story event under Steer.");
    const anyway = q && matching && el("button", { type: "button", onclick: loosen }, "Show all, as they would come to mind");
    const found = matching ? matches : total;
    if (!found) return [empty("No match", `None of ${plural(total, "memory", "memories")} has “${q}” in it.`), anyway];
    return [
      note(q && matching ? `${count(matches)} of ` : "", plural(total, "memory", "memories"),
        !q ? ", the newest first." : `${matching ? ` with “${q}”` : ""}, as they would come to mind.`),
      el("ol", { class: "memories", "aria-label": "Memories" }, memories.map(memory)),
      limit < Math.min(found, MOST) ? el("button", { type: "button", onclick: more }, "Show more") : matches < total && anyway,
    ];
  });
  return el("div", { class: "stack" }, search, list);
}

const memory = ({ text, kind, time, importance, valence, told_by: teller }) =>
  el("li", { class: valence > 0 ? "good" : valence < 0 ? "bad" : null }, el("p", null, text),
    note([dayAndClock(instant(time)), kind, `importance ${importance}`, teller && `from ${teller}`].filter(Boolean).join(" · ")));
