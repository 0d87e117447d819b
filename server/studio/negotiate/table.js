// One episode as it is played: its lines, its offers, and the person's seat.

import { COLOURS, lineChart } from "../core/chart.js";
import { el, fill } from "../core/dom.js";
import { empty, loading } from "../core/states.js";
import { asText } from "../forms/fields.js";
import { seatForm } from "./seat.js";
import { amount } from "./words.js";

const ACTS = { offer: "offers", accept: "accepts", leave: "walks away" };
const [LATEST, NEAR_END_PIXELS] = ["", 40];
const outcomeOf = ({ deal, price, limits }) => {
  if (deal) return price === null ? "Deal" : `Deal at ${amount(price)}`;
  return Object.keys(limits).length ? "No deal" : "Ended";
};

function whyLeftOut({ messages }) {
  const lines = [...Map.groupBy(messages, ({ agent }) => agent)];
  const [agent] = lines.find(([, own]) => own.every((line) => line.stood_in_for)) ?? [];
  return agent ? `. It does not count, since the rules gave every line of ${agent}.` : ". It is too short to count.";
}

export class Table {
  #id;
  #agents;
  #record;
  #shown = {};
  #turn;
  #listed = "";
  #picker = el("select", { "aria-label": "Episode", onchange: () => this.draw() });
  #lines = el("div", { class: "lines", role: "log", "aria-label": "Transcript", tabindex: 0 });
  #foot = el("div");
  #seat = el("div");
  #offers = el("div", { class: "stack" });
  node = el("div", { class: "table" },
    el("section", { class: "card stack" }, el("div", { class: "row spread" }, el("h3", null, "Transcript"), this.#picker), this.#lines, this.#foot, this.#seat),
    el("section", { class: "card stack" }, el("h3", null, "Offers"), this.#offers));

  constructor(id, agents, record) {
    [this.#id, this.#agents, this.#record] = [id, agents, record];
  }

  draw() {
    const { episodes, turn, ended } = this.#record;
    const numbers = [...episodes.keys()];
    const playing = numbers.find((number) => !episodes.get(number).result);
    // A person who speaks first is in an episode that has no line yet, and reads the last one meanwhile.
    const number = Number(this.#picker.value) || (playing ?? numbers.at(-1));
    const episode = episodes.get(number);
    const lines = this.#lines;
    const following = episode !== this.#shown || lines.scrollHeight - lines.scrollTop - lines.clientHeight < NEAR_END_PIXELS;
    this.#list(number);
    this.#tell(episode);
    fill(this.#foot, episode ? this.#outcome(episode.result)
      : !turn && (ended ? empty("Nothing was said", "Edit a copy to play it again.") : loading("Waiting for the first line…")));
    fill(this.#offers, this.#curve(episode), episode?.result && this.#facts(episode.result));
    if (turn?.number !== this.#turn) this.#offerSeat(turn);
    if (following) lines.scrollTop = lines.scrollHeight;
  }

  #colour(agent) {
    return COLOURS[this.#agents.indexOf(agent) % COLOURS.length];
  }

  #list(number) {
    const { episodes } = this.#record;
    const { value } = this.#picker;
    const listed = [episodes.size, this.#record.results.length, number].join();
    this.#picker.hidden = !episodes.size;
    if (listed === this.#listed) return;
    this.#listed = listed;
    fill(this.#picker, el("option", { value: LATEST }, value ? "The latest" : `Episode ${number}, the latest`),
      [...episodes].map(([each, { result }]) => el("option", { value: each }, `Episode ${each}`, result && `: ${outcomeOf(result)}`)));
    this.#picker.value = value;
  }

  /** Only new lines are added, so that a screen reader says each once. */
  #tell(episode) {
    const lines = this.#lines;
    if (episode !== this.#shown) fill(lines);
    this.#shown = episode;
    lines.hidden = !episode;
    for (const { agent, message, act, price, stood_in_for: replaced } of episode?.messages.slice(lines.children.length) ?? []) {
      lines.append(el("div", { class: this.#agents.indexOf(agent) % 2 ? "said right" : "said", style: { "--voice": this.#colour(agent) } },
        el("small", null, el("strong", null, agent), " ", ACTS[act], price !== null && ` ${amount(price)}`, replaced && ` · by the rules, in place of the ${replaced}`),
        el("p", null, message)));
    }
  }

  #outcome(result) {
    if (!result) return !this.#record.turn && el("p", { class: "muted small outcome" }, this.#record.ended ? "It was cut short." : "They are talking…");
    return el("p", { class: result.deal ? "notice good outcome" : "notice outcome" }, outcomeOf(result), !result.valid && whyLeftOut(result));
  }

  #curve({ messages, result } = { messages: [] }) {
    const offers = this.#agents.map((name) => ({
      name,
      colour: this.#colour(name),
      points: messages.flatMap(({ agent, price }, index) => (agent === name && price !== null ? [[index + 1, price]] : [])),
    })).filter(({ points }) => points.length);
    if (!offers.length) return el("p", { class: "muted" }, "Each price that is named is drawn here.");
    const limits = Object.entries(result?.limits ?? {}).map(([name, limit]) =>
      ({ name: `${name}'s limit`, colour: this.#colour(name), dashed: true, points: [[1, limit], [messages.length, limit]] }));
    return lineChart([...offers, ...limits], { label: "Offers by message", height: 220, formatX: (x) => `Message ${x}` });
  }

  #facts({ utilities, variables }) {
    const rows = [...Object.entries(utilities).map(([name, worth]) => [`Utility of ${name}`, worth]), ...Object.entries(variables)];
    return el("table", null, el("tbody", null, rows.map(([name, value]) =>
      el("tr", null, el("th", { scope: "row" }, name), el("td", null, typeof value === "number" ? amount(value) : asText(value))))));
  }

  #offerSeat(turn) {
    const idle = this.#seat.contains(document.activeElement) || document.activeElement === document.body;
    this.#turn = turn?.number;
    fill(this.#seat, turn && seatForm(this.#id, turn));
    if (idle) this.#seat.querySelector("input")?.focus();
  }
}
