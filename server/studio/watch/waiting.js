// What a run waits for, and the way out of the wait.

import { el } from "../core/dom.js";
import { listed, plural } from "./words.js";

/** A quicker answer is not worth a notice. */
const NOTICED_SECONDS = 1;

export function waitingNotice(run) {
  const words = el("span", { class: "grow" });
  const stop = el("button", { type: "button", onclick: () => run.order("cancel") });
  const node = el("div", { class: "waiting", role: "group", "aria-label": "Waiting", hidden: true }, words, stop);
  run.on("status", () => {
    const { waiting } = run.status;
    node.hidden = !waiting || (node.hidden && waiting.seconds < NOTICED_SECONDS);
    if (node.hidden) return;
    words.textContent = waitingWords(waiting);
    stop.textContent = waiting.interview ? "Cancel the question" : "Stop waiting";
    stop.title = waiting.interview ? "" : "The rules finish this tick in the model's place, and the run pauses.";
  });
  return node;
}

export function waitingWords({ model, answers, agents, seconds, interview }) {
  const what = interview ? `${agents[0]}'s answer` : plural(answers, "answer");
  const whose = !interview && agents.length > 0 && answers === agents.length ? `, for ${listed(agents)}` : "";
  return `Waiting for the model ${model}: ${what}${whose} · ${Math.round(seconds)} s`;
}
