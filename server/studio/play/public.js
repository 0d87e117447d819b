// The character's ballot at an assembly that has been called, and its posts.

import { el, fill } from "../core/dom.js";
import { keepUp } from "../core/keepup.js";
import { field, form, option } from "../watch/parts.js";

function ballot(run, agent, { name, question, options, least, most }) {
  const choice = options.length
    ? el("select", { name: "choice" }, options.map((each) => option(each)))
    : el("input", { name: "choice", type: "number", step: "any", min: least, max: most, required: true });
  return form(`Vote in ${name}`, field(question, choice), "Vote", async (given) => {
    await run.submit("/inputs", { name: "CastVote", fields: { agent, assembly: name, choice: options.length ? given.choice : Number(given.choice) } });
    return `Your vote is ${given.choice}.`;
  });
}

function posting(run, agent, channels) {
  const text = el("input", { name: "text", required: true, autocomplete: "off" });
  const controls = [field("Post on", el("select", { name: "channel" }, channels.map((name) => option(name)))), field("Your post", text)];
  return form("Post", controls, "Post", async (given) => {
    await run.submit("/inputs", { name: "Post", fields: { agent, ...given } });
    text.value = "";
    return "Posted.";
  });
}

/** It gives the function that makes the forms for an agent. */
export function publicLife(run, features) {
  const ballots = el("div", { class: "stack" });
  let [voter, shown] = [null, ""];
  const refresh = keepUp(run, async () => (voter ? run.get("/assemblies") : []), (all) => {
    const called = all.filter(({ begins }) => begins);
    const key = JSON.stringify([voter, called.map(({ name, begins }) => [name, begins])]);
    if (key !== shown) fill(ballots, called.map((each) => ballot(run, voter, each)));
    shown = key;
  }, { wanted: () => ballots.offsetParent && features().assemblies?.length });

  return (agent) => {
    voter = agent;
    refresh();
    const channels = Object.entries(features().channels ?? {}).filter(([, kind]) => kind !== "direct").map(([name]) => name);
    return [ballots, channels.length > 0 && posting(run, agent, channels)];
  };
}
