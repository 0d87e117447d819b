// The names that the open world has. Fields suggest them, and new entries begin with them.

import { asText } from "../forms/fields.js";
import { asList, asTable, freshName } from "../forms/slot.js";
import { ALL_KINDS, EVENTS } from "./kinds.js";

const MOST_NAMES = 2000;
const NEEDS = ["hunger", "energy", "bladder", "hygiene", "social", "fun", "comfort", "environment"];
const TABLES = ["roles", "things", "variables", "topics", "channels", "gates", "causes", "attempts"];

let known = {};

export const column = (root, key, name) => asList(root.at(key).value).map((item) => asText(item?.[name]));

function addresses({ names, places }) {
  const all = [];
  places.parent.slice(0, MOST_NAMES).forEach((parent, place) => {
    all.push((parent < 0 ? "" : `${all[parent]}:`) + names[places.name[place]]);
  });
  return all;
}

const fieldName = (holder, name) => (/^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) ? `${holder}.${name}` : `${holder}[${JSON.stringify(name)}]`);

/** Call it when the world changes. It gives {kind: [names]}. */
export function learnNames(root, preview) {
  const values = (key) => Object.values(asTable(root.at(key).value));
  const holders = [...asList(root.at("agents").value), ...values("roles"), ...values("activities")];
  const variables = root.at("variables").keys().map((name) => fieldName(root.at("variables").at(name).at("per").value ?? "world", name));
  const stocks = root.at("things").keys().flatMap((name) => [fieldName("agent", name), fieldName("place", name)]);
  known = {
    ...Object.fromEntries(TABLES.map((key) => [key, root.at(key).keys()])),
    agents: [...column(root, "agents", "name"), ...(preview?.crowds.flat() ?? [])].slice(0, MOST_NAMES),
    story: column(root, "story", "id"),
    steps: values("processes").flatMap((process) => asList(process?.steps).map((step) => asText(step?.name))),
    goals: holders.flatMap((table) => Object.keys({ ...asTable(table?.goals), ...asTable(table?.constraints) })),
    places: [...column(root, "places", "address"), ...(preview ? addresses(preview.map) : [])],
    activities: [...root.at("activities").keys(), ...(preview?.activities ?? [])],
    objects: [...values("activities").flatMap((activity) => asList(activity?.words)), ...(preview?.objects ?? [])],
    minds: ["rules", "model", "archetype", ...root.at("models").keys()],
    fields: [...variables, ...["mood", ...NEEDS].map((name) => `agent.${name}`)],
    formula: [...stocks, ...variables],
    needs: NEEDS,
    events: Object.keys(EVENTS),
    holders: ["agent", "target", "place", "world"],
    conditions: ["expression", "poignancy", "at_location", "between"],
    rankings: ["newest", "popular", "agreeing"],
    promises: ["kept", "broken"],
  };
  return Object.fromEntries(ALL_KINDS.map((kinds) => [kinds, namesOf(kinds)]));
}

export const namesOf = (kinds) => [...(kinds === "agents+roles" ? ["all"] : []), ...kinds.split("+").flatMap((kind) => known[kind] ?? [])];

export const first = (kinds) => namesOf(kinds)[0];

export const freshKey = (kinds, noun, taken) =>
  (kinds === "goals" || !kinds ? undefined : namesOf(kinds).find((name) => !taken.includes(name))) ?? freshName(noun, taken);

const thing = () => first("things") ?? "";

/** A new item of a list, by its type or its verb. Where it can, it is right as it stands. */
export function freshItem(type, others = []) {
  const fresh = {
    BlockSpec: { at: "12:00", activity: "idle" },
    ArrivalSpec: { at: "09:00" },
    StepSpec: { name: freshName("step", others.map((step) => step?.name)), by: [first("roles+agents") ?? ""], place: first("places") },
    effects: first("things") ? { make: thing() } : { remember: "Something happened." },
    costs: { use: thing() },
    move: { move: thing(), from: "place", to: "agent" },
    make: { make: thing() },
    use: { use: thing() },
    set: { set: first("fields"), value: 0 },
    add: { add: first("fields"), value: 1 },
    feeling: { feeling: 5 },
    remember: { remember: "Something happened." },
    news: { news: "Something happened." },
    interrupt: { interrupt: "agent" },
    send: { send: "agent", to: first("places") },
    talk: { talk: "agent" },
    close: { close: "place" },
    open: { open: "place" },
    leave: { leave: "agent" },
  };
  return fresh[type] ?? {};
}
