// A variable as one line of text, and back.

import { asText } from "../forms/fields.js";
import { asList, isTable } from "../forms/slot.js";
import { numberOrText, readNumber } from "./words.js";

const RANGE = /^(.+?)\s+to\s+(.+?)(?:\s+by\s+(.+))?$/i;
const SHUFFLE = /^\s*shuffle\s+/i;
export const DRAWS = "Drawn for each episode: 100 to 200 by 10, or red | green, or =lowest * 2, or shuffle food: 5 | water: 3, or a constant.";

export const choicesIn = (typed) => typed.split("|").map((each) => each.trim()).filter(Boolean);
export const rangeInWords = (range) => (isTable(range) ? `${range.min} to ${range.max}${range.step ? ` by ${range.step}` : ""}` : asText(range));

export function variableInWords(variable) {
  if (!isTable(variable)) return variable;
  const { range, choice, expr, shuffle } = variable;
  if (range) return rangeInWords(range);
  if (isTable(shuffle)) return `shuffle ${Object.entries(shuffle).map(([name, value]) => `${name}: ${asText(value)}`).join(" | ")}`;
  return expr ? `=${expr}` : asList(choice).map(asText).join(" | ");
}

export function variableFrom(typed) {
  const [min, max, step] = RANGE.exec(typed.trim())?.slice(1).map((bound) => bound && readNumber(bound)) ?? [NaN];
  if (![min, max, step].some(Number.isNaN)) return { range: { min, max, step } };
  if (typed.trim().startsWith("=")) return { expr: typed.trim().slice(1).trim() };
  if (SHUFFLE.test(typed) && typed.includes(":")) {
    const entries = choicesIn(typed.replace(SHUFFLE, "")).map((each) => each.split(/:(.*)/));
    return { shuffle: Object.fromEntries(entries.map(([name, value = ""]) => [name.trim(), valueFrom(value) ?? 0])) };
  }
  return typed.includes("|") ? { choice: choicesIn(typed).map(valueFrom) } : numberOrText(typed);
}

/** A choice may be a table, which is shown as JSON. */
function valueFrom(typed) {
  try {
    return typed.startsWith("{") ? JSON.parse(typed) : numberOrText(typed);
  } catch {
    return typed;
  }
}
