// All the episodes together: means, utilities over time, and how each output is distributed.

import { barChart, COLOURS, lineChart } from "../core/chart.js";
import { el } from "../core/dom.js";
import { asText } from "../forms/fields.js";
import { amount, share } from "./words.js";

const [BINS, MOST_KINDS, LONGEST_LABEL] = [8, 8, 14];
const isNumber = (value) => typeof value === "number";
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const card = (title, content, classes = "") => el("section", { class: `card stack ${classes}` }, el("h3", null, title), content);

/** Bins of a round width, each labelled with where it begins. */
function histogram(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const rough = Math.max((high - low) / BINS || 1, values.every(Number.isInteger) ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const width = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough);
  const bin = (value) => Math.floor(value / width) - Math.floor(low / width);
  const bars = Array.from({ length: bin(high) + 1 }, (_, index) => ({ label: amount((Math.floor(low / width) + index) * width), value: 0 }));
  for (const value of values) bars[bin(value)].value += 1;
  return bars;
}

/** The commonest values. Each item of a list counts. */
function tally(values) {
  const kinds = Map.groupBy(values.flat(), (value) => (typeof value === "boolean" ? ["No", "Yes"][Number(value)] : asText(value)));
  return [...kinds].map(([label, same]) => ({ label, value: same.length })).sort((a, b) => b.value - a.value);
}

function distribution(name, given) {
  const values = given.filter((value) => value !== null);
  const bars = values.length && values.every(isNumber) ? histogram(values) : tally(values).slice(0, MOST_KINDS);
  if (!bars.length) return el("p", { class: "muted" }, "No episode gave it a value. Only a model can read it from a transcript.");
  if (bars.some(({ label }) => label.length > LONGEST_LABEL)) {
    return el("table", null, el("tbody", null, bars.map(({ label, value }) => el("tr", null, el("td", null, label), el("td", null, value)))));
  }
  const formatY = (count) => (Number.isInteger(count) ? count : "");
  return barChart(bars.map((bar) => ({ ...bar, colour: COLOURS[1] })), { label: `Episodes by ${name}`, formatY });
}

function figures(results, played, cast) {
  const deals = results.filter(({ deal }) => deal);
  const meanOf = (some, key) => amount(mean(some.map((result) => result[key]).filter(isNumber)));
  const [{ reserves, limits }] = results;
  const together = reserves && !cast.hasSecrets();
  const all = [
    (reserves || Object.keys(limits).length > 0) &&
      [`Deals: ${deals.length} of ${results.length}${played > results.length ? " that count" : ""}`, share(deals.length / results.length)],
    deals.some(({ price }) => price !== null) && ["Mean price", meanOf(deals, "price")],
    ["Mean messages", meanOf(results, "num_messages")],
    ...cast.agents.filter(cast.isOpen).map((name) =>
      [`Mean ${reserves ? "points" : "utility"} of ${name}`, amount(mean(results.map(({ utilities }) => utilities[name])))]),
    together && ["Mean joint gain", meanOf(results, "joint_gain")],
    together && deals.length > 0 && ["Pareto-optimal deals", share(mean(deals.map((deal) => Number(deal.pareto_optimal))))],
    together && deals.some((deal) => isNumber(deal.nash_distance)) && ["Mean distance from the Nash point", meanOf(deals, "nash_distance")],
  ];
  return el("dl", { class: "figures" }, all.filter(Boolean).map(([name, value]) => el("div", { class: "card" }, el("dt", null, name), el("dd", null, value))));
}

/** What was agreed on each issue. Units are counted for the first agent. */
function agreed(results, [first]) {
  const settings = results.flatMap(({ terms }) => Object.entries(terms ?? {}))
    .map(([issue, setting]) => (typeof setting === "object" ? [`${issue} for ${first}`, setting[first]] : [issue, setting]));
  return [...Map.groupBy(settings, ([title]) => title)].map(([title, own]) => card(`Agreed: ${title}`, distribution(title, own.map(([, value]) => value))));
}

function lessons(versions, cast, hasIssues) {
  const row = ({ agent, after, prompt, curve, reach }) =>
    el("tr", null, [agent, after, cast.mindOf(agent) === "rules" ? `curve ${amount(curve)}${hasIssues ? "" : `, reach ${amount(reach)}`}` : prompt]
      .map((cell) => el("td", null, cell)));
  return el("div", { class: "lessons", tabindex: 0, role: "group", "aria-label": "Versions" }, el("table", null,
    el("thead", null, el("tr", null, ["Agent", "After episode", "Changed to"].map((title) => el("th", null, title)))),
    el("tbody", null, versions.map(row))));
}

export function trends({ results: all, versions }, cast) {
  const results = all.filter(({ valid }) => valid);
  if (!results.length) return null;
  const utilities = cast.agents.filter(cast.isOpen).map((name) =>
    ({ name, colour: cast.colour(name), points: results.map((result) => [result.run_id, result.utilities[name]]) }));
  const hasIssues = Boolean(results[0].reserves);
  const title = `${hasIssues ? "Points" : "Utility"} by episode`;
  const outputs = Map.groupBy(results.flatMap((result) => result.output_variables), ({ name }) => name);
  return [
    figures(results, all.length, cast),
    el("div", { class: "charts" },
      results.length > 1 && card(title, lineChart(utilities, { label: title, low: 0, formatX: (x) => `Episode ${x}` })),
      results.length > 1 && agreed(results, cast.agents),
      [...outputs].map(([name, values]) => card(name.replaceAll("_", " "), distribution(name, values.map(({ value }) => value)))),
      versions.length > 0 && !cast.hasSecrets() && card("What they learned", lessons(versions, cast, hasIssues), "double")),
  ];
}
