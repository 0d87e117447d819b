// The offers of one episode as charts, and its figures.

import { lineChart } from "../core/chart.js";
import { el } from "../core/dom.js";
import { asText } from "../forms/fields.js";
import { amount } from "./words.js";

const formatX = (x) => `Message ${x}`;

/** A line for each agent's offers, and a dashed one for each of `levels`, which is [[agent, name, y]]. */
function chart(messages, cast, valueOf, levels, options) {
  const offers = cast.agents.map((name) => ({
    name: `${name}'s offers`,
    colour: cast.colour(name),
    points: messages.flatMap((line, index) => (line.agent === name && Number.isFinite(valueOf(line)) ? [[index + 1, valueOf(line)]] : [])),
  })).filter(({ points }) => points.length);
  const dashed = levels.map(([agent, name, y]) => ({ name, colour: cast.colour(agent), dashed: true, points: [[1, y], [messages.length, y]] }));
  return offers.length > 0 && lineChart([...offers, ...dashed], { formatX, ...options });
}

export function offerCharts({ messages, result } = { messages: [] }, cast) {
  const scorers = Object.keys(messages.find(({ points }) => points)?.points ?? {});
  if (scorers.length) {
    return scorers.map((name) => [
      el("strong", null, `Worth to ${name}`),
      chart(messages, cast, ({ points }) => points?.[name], result ? [[name, "No deal", result.reserves[name]]] : [],
        { label: `Worth of each offer to ${name}`, height: scorers.length > 1 ? 130 : 200 }),
    ]);
  }
  const limits = Object.entries(result?.limits ?? {}).filter(([name]) => cast.isOpen(name)).map(([name, limit]) => [name, `${name}'s limit`, limit]);
  return chart(messages, cast, ({ price }) => price, limits, { label: "Offers by message", height: 220 })
    || el("p", { class: "muted" }, "Each offer is drawn here.");
}

export function facts(result, cast) {
  const { utilities, variables, reserves, joint_gain: gain, pareto_optimal: optimal, nash_distance: distance } = result;
  const shared = [
    ["Joint gain", gain],
    ["Pareto-optimal", { true: "Yes", false: "No: another package suits one better, and the other no worse" }[optimal]],
    ["Distance from the Nash point", distance],
    ...Object.entries(variables),
  ];
  const rows = [
    ...cast.agents.filter(cast.isOpen).map((name) => [`${reserves ? "Points" : "Utility"} of ${name}`, utilities[name]]),
    ...(cast.hasSecrets() ? [] : shared.filter(([, value]) => value !== undefined && value !== null)),
  ];
  return [
    el("table", { class: "facts" }, el("tbody", null, rows.map(([name, value]) =>
      el("tr", null, el("th", { scope: "row" }, name), el("td", null, typeof value === "number" ? amount(value) : asText(value)))))),
    cast.hasSecrets() && el("p", { class: "muted small" }, "The other side's figures are shown when the simulation is over."),
  ];
}
