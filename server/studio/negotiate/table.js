// One episode as it is played: its lines, its offers, and the person's seat.

import { el, fill } from "../core/dom.js";
import { empty, loading } from "../core/states.js";
import { button } from "../forms/groups.js";
import { replacedIn } from "./notices.js";
import { facts, offerCharts } from "./offers.js";
import { deadline, seatForm } from "./seat.js";
import { amount, termChips } from "./words.js";

const ACTS = { offer: "offers", accept: "accepts", leave: "walks away" };
const [LATEST, NEAR_END_PIXELS] = ["", 40];
const isClosed = ({ result, messages }) => Boolean(result) || ["accept", "leave"].includes(messages.at(-1)?.act);
const outcomeOf = ({ deal, price, limits, reserves }) => {
  if (deal) return price === null ? "Deal" : `Deal at ${amount(price)}`;
  return reserves || Object.keys(limits).length ? "No deal" : "Ended";
};

function whyLeftOut(result) {
  const agent = replacedIn(result);
  return agent ? `. It does not count, since the rules gave every line of ${agent}.` : ". It is too short to count.";
}

export class Table {
  #id;
  #cast;
  #record;
  #shown = {};
  #seated;
  /** The episode that the person is in. It stays in view until they go on. */
  #own;
  #listed = "";
  #picker = el("select", { "aria-label": "Episode", onchange: () => this.draw() });
  #lines = el("div", { class: "lines", role: "log", "aria-label": "Transcript", tabindex: 0 });
  #foot = el("div");
  #seat = el("div");
  #offers = el("div", { class: "stack" });
  node = el("div", { class: "table" },
    el("section", { class: "card stack" }, el("div", { class: "row spread" }, el("h3", null, "Transcript"), this.#picker), this.#lines, this.#foot, this.#seat),
    el("section", { class: "card stack" }, el("h3", null, "Offers"), this.#offers));

  constructor(id, cast, record) {
    [this.#id, this.#cast, this.#record] = [id, cast, record];
  }

  draw() {
    const { episodes, turn, ended, results } = this.#record;
    const numbers = [...episodes.keys()];
    // With a seat, episodes are played one after another.
    const playing = turn ? results.length + 1 : numbers.find((number) => !isClosed(episodes.get(number)));
    if (turn) this.#own ??= playing;
    if (ended && !episodes.has(this.#own)) this.#own = undefined;
    const latest = this.#own ?? (ended ? results.at(-1)?.run_id : playing) ?? numbers.at(-1);
    const number = Number(this.#picker.value) || latest;
    const episode = episodes.get(number);
    const lines = this.#lines;
    const following = episode !== this.#shown || lines.scrollHeight - lines.scrollTop - lines.clientHeight < NEAR_END_PIXELS;
    this.#list(latest);
    this.#tell(episode);
    fill(this.#foot, episode ? this.#outcome(episode)
      : !turn && (ended ? empty("Nothing was said", "Edit a copy to play it again.") : loading(`Waiting for ${this.#speaker(0)}…`)));
    fill(this.#offers, offerCharts(episode, this.#cast), episode?.result && facts(episode.result, this.#cast));
    this.#offerSeat(turn, playing, number === playing);
    if (following) lines.scrollTop = lines.scrollHeight;
  }

  #speaker(said) {
    const agent = this.#cast.agents[said % this.#cast.agents.length];
    return `${agent}, played by ${this.#cast.playerOf(agent)}`;
  }

  #list(latest) {
    const { episodes, results } = this.#record;
    const { value } = this.#picker;
    const listed = [episodes.size, results.length, latest].join();
    this.#picker.hidden = !episodes.size;
    if (listed === this.#listed) return;
    this.#listed = listed;
    fill(this.#picker, el("option", { value: LATEST }, `Episode ${latest}, ${this.#own ? "yours" : "the latest"}`),
      [...episodes].map(([each, { result }]) =>
        el("option", { value: each }, `Episode ${each}`, result && `: ${outcomeOf(result)}${result.valid ? "" : " (left out)"}`)));
    this.#picker.value = value;
  }

  /** Only new lines are added, so that a screen reader says each once. */
  #tell(episode) {
    const [lines, cast] = [this.#lines, this.#cast];
    if (episode !== this.#shown) fill(lines);
    this.#shown = episode;
    lines.hidden = !episode;
    for (const { agent, message, act, price, terms, stood_in_for: replaced } of episode?.messages.slice(lines.children.length) ?? []) {
      lines.append(el("div", { class: cast.agents.indexOf(agent) % 2 ? "said right" : "said", style: { "--voice": cast.colour(agent) } },
        el("small", null, el("strong", null, agent), " ", ACTS[act], price !== null && ` ${amount(price)}`,
          replaced && [" ", el("span", { class: "chip warn" }, `by the rules, in place of ${cast.playerOf(agent)}`)]),
        el("p", null, message), terms && termChips(terms)));
    }
  }

  #outcome(episode) {
    const { result, messages } = episode;
    if (result) {
      return el("div", { class: result.deal && result.valid ? "notice good outcome" : "notice outcome" },
        outcomeOf(result), !result.valid && whyLeftOut(result), result.terms && termChips(result.terms));
    }
    const going = isClosed(episode) ? "It has ended, and will be scored with the others that are playing." : `Waiting for ${this.#speaker(messages.length)}…`;
    return !this.#record.turn && el("p", { class: "muted small outcome" }, this.#record.ended ? "It was cut short." : going);
  }

  /** The form is shown only with the episode that it is for. */
  #offerSeat(turn, playing, inView) {
    const seated = turn && `${turn.number} ${inView}`;
    if (seated === this.#seated) return;
    this.#seated = seated;
    const idle = this.#seat.contains(document.activeElement) || document.activeElement === document.body;
    const goOn = () => {
      [this.#own, this.#picker.value] = [playing, LATEST];
      this.draw();
    };
    const last = this.#record.episodes.get(playing)?.messages.findLast(({ agent, act }) => agent === turn?.agent && act === "offer");
    fill(this.#seat, turn && (inView ? seatForm(this.#id, turn, last?.terms) : el("div", { class: "seat row spread" },
      `Episode ${playing} waits for your move until ${deadline(turn)}.`, button(`Go to episode ${playing}`, goOn, { class: "primary" }))));
    if (idle) this.#seat.querySelector("input, select, button")?.focus({ preventScroll: !inView });
  }
}
