// The form of any part of a scenario, made from its schema.

import { el, fill } from "../core/dom.js";
import { asNumber, asText, choice, days, flag, holder, lines, number, orNothing, pair, prose, some, text, typed } from "../forms/fields.js";
import { grid, list, part, table } from "../forms/groups.js";
import { names } from "../forms/names.js";
import { asList, asTable, isTable, Slot } from "../forms/slot.js";
import { kindAt } from "./kinds.js";
import { freshItem, freshKey } from "./known.js";
import { shapeOf, valuesOf, verbOf } from "./schema.js";
import { HALVES, LONG_TEXTS, NOUNS, TYPES, VERBS, wordsFor } from "./words.js";

const COMMAS = /[,，]/;
const WORDS = new Map([["true", true], ["false", false]]);
const asScalar = (words) => WORDS.get(words.trim().toLowerCase()) ?? asNumber(words);
const asTile = (words) => (/^\s*\d+\s*,\s*\d+\s*$/.test(words) ? words.split(",").map(Number) : orNothing(words));
const joined = (value) => asList(value).map(asText).join(", ");
/** One value for all of a population, or one for each. */
const column = typed((words) => (COMMAS.test(words) ? words.split(COMMAS).map((each) => asScalar(each.trim()) ?? "") : asScalar(words)), joined);
const scalar = typed(asScalar);

export const fieldFor = (shape, key) => (slot) => {
  const [label, hint] = wordsFor(shape.name, key);
  return fieldOf(key, label, shapeOf(shape.properties[key], slot.at(key).value), { type: shape.name, key }, hint)(slot);
};

/** The fields of a table of some type. `special` has fields to use in place of some, and null for those to leave out. */
export function fieldsOf(shape, special = {}) {
  const keys = Object.keys(shape.properties).filter((key) => special[key] !== null);
  const chosen = shape.isEffect ? keys.slice(0, -2) : Object.keys(TYPES[shape.name] ?? shape.properties);
  const first = [...new Set([...chosen, ...(shape.required ?? [])])].filter((key) => keys.includes(key));
  const rest = keys.filter((key) => !first.includes(key));
  const field = (key) => special[key] ?? fieldFor(shape, key);
  const isLarge = (key) => ["array", "object"].includes(shapeOf(shape.properties[key]).type);
  const more = [...rest.filter((key) => !isLarge(key)), ...rest.filter(isLarge)];
  return [...first.map(field), ...(rest.length ? [part("More", rest, more.map(field))] : []), strays(shape)];
}

/** Keys that mean nothing, such as typos, are shown so that they can be removed. */
const strays = (shape) => (slot) => slot.keys().filter((key) => !shape.properties[key]).map((key) =>
  isTable(slot.value[key]) || Array.isArray(slot.value[key])
    ? holder(slot.at(key), "cell wide", el("label", { class: "flag" },
      el("input", { type: "checkbox", checked: true, onchange: toggler(slot.at(key)) }), `Keep “${key}”`))
    : scalar(key, key, { hint: "Empty it to remove it." })(slot));

function toggler(slot) {
  const { value } = slot;
  return ({ target }) => slot.write(target.checked ? value : undefined);
}

function fieldOf(key, label, shape, site, hint) {
  const usual = typeof shape.default === "object" ? undefined : orNothing(asText(shape.default));
  const from = kindAt(site) || undefined;
  const isPicked = from && !["formula", "template"].includes(from) && shape.type !== "array";
  const options = { hint, from, usual: usual ?? (isPicked ? "Pick or type…" : undefined), wide: from === "formula" && site.key !== "score" };
  if (shape.properties) return nested(key, label, shape, hint);
  if (shape.type === "object") return named(key, label, shape, site, hint);
  if (shape.type === "array") return many(key, label, shape, site, options);
  if (shape.enum) {
    const others = shape.enum.filter((value) => value !== usual).map((value) => [value, value]);
    return (slot) => choice(key, label, [[slot.at(key).value === usual ? usual : undefined, usual ?? "Not set"], ...others], { hint })(slot);
  }
  if (shape.type === "boolean") {
    if (shape.default !== null) return flag(key, label, Boolean(shape.default));
    return choice(key, label, [[undefined, "As usual"], [true, "Yes"], [false, "No"]], { hint });
  }
  if (["number", "integer"].includes(shape.type)) return number(key, label, options);
  if (shape.isColumn) return column(key, label, options);
  if (shape.type !== "string" && !shape.isText) return scalar(key, label, options);
  return LONG_TEXTS.includes(site.key) ? prose(key, label, { hint, usual }) : text(key, label, options);
}

function nested(key, label, shape, hint) {
  const inner = (slot) => holder(slot.at(key), "cell wide", grid(slot.at(key), fieldsOf(shape)));
  // A condition may be written as its formula alone.
  return (slot) => (typeof slot.at(key).value === "string" ? text(key, label, { wide: true })
    : part(label, key === "persona" ? [] : [key], [inner], hint))(slot);
}

function named(key, label, shape, site, hint) {
  const from = kindAt({ ...site, isKey: true }) || undefined;
  const noun = NOUNS[site.key] ?? site.key.replace(/s$/, "").replaceAll("_", " ");
  const value = (name) => (slot) => {
    const own = shapeOf(valuesOf(shape), slot.at(name).value);
    return fieldOf(name, `${name}: ${own.type === "array" ? "which" : "value"}`, own, { ...site, under: name })(slot);
  };
  const empty = { array: [], object: {}, string: "" }[shapeOf(valuesOf(shape)).type] ?? 1;
  return table(key, label, noun, value, { from, hint, first: site.key === "at" ? [0, 0] : empty, fresh: (taken) => freshKey(from, noun, taken) });
}

function many(key, label, shape, site, options) {
  if (shape.prefixItems) {
    const { type, isTile } = shapeOf(shape.prefixItems[0]);
    const parse = isTile ? asTile : { string: orNothing }[type] ?? asNumber;
    const wide = shape.prefixItems.length > 2 || Boolean(options.from);
    return pair(key, label, HALVES[site.key] ?? ["first", "second"], { ...options, parse, show: joined, wide });
  }
  const noun = NOUNS[key] ?? key.replace(/s$/, "");
  const item = shapeOf(shape.items ?? {});
  if (shape.items?.isEffect) return listOf(key, list(key, noun, [effect(key)], () => freshItem(key), { label, hint: options.hint }));
  if (item.properties) return list(key, noun, fieldsOf(item), (taken) => freshItem(item.name, taken), { label, hint: options.hint });
  if (item.enum) return key === "days" ? days : some(key, label, item.enum);
  if (item.prefixItems) {
    // A population may have one tile for all.
    return (slot) => (typeof slot.at(key).value?.[0] === "number" ? many(key, label, item, site, { ...options, hint: undefined })
      : lines(key, label, { ...options, parse: asTile, show: joined }))(slot);
  }
  if (item.type !== "string") return column(key, label, { ...options, wide: true });
  if (key === "rows") return drawing(key, label, options);
  return options.from || key === "at" ? names(key, label, options) : lines(key, label, { usual: "One to a line", hint: options.hint });
}

const drawing = (key, label, { hint }) => prose(key, label, { hint, show: (rows) => asList(rows).join("\n"), classes: "drawing" });

/** Costs may be written as a table of things and amounts. */
const listOf = (key, field) => (slot) => {
  const { value } = slot.at(key);
  const isShort = isTable(value) && !verbOf(value);
  return (isShort ? named(key, "Costs", { additionalProperties: { isMixed: true } }, { key }) : field)(slot);
};

/** A choice of what the effect does, and then the fields of that. */
const effect = (key) => (slot) => {
  const node = el("div", { class: "cell wide effect" });
  const verbs = key === "costs" ? ["use", "move"] : Object.keys(VERBS);
  const draw = () => {
    const [verb, shape] = [verbOf(asTable(slot.value)), shapeOf({ isEffect: true }, slot.value)];
    const onchange = ({ target }) => {
      slot.write(freshItem(target.value));
      draw();
      node.querySelector("select").focus();
    };
    // The verb must stay the first key, even while its field is empty.
    const own = new Slot(slot.read, (value) => slot.write({ [verb]: "", ...value }), slot.locate, true);
    fill(node,
      el("select", { "aria-label": "What it does", value: verb ?? "", onchange }, verbs.map((each) => el("option", { value: each }, VERBS[each][0]))),
      verb ? grid(own, fieldsOf(shape)) : grid(slot, [strays({ properties: {} })]));
  };
  draw();
  return node;
};
