// What an agent has, sees, owes and thinks. What it has none of is left out.

import { el } from "../core/dom.js";
import { gauge, section } from "../watch/parts.js";
import { count, percent, sentence, signed } from "../watch/words.js";
import { when } from "../world/times.js";

const TONES = { kept: "good", broken: "bad" };
const EVEN = 0.5;
const UNDECIDED = 0.15;

export const valueInWords = (value) =>
  typeof value === "boolean" ? (value ? "yes" : "no") : typeof value === "number" ? count(Number(value.toFixed(2))) : value;

const view = (text, bar) => el("div", { class: "view" }, el("p", null, text), bar);

export function standing(run, name, { holds, variables, sees, commitments, beliefs, opinions }) {
  const some = (title, entries, draw) => entries.length > 0 && section(title, draw(entries));
  const commitment = ({ text, status, debtor, due }) =>
    el("p", { class: "commitment" }, sentence(text), " ",
      el("span", { class: `chip ${TONES[status] ?? ""}` }, status === "open" ? `${debtor === name ? "owes" : "is owed"}, by ${when(due, run.time)}` : status));
  return [
    some("Holds", holds, (all) => el("div", { class: "row" }, all.map((each) => el("span", { class: "chip holding" }, each.join(" ").trim())))),
    some("State", Object.entries(variables), (all) =>
      el("div", { class: "row" }, all.map(([key, value]) => el("span", { class: "chip" }, `${sentence(key)}: ${valueInWords(value)}`)))),
    sees !== "" && section("Sees", el("p", null, sees)),
    some("Commitments", commitments, (all) => all.map(commitment)),
    some("Beliefs", Object.values(beliefs), (all) => all.map(([text, credence]) =>
      view(text, gauge(credence > EVEN ? "Believes it" : "Doubts it", credence, percent(credence), { tone: credence > EVEN ? "good" : "warn" })))),
    some("Opinions", Object.values(opinions), (all) => all.map(([text, stance]) =>
      view(text, gauge(Math.abs(stance) < UNDECIDED ? "Undecided" : stance > 0 ? "For" : "Against", stance, signed(stance, 2), { centred: true })))),
  ];
}
