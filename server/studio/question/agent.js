// One agent: who it is, and a tab for each way of looking into it.

import { el, fill } from "../core/dom.js";
import { tabs } from "../core/tabs.js";
import { live } from "../watch/live.js";
import { avatar, note } from "../watch/parts.js";
import { sentence } from "../watch/words.js";
import { interviewTab } from "./interview.js";
import { memoriesTab } from "./memories.js";
import { lifeTab, tiesTab } from "./portrait.js";
import { valuesTab } from "./values.js";
import { whyTab } from "./why.js";

const TABS = { Life: lifeTab, Why: whyTab, Memories: memoriesTab, Ties: tiesTab, Values: valuesTab, Ask: interviewTab };
/** The next agent opens on the same tab. */
let latest = "Life";

/** `offerFor(agent)` may give a button for playing it, or for talking to it. */
export function agentPanel(run, id, follow, offerFor) {
  const route = `/agents/${id}`;
  const body = el("div", { role: "tabpanel" });
  const bar = tabs("Agent", Object.keys(TABS), (title) => fill(body, TABS[(latest = title)](run, route)));
  const head = live(run, () => run.get(route), ({ name, role, mood, persona, emoji, doing }) => [
    el("div", { class: "identity" }, avatar(name, mood.emoji),
      el("div", { class: "grow" }, el("h2", null, name), note([role, persona.age, `feels ${mood.label}`].filter(Boolean).join(" · "))),
      offerFor?.({ id, name })),
    el("p", { class: "notice" }, `${emoji} ${sentence(doing)}`),
  ]);
  bar.select(latest);
  return el("div", { class: "stack agent" },
    el("div", { class: "row spread" },
      el("button", { type: "button", class: "quiet", onclick: () => run.select(null) }, "‹ Everybody"),
      el("button", { type: "button", onclick: follow }, "Follow on the map")),
    head, bar.node, body);
}
