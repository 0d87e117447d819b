// The character's talk, as a chat.

import { el, fill } from "../core/dom.js";
import { colourOf } from "../map/figures.js";
import { note } from "../watch/parts.js";
import { clock, instant, sentence } from "../watch/words.js";
import { credit, mindName } from "../world/credit.js";
import { DONE } from "./acts.js";

function bubble(line, own) {
  const { speaker, listener, text, time, acts, dropped } = line;
  if (!speaker) return el("li", { class: "aside" }, sentence(text));
  const mine = speaker === own;
  return el("li", { class: mine ? "mine" : "theirs" },
    el("b", { style: { color: colourOf(mine ? listener : speaker) } }, mine ? `To ${listener}` : listener === own ? speaker : `${speaker} to ${listener}`),
    el("p", null, text),
    el("footer", null, el("time", null, clock(instant(time))), !(mine && line.mind === "input") && credit(line),
      acts.filter((act) => act !== "ask").map((act) => el("span", { class: "chip good" }, DONE[act] ?? act))),
    dropped.map((why) => el("p", { class: "notice warn small" }, `Not done: ${why}`)));
}

export function chat(run, character) {
  const [list, words] = [el("ol", { role: "log", "aria-label": "Your talk" }), el("span", { class: "grow" })];
  const hint = note("Click somebody on the map, or choose below, and say what you like.");
  const waiting = el("div", { class: "notice row pending" }, words, el("button", { type: "button", onclick: () => character.stop() }, "Cancel"));
  const node = el("div", { class: "chat" }, hint, list, waiting);
  let shown;
  const toEnd = () => (node.scrollTop = node.scrollHeight);
  new ResizeObserver(toEnd).observe(node);

  function waitingWords({ waits_for: name, waits_for_mind: mind }) {
    const { error, state, waiting: call } = run.status;
    if (error && state === "paused") return `${name} has not answered. ${error}`;
    if (mind === "rules") return `Waiting for ${name}…`;
    return `Waiting for ${mindName(mind)} to answer for ${name}…${call ? ` ${Math.round(call.seconds)} s` : ""}`;
  }

  character.onChange(() => {
    const { agent, lines, waits_for: waitsFor } = character.state;
    [waiting.hidden, hint.hidden] = [!waitsFor, lines.length > 0];
    if (waitsFor) words.textContent = waitingWords(character.state);
    const key = JSON.stringify([agent?.name, lines, waitsFor]);
    if (key === shown) return;
    shown = key;
    fill(list, lines.map((line) => bubble(line, agent?.name)));
    toEnd();
  });
  return node;
}
