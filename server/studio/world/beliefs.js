// Who believes each piece of news, in a list and on the map.

import { path } from "../core/api.js";
import { el } from "../core/dom.js";
import { keepUp } from "../core/keepup.js";
import { live } from "../watch/live.js";
import { gauge, note } from "../watch/parts.js";
import { count, instant } from "../watch/words.js";
import { lineOf, overTime, seriesOf } from "./trends.js";

const [BELIEVE, DOUBT] = ["#c2301f", "#1f6fb8"];

/** It gives the function that makes the view. What is chosen stays on the map when that is gone. */
export function beliefs(run, stage) {
  let chosen = null;
  const load = async () => chosen && [chosen.text, await run.get(path`/believers/${chosen.id}`)];
  const refresh = keepUp(run, load, (found) => stage.mark(found && {
    title: found[0],
    groups: [{ name: "Believe it", colour: BELIEVE, ids: new Set(found[1].believe) }, { name: "Doubt it", colour: DOUBT, ids: new Set(found[1].doubt) }],
  }), { wanted: () => chosen });

  function story(each, series, choose) {
    const { id, text, known_by: known, believed_by: believed } = each;
    const [everybody, isChosen] = [Math.max(run.status.agents, known, 1), id === chosen?.id];
    const heard = series.map(({ time, news }) => [instant(time), news[id] ?? 0]);
    return el("div", { class: "item" },
      el("p", null, text, " ", each.true === false && el("span", { class: "chip bad" }, "untrue")),
      known ? [gauge("Have heard", known / everybody, count(known), { tone: "warn" }), gauge("Believe it", believed / everybody, count(believed), { tone: "bad" })] : note("Nobody has heard it yet."),
      isChosen && overTime([{ name: "Believe it", colour: BELIEVE, points: lineOf(series, "believers", id) }, { name: "Have heard", colour: "#c08a1e", points: heard }], "Believers over time", { low: 0, high: 4 }),
      el("div", null, el("button", { type: "button", class: "filter", "data-key": id, "aria-pressed": isChosen, onclick: () => choose(isChosen ? null : each) }, "Show on the map")));
  }

  return () => {
    const choose = (each) => {
      chosen = each;
      refresh();
      node.refresh();
    };
    const node = live(run, () => Promise.all([run.get("/news"), chosen ? seriesOf(run) : []]), ([stories, series]) =>
      stories.toSorted((a, b) => (b.known_by > 0) - (a.known_by > 0)).map((each) => story(each, series, choose)));
    return node;
  };
}
