// How the feed words each type of message.

import { el } from "../core/dom.js";
import { diceOf } from "./bubbles.js";
import { count } from "./words.js";

const PROMISES = { open: "📌", kept: "✅", broken: "💔" };
const PACTS = { formed: "founded an alliance", joined: "joined an alliance", betrayed: "betrayed an alliance" };

/** For each type of message: its emoji, its words, and a class for those that stand out. */
export const TELLERS = {
  story: ({ content }) => ["📣", content, "story"],
  attempt: (m) => [m.emoji, [m.text, " ", el("span", { class: `chip ${m.success ? "good" : "bad"}` }, `🎲 ${diceOf(m)}`)]],
  account: (m, name) => ["💭", [name(m.agent), ": ", el("i", null, m.text)]],
  news: (m, name) => m.teller && ["👂", [name(m.agent), " heard from ", name(m.teller), ": ", m.text]],
  alliance: (m, name) => ["🤝", m.agent && PACTS[m.what]
    ? [name(m.agent), ` ${PACTS[m.what]}: ${m.cause}.`]
    : `An alliance (${m.cause}) ended: ${m.what.replaceAll("_", " ")}.`],
  bargain: (m) => Object.keys(m.points ?? {}).length > 0
    ? ["🤝", `${Object.keys(m.points).join(" and ")} ${m.terms ? "made a deal" : "could not agree"} on ${m.good}.`]
    : ["💰", m.price === null
      ? `${m.buyer ?? "The buyer"} and ${m.seller ?? "the seller"} could not agree on ${m.good}.`
      : `${m.buyer ?? "Somebody"} bought ${m.good} from ${m.seller ?? "somebody"} for ${count(m.price)}.`],
  commitment: ({ kind, status, creditor, text }) => creditor && (kind !== "summons" || status === "broken") && [PROMISES[status], text],
  left: ({ agent }) => ["👋", `${agent} has left.`],
  change: ({ refused }) => refused && ["⚠️", `A change could not be made: ${refused}`, "story"],
};
