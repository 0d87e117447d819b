// The entries of a section. Each is {slot, kind, title, detail, fields()}. It `gives` [kind, names] for others to refer to.

import { el, fill } from "../core/dom.js";
import { asText, holder } from "../forms/fields.js";
import { nameInput } from "../forms/names.js";
import { counted } from "../forms/problems.js";
import { asTable, freshName, Slot } from "../forms/slot.js";
import { fieldFor, fieldsOf } from "./form.js";
import { column } from "./known.js";
import { renamed } from "./references.js";
import { shapeOf, typeNamed, valuesOf } from "./schema.js";
import { SECTIONS } from "./sections.js";

const MOST_LISTED = 300;
/** An agent's own replaces the role's whole, so its form begins with the role's. */
const INHERITED = ["duty", "routine", "constraints"];
const ONLY_IN_JSON = ["format", "map", "wording", "prompts", "extensions", "networks"];
const IN_JSON = "The engine's wording, prompts, networks and the sections of extensions are under JSON.";

const capital = (word) => word[0].toUpperCase() + word.slice(1);
const takenIn = (root, { key, name, isTable }) => (isTable ? root.at(key).keys() : column(root, key, name));

const nameField = (slot, name, taken, rename, hint) => () =>
  holder(slot, "cell", el("label", { class: "field" }, el("span", null, "Name"), nameInput(name, taken, rename)),
    hint && el("small", { class: "muted" }, hint));

export function addEntry(root, shelf) {
  const name = freshName(shelf.stem ?? shelf.noun, takenIn(root, shelf));
  if (!shelf.isTable) return root.at(shelf.key).append({ ...(shelf.name && { [shelf.name]: name }), ...shelf.fresh(root) });
  root.at(shelf.key).at(name).write(shelf.fresh(root));
  return root.at(shelf.key).at(name);
}

function withRole(slot, root) {
  const role = () => asTable(root.at("roles").at(asText(slot.at("role").value)).value);
  const shared = () => Object.fromEntries(INHERITED.filter((key) => role()[key]).map((key) => [key, role()[key]]));
  const write = (agent) => {
    const given = shared();
    const isOwn = ([key, value]) => slot.at(key).value !== undefined || value !== given[key];
    slot.write(agent && Object.fromEntries(Object.entries(agent).filter(isOwn)));
  };
  return new Slot(() => ({ ...shared(), ...asTable(slot.value) }), write, () => slot.field, true);
}

/** The fields that show what the role gives are drawn again when the role changes. */
function followingRole(shape) {
  const draws = [];
  const follower = (key) => (slot) => {
    const node = el("div", { class: "contents" });
    draws.push(() => fill(node, fieldFor(shape, key)(slot)));
    return draws.at(-1)();
  };
  const role = (slot) => el("div", { class: "contents", oninput: () => draws.forEach((draw) => draw()) }, fieldFor(shape, "role")(slot));
  return { role, ...Object.fromEntries(INHERITED.map((key) => [key, follower(key)])) };
}

function people(names = []) {
  const more = names.length - MOST_LISTED;
  return el("div", { class: "field wide", role: "group", "aria-label": "Its people" }, el("span", null, "Its people"),
    el("div", { class: "names people" }, names.slice(0, MOST_LISTED).map((name) => el("span", { class: "chip" }, name)),
      more > 0 && `and ${counted(more, "other")}`, !names.length && "They are listed once the world has no errors."));
}

function entryOf(root, shelf, position, { onMove, preview }) {
  const { key, isTable } = shelf;
  const own = () => (isTable ? root.at(key).at(position, true) : root.at(key).item(position));
  const slot = new Slot(() => own().value, (value) => own().write(value), () => own().field, true);
  const hasRole = ["agents", "populations"].includes(key);
  const item = asTable(slot.value);
  const name = isTable ? position : shelf.name && asText(item[shelf.name]);

  function rename(from, to) {
    const document = from ? renamed(root.value, key, from, to) : root.value;
    if (isTable) {
      position = to;
      onMove(slot.field);
      return root.write(document);
    }
    return root.write({ ...document, [key]: document[key].with(position, { ...document[key][position], [shelf.name]: to }) });
  }

  function fields() {
    const node = typeNamed("Scenario").properties[key];
    const shape = shapeOf(isTable ? valuesOf(node) : node.items);
    const hint = key === "places" && "For a room inside another place, write both with a colon, as in Inn:kitchen.";
    const named = nameField(isTable ? slot.at("name") : slot.at(shelf.name), name, () => takenIn(root, shelf), rename, hint);
    const all = fieldsOf(shape, { ...(hasRole && followingRole(shape)), ...(shelf.name && { [shelf.name]: named }) });
    return isTable ? [named, ...all] : all;
  }

  const crowd = key === "populations" ? preview()?.crowds[position] ?? [] : undefined;
  return {
    slot: hasRole ? withRole(slot, root) : slot,
    kind: key, name, crowd, fields,
    gives: key === "buildings" ? ["places", Object.keys(asTable(item.at))] : crowd ? ["agents", crowd] : [key, name ? [name] : []],
    title: shelf.title?.(item) || name || capital(shelf.noun),
    detail: shelf.detail?.(item, root, name) ?? capital(shelf.noun),
    summary: crowd && (() => people(crowd.length ? crowd : undefined)),
  };
}

function world(root) {
  const title = asText(root.at("name").value ?? "World");
  const rename = (from, to) => root.write({ ...renamed(root.value, "world", from, to), name: to });
  const elsewhere = [...ONLY_IN_JSON, ...SECTIONS.flatMap(({ shelves }) => shelves.map(({ key }) => key))];
  const special = { ...Object.fromEntries(elsewhere.map((key) => [key, null])), name: nameField(root.at("name"), title, () => [], rename) };
  const fields = () => [...fieldsOf(typeNamed("Scenario"), special), () => el("p", { class: "muted small wide" }, IN_JSON)];
  return { slot: root, title, fixed: true, fields };
}

/** `onMove(field)` is told when a rename moves an entry. `preview()` gives the latest one. */
export function entriesOf(section, root, context) {
  if (!section.shelves.length) return [world(root)];
  return section.shelves.flatMap((shelf) => {
    const positions = shelf.isTable ? root.at(shelf.key).keys() : [...root.at(shelf.key).items().keys()];
    return positions.map((position) => entryOf(root, shelf, position, context));
  });
}
