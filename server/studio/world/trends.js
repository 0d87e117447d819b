// Stocks and opinions, from the start of the run to the clock.

import { barChart, lineChart } from "../core/chart.js";
import { el } from "../core/dom.js";
import { valueInWords } from "../question/standing.js";
import { live } from "../watch/live.js";
import { note, section } from "../watch/parts.js";
import { count, dayAndClock, instant, percent, sentence, signed } from "../watch/words.js";

const HOLDERS = { agents: "People", places: "Places", world: "The world" };
const [FOR, AGAINST] = ["#4f8a3c", "#cf5a4a"];

export const seriesOf = (run) => run.get("/series", { until_now: true });
export const lineOf = (series, table, key) => series.map(({ time, figures }) => [instant(time), figures[table]?.[key]]);
export const overTime = (lines, label, options) => lineChart(lines, { label, height: 130, formatX: dayAndClock, ...options });

function stock(series, thing, emoji) {
  const lines = Object.entries(HOLDERS)
    .map(([holder, name]) => ({ name, points: lineOf(series, "things", `${thing} › ${holder}`) }))
    .filter(({ points }) => points.some(([, held]) => held))
    .map(({ name, points }) => ({ name: `${name} ${count(points.at(-1)[1] ?? 0)}`, points }));
  return section(`${emoji} ${thing}`.trim(), lines.length ? overTime(lines, `${thing} over time`, { low: 0 }) : note("Nobody has had any yet."));
}

function variable(series, name) {
  const points = lineOf(series, "variables", name);
  const now = points.at(-1)[1];
  if (now === undefined) return null;
  const moves = typeof now === "number" && points.some(([, value]) => value !== now);
  return [el("p", { class: "row spread" }, sentence(name), el("b", null, valueInWords(now))), moves && overTime([{ points }], `${name} over time`, { height: 90 })];
}

export const stocksView = (run, { things, variables }) =>
  live(run, () => seriesOf(run), (series) => [
    Object.entries(things).map(([thing, emoji]) => stock(series, thing, emoji)),
    variables.length > 0 && section("Variables", variables.map((name) => variable(series, name)), note("What each person or place has its own of is shown as the mean.")),
  ]);

function topic(series, name, text, bands) {
  const [mean, share] = ["mean", "for"].map((figure) => lineOf(series, "opinions", `${name} › ${figure}`));
  const half = bands.length / 2;
  const bars = bands.map((value, band) => ({ value, label: signed((band + 0.5) / half - 1, 1), colour: band < half ? AGAINST : FOR }));
  return section(name, el("p", { class: "statement" }, text),
    note(`${percent(share.at(-1)[1] ?? 0)} are for it. People by stance, from against to for:`),
    barChart(bars, { label: `Stances on ${name}`, height: 110 }),
    overTime([{ name: "Mean stance", points: mean }, { name: "Share who are for", points: share }], `${name} over time`, { low: -1, high: 1 }));
}

export const opinionsView = (run, { topics }) =>
  live(run, () => Promise.all([seriesOf(run), run.get("/stances")]), ([series, stances]) =>
    Object.entries(topics).map(([name, text]) => topic(series, name, text, stances[name])));
