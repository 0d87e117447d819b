// What each tab lists. A shelf is one key of the scenario: a list, or a table whose keys are names.

import { asText } from "../forms/fields.js";
import { counted } from "../forms/problems.js";
import { asList, asTable } from "../forms/slot.js";
import { first, freshItem, namesOf } from "./known.js";

const MOST_KNOWN = 12;
const joined = (values, between = ", ") => values.flat().map(asText).filter(Boolean).join(between);
const when = ({ day, at }) => joined([`Day ${asText(day ?? 1)}`, at]);
const sizeOf = (group) => group?.names?.length ?? group?.count ?? 1;
const holders = (root, role) => ["agents", "populations"].flatMap((key) => asList(root.at(key).value))
  .filter((each) => each?.role === role).reduce((sum, each) => sum + sizeOf(each), 0);

/** A newcomer lives where the last agent does, or in the first place, so that the world still runs. It knows what is drawn so far. */
function lodging(root) {
  const { home = first("places"), at } = asTable(asList(root.at("agents").value).at(-1));
  const knows = namesOf("places").filter((place) => place !== home && !place.includes(":")).slice(0, MOST_KNOWN);
  return { ...(home ? { home } : { at: at ?? [0, 0] }), ...(knows.length && { knows }) };
}

const crowd = (root) => ({ count: 5, ...lodging(root) });

function order(root) {
  const role = first("roles");
  const whom = role ? { roles: [role] } : { agents: namesOf("agents").slice(0, 1) };
  return { at: "12:00", ...whom, constraints: role && root.at("roles").at(role).at("constraints").value };
}

/**
 * `name` is the key of an item that holds its name, and `fresh(root)` a new item.
 * `title` and `detail` get (item, root, name).
 */
const list = (key, noun, more) => ({ key, noun, fresh: () => ({}), ...more });
const table = (key, noun, more) => list(key, noun, { isTable: true, ...more });

export const AGENTS = {
  title: "Agents",
  none: "Add an agent, or a population of many at once. Draw a room first, and they will live in it.",
  shelves: [
    list("agents", "agent", { name: "name", stem: "Newcomer", fresh: lodging, detail: (agent) => agent.role ?? agent.home }),
    list("populations", "population", {
      fresh: crowd,
      title: (group) => (group.table ? group.role : `${sizeOf(group)} × ${asText(group.role ?? "agent")}`),
      detail: (group) => group.table ?? "Population",
    }),
  ],
};

export const PLACES = {
  title: "Places",
  none: "Choose Room or Area above the map, and drag across it. Then draw a bed, a stove and whatever else people need.",
  shelves: [
    list("places", "place", { name: "address", stem: "Place", fresh: () => ({ area: [0, 0, 2, 2] }), detail: (place) => (place.outdoors ? "Outdoors" : "Place") }),
    list("buildings", "building", {
      fresh: () => ({ rows: "#####\n#b..#\n##.##\n", legend: { b: "bed" }, at: { House: [0, 0] } }),
      title: (building) => joined([Object.keys(asTable(building.at))]),
    }),
    list("links", "link", { fresh: () => ({ between: namesOf("places").slice(0, 2), minutes: 5 }), title: (link) => joined([link.between], " ↔ ") }),
    table("gates", "gate", { fresh: () => ({ place: first("places") }) }),
  ],
};

export const SECTIONS = [
  PLACES,
  AGENTS,
  {
    title: "Roles",
    none: "Add a role to give several agents one duty, routine and set of constraints.",
    shelves: [table("roles", "role", { detail: (_, root, name) => counted(holders(root, name), "agent") })],
  },
  {
    title: "Relationships",
    none: "Add a relationship between two agents, or an attitude of one role toward another.",
    shelves: [
      list("relationships", "relationship", {
        fresh: () => ({ agents: namesOf("agents").slice(-2) }),
        title: (tie) => joined([tie.agents], " & "),
        detail: (tie) => `Feeling ${asText(tie.feeling ?? 25)}`,
      }),
      list("attitudes", "attitude", {
        fresh: () => ({ role: first("roles"), toward: namesOf("roles").at(-1) }),
        title: (tie) => joined([tie.role, tie.toward], " → "),
        detail: (tie) => `Attitude ${asText(tie.feeling ?? 0)}`,
      }),
    ],
  },
  {
    title: "Activities",
    none: "Sleeping, eating, working and the like are built in. Add an activity of your own, an attempt that may fail, or a cause to ally for.",
    shelves: [
      table("activities", "activity"),
      table("attempts", "attempt", { fresh: () => ({ description: "try something", difficulty: 10 }) }),
      table("causes", "cause", { fresh: () => ({ purpose: "help each other" }) }),
    ],
  },
  {
    title: "Economy",
    none: "Add a thing that can be held and counted, a variable, or a stall where people bargain. Activities and triggers change them.",
    shelves: [
      table("things", "thing"),
      table("variables", "variable"),
      list("stalls", "stall", {
        fresh: () => ({ place: first("places"), sellers: namesOf("agents").slice(0, 1), goods: { [first("things") ?? "bread"]: 5 } }),
        title: (stall) => stall.place,
      }),
    ],
  },
  {
    title: "Story",
    none: "Add an event, and see how the news of it travels. A trigger has effects at a time, or when something happens.",
    shelves: [
      list("story", "event", { name: "id", fresh: () => ({ text: "Something happens.", targets: ["all"] }), detail: when }),
      list("triggers", "trigger", { name: "name", fresh: () => ({ at: ["12:00"], effects: [freshItem("effects")] }) }),
    ],
  },
  {
    title: "Society",
    none: "Add a topic that people disagree on, a channel that they post in, or an assembly that votes.",
    shelves: [
      table("topics", "topic", { fresh: () => ({ text: "Things should change." }) }),
      table("channels", "channel"),
      table("assemblies", "assembly", {
        fresh: () => ({ place: first("places"), at: "18:00", question: "What shall we do?", vote: { options: ["yes", "no"] } }),
      }),
    ],
  },
  {
    title: "Governance",
    none: "A process brings work in steps. An intervention changes, at a set time, the constraints that you gave under Roles.",
    shelves: [
      table("processes", "process", { fresh: () => ({ arrivals: [freshItem("ArrivalSpec")], steps: [freshItem("StepSpec")] }) }),
      list("interventions", "intervention", { fresh: order, title: when, detail: (each) => joined([each.roles, each.agents]) }),
    ],
  },
  { title: "World", shelves: [] },
];
