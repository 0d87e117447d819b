// How a piece of news travelled: who told whom, and when.

import { path } from "../core/api.js";
import { lineChart } from "../core/chart.js";
import { el, svg } from "../core/dom.js";
import { empty } from "../core/states.js";
import { colourOf } from "../map/figures.js";
import { live } from "../watch/live.js";
import { note, section } from "../watch/parts.js";
import { count, dayAndClock, instant, placeName, plural } from "../watch/words.js";
import { pressable } from "./graph.js";

const MOST_WITNESSES = 10;
const [MOST_ROWS, MOST_POINTS, ROW, EDGE, LABEL, LABEL_WITH_PLACE, WIDE] = [80, 300, 22, 10, 190, 340, 640];

export function newsView(run) {
  let chosen;

  async function load() {
    const headlines = await run.get("/news");
    const story = headlines.find(({ id }) => id === chosen) ?? headlines.toSorted((a, b) => b.known_by - a.known_by)[0];
    chosen = story?.id;
    return [headlines, story && (await run.get(path`/news/${story.id}`)), run.time];
  }

  const headline = ({ id, text, known_by: known }) =>
    el("button", { type: "button", class: "headline", "data-key": id, "aria-pressed": id === chosen, onclick: () => node.refresh((chosen = id)) },
      text, el("span", { class: "muted small" }, known ? `Known to ${count(known)} of ${count(run.status.agents)}` : "Nobody knows yet"));

  const node = live(run, load, ([headlines, story, now]) => story
    ? [el("h2", null, "How news travelled"), el("div", { class: "headlines" }, headlines.map(headline)), spread(run, story, now, node.clientWidth)]
    : empty("This world has no news", "Add a story event under Steer, and watch it spread here."));
  return node;
}

function spread(run, { tellings, came }, now, width) {
  if (!tellings.length) return empty("It has not happened yet", "Play the run until it does.");
  const told = tellings.filter(({ teller }) => teller);
  const rows = tellings.length <= MOST_ROWS ? tellings : told.length ? firstChains(tellings, told) : tellings.slice(0, MOST_WITNESSES);
  const every = Math.ceil(tellings.length / MOST_POINTS);
  const points = tellings
    .flatMap(({ time }, before) => (before % every ? [] : [[instant(time), before], [instant(time), before + 1]]))
    .concat([[now, tellings.length]]);
  return [
    section("Who told whom",
      note(`${count(tellings.length - told.length)} learned of it at first hand, and ${count(told.length)} from somebody else.`,
        rows.length < tellings.length && (told.length ? ` Below: ${plural(rows.filter(({ teller }) => teller).length, "telling")}, from the first on.` : ` Here are the first ${rows.length}.`)),
      tree(run, rows, width),
      came.length > 0 && note(`${plural(came.length, "agent")} came: ${came.slice(0, MOST_ROWS).join(", ")}.`)),
    section("How many know", lineChart([{ points }], { label: "How many know", width, height: 140, formatX: dayAndClock, low: 0, high: 4 })),
  ];
}

/** The first who were told, and their tellers. In a crowd, witnesses who told nobody would fill every row. */
function firstChains(tellings, told) {
  const names = new Set();
  for (const { agent, teller } of told) if (names.size < MOST_ROWS - 1) names.add(agent).add(teller);
  return tellings.filter(({ agent }) => names.has(agent));
}

/** A row for each who knows, under whoever told them, with time going to the right. */
function tree(run, tellings, width) {
  const known = new Set(tellings.map(({ agent }) => agent));
  const told = Map.groupBy(tellings, ({ teller }) => (known.has(teller) ? teller : null));
  const below = (teller) => (told.get(teller) ?? []).flatMap((telling) => [telling, ...below(telling.agent)]);
  const times = tellings.map(({ time }) => instant(time));
  const [first, span] = [Math.min(...times), Math.max(...times) - Math.min(...times) || 1];
  const room = width - EDGE - (width > WIDE ? LABEL_WITH_PLACE : LABEL);
  const rows = below(null);
  const points = new Map(rows.map(({ agent, time }, row) => [agent, [EDGE + ((instant(time) - first) / span) * room, ROW * (row + 0.5)]]));

  const branch = ({ agent, teller }) => points.has(teller) &&
    svg("path", { d: `M${points.get(teller)}V${points.get(agent)[1]}H${points.get(agent)[0]}`, stroke: colourOf(teller) });
  const leaf = ({ agent, teller, time, place }) =>
    svg("g", { ...pressable(teller ? `${agent}, told by ${teller}` : agent, () => run.selectByName(agent)), transform: `translate(${points.get(agent)})` },
      svg("circle", { r: 5, fill: colourOf(agent) }),
      svg("text", { x: 10, y: 4 }, agent,
        svg("tspan", { dx: 6 }, [dayAndClock(instant(time)), width > WIDE && placeName(place).split(" › ")[0]].filter(Boolean).join(" · "))));
  return svg("svg", { class: "tree", viewBox: `0 0 ${width} ${ROW * rows.length}`, role: "group", "aria-label": "Who told whom" },
    rows.map(branch), rows.map(leaf));
}
