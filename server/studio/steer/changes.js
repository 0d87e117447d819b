// What was done to each future since they parted, in words.

import { el } from "../core/dom.js";
import { note, section } from "../watch/parts.js";
import { dayAndClock, instant, listed, sentence, weights } from "../watch/words.js";

const [MOST_SHOWN, LONGEST_DETAIL] = [8, 160];
const all = (names = []) => [names].flat().map((name) => (name === "all" ? "everybody" : String(name)));

const TELLERS = {
  Intervene: ({ agents, roles, constraints, note: why }) =>
    `Constraints on ${listed([...all(agents), ...all(roles).map((role) => `every ${role}`)])}: ${weights(constraints)}.${why ? ` “${why}”` : ""}`,
  RemoveAgent: ({ agent }) => `${agent} was taken out of the world.`,
  Talk: ({ player, agent, text }) => `${player} said to ${agent}: “${text}”`,
  Direct: ({ agent, activity }) => `${agent} was told to do this: ${activity}.`,
  Undo: () => "A change of constraints was undone.",
  AddStory: ({ text, targets }) => `News${targets ? ` for ${listed(all(targets))}` : ""}: “${text}”`,
  StartConversation: ({ agents, topic }) =>
    `${all(agents).length ? listed(all(agents)) : "Two agents"} began to talk${topic ? ` about ${topic}` : ""}.`,
};

/** Any other input: its name as words, and its fields. */
function plain(input, fields) {
  const value = (each) => (each && typeof each === "object" && !Array.isArray(each) ? details(each) : [each].flat().map((part) => (part && typeof part === "object" ? details(part) : part)).join(", "));
  const details = (table) => Object.entries(table).map(([name, each]) => `${name.replaceAll("_", " ")} ${value(each)}`).join("; ");
  return `${sentence(input.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase())}: ${details(fields).slice(0, LONGEST_DETAIL)}`;
}

export function changesCard({ name, changes }, others) {
  // What waited at the fork reached both.
  const shared = new Set(others.map((change) => JSON.stringify(change)));
  const own = changes.filter((change) => !shared.has(JSON.stringify(change)));
  const line = ({ time, input, fields }) =>
    el("li", null, el("span", { class: "muted small" }, dayAndClock(instant(time)), " "), TELLERS[input]?.(fields) ?? plain(input, fields));
  const title = `Changed in the ${name}`;
  return el("div", { class: `card changes ${name}`, role: "group", "aria-label": title }, section(title,
    own.length
      ? el("ol", null, own.slice(0, MOST_SHOWN).map(line))
      : note(name === "fork" ? "Nothing yet. Change somebody's constraints under Values, or add an event under Steer." : "Nothing."),
    own.length > MOST_SHOWN && note(`And ${own.length - MOST_SHOWN} more.`)));
}
