// An agent's latest decision: what it weighed, and what passed with its model.

import { el } from "../core/dom.js";
import { empty } from "../core/states.js";
import { live } from "../watch/live.js";
import { gauge, note, section } from "../watch/parts.js";
import { causeOf, clock, instant, percent, sentence, signed } from "../watch/words.js";

const MOST_OPTIONS = 6;

export const whyTab = (run, route) =>
  live(run, () => run.get(`${route}/why`), ({ decision }) =>
    decision ? explain(decision) : empty("No decision yet", "Play the run until this agent next chooses what to do."));

function explain({ time, mind, stood_in_for: absent, chosen, options, recalled, plan, exchange, sections, answers }) {
  const others = options.filter((each) => each.text !== chosen?.text).slice(0, MOST_OPTIONS);
  const lines = (title, texts) => texts.length > 0 && section(title, el("ul", null, texts.map((text) => el("li", null, text))));
  return [
    section(`Chosen at ${clock(instant(time))} by ${mind === "rules" ? "the rules" : (exchange?.model ?? mind)}`,
      el("p", null, el("b", null, chosen ? sentence(chosen.text) : "To decide later")),
      exchange?.reason && el("p", { class: "currently" }, exchange.reason),
      exchange?.forfeited && el("p", { class: "notice warn" }, "No reply could be used, so the turn was forfeited."),
      (absent || exchange?.fallback) &&
        el("p", { class: "notice warn" }, `The rules answered in the model's place${exchange?.fallback ? `: ${causeOf(exchange.fallback)}` : ""}.`),
      plan && note(`It had planned: ${plan}`),
      chosen && [terms(chosen), note(`These add up to ${signed(chosen.score, 2)}, which the rules draw ${percent(chosen.chance)} of the time.`)]),
    others.length > 0 && section("It could have been", others.map((other) =>
      el("details", null, el("summary", null, el("span", { class: "chip" }, percent(other.chance)), " ", sentence(other.text)), terms(other)))),
    lines("What came to mind", recalled),
    lines("Also in mind", [...Object.values(sections), ...answers.map((answer) => answer.text)].filter(Boolean)),
    exchange && el("details", null, el("summary", null, `What passed with ${exchange.model}`),
      [...exchange.prompt, ...exchange.replies, ...exchange.errors].map((text) => el("pre", null, text))),
  ];
}

function terms(option) {
  const entries = Object.entries(option.terms).sort(([, a], [, b]) => b - a);
  const largest = Math.max(...entries.map(([, value]) => Math.abs(value)));
  return entries.map(([term, value]) => gauge(sentence(term), value / largest, signed(value, 2), { centred: true }));
}
