// Small pieces that several panels share.

import { el, fill } from "../core/dom.js";
import { colourOf } from "../map/figures.js";
import { plainly } from "./words.js";

export const section = (title, ...content) => el("section", { class: "topic" }, el("h3", null, title), content);
export const field = (label, control) => el("label", { class: "field" }, el("span", null, label), control);
export const note = (...words) => el("p", { class: "muted small" }, words);
export const option = (value, label = value) => el("option", { value }, label);

export const avatar = (name, face) =>
  el("span", { class: "avatar", "aria-hidden": true, style: { "--own": colourOf(name) } }, face);

/** A name that opens its agent. */
export const who = (run, name) =>
  el("button", { type: "button", class: "who", style: { color: colourOf(name) }, onclick: () => run.selectByName(name) }, name);

/** The mark on a line or a choice that the rules gave in another mind's place. */
export const standIn = ({ stood_in_for: mind }) =>
  mind && [" ", el("span", { class: "chip warn stand-in", title: `The mind “${mind}” gave no usable answer, so the rules gave this.` }, "by the rules")];

/** A bar for a `share` from 0 to 1 or, if `centred`, from -1 to 1. */
export function gauge(label, share, reading, { centred = false, tone = share < 0 ? "bad" : "good" } = {}) {
  const length = Math.min(1, Math.abs(share)) * (centred ? 50 : 100);
  const start = centred ? 50 - (share < 0 ? length : 0) : 0;
  return el("div", { class: "gauge" },
    el("span", null, label),
    el("span", { class: "track" }, el("i", { class: tone, style: { left: `${start}%`, width: `${length}%` } })),
    el("span", { class: "reading" }, reading));
}

/** A form whose `send(fields)` gives words to show, or throws the server's refusal. */
export function form(label, controls, verb, send) {
  const outcome = el("div", { role: "status" });

  async function onsubmit(event) {
    event.preventDefault();
    if (node.ariaBusy) return;
    node.setAttribute("aria-busy", true);
    fill(outcome);
    try {
      const words = await send(Object.fromEntries(new FormData(node)));
      fill(outcome, words && el("p", { class: "notice good" }, words));
    } catch (error) {
      fill(outcome, el("p", { class: "notice bad" }, plainly(error).message));
    }
    node.removeAttribute("aria-busy");
  }

  const node = el("form", { class: "stack", "aria-label": label, onsubmit },
    controls, el("div", null, el("button", { class: "primary" }, verb)), outcome);
  return node;
}
