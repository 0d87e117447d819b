// A config in the form that the page edits: flat, with the keys of /sim/create beside its own.

import { Draft } from "../forms/draft.js";
import { isTable } from "../forms/slot.js";
import { confirmed } from "../forms/dialog.js";
import { EXAMPLE } from "./example.js";

const OUTER = ["num_runs", "model", "variables", "optimization_prompt", "seed", "mind", "seats", "seat_seconds"];

export const draft = new Draft("negotiation");
if (!draft.document) draft.open(EXAMPLE);

/** It means what the wrapped config does. */
export function flat(document) {
  const { config, ...outer } = document;
  if (!isTable(config)) return document;
  const given = Object.entries(outer).filter(([key, value]) => OUTER.includes(key) && value !== null);
  const both = isTable(outer.variables) && isTable(config.variables) && { variables: { ...outer.variables, ...config.variables } };
  return { ...outer, ...config, ...Object.fromEntries(given), ...both };
}

export const mayReplace = () =>
  !draft.dirty || confirmed("Discard your config?", "You have changed it, and have not played it since.", "Discard");
