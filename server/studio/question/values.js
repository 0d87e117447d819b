// How an agent's tendency has moved, and the constraints that pull on it.

import { COLOURS, lineChart } from "../core/chart.js";
import { el } from "../core/dom.js";
import { auditLog } from "../steer/audit.js";
import { constraintsForm } from "../steer/constraints.js";
import { live } from "../watch/live.js";
import { gauge, note, section } from "../watch/parts.js";
import { dayAndClock, instant, percent, sentence } from "../watch/words.js";

/** A recording knows its later samples too. */
export const until = (now, samples) => samples.filter(({ time }) => instant(time) <= now);

export const goalsOf = (curve) => [...new Set(curve.flatMap((sample) => Object.keys(sample.tendency)))];

export const tendencyLines = (curve, goals = goalsOf(curve)) =>
  goals.map((goal, index) => ({
    name: goal,
    colour: COLOURS[index % COLOURS.length],
    points: curve.map((sample) => [instant(sample.time), sample.tendency[goal] ?? 0]),
  }));

export function valuesTab(run, route) {
  const load = () => Promise.all([run.get(route), run.get(`${route}/curve`).then((curve) => until(run.time, curve)), run.get("/interventions")]);
  const tendency = live(run, load, ([agent, curve, audit]) => {
    const marks = audit.filter((line) => line.agent === agent.name).map((line) => ({ x: instant(line.time), label: line.note }));
    return section("Tendency",
      curve.length
        ? lineChart(tendencyLines(curve), { label: `Tendency of ${agent.name}`, formatX: dayAndClock, formatY: percent, low: 0, marks })
        : note("The curve begins once it has done something that bears on its goals."),
      Object.entries(agent.tendency).map(([goal, share]) => gauge(sentence(goal), share, percent(share))));
  });
  return el("div", { class: "stack" }, tendency, section("Constraints", constraintsForm(run, route)), auditLog(run, route));
}
