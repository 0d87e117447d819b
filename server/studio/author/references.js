// Finding what refers to a name, and carrying those references along when it changes.

import { kindAt } from "./kinds.js";
import { mapTexts } from "./schema.js";

const QUOTED = String.raw`"[^"]*"|'[^']*'`;
const WORD = String.raw`[\p{L}_][\p{L}\p{N}_]*`;
const STEP = String.raw`\s*\.\s*${WORD}|\[\s*(?:${QUOTED})\s*\]`;
const LABEL = String.raw`\.(role|name|activity)`;
const LABELS = { role: "roles", name: "agents", activity: "activities" };
/** What the name after each of these words is. After any other it is a thing or a variable. */
const AFTER = { agents: "agents", places: "places", opinions: "topics", beliefs: "story", tendency: "goals" };
const HOLDER_WORDS = ["agent", "target", "place", "world", "all"];

const pattern = (source) => new RegExp(source, "giu");
const fold = (name) => name.trim().toLowerCase();
const quoted = (name, mark = '"') => (name.includes(mark) ? JSON.stringify(name) : mark + name + mark);

/** An address follows the place that it names, and each place round that one. */
function movedAddress(address, from, to, world) {
  const [names, old] = [address.split(":"), from.split(":").map(fold)];
  const starts = fold(names[0]) === fold(world) ? [0, 1] : [0];
  const start = starts.find((first) => old.every((name, index) => fold(names[first + index] ?? "") === name));
  return start === undefined ? address : names.toSpliced(start, old.length, to).join(":");
}

function inFormula(formula, swap) {
  const inQuotes = (text, kind) => text.replace(pattern(QUOTED), (all) => {
    const name = swap(all.slice(1, -1), kind);
    return name === all.slice(1, -1) ? all : quoted(name, all[0]);
  });
  const chain = (all, head, steps) => {
    let before = head;
    return head === undefined ? all : head + steps.replace(pattern(STEP), (step) => {
      const isDotted = step.trim()[0] === ".";
      const old = isDotted ? step.trim().slice(1).trim() : step.slice(1, -1).trim().slice(1, -1);
      const kind = Object.hasOwn(AFTER, fold(before)) ? AFTER[fold(before)] : "things+variables";
      const name = swap(old, kind);
      before = isDotted ? old : "";
      if (name === old) return step;
      return isDotted && pattern(`^${WORD}$`).test(name) ? `.${name}` : `[${quoted(name)}]`;
    });
  };
  return formula
    .replace(pattern(`${QUOTED}|(${WORD})((?:${STEP})+)`), chain)
    .replace(pattern(String.raw`${LABEL}\s*(?:[=!]=\s*(?:${QUOTED})|(?:not\s+)?in\s*[([](?:${QUOTED}|[\s,])*)`),
      (all, label) => inQuotes(all, LABELS[fold(label)]))
    .replace(pattern(String.raw`(${QUOTED})(\s*[=!]=\s*${WORD}${LABEL}\b)`),
      (_, name, rest, label) => inQuotes(name, LABELS[fold(label)]) + rest)
    .replace(pattern(String.raw`(inside\s*\([^,]*,\s*)(${QUOTED})`), (_, start, name) => start + inQuotes(name, "places"));
}

/** `onChange(path)` is told of each text that changes. The kind "world" is the world's own name. */
function carried(document, kind, from, to, onChange) {
  const swap = (name, kinds) => {
    const all = kinds.split("+");
    if (all.includes("holders") && HOLDER_WORDS.includes(name)) return name;
    if (kind === "world") return all.includes("places") && name.includes(":") ? movedAddress(name, from, to, "") : name;
    if (!all.includes(kind)) return name;
    if (kind === "places") return movedAddress(name, from, to, String(document.name ?? "World"));
    return fold(name) === fold(from) ? to : name;
  };
  return mapTexts(document, (text, site) => {
    // A building's own addresses begin inside it.
    const kinds = site.path[0] === "buildings" && site.key === "address" ? "" : kindAt(site);
    let changed = swap(text, kinds);
    if (kinds === "formula" || kinds === "fields") changed = inFormula(text, swap);
    if (kinds === "template") changed = text.replace(/\{[^{}]*\}/g, (formula) => inFormula(formula, swap));
    if (changed !== text) onChange?.(site.path);
    return changed;
  });
}

export const renamed = (document, kind, from, to) => carried(document, kind, from, to);

/** The fields that have the name in them, as the engine's problems would call them. */
export function usesOf(document, kind, name) {
  const fields = [];
  carried(document, kind, name, `${name}?`, (path) =>
    fields.push(path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`)).join("").slice(1)));
  return fields;
}
