// A run beside the one that it was forked from, or its newest fork: what was changed, and what came of it.

import { get } from "../core/api.js";
import { COLOURS, lineChart } from "../core/chart.js";
import { el, fill } from "../core/dom.js";
import { goalsOf, tendencyLines, until } from "../question/values.js";
import { live } from "../watch/live.js";
import { linkTo } from "../watch/lobby.js";
import { note, section } from "../watch/parts.js";
import { routeOf } from "../watch/run.js";
import { dayAndClock, instant, percent, plural } from "../watch/words.js";
import { runAhead } from "./ahead.js";
import { changesCard } from "./changes.js";
import { forkButton } from "./fork.js";
import { figuresOf, notableOf, outcomesTable } from "./outcomes.js";

const [WATCH_OTHER_MS, USUAL_CHARTS, MOST_ROWS] = [1500, 4, 24];

export function futuresView(run) {
  const controls = el("div", { class: "row" });
  /** Curves that were asked for, or sent away. */
  const picked = new Map();
  let [pair, seen] = [[], null];
  const ahead = runAhead(run, () => pair.map((each) => ({ ...each })), () => body.refresh());

  /** The original first. It tells whether either has moved, since only this run has a stream here. */
  async function findPair() {
    const runs = await get("/api/runs");
    const own = runs.find(({ id }) => id === run.id) ?? run.status;
    const [parent, child] = [runs.find(({ id }) => id === own.parent?.id), runs.findLast((each) => each.parent?.id === own.id)];
    const both = parent ? [parent, own] : child ? [own, child] : [own];
    const other = parent ?? child;
    if (!controls.firstChild || String(both.map(({ id }) => id)) !== String(pair.map(({ status }) => status.id))) {
      fill(controls, other ? [ahead.buttons, el("a", { href: linkTo(other.id, "futures", run.selected ?? "") }, parent ? "Open the original" : "Open the fork")] : forkButton(run));
    }
    pair = both.map((status, index) => ({ status, name: other ? ["original", "fork"][index] : "now" }));
    return seen !== (seen = `${other?.id} ${other?.tick}`);
  }

  async function load() {
    await findPair();
    const forkedAt = pair[1]?.status.parent.tick;
    return Promise.all(pair.map(async ({ name, status }) => {
      const read = (route, query) => get(routeOf(status.id) + route, query);
      const [series, changes, news, curve] = await Promise.all([
        // A recording's later course is known, and its fork can be compared with it.
        read("/series", { until_now: !status.recorded || status.id === run.id }),
        forkedAt === undefined ? [] : read("/changes", { since: forkedAt }),
        read("/news"),
        // Somebody who joined after the fork is in one future only.
        run.selected === null ? [] : read(`/agents/${run.selected}/curve`).catch(() => []),
      ]);
      return { name, forkedAt, fallbacks: status.model.fallbacks, series, changes, curve, stories: news.map(({ id, text }) => [id, text]) };
    }));
  }

  const body = live(run, load, (futures) => compare(futures, run, picked, body.refresh));
  const watch = setInterval(() => (run.closed || !body.isConnected
    ? clearInterval(watch)
    : findPair().then((moved) => moved && body.refresh(), () => {})), WATCH_OTHER_MS);
  run.on("select", body.refresh);
  return el("div", { class: "stack futures" }, el("div", { class: "row spread" }, el("h2", null, "Futures"), controls), ahead.notices, body);
}

function compare(futures, run, picked, refresh) {
  const [names, paired] = [futures.map(({ name }) => name), futures.length > 1];
  const at = (future, tick) => future.series.find((point) => point.tick === tick);
  const last = futures[0].series.findLast(({ tick }) => tick <= run.tick && futures.every((future) => at(future, tick)));
  if (!last) return note("The two have no moment in common yet. Run both ahead.");
  const figures = figuresOf(futures.map((future) => at(future, last.tick)), Object.fromEntries(futures.flatMap(({ stories }) => stories)));
  const notable = notableOf(figures, paired);
  const rest = figures.filter((figure) => !notable.slice(0, MOST_ROWS).includes(figure));
  const usual = [...notable.filter(({ gap }) => gap || !paired), ...figures.filter(({ key }) => key === "means/mood")].filter(({ ends }) => ends.some(Number.isFinite)).slice(0, USUAL_CHARTS);
  const isDrawn = (figure) => picked.get(figure.key) ?? usual.includes(figure);
  const table = (some) => outcomesTable(some, names, isDrawn, (figure) => refresh(picked.set(figure.key, !isDrawn(figure))));
  const title = `${paired ? "What came of it" : "Outcomes"} by ${dayAndClock(instant(last.time))}`;
  const changes = futures.map((future) => future.changes.filter(({ tick }) => tick < run.tick));

  return [
    paired
      ? el("div", { class: "charts" }, names.map((name, index) => changesCard({ name, changes: changes[index] }, changes[1 - index])))
      : note("These are the figures of this run. Fork it, change the copy, and the two futures appear here together."),
    el("div", { class: "card", role: "group", "aria-label": "Outcomes" }, section(title,
      paired && last.tick < run.tick && note("That is the latest moment that both have reached. Run both ahead to go on."),
      futures.filter(({ fallbacks }) => fallbacks).map(({ name, fallbacks }) =>
        el("p", { class: "notice warn" }, `${paired ? `In the ${name}` : "So far"}, the rules answered ${plural(fallbacks, "question")} in the model's place.`)),
      notable.length ? table(notable.slice(0, MOST_ROWS)) : paired && note("No difference so far. Both have the same luck ahead of them, so they part only where you change something."),
      el("details", null, el("summary", { class: "muted small" }, plural(rest.length, "other figure"),
        paired && `, ${rest.filter(({ gap }) => gap).length} with a difference`), table(rest)))),
    curves(futures, figures.filter(isDrawn), run),
  ];
}

function curves(futures, figures, run) {
  const forked = run.time + (futures[0].forkedAt - run.tick) * run.status.seconds_per_tick * 1000;
  const marks = futures.length > 1 ? [{ x: forked, label: "Forked" }] : [];
  const chart = (title, lines, options) =>
    el("div", { class: "card" }, section(title, lineChart(lines, { label: title, width: 420, height: 160, formatX: dayAndClock, marks, ...options })));
  const figure = ({ group, label, read, isShare }) => chart(`${group} · ${label}`, futures.map(({ name, series }) => ({
    name: futures.length > 1 ? name : "",
    dashed: name === "original",
    colour: COLOURS[Number(name === "original")],
    points: until(run.time, series).map((point) => [instant(point.time), read(point)]),
  })), isShare ? { formatY: percent } : {});
  const samples = until(run.time, futures.flatMap(({ curve }) => curve));
  const tendencies = futures.flatMap(({ name, curve }) => tendencyLines(until(run.time, curve), goalsOf(samples)).map((line) =>
    (name === "original" ? { ...line, name: "", dashed: true } : line)));
  if (futures.length > 1) tendencies.push({ name: "original", dashed: true, colour: COLOURS.at(-1), points: [] });
  return el("div", { class: "charts" }, figures.map(figure),
    samples.length > 0 && chart(`Tendency of ${samples[0].agent}`, tendencies, { formatY: percent, low: 0 }));
}
