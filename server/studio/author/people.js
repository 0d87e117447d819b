// The forms of an agent and of a role.

import { el } from "../core/dom.js";
import { asNumber, choice, days, flag, lines, number, pair, prose, text } from "../forms/fields.js";
import { keyInput, list, pairs, part, within } from "../forms/groups.js";

export const constraints = (label) => pairs("constraints", label, "goal", { from: "goals" });
const mind = (usual) => text("mind", "Mind", { from: "minds", usual });
const activity = text("activity", "Activity", { from: "activities" });

const duty = (hint) => part("Duty", ["duty"], [within("duty", [
  text("position", "Position"),
  text("organisation", "Organisation"),
  pair("hours", "Hours", ["from", "until"]),
  activity,
  text("place", "Place", { from: "places", wide: true }),
  days,
  lines("responsibilities", "Responsibilities", { usual: "One to a line" }),
  lines("authority", "Authority", { usual: "One power to a line" }),
  lines("rules", "Rules", { usual: "One to a line" }),
])], hint);

const routine = (hint) => part("Routine", ["routine"], [list("routine", "block", [
  text("at", "At"),
  text("until", "Until", { usual: "Done once" }),
  activity,
  text("place", "Place", { from: "places" }),
  days,
], () => ({ at: "12:00", activity: "idle" }))], hint);

const habits = part("Habits", ["knows", "likes", "no_sleep", "role_type"], [
  lines("knows", "Places known", { usual: "One address to a line" }),
  pairs("likes", "Likes, from -1 to 1", "activity", { from: "activities", first: 0.5, what: "liking" }),
  choice("role_type", "Kind", [[undefined, "Not set"], ["user", "Person"], ["ai_tool", "AI tool"]]),
  flag("no_sleep", "Never sleeps"),
]);

export const AGENT = [
  text("name", "Name"),
  text("role", "Role", { from: "roles", usual: "None" }),
  mind("The role's"),
  text("home", "Home", { from: "places" }),
  pair("at", "Starts on the tile", ["x", "y"], { parse: asNumber }),
  number("mood", "Usual mood, -1 to 1", { usual: 0 }),
  part("Persona", [], [within("persona", [
    text("age", "Age"),
    prose("traits", "Traits", { usual: "Such as: patient, nosy" }),
    prose("background", "Background"),
    prose("currently", "On their mind", { usual: "It is also their first memory" }),
  ])]),
  part("Goals", [], [pairs("goals", "What they value", "goal", { from: "goals" }), constraints("Constraints, in place of the role's")]),
  part("Way of life", ["persona.lifestyle", "persona.daily_plan", "persona.directive"], [within("persona", [
    prose("lifestyle", "Lifestyle"),
    prose("daily_plan", "Daily plan"),
    prose("directive", "Directive"),
  ])], "Words for a model to read."),
  duty("It replaces the role's duty."),
  routine("It replaces the role's routine."),
  habits,
  part("Memories", ["memories"], [list("memories", "memory", [
    text("text", "Memory", { wide: true }),
    text("about", "About", { from: "agents" }),
    number("importance", "Importance, 1 to 10", { usual: 5 }),
  ], () => ({}))]),
];

/** A role's name is its key, so its slot moves when that changes. `onMove` gets the new one. */
export const roleName = (roles, name, onMove) => () =>
  el("label", { class: "field" }, el("span", null, "Name"), keyInput(roles, name, {}, onMove));

export const ROLE = [
  mind("The world's"),
  part("Constraints", [], [constraints("What is expected of its holders")]),
  duty("With hours, it is added to the routine."),
  routine("With no blocks: a wash, three meals, and sleep from 23:00 to 07:00."),
  habits,
];
