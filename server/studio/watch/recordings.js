// The workspace's saved and recorded runs.

import { post } from "../core/api.js";
import { el } from "../core/dom.js";
import { toast } from "../core/states.js";
import { note } from "./parts.js";
import { dayAndClock, instant, plainly, plural } from "./words.js";

const written = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" }).format;

/** `opened(id)` gets the run that one was opened as. */
export function recordingsList(recordings, opened) {
  let busy = false;

  async function open(button, start) {
    if (busy) return;
    const label = button.textContent;
    [busy, button.textContent] = [true, "Opening…"];
    try {
      const { id } = await post("/api/runs", start);
      if (button.isConnected) opened(id);
    } catch (error) {
      toast(plainly(error));
      [busy, button.textContent] = [false, label];
    }
  }

  function entry({ name, world, seed, agents, first_tick: first, last_tick: last, time, written: when }) {
    const button = (verb, start) =>
      el("button", { type: "button", "aria-label": `${verb} ${name}`, "data-key": `${verb} ${name}`, onclick: ({ target }) => open(target, { recording: name, ...start }) }, verb);
    return el("div", { class: "row run" },
      el("div", { class: "grow" }, el("b", null, name),
        note([world, `seed ${seed}`, plural(agents, "agent"), `${last > first ? `${plural(last - first, "tick")} until` : "at"} ${dayAndClock(instant(time))}`].join(" · ")),
        note(`${last > first ? "Recorded" : "Saved"} ${written(new Date(when))}`)),
      last > first && button("Replay"), button("Carry on", { carry_on: true }));
  }

  return recordings.length ? recordings.map(entry) : note("A run is lost when the server stops, unless you save it. Those that you save are listed here.");
}
