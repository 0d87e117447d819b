import { el } from "../core/dom.js";

const NAMES = { rules: "the rules", model: "the model", input: "a person", player: "a person", host: "the host" };
export const mindName = (mind) => NAMES[mind] ?? mind;

/** Who really gave a line, a post or a vote. */
export const credit = ({ mind, stood_in_for: absent }) =>
  absent
    ? el("span", { class: "chip warn" }, `by the rules: ${mindName(absent)} gave no answer`)
    : mind && el("span", { class: "muted" }, `by ${mindName(mind)}`);
