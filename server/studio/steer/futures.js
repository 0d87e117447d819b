// A run's curves, together with those of the run that it was forked from, or of its newest fork.

import { get, post } from "../core/api.js";
import { COLOURS, lineChart } from "../core/chart.js";
import { el, fill } from "../core/dom.js";
import { toast } from "../core/states.js";
import { goalsOf, tendencyLines } from "../question/values.js";
import { live } from "../watch/live.js";
import { linkTo } from "../watch/lobby.js";
import { note, section } from "../watch/parts.js";
import { routeOf } from "../watch/run.js";
import { dayAndClock, instant, percent, sentence } from "../watch/words.js";
import { forkButton } from "./fork.js";

const WATCH_OTHER_MS = 1500;
const [HOURS, HOUR_SECONDS, MOST_STEPS] = [[1, 6, 24], 3600, 10_000];
/** The groups of figures in a point of a series, and how a chart of each is titled. */
const GROUPS = {
  counts: (name) => `${sentence(name)} so far`,
  needs: (name) => `Mean level of ${name}`,
  doing: (name) => `How many: ${name}`,
  news: (name) => `How many know: ${name}`,
};

export function futuresView(run) {
  const controls = el("div", { class: "row" });
  const choice = el("select", { "aria-label": "Figure", onchange: () => charts.refresh() });
  let other;

  async function load() {
    const runs = await get("/api/runs");
    const relative = runs.find(({ id }) => id === run.status.parent?.id) ?? runs.findLast(({ parent }) => parent?.id === run.id);
    if (!controls.firstChild || relative?.id !== other?.id) fill(controls, relative ? paired(relative) : forkButton(run));
    other = relative;
    if (other?.state === "playing") setTimeout(charts.refresh, WATCH_OTHER_MS);
    return Promise.all([run.status, other].filter(Boolean).map(async (status) => ({
      name: !other ? "" : status.parent && [run.id, other.id].includes(status.parent.id) ? "fork" : "original",
      forkedAt: status.parent?.tick,
      series: await get(`${routeOf(status.id)}/series`),
      // Somebody who joined after the fork is in one future only.
      curve: run.selected === null ? [] : await get(`${routeOf(status.id)}/agents/${run.selected}/curve`).catch(() => []),
    })));
  }

  async function advance(hours) {
    if (controls.ariaBusy) return;
    controls.setAttribute("aria-busy", true);
    try {
      const moving = [run.status, other].filter(({ recorded, state }) => !recorded && state !== "stopped");
      const paused = await Promise.all(moving.map(({ id }) => post(`${routeOf(id)}/pause`)));
      const until = Math.max(...paused.map(({ tick }) => tick)) + Math.ceil((hours * HOUR_SECONDS) / run.status.seconds_per_tick);
      await Promise.all(paused.map(({ id, tick }) => post(`${routeOf(id)}/step`, { ticks: Math.min(MOST_STEPS, until - tick) })));
    } catch (error) {
      toast(error);
    }
    controls.removeAttribute("aria-busy");
    charts.refresh();
  }

  const paired = (relative) => [
    "Run both ahead",
    HOURS.map((hours) => el("button", { type: "button", "aria-label": `Run both ahead ${hours} h`, onclick: () => advance(hours) }, `${hours} h`)),
    el("a", { href: linkTo(relative.id, "futures", run.selected ?? "") }, relative.id === run.status.parent?.id ? "Open the original" : "Open the fork"),
  ];

  const charts = live(run, load, (futures) => [
    note(other
      ? "Both have the same luck ahead of them, so their curves lie together until you change something: an agent's constraints under Values, or an event under Steer."
      : "These are the curves of this run. Fork it, change the copy, and the two futures appear here together."),
    grid(futures, offer(choice, futures), run.status.seconds_per_tick),
  ]);
  run.on("select", charts.refresh);
  return el("div", { class: "stack" }, el("div", { class: "row spread" }, el("h2", null, "Futures"), controls), charts,
    el("label", { class: "row" }, "The last chart shows", choice));
}

/** Add any new figures to the list, and give the chosen one. */
function offer(choice, futures) {
  const listed = new Set([...choice.options].map(({ value }) => value));
  for (const [group, title] of Object.entries(GROUPS)) {
    for (const name of new Set(futures.flatMap(({ series }) => series.flatMap((point) => Object.keys(point[group]))))) {
      const key = JSON.stringify([group, name]);
      if (!listed.has(key)) choice.append(el("option", { value: key, selected: !listed.size && name === "energy" }, title(name)));
    }
  }
  return JSON.parse(choice.value || '["counts", "attempts"]');
}

function grid(futures, [group, name], secondsPerTick) {
  const [start, forkedAt] = [futures[0].series[0], futures.find((future) => future.name === "fork")?.forkedAt];
  const marks = start && forkedAt !== undefined ? [{ x: instant(start.time) + (forkedAt - start.tick) * secondsPerTick * 1000, label: "Forked" }] : [];
  const chart = (title, lines, options) =>
    el("div", { class: "card" }, section(title, lineChart(lines, { label: title, width: 420, height: 160, formatX: dayAndClock, marks, ...options })));
  const figure = (title, read) => chart(title, futures.map((future) => ({
    name: future.name,
    dashed: future.name === "original",
    colour: COLOURS[Number(future.name === "original")],
    points: future.series.map((point) => [instant(point.time), read(point)]),
  })));
  const samples = futures.flatMap(({ curve }) => curve);
  const tendencies = futures.flatMap((future) => tendencyLines(future.curve, goalsOf(samples)).map((line) =>
    (future.name === "original" ? { ...line, name: "", dashed: true } : line)));
  if (futures.length > 1) tendencies.push({ name: "original", dashed: true, colour: COLOURS.at(-1), points: [] });

  return el("div", { class: "charts" },
    samples.length
      ? chart(`Tendency of ${samples[0].agent}`, tendencies, { formatY: percent, low: 0 })
      : el("div", { class: "card" }, section("Tendency", note("Choose somebody under People to see how their values move."))),
    figure("Mean mood", (point) => point.mood),
    figure(GROUPS.counts("conversations"), (point) => point.counts.conversations ?? 0),
    figure(GROUPS[group](name), (point) => point[group][name] ?? 0));
}
