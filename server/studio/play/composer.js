// The form for the character's next line.

import { el, fill } from "../core/dom.js";
import { field, option } from "../watch/parts.js";
import { HOUR_MS, clock, placeName } from "../watch/words.js";
import { ACTS } from "./acts.js";

const LONGEST_LINE = 500;

/** Give a select other options, and keep its choice. One that is open is left alone. */
function offer(select, entries, chosen = select.value) {
  const key = JSON.stringify(entries);
  if (key !== select.dataset.offers && (document.activeElement !== select || !select.length)) {
    fill(select, entries.map((entry) => option(...entry))).dataset.offers = key;
  }
  if (entries.some(([value]) => value === chosen)) select.value = chosen;
}

export function composer(run, stage, character, features) {
  const [to, kind] = [el("select"), el("select", { onchange: () => update() })];
  const text = el("input", { "aria-label": "Your words", placeholder: "Say something…", autocomplete: "off", maxlength: LONGEST_LINE, class: "grow" });
  const send = el("button", { class: "primary" }, "Say");
  const terms = {
    amount: ["How many", el("input", { type: "number", min: 1, value: 1, required: true })],
    thing: ["What", el("select")],
    place: ["Where", el("select")],
    at: ["When", el("input", { type: "time", required: true })],
    news: ["News", el("select")],
  };
  const fields = Object.fromEntries(Object.entries(terms).map(([name, [label, control]]) => [name, field(label, control)]));
  const control = (name) => terms[name][1];
  const bare = el("small", { class: "muted" }, "Words alone give and promise nothing. Choose that under “With this line”.");
  let picked = null;

  /** The nearest first. In a crowd the page knows only some, and the others are picked on the map. */
  function people(agent) {
    const away = ({ coord: [x, y] }) => Math.hypot(x - agent.position[0], y - agent.position[1]);
    const near = [...stage.cast.actors.values()].map(({ told }) => told).sort((a, b) => away(a) - away(b));
    return [...new Set([...agent.talking_with, picked, ...near.map(({ name }) => name)])].filter((name) => name && name !== agent.name);
  }

  function update() {
    const { agent, places, news, waits_for: waitsFor } = character.state;
    if (!agent) return;
    const things = Object.entries(features().things ?? {}).map(([name, emoji]) => [name, `${emoji} ${name}`.trim()]);
    const lists = { thing: things, place: places.map((address) => [address, placeName(address)]), news: news.map((each) => [each]) };
    const possible = ([, { act, terms: needed = [] }]) =>
      needed.every((name) => lists[name]?.length !== 0) && (agent.talking_with.length || !["accept", "refuse", "leave"].includes(act));
    offer(to, people(agent).map((name) => [name]), picked);
    offer(kind, Object.entries(ACTS).filter(possible).map(([name]) => [name]));
    const { act, terms: needed = [], words } = ACTS[kind.value];
    if (act === "give" && agent.items.length) lists.thing = things.filter(([name]) => agent.holds[name]);
    for (const [name, entries] of Object.entries(lists)) offer(control(name), entries);
    for (const name of Object.keys(terms)) fields[name].hidden = control(name).disabled = !needed.includes(name);
    if (fields.at.hidden) control("at").value = clock(Math.ceil(run.time / HOUR_MS + 0.5) * HOUR_MS);
    text.required = !words;
    text.placeholder = words ? "Your own words, if you like…" : act ? "What do you claim?" : "Say something…";
    bare.hidden = Boolean(act);
    send.disabled = Boolean(waitsFor) || character.sending || !to.value;
  }

  async function onsubmit(event) {
    event.preventDefault();
    const { act, terms: needed = [], words, claims } = ACTS[kind.value];
    const given = Object.fromEntries(needed.map((name) => [name, control(name).value]));
    const line = text.value.trim() || words?.({ ...given, place: placeName(given.place) });
    if (send.disabled || !line) return;
    picked = to.value;
    if (!(await character.act("say", { to: picked, text: line, acts: act ? [{ act, ...given, text: claims && line }] : [] }))) return;
    [text.value, kind.selectedIndex] = ["", 0];
    update();
  }

  to.addEventListener("change", () => (picked = to.value));
  let lastHeard;
  character.onChange(() => {
    // Whoever has just spoken to the character is the one to answer.
    const heard = character.state.lines.findLast(({ listener }) => listener === character.agent?.name);
    if (JSON.stringify(heard) !== lastHeard && heard && !text.value) picked = heard.speaker;
    lastHeard = JSON.stringify(heard);
    update();
  });
  run.on("snapshot", update);
  const node = el("form", { class: "composer", "aria-label": "Talk", onsubmit },
    el("div", { class: "columns" }, field("To", to), field("With this line", kind)),
    el("div", { class: "columns" }, Object.values(fields)),
    el("div", { class: "row" }, text, send), bare);
  return {
    node,
    update,
    address(name) {
      picked = name;
      update();
      text.focus();
    },
  };
}
