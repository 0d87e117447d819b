// The Play panel: joining a run, and then talking and doing.

import { el, fill } from "../core/dom.js";
import { empty, toast } from "../core/states.js";
import { tabs } from "../core/tabs.js";
import { needs } from "../question/portrait.js";
import { standing } from "../question/standing.js";
import { live } from "../watch/live.js";
import { avatar, field, note, section } from "../watch/parts.js";
import { placeName, sentence } from "../watch/words.js";
import { Character } from "./character.js";
import { chat } from "./chat.js";
import { composer } from "./composer.js";
import { publicLife } from "./public.js";
import { walking } from "./walking.js";

const WAIT_SECONDS = 15 * 60;
const button = (words, onclick, props) => el("button", { type: "button", onclick, ...props }, words);

function joining(character) {
  const name = el("input", { required: true, autocomplete: "off", maxlength: 60, pattern: ".*\\S.*" });
  const onsubmit = (event) => {
    event.preventDefault();
    if (!character.state.busy) character.join(name.value.trim(), true);
  };
  return el("form", { class: "stack", "aria-label": "Join", onsubmit },
    el("h2", null, "Step into this world"),
    el("p", null, "Walk about, talk to anybody in your own words, give things and make promises."),
    field("Your character's name", name),
    el("div", null, el("button", { class: "primary" }, "Join")),
    note("Or take somebody over: pick them under People, and press Play as."));
}

function choices(run, character) {
  const choice = ({ activity, emoji, text, place, minutes_away: away }) =>
    button([el("span", { "aria-hidden": true }, emoji), el("span", { class: "grow" }, sentence(text)), away > 0 && el("span", { class: "muted small" }, `${away} min away`)],
      () => character.act("do", { activity, place }), { class: "person", "data-key": activity, title: placeName(place) });
  const wait = () => run.playing || run.order("step", { ticks: Math.ceil(WAIT_SECONDS / run.status.seconds_per_tick) });
  return live(run, async () => [(await run.get("/player")).choices, run.playing], ([open, playing]) => [
    !playing && el("div", { class: "row spread" }, note("Time passes only as you act."), button("Let 15 minutes pass", wait)),
    open.length ? el("div", null, open.map(choice)) : note("You know of nothing to do here yet. Walk about to find places."),
  ]);
}

const self = (run, id) =>
  live(run, () => Promise.all([run.get(`/agents/${id}`), run.get(`/agents/${id}/standing`)]), ([agent, own]) =>
    [section("How well your needs are met", needs(agent)), standing(run, agent.name, own)]);

/** `show()` brings the panel into view. `features()` gives what the world has. */
export function playPanel(run, stage, features, show) {
  if (run.status.recorded) return { node: el("div", null, empty("This is a recording", "Fork it under Steer, and play in the copy.")) };
  const character = new Character(run);
  const [line, head, other] = [composer(run, stage, character, features), el("div", { class: "identity grow" }), el("div", { class: "stack other" })];
  const talk = el("div", { class: "talk" }, chat(run, character), line.node);
  const inPublic = publicLife(run, features);
  const bar = tabs("Play", ["Talk", "Do", "You"], (chosen) => {
    [talk.hidden, other.hidden] = [chosen !== "Talk", chosen === "Talk"];
    fill(other, chosen === "Do" ? [choices(run, character), inPublic(character.agent.name)] : chosen === "You" && self(run, character.agent.id));
  });
  const stop = button("Stop", () => character.stop(), { "aria-label": "Stop your character" });
  const refusal = el("p", { class: "notice bad", role: "alert", hidden: true });
  const start = joining(character);
  const inside = el("div", { class: "inside", hidden: true },
    el("div", { class: "row" }, head, stop, button("Leave", () => character.leave(), { class: "quiet", title: "Give the character back to its own mind" })),
    note("Click the map to walk, or use W, A, S and D."), bar.node, talk, other);
  const node = el("div", { class: "play" }, start, inside, refusal);
  let known;

  character.onChange(() => {
    const { agent, route, busy } = character.state;
    [start.hidden, inside.hidden, refusal.hidden] = [Boolean(agent), !agent, !character.refusal];
    refusal.textContent = character.refusal;
    if (agent && agent.id !== known) {
      bar.select("Talk");
      // A link to somebody else is left as it is.
      if (known !== undefined || run.selected === null) {
        show();
        stage.follow(agent.id);
      }
    }
    if (character.loaded) known = agent?.id ?? null;
    if (!agent) return;
    const idle = agent.activity === "wait" && !agent.doing.includes(":");
    const doing = route.length ? "walking" : agent.talking_with.length ? `talking with ${agent.talking_with.join(", ")}` : idle ? placeName(agent.place) || "outside" : agent.doing;
    fill(head, avatar(agent.name, agent.mood.emoji), el("div", { class: "grow" }, el("h2", null, agent.name), note(sentence(doing))));
    stop.hidden = idle && !busy && !agent.talking_with.length && !character.sending;
  });

  function talkTo(name) {
    show();
    bar.select("Talk");
    line.address(name);
  }

  const onPerson = (id) => run.get(`/agents/${id}`).then(({ name }) => talkTo(name), toast);
  walking(run, stage, character, { active: () => !node.hidden, onPerson });

  /** The button for an agent's panel. There is one such panel at a time. */
  function offerFor(agent) {
    offered = agent;
    label();
    return offer;
  }

  let offered;
  const label = () => (offer.textContent = !character.agent ? "Play as" : character.agent.id === offered?.id ? "Play" : "Talk to");
  const offer = button("", () => {
    show();
    if (!character.agent) character.join(offered.name, false);
    else if (character.agent.id !== offered.id) talkTo(offered.name);
  });
  character.onChange(label);

  return { node, offerFor, update: line.update };
}
