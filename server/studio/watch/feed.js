// What is said and what happens, the newest first.

import { el, fill } from "../core/dom.js";
import { empty } from "../core/states.js";
import { diceOf } from "./bubbles.js";
import { who } from "./parts.js";
import { count, placeName } from "./words.js";

const [MOST_ENTRIES, MOST_LINES, MOST_WAITING, FLUSH_MS] = [120, 30, 400, 200];
const FILTERS = { Highlights: "talk event", Talk: "talk", Events: "event", Choices: "choice" };
const PROMISES = { open: "📌", kept: "✅", broken: "💔" };
const PACTS = { formed: "founded an alliance", joined: "joined an alliance", betrayed: "betrayed an alliance" };

/** For each type of message: its emoji, its words, and a class for those that stand out. */
const TELLERS = {
  story: ({ content }) => ["📣", content, "story"],
  attempt: (m) => [m.emoji, [m.text, " ", el("span", { class: `chip ${m.success ? "good" : "bad"}` }, `🎲 ${diceOf(m)}`)]],
  account: (m, name) => ["💭", [name(m.agent), ": ", el("i", null, m.text)]],
  news: (m, name) => m.teller && ["👂", [name(m.agent), " heard from ", name(m.teller), ": ", m.text]],
  alliance: (m, name) => ["🤝", m.agent && PACTS[m.what]
    ? [name(m.agent), ` ${PACTS[m.what]}: ${m.cause}.`]
    : `An alliance (${m.cause}) ended: ${m.what.replaceAll("_", " ")}.`],
  bargain: (m) => Object.keys(m.points ?? {}).length > 0
    ? ["🤝", `${Object.keys(m.points).join(" and ")} ${m.terms ? "made a deal" : "could not agree"} on ${m.good}.`]
    : ["💰", m.price === null
      ? `${m.buyer ?? "The buyer"} and ${m.seller ?? "the seller"} could not agree on ${m.good}.`
      : `${m.buyer ?? "Somebody"} bought ${m.good} from ${m.seller ?? "somebody"} for ${count(m.price)}.`],
  commitment: ({ kind, status, creditor, text }) => creditor && (kind !== "summons" || status === "broken") && [PROMISES[status], text],
  left: ({ agent }) => ["👋", `${agent} has left.`],
  change: ({ input, refused }) => refused && ["⚠️", `${input} was refused: ${refused}`, "story"],
};

const entry = (kind, stamp, emoji, words) =>
  el("li", { class: kind }, emoji && el("span", { "aria-hidden": true }, emoji),
    el("div", { class: "grow" }, el("time", null, stamp?.split("-").at(-1)), words));

export class Feed {
  #lists = { main: el("ol", { class: "feed", "aria-label": "Feed" }), choice: el("ol", { class: "feed", "aria-label": "Choices" }) };
  #talks = new Map();
  #stories = new Set();
  #waiting = [];
  #due = false;

  constructor(run, cast) {
    Object.assign(this, { run, cast });
    const chips = Object.keys(FILTERS).map((title) =>
      el("button", { type: "button", class: "filter", onclick: () => choose(title) }, title));
    const choose = (title) => {
      for (const chip of chips) chip.ariaPressed = chip.textContent === title;
      this.node.dataset.shows = FILTERS[title];
    };
    this.node = el("div", { class: "stack feeds" }, el("div", { class: "row" }, chips), Object.values(this.#lists),
      empty("All quiet so far", "Talk, dice and news appear here as the run plays. Click anybody on the map to meet them."));
    choose("Highlights");

    const name = (agent) => who(run, agent);
    for (const [type, tell] of Object.entries(TELLERS)) {
      run.on(type, (message) => this.#later(() => this.#event(message, tell(message, name))));
    }
    run.on("chat_line", (line) => {
      const place = (cast.actors.get(line.speaker) ?? cast.actors.get(line.listener))?.told.location;
      this.#later(() => this.#line(line, place));
    });
    run.on("decision", (m) => this.#later(() =>
      this.#add(this.#lists.choice, "choice", m.time, "", [name(m.agent), ` is ${m.text}. `, el("i", null, m.reason)])));
    run.on("story", ({ id }) => this.#stories.add(id));
    let latest = null;
    run.on("time", ({ tick }) => (latest = tick));
    run.on("snapshot", ({ tick, time }) => {
      if (latest === null || (run.status.recorded && tick !== latest)) this.#begin(time);
      latest = tick;
    });
  }

  /** With the news that is already about, and the conversations that are under way. */
  async #begin(time) {
    const { revision } = this.run;
    const stories = (this.#stories = new Set());
    this.#waiting = [];
    this.#talks.clear();
    Object.values(this.#lists).forEach((list) => fill(list));
    const [talks, news] = await Promise.all(["/conversations", "/news"].map((route) => this.run.get(route).catch(() => [])));
    if (stories !== this.#stories) return;
    for (const { id, text, known_by: known } of news) {
      if (known && !stories.has(id)) this.#lists.main.append(entry("event story", "", "📣", text));
    }
    if (revision !== this.run.revision) return;
    for (const { id, lines } of talks.filter(({ agents }) => agents.some((agent) => this.cast.actors.has(agent)))) {
      for (const [speaker, text] of lines) {
        this.#line({ conversation: id, speaker, text, time }, this.cast.actors.get(speaker)?.told.location);
      }
    }
  }

  /** At full speed more arrives than could be shown, so only the latest is. */
  #later(show) {
    if (this.#waiting.push(show) > MOST_WAITING) this.#waiting.shift();
    if (this.#due) return;
    this.#due = true;
    setTimeout(() => {
      this.#due = false;
      for (const each of this.#waiting.splice(0)) each();
    }, FLUSH_MS);
  }

  #event({ time }, told) {
    if (told) this.#add(this.#lists.main, `event ${told[2] ?? ""}`, time, told[0], told[1]);
  }

  #line({ conversation, speaker, text, time }, place) {
    if (!this.#talks.get(conversation)?.isConnected) {
      const lines = el("div", { class: "lines" });
      const where = el("span", { class: "muted small" }, placeName(place).split(" › ")[0] || "On the way");
      this.#add(this.#lists.main, "talk", time, "💬", [where, lines]);
      for (const [id, each] of this.#talks) if (!each.isConnected) this.#talks.delete(id);
      this.#talks.set(conversation, lines);
    }
    const lines = this.#talks.get(conversation);
    lines.append(el("p", null, who(this.run, speaker), " ", text));
    if (lines.children.length > MOST_LINES) lines.firstChild.remove();
  }

  #add(list, kind, stamp, emoji, words) {
    list.prepend(entry(kind, stamp, emoji, words));
    if (list.children.length > MOST_ENTRIES) list.lastChild.remove();
  }
}
