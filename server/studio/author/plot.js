// The forms of the world itself, and of what ties and befalls its people.

import { choice, lines, number, pair, prose, text } from "../forms/fields.js";
import { pairs, part, within } from "../forms/groups.js";
import { constraints } from "./people.js";

const day = number("day", "Day", { usual: 1 });
const LANGUAGES = [[undefined, "As each persona"], ["en", "English"], ["zh", "Chinese"]];

export const WORLD = [
  text("name", "Name", { usual: "World" }),
  text("start", "Starts at", { usual: "2000-01-03 08:00" }),
  number("minutes_per_tick", "Minutes in a tick", { usual: 1 }),
  prose("description", "Description"),
  text("mind", "Mind", { from: "minds", usual: "rules", hint: "Any but rules calls a model." }),
  choice("language", "Language of prompts", LANGUAGES),
];

export const RELATIONSHIP = [
  pair("agents", "Between", ["first", "second"], { from: "agents", wide: true }),
  number("feeling", "The first one's feeling", { usual: 25, hint: "From -100 to 100." }),
  number("returned", "The second one's feeling", { usual: "The same" }),
  number("seeking", "Seeking", { usual: 0, hint: "At 1 they approach each other twice as often." }),
  prose("memory", "A memory that they share"),
];

export const ATTITUDE = [
  text("role", "Those with the role", { from: "roles" }),
  text("toward", "Toward the role", { from: "roles" }),
  number("feeling", "Feeling for a stranger", { usual: 0, hint: "From -100 to 100." }),
  number("weight", "How much their acts count", { usual: 1 }),
];

export const EVENT = [
  text("id", "Name"),
  day,
  text("at", "Time", { usual: "As the day begins" }),
  prose("text", "What happens"),
  lines("targets", "Who is told", { usual: "Agents, roles or all, one to a line" }),
  text("place", "Where it is seen", { from: "places" }),
  text("about", "Whose news it is", { from: "agents" }),
  number("importance", "Importance, 1 to 10", { usual: 10 }),
  number("valence", "Bad or good, -1 to 1", { usual: 0 }),
  prose("own_words", "How they put it"),
  part("Gathering", ["gathering"], [within("gathering", [
    text("place", "Place", { from: "places" }),
    text("activity", "Activity", { from: "activities" }),
    day,
    text("at", "From"),
    text("until", "Until"),
  ])], "Those who hear the news are invited."),
  part("Condition", ["condition"], [within("condition", [
    text("type", "Type", { from: "conditions" }),
    text("agent", "Agent", { from: "agents", hint: "For poignancy and at_location." }),
    number("min", "Least poignancy"),
    text("address", "Address", { from: "places", hint: "For at_location." }),
    pair("hours", "Between", ["from", "until"]),
  ])], "The event waits until this holds."),
];

export const INTERVENTION = [
  day,
  text("at", "Time"),
  text("operator", "Ordered by"),
  lines("roles", "For the roles", { usual: "One to a line" }),
  lines("agents", "For the agents", { usual: "One to a line" }),
  pairs("constraints", "New constraints, in place of the old", "goal", { from: "goals" }),
  prose("note", "Note"),
];

export const standing = (roles) =>
  roles.keys().map((name) => () => constraints(name)(roles.at(name, true)));
