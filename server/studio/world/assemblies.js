// Each assembly's meetings, the latest first, with their speeches and ballots.

import { el } from "../core/dom.js";
import { live } from "../watch/live.js";
import { gauge, note, section, who } from "../watch/parts.js";
import { clock, count, dayAndClock, instant, placeName } from "../watch/words.js";
import { credit } from "./credit.js";
import { when } from "./times.js";

const MOST_MEETINGS = 10;
const choiceInWords = (choice) => (Number.isNaN(Number(choice)) ? choice : count(Number(choice)));

const speeches = (run, said) =>
  el("ol", { class: "stack", "aria-label": "Speeches" }, said.map((speech) =>
    el("li", null, who(run, speech.agent), el("p", null, speech.text), el("footer", null, el("span", { class: "chip" }, `for ${speech.choice}`), credit(speech)))));

function meeting(run, { time, decision, votes, present }, said, cast, isLatest) {
  const abstained = present - Object.values(votes).reduce((sum, each) => sum + each, 0);
  const tally = [...Object.entries(votes).map(([choice, number]) => [choiceInWords(choice), number]), ...(abstained > 0 ? [["Abstained", abstained]] : [])];
  const outcome = decision === null ? "No decision" : `Decided: ${choiceInWords(decision)}`;
  const body = [
    present ? tally.map(([choice, number]) => gauge(choice, number / present, count(number), { tone: choice === choiceInWords(decision ?? NaN) ? "good" : "warn" })) : note("Nobody came."),
    speeches(run, said),
    cast.length > 0 && el("details", null, el("summary", null, "Who voted how"),
      cast.map((vote) => el("footer", null, who(run, vote.agent), el("b", null, vote.choice), credit(vote)))),
  ];
  const title = [el("b", null, outcome), " ", el("span", { class: "muted small" }, dayAndClock(instant(time)))];
  return isLatest ? el("div", { class: "item" }, el("p", null, title), body) : el("details", { class: "item" }, el("summary", null, title), body);
}

function assembly(run, { name, question, place, at_seconds: at, begins, results, speeches: said, votes }) {
  const ends = [-Infinity, ...results.map(({ time }) => instant(time)), Infinity];
  const during = (events, index) => events.filter(({ time }) => instant(time) > ends[index] && instant(time) <= ends[index + 1]);
  return section(name, el("p", { class: "statement" }, question), note(`${placeName(place)}, at ${clock(at * 1000)}`),
    begins && el("div", { class: "item" },
      el("b", null, instant(begins) > run.time ? `Called for ${when(begins, run.time)}` : "Meeting now"), speeches(run, during(said, results.length))),
    !begins && !results.length && note("It has not met yet."),
    results.map((result, index) => [result, index]).slice(-MOST_MEETINGS).reverse()
      .map(([result, index]) => meeting(run, result, during(said, index), during(votes, index), index === results.length - 1)));
}

export const assembliesView = (run) =>
  live(run, async () => {
    const all = await run.get("/assemblies");
    return [all, all.map(({ begins }) => begins && instant(begins) > run.time)];
  }, ([all]) => all.map((each) => assembly(run, each)));
