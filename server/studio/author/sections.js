// What each tab lists. An entry is {slot, title, detail, fields}, and `fixed` if it cannot be removed.

import { el } from "../core/dom.js";
import { asText } from "../forms/fields.js";
import { counted } from "../forms/problems.js";
import { asList, asTable, freshName, Slot } from "../forms/slot.js";
import { AGENT, ROLE, roleName } from "./people.js";
import { ATTITUDE, EVENT, INTERVENTION, RELATIONSHIP, standing, WORLD } from "./plot.js";

const joined = (values, between) => values.flat().map(asText).filter(Boolean).join(between);
const when = ({ day, at }) => joined([`Day ${asText(day ?? 1)}`, at], ", ");
const note = (words) => () => el("p", { class: "muted wide" }, words);

export const column = (root, key, name) => asList(root.at(key).value).map((item) => asText(item?.[name]));

const listed = (root, key, fields, describe) =>
  root.at(key).items().map((slot) => ({ slot, fields, ...describe(asTable(slot.value)) }));

function role(root, first, select) {
  const roles = root.at("roles");
  let name = first;
  const slot = new Slot(() => roles.at(name).value, (value) => roles.at(name).write(value), () => roles.at(name).field, true);
  const onMove = (to) => {
    name = to;
    select(slot.field);
  };
  const holders = ["agents", "populations"].flatMap((key) => asList(root.at(key).value))
    .filter((each) => each?.role === name).reduce((sum, { names, count }) => sum + (names?.length ?? count ?? 1), 0);
  return { slot, title: name, detail: counted(holders, "agent"), fields: [roleName(roles, name, onMove), ...ROLE] };
}

function newRole(root) {
  const slot = root.at("roles").at(freshName("new role", root.at("roles").keys()));
  slot.write({});
  return slot;
}

/** A newcomer begins where the last agent does, so that the world still runs. */
function newAgent(root) {
  const { home, at = home ? undefined : [0, 0] } = asTable(asList(root.at("agents").value).at(-1));
  return root.at("agents").append({ name: freshName("Newcomer", column(root, "agents", "name")), home, at });
}

function newIntervention(root) {
  const [name] = root.at("roles").keys();
  const whom = name ? { roles: [name] } : { agents: column(root, "agents", "name").slice(0, 1) };
  const current = name && root.at("roles").at(name).at("constraints").value;
  return root.at("interventions").append({ at: "12:00", ...whom, constraints: current });
}

export const AGENTS = {
  title: "Agents",
  entries: (root) => listed(root, "agents", AGENT, (agent) => ({ title: agent.name, detail: agent.role ?? agent.home })),
  adders: { agent: newAgent },
  none: "Add an agent, and give it a home or a tile. Crowds are under populations, in the JSON.",
};

export const SECTIONS = [
  AGENTS,
  {
    title: "Roles",
    entries: (root, select) => root.at("roles").keys().map((name) => role(root, name, select)),
    adders: { role: newRole },
    none: "Add a role to give several agents one duty, routine and set of constraints.",
  },
  {
    title: "Relationships",
    entries: (root) => [
      ...listed(root, "relationships", RELATIONSHIP, (tie) => ({ title: joined([tie.agents], " & "), detail: `Feeling ${asText(tie.feeling ?? 25)}` })),
      ...listed(root, "attitudes", ATTITUDE, (tie) => ({ title: joined([tie.role, tie.toward], " → "), detail: `Attitude ${asText(tie.feeling ?? 0)}` })),
    ],
    adders: {
      relationship: (root) => root.at("relationships").append({ agents: column(root, "agents", "name").slice(-2) }),
      attitude: (root) => root.at("attitudes").append({ role: root.at("roles").keys().at(0), toward: root.at("roles").keys().at(-1) }),
    },
    none: "Add a relationship between two agents, or an attitude of one role toward another.",
  },
  {
    title: "Story",
    entries: (root) => listed(root, "story", EVENT, (event) => ({ title: event.id, detail: when(event) })),
    adders: { event: (root) => root.at("story").append({ id: freshName("event", column(root, "story", "id")), targets: ["all"] }) },
    none: "Add an event, and see how the news of it travels.",
  },
  {
    title: "Governance",
    entries: (root) => [
      {
        slot: root,
        title: "Standing constraints",
        detail: counted(root.at("roles").keys().length, "role"),
        fixed: true,
        fields: [
          note("The weights that each role is expected to give to goals. They shape tendencies slowly, and an intervention replaces them at a set time."),
          ...(root.at("roles").value ? standing(root.at("roles")) : [note("There are no roles yet. Add one under Roles.")]),
        ],
      },
      ...listed(root, "interventions", INTERVENTION, (order) => ({ title: when(order), detail: joined([order.roles, order.agents], ", ") })),
    ],
    adders: { intervention: newIntervention },
  },
  {
    title: "World",
    entries: (root) => [{
      slot: root,
      title: root.at("name").value ?? "World",
      fixed: true,
      fields: [...WORLD, note("The map, places, activities, processes and settings are in the JSON.")],
    }],
    adders: {},
  },
];
