// What kind of name each key of a scenario holds. Pickers, renames and "in use" all go by this.

import { EFFECTS } from "./schema.js";

const [PEOPLE, HOLDERS] = ["agents+roles", "holders+agents+places"];
const table = (rows) => new Map(Object.entries(rows).flatMap(([kinds, keys]) => keys.split(" ").map((key) => [key, kinds])));

/** By "Type.key", or else by key. "formula" is an expression, and "template" a text with some in braces. */
const VALUES = table({
  "": "talk.topic StepSpec.topic ChannelSpec.ids VariableSpec.initial VariableSpec.labels PopulationSpec.use",
  roles: "role roles toward wary_of betray_to AttemptSpec.target",
  agents: "owner about agent cast sources follows NetworkSpec.targets RelationshipSpec.agents InterventionSpec.agents",
  [PEOPLE]: "agents targets members authors sellers seen_by by StepSpec.to",
  places: "home place places knows address sent_to between send.to",
  activities: "activity activities",
  things: "move make use currency requires target_holds gains loses target_loses GateSpec.holds",
  topics: "topic",
  channels: "channels",
  story: "contradicts ArrivalSpec.story",
  gates: "gate",
  causes: "cause",
  minds: "mind",
  objects: "words staff_words legend",
  conditions: "ConditionSpec.type",
  rankings: "ranking",
  [HOLDERS]: "from to who interrupt send talk close open leave",
  fields: "set add",
  formula: "costs when score most usual attends initial amount value feeling.feeling send.hours ConditionSpec.text StorySpec.condition CauseSpec.condition",
  template: "remember news",
});

const KEYS = table({
  things: "holds goods costs",
  variables: "variables",
  topics: "opinions",
  activities: "likes",
  agents: "follows",
  places: "BuildingSpec.at",
  goals: "goals constraints",
  needs: "restores below needs traits surroundings reward decay_per_hour decay_asleep outdoors_per_hour indoors_per_hour company_per_hour talk_restores",
  events: "on",
});

/** What a trigger's `on` names, for each kind of event. */
export const EVENTS = {
  begun: "activities", done: "activities", interrupted: "activities", attempt: "attempts", arrival: "places", story: "story",
  step: "steps", deal: "things", promise: "promises", moved: "things", made: "things", used: "things", changed: "variables",
};

/** Such as "agents+roles", or "" if it is no name. */
export function kindAt({ type, key, isKey, under }) {
  if (key === "on" && under) return EVENTS[under] ?? "";
  // These are the names themselves.
  if (type === "Scenario" && isKey && key !== "holds") return key;
  if (["AgentSpec.name", "PopulationSpec.names"].includes(`${type}.${key}`)) return "agents";
  if (`${type}.${key}` === "StorySpec.id") return "story";
  if (type === "Scenario" && under) return "";
  const rows = isKey ? KEYS : VALUES;
  const kind = rows.get(`${type}.${key}`) ?? rows.get(key) ?? "";
  return kind === HOLDERS && !Object.hasOwn(EFFECTS, type) ? "" : kind;
}

export const ALL_KINDS = [...new Set([...VALUES.values(), ...KEYS.values(), ...Object.values(EVENTS)])].filter(Boolean);
