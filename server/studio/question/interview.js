import { el } from "../core/dom.js";
import { field, form, note } from "../watch/parts.js";
import { dayAndClock, plural } from "../watch/words.js";

const OPENERS = ["What are you doing?", "What is your plan for today?", "Have you heard any news?"];
/** For each run and agent, so that an interview outlasts a look at another tab. */
const transcripts = new Map();

export function interviewTab(run, route) {
  const key = run.route + route;
  if (!transcripts.has(key)) transcripts.set(key, el("div", { class: "stack", role: "log", "aria-label": "Interview" }));
  const question = el("input", { name: "question", required: true, autocomplete: "off" });
  const opener = (words) =>
    el("button", { type: "button", class: "filter", onclick: () => asking.ariaBusy || asking.requestSubmit(void (question.value = words)) }, words);

  const asking = form("Interview", [field("Your question", question), el("div", { class: "row" }, OPENERS.map(opener))], "Ask", async (fields) => {
    const { answer, memories, answered_by: mind } = await run.post(`${route}/interview`, fields).finally(() => run.refresh());
    transcripts.get(key).prepend(el("div", { class: "exchange" },
      el("p", { class: "asked" }, fields.question),
      el("p", { class: "answered" }, answer),
      el("details", { class: "muted small" }, el("summary", null, `Answered by ${mind === "rules" ? "the rules" : mind} on ${dayAndClock(run.time)}, with ${plural(memories.length, "memory", "memories")} in mind`),
        el("ul", null, memories.map((text) => el("li", null, text))))));
    question.value = "";
  });
  return el("div", { class: "stack" }, note("It answers from what it remembers, and will not remember being asked."), asking, transcripts.get(key));
}
