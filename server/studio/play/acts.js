// What a line can do beside its words. Each has the terms that it needs, and words for a line left empty.

const MEETING = ["place", "at"];
const GOODS = ["amount", "thing"];

export const ACTS = {
  "Just say it": {},
  "Give something": { act: "give", terms: GOODS, words: ({ amount, thing }) => `This is for you: ${amount} ${thing}.` },
  "Ask for something": { act: "request", terms: GOODS, words: ({ amount, thing }) => `Could I have ${amount} ${thing}?` },
  "Promise something": { act: "promise", terms: GOODS, words: ({ amount, thing }) => `I will give you ${amount} ${thing}.` },
  "Ask to meet": { act: "request", terms: MEETING, words: ({ place, at }) => `Will you meet me at ${place} at ${at}?` },
  "Promise to meet": { act: "promise", terms: MEETING, words: ({ place, at }) => `I will be at ${place} at ${at}.` },
  "Pass on news": { act: "tell", terms: ["news"], words: ({ news }) => news },
  "Start a rumour": { act: "tell", claims: true },
  "Say yes": { act: "accept", words: () => "Yes, gladly." },
  "Say no": { act: "refuse", words: () => "No, I would rather not." },
  Praise: { act: "praise", words: () => "I think well of you." },
  Insult: { act: "insult", words: () => "I think little of you." },
  "Say goodbye": { act: "leave", words: () => "Goodbye." },
};

/** How a line's acts are shown beside it. */
export const DONE = {
  give: "gave", request: "asked for", promise: "promised", accept: "said yes", refuse: "said no", tell: "told news",
  deny: "denied", invite: "invited", praise: "praised", insult: "insulted", leave: "left", opine: "gave an opinion",
  attempt: "tried something", propose_alliance: "proposed an alliance",
};
