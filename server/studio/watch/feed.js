// What was said and what happened until the moment on the clock, the newest first.

import { el, fill } from "../core/dom.js";
import { empty } from "../core/states.js";
import { standIn, who } from "./parts.js";
import { TELLERS } from "./tellers.js";
import { clock, dayAndClock, instantOfStamp, placeName, sameDay } from "./words.js";

const [MOST_ENTRIES, MOST_LINES, MOST_WAITING, FLUSH_MS] = [120, 30, 400, 200];
const FILTERS = { Highlights: "talk event", Talk: "talk", Events: "event", Choices: "choice" };

export class Feed {
  #lists = { main: el("ol", { class: "feed", "aria-label": "Feed" }), choice: el("ol", { class: "feed", "aria-label": "Choices" }) };
  #talks = new Map();
  #waiting = [];
  #due = false;
  /** The past that is shown covers the ticks before this one. It is null while that is fetched. */
  #since = null;
  #loads = 0;
  #today = 0;

  constructor(run, cast) {
    this.run = run;
    const chips = Object.keys(FILTERS).map((title) =>
      el("button", { type: "button", class: "filter", onclick: () => choose(title) }, title));
    const choose = (title) => {
      for (const chip of chips) chip.ariaPressed = chip.textContent === title;
      this.node.dataset.shows = FILTERS[title];
    };
    this.node = el("div", { class: "stack feeds" }, el("div", { class: "row" }, chips), Object.values(this.#lists),
      empty("All quiet so far", "Talk, dice and news appear here as the run plays. Click anybody on the map to meet them."));
    choose("Highlights");

    run.on([...Object.keys(TELLERS), "chat_line", "decision"].join(" "), (message) => {
      const place = (cast.actors.get(message.speaker) ?? cast.actors.get(message.listener))?.told.location;
      // At full speed more arrives than could be shown, so only the latest is.
      if (this.#waiting.push({ tick: run.tick, message, place }) > MOST_WAITING) this.#waiting.shift();
      this.#flushSoon();
    });
    run.on("snapshot", () => this.#load());
    run.on("time", () => sameDay(run.time, this.#today) || this.#restamp());
  }

  async #load() {
    const load = ++this.#loads;
    [this.#since, this.#waiting] = [null, []];
    const { tick, messages } = await this.run.get("/feed").catch(() => ({ tick: 0, messages: [] }));
    if (load !== this.#loads) return;
    this.#talks.clear();
    Object.values(this.#lists).forEach((list) => fill(list));
    [this.#since, this.#today] = [tick, this.run.time];
    for (const message of messages) this.#show(message);
    this.#flushSoon();
  }

  #flushSoon() {
    if (this.#due) return;
    this.#due = true;
    setTimeout(() => {
      this.#due = false;
      if (this.#since === null) return;
      for (const { tick, message, place } of this.#waiting.splice(0)) {
        // The past has no refusals and no departures.
        if (tick >= this.#since || !message.time) this.#show(message, place);
      }
    }, FLUSH_MS);
  }

  #show(message, place) {
    const name = (agent) => who(this.run, agent);
    const time = message.time ? instantOfStamp(message.time) : this.run.time;
    if (message.type === "chat_line") return this.#line(message, time, place);
    if (message.type === "decision") {
      return this.#add(this.#lists.choice, "choice", time, "", [name(message.agent), ` is ${message.text}. `, el("i", null, message.reason), standIn(message)]);
    }
    const told = TELLERS[message.type]?.(message, name);
    return told && this.#add(this.#lists.main, `event ${told[2] ?? ""}`, time, told[0], told[1]);
  }

  #line(line, time, place) {
    const { conversation, speaker, text } = line;
    if (!this.node.contains(this.#talks.get(conversation) ?? null)) {
      const lines = el("div", { class: "lines" });
      const where = place === undefined ? "A conversation" : placeName(place).split(" › ")[0] || "On the way";
      this.#add(this.#lists.main, "talk", time, "💬", [el("span", { class: "muted small" }, where), lines]);
      for (const [id, each] of this.#talks) if (!this.node.contains(each)) this.#talks.delete(id);
      this.#talks.set(conversation, lines);
    }
    const lines = this.#talks.get(conversation);
    lines.append(el("p", null, who(this.run, speaker), " ", text, standIn(line)));
    if (lines.children.length > MOST_LINES) lines.firstChild.remove();
  }

  #add(list, kind, time, emoji, words) {
    list.prepend(el("li", { class: kind }, emoji && el("span", { "aria-hidden": true }, emoji),
      el("div", { class: "grow" }, el("time", { "data-at": time }, this.#stamp(time)), words)));
    // The story stays for longer than the talk about it.
    if (list.children.length > MOST_ENTRIES) ([...list.children].findLast((each) => !each.matches(".story") && each !== list.firstChild) ?? list.lastChild).remove();
  }

  #stamp(time) {
    return sameDay(time, this.#today) ? clock(time) : dayAndClock(time);
  }

  #restamp() {
    this.#today = this.run.time;
    for (const each of this.node.querySelectorAll("time")) each.textContent = this.#stamp(Number(each.dataset.at));
  }
}
