// The figures of a world's series, and how they differ between two futures.

import { el } from "../core/dom.js";
import { sentence } from "../watch/words.js";

/** Most worlds have these. They come after the tables that are a world's own. */
const COMMON = { believers: "How many believe", news: "How many have heard", counts: "So far", means: "Everybody's mean", doing: "Doing at that moment" };
const TITLES = { processes: "Work", ...COMMON };
/** In these tables a figure that is not there is 0. */
const COUNTED = new Set(["news", "believers", "counts", "doing"]);
const SHARE = /(_rate$|› for$|› share ›)/;
/** Of a process, these are shown even where they are equal. */
const LEADING = /› (completed|breach_rate|late_rate)$/;
const share = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 }).format;
const number = new Intl.NumberFormat("en", { maximumFractionDigits: 2 }).format;

const HELD = { held: "in all", agents: "held by agents", places: "held in places", world: "held by the world", initial: "at the start" };
const ofThing = (name) => name.split(" › ").map((part, depth) => (depth === 1 && HELD[part]) || part).join(" ");
const MOST_OF_A_TABLE = 8;

const tablesOf = ({ figures, news, counts, needs, mood, agents, doing }) =>
  ({ ...figures, news, counts: { ...counts, agents }, means: { mood, ...needs }, doing });

/**
 * Each figure of some points, as {key, group, label, read(point), format, ends, gap}. The world's
 * own come first, and in each table those that differ most. `stories` has the words for a story's id.
 */
export function figuresOf(points, stories) {
  const tables = points.map(tablesOf);
  const groups = [...new Set(points.flatMap(({ figures }) => Object.keys(figures)).filter((group) => !COMMON[group])), ...Object.keys(COMMON)];
  return groups.flatMap((group) => [...new Set(tables.flatMap((each) => Object.keys(each[group] ?? {})))].map((name) => {
    const read = (point) => (point.figures[group] ?? tablesOf(point)[group])?.[name] ?? (COUNTED.has(group) ? 0 : null);
    const ends = points.map(read);
    const isStory = group === "news" || group === "believers";
    return {
      key: `${group}/${name}`, group: TITLES[group] ?? sentence(group), read, ends, gap: gapOf(ends),
      label: (isStory && stories[name]) || sentence(group === "things" ? ofThing(name) : name.replaceAll(" › ", ": ")),
      format: SHARE.test(name) ? share : number,
      isShare: SHARE.test(name),
      leads: LEADING.test(name),
      family: `${group}/${name.split(" › ")[0]}`,
      usual: group === "means" || group === "doing",
    };
  }).sort((a, b) => b.gap - a.gap));
}

/** Those to show at once. Needs and doings differ after any change, so they come only if nothing else does. */
export function notableOf(figures, paired) {
  const own = figures.filter(({ gap, usual, ends }) => !usual && (paired ? gap : ends[0]));
  const families = new Set(own.map(({ family }) => family));
  const notable = figures.filter((figure) => (own.length ? own.includes(figure) || (figure.leads && families.has(figure.family)) : figure.gap));
  return [...Map.groupBy(notable, ({ group }) => group).values()].flatMap((table) => table.slice(0, MOST_OF_A_TABLE));
}

/** From 0 to 1. A small count that doubles is less of a difference than a large one. */
function gapOf([a, b = a]) {
  if (typeof a !== "number" || typeof b !== "number") return a === b ? 0 : Number.EPSILON;
  return Math.abs(a - b) < 0.005 ? 0 : Math.abs(a - b) / (Math.abs(a) + Math.abs(b) + 1);
}

/** `names` are those of the futures. A figure's button shows or hides its curve. */
export function outcomesTable(figures, names, isDrawn, toggle) {
  const shown = (value, format) => (typeof value === "number" ? format(value) : (value ?? "–"));
  const difference = ({ ends: [a, b], format }) =>
    (typeof a === "number" && typeof b === "number" && a !== b ? `${b < a ? "−" : "+"}${format(Math.abs(b - a)).replace("%", " pts")}` : "");
  const columns = [...names.map(sentence), ...(names.length > 1 ? ["Difference"] : [])];
  const row = (figure) =>
    el("tr", null,
      el("th", { scope: "row" }, el("button", { type: "button", "data-key": figure.key, "aria-pressed": isDrawn(figure), title: "Show or hide its curve", onclick: () => toggle(figure) }, figure.label)),
      figure.ends.map((value) => el("td", null, shown(value, figure.format))),
      names.length > 1 && el("td", null, el("b", null, difference(figure))));
  return el("table", { class: "outcomes" }, [...Map.groupBy(figures, ({ group }) => group)].map(([group, own]) =>
    el("tbody", null, el("tr", null, [group, ...columns].map((title) => el("th", { scope: "col" }, title))), own.map(row))));
}
