import { el } from "../core/dom.js";

const TONES = { running: "warn", queued: "warn", complete: "good", failed: "bad", interrupted: "bad" };

export const amount = new Intl.NumberFormat("en", { maximumFractionDigits: 2 }).format;
export const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 9 }).format;
export const share = new Intl.NumberFormat("en", { style: "percent" }).format;
export const moment = (time) => new Date(time).toLocaleString("en-GB", { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
export const isOver = (status) => !["queued", "running"].includes(status);
export const statusChip = (status) => el("span", { class: `chip ${TONES[status] ?? ""}` }, status);

const NUMBER = /^[-+]?(?:[1-9]\d{0,2}(?:[, ']\d{3})+|\d+|(?=\.))(?:\.\d+)?$/;
const MINDS = { rules: "the rules", person: "you", model: "a model", custom: "a custom mind" };

/** As the engine reads "9,000". A separator has three digits after it, so "1,5" is NaN. */
export function readNumber(typed) {
  const plain = typed.normalize("NFKC").replace("−", "-").trim();
  return NUMBER.test(plain) ? Number(plain.replace(/[, ']/g, "")) : NaN;
}

/** The number that was typed, or else the text, which may name a variable. */
export const numberOrText = (typed) => (Number.isNaN(readNumber(typed)) ? typed.trim() || undefined : readNumber(typed));

export function mindInWords(mind, model) {
  if (mind === "model" && model) return `the model ${model}`;
  return Object.hasOwn(MINDS, mind) ? MINDS[mind] : mind;
}

/** One short text for each issue of a package. */
export const termsInWords = (terms) => Object.entries(terms).map(([issue, setting]) => {
  if (typeof setting !== "object") return `${issue}: ${typeof setting === "number" ? exact(setting) : setting}`;
  return `${issue}: ${Object.entries(setting).map(([agent, units]) => `${agent} ${amount(units)}`).join(", ")}`;
});

export const termChips = (terms) => el("div", { class: "terms" }, termsInWords(terms).map((term) => el("span", null, term)));
