// An agent's persona, needs and plan, and its ties to others.

import { el } from "../core/dom.js";
import { live } from "../watch/live.js";
import { gauge, note, section, who } from "../watch/parts.js";
import { instant, placeName, sentence, signed } from "../watch/words.js";
import { when } from "../world/times.js";
import { standing } from "./standing.js";

const [FULL, LOW, URGENT] = [100, 50, 25];

export const needs = (agent) =>
  el("div", { class: "needs" }, Object.entries(agent.needs).map(([need, level]) =>
    gauge(sentence(need), level / FULL, Math.round(level), { tone: level < URGENT ? "bad" : level < LOW ? "warn" : "good" })));

export const lifeTab = (run, route) =>
  live(run, async () => [...await Promise.all([run.get(route), run.get(`${route}/standing`)]), run.time], ([agent, own, now]) => [
    agent.talking_with.length > 0 && el("p", { class: "row" }, "💬 Talking with", agent.talking_with.map((name) => who(run, name))),
    agent.persona.currently && el("p", { class: "currently" }, agent.persona.currently),
    section("How well its needs are met", needs(agent)),
    section("Plan", agent.plan.length ? el("div", { class: "plan" }, agent.plan.map((block) => planned(block, now))) : note("No plan for today.")),
    standing(run, agent.name, own),
    section("Persona", facts({
      ...agent.persona, age: "", currently: "", idle_text: "", ...agent.duty,
      home: placeName(agent.home), mind: agent.mind,
    }), facts(agent.attributes)),
  ]);

function planned({ begins, ends, activity, place, words }, now) {
  const stage = now >= instant(ends) ? "past" : now >= instant(begins) ? "now" : "";
  const what = words || [activity ?? "spend time", place && `at ${placeName(place)}`].filter(Boolean).join(" ");
  const time = when(begins, now);
  return el("div", { class: `block ${stage}` }, el("time", { class: time.includes(" ") && "later" }, time), sentence(what));
}

const facts = (entries) =>
  el("dl", { class: "facts" }, Object.entries(entries)
    .map(([name, value]) => [name, [value ?? ""].flat().join("; ")])
    .filter(([, words]) => words)
    .map(([name, words]) => [el("dt", null, sentence(name)), el("dd", null, words)]));

export const tiesTab = (run, route) =>
  live(run, () => run.get(route), ({ relationships, alliances }) => {
    const feelings = Object.entries(relationships).sort(([, a], [, b]) => b.value - a.value);
    return [
      section("Feelings", feelings.length
        ? feelings.map(([name, { value, label }]) => gauge(who(run, name), value / FULL, `${label} ${signed(value)}`, { centred: true }))
        : note("Knows nobody yet. Start a conversation under Steer.")),
      section("Alliances", alliances.length
        ? alliances.map(({ purpose, kind, loyalty }) => [
          el("p", null, `🤝 To ${purpose} `, el("span", { class: "chip" }, kind)),
          Object.entries(loyalty).map(([name, level]) => gauge(who(run, name), level / FULL, `loyalty ${Math.round(level)}`)),
        ])
        : note("In no alliance.")),
    ];
  });
