// The scenario's JSON Schema, with what it cannot say: effects, and the short ways to write things.

import { get } from "../core/api.js";
import { asList, isTable } from "../forms/slot.js";

const [TEXT, FLAG] = [{ type: "string" }, { type: "boolean" }];
const FORMULA = { anyOf: [{ type: "number" }, TEXT] };
const number = (usual) => ({ type: "number", default: usual });

/** The first key of an effect says what it does. These are its other keys. */
export const EFFECTS = {
  move: { amount: FORMULA, from: TEXT, to: TEXT },
  make: { amount: FORMULA, to: TEXT },
  use: { amount: FORMULA, from: TEXT },
  set: { value: FORMULA },
  add: { value: FORMULA },
  feeling: { feeling: FORMULA, from: TEXT, to: TEXT },
  remember: { who: TEXT, importance: number(5), valence: number(0) },
  news: { who: TEXT, importance: number(7), valence: number(0), urgent: FLAG, minutes: number() },
  interrupt: { wake: FLAG },
  send: { to: TEXT, hours: FORMULA },
  talk: { to: TEXT, topic: TEXT },
  close: {},
  open: {},
  leave: {},
};

export const verbOf = (effect) => Object.keys(effect ?? {}).find((key) => Object.hasOwn(EFFECTS, key));

let types;

export async function loadSchema() {
  if (types) return;
  const { $defs, ...root } = await get("/api/schemas/scenario");
  types = { ...$defs, Scenario: root };
  for (const [name, type] of Object.entries(types)) {
    type.name = name;
    for (const key of ["effects", "costs"]) {
      if (type.properties?.[key]) type.properties[key] = { type: "array", items: { isEffect: true } };
    }
  }
  for (const [verb, keys] of Object.entries(EFFECTS)) {
    const properties = { [verb]: TEXT, ...keys, when: FORMULA, each: { enum: ["witnesses", "group"] } };
    types[verb] = { name: verb, isEffect: true, properties, required: [verb] };
  }
  const crowd = types.PopulationSpec;
  Object.assign(crowd.properties, { count: number(), table: TEXT, keep: { isColumn: true }, use: { type: "object", additionalProperties: TEXT }, names: { type: "array", items: TEXT } });
  for (const key of ["home", "mood", "shift"]) crowd.properties[key] = { isColumn: true };
  for (const key of ["holds", "variables", "opinions", "places", "goals", "traits", "needs", "attributes"]) {
    crowd.properties[key] = { type: "object", additionalProperties: { isColumn: true } };
  }
  crowd.required = [];
  Object.assign(types.ConditionSpec.properties,
    { text: FORMULA, agent: TEXT, min: number(), address: TEXT, hours: { type: "array", prefixItems: [TEXT, TEXT] } });
}

export const typeNamed = (name) => types[name];

/** The one shape that a node of the schema has, given the value that is there. */
export function shapeOf(node, value) {
  if (node.isEffect) return types[verbOf(value)] ?? { type: "object", additionalProperties: FORMULA };
  if (node.$ref) return { ...types[node.$ref.split("/").at(-1)], default: node.default };
  if (!node.anyOf) return node;
  const shapes = node.anyOf.filter(({ type }) => type !== "null").map((each) => shapeOf(each, value));
  const table = isTable(value) && shapes.find(({ type }) => type === "object");
  if (table || shapes.length === 1) return { ...(table || shapes[0]), default: node.default };
  const isTile = shapes.some(({ prefixItems }) => prefixItems);
  return { isMixed: true, isTile, isText: shapes.every(({ type }) => ["string", "object"].includes(type)), default: node.default };
}

/** The schema of each value of a table whose keys are names. */
export const valuesOf = (shape) =>
  [shape.additionalProperties, ...Object.values(shape.patternProperties ?? {})].find(isTable) ?? {};

/**
 * A copy of a value, with `visit(text, site)` in place of each text and each key that is a name.
 * The site is {type, key, path, isKey, under}: the table's type, its key, and the name above the text.
 */
export function mapTexts(value, visit, node = types.Scenario, site = { path: [] }) {
  const shape = shapeOf(node, value);
  const inner = (step, more) => ({ ...site, path: [...site.path, step], ...more });
  if (typeof value === "string") return visit(value, site);
  if (Array.isArray(value)) return value.map((item, index) => mapTexts(item, visit, shape.items ?? {}, inner(index)));
  if (!isTable(value)) return value;
  if (shape.items) return mapTexts(asList(value)[0], visit, shape.items, site);
  return Object.fromEntries(Object.entries(value).map(([key, each]) => (shape.properties
    ? [key, mapTexts(each, visit, shape.properties[key] ?? {}, inner(key, { type: shape.name, key, under: undefined }))]
    : [visit(key, inner(key, { isKey: true })), mapTexts(each, visit, valuesOf(shape), inner(key, { under: key }))])));
}
