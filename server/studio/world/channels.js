// The newest posts of each channel.

import { path } from "../core/api.js";
import { el } from "../core/dom.js";
import { live } from "../watch/live.js";
import { note, option, who } from "../watch/parts.js";
import { count, plural } from "../watch/words.js";
import { credit } from "./credit.js";
import { when } from "./times.js";

const VERBS = { share: "shared", reply: "replied" };
const KINDS = { feed: "a feed", direct: "direct messages", broadcast: "a broadcast" };

function entry(run, { post, ...given }) {
  const { author, to, kind, text, time, responses, acts } = post;
  return el("li", { class: "item" },
    el("div", { class: "row" }, who(run, author), to && ["to", who(run, to)], el("span", { class: "muted grow" }, VERBS[kind]), el("time", { class: "muted small" }, when(time, run.time))),
    el("p", null, text),
    el("footer", null, credit(given), acts.includes("deny") && el("span", { class: "chip bad" }, "a denial"), responses > 0 && el("span", { class: "chip" }, plural(responses, "response"))));
}

export function channelsView(run, { channels }) {
  const chosen = el("select", { "aria-label": "Channel", onchange: () => list.refresh() },
    Object.entries(channels).map(([name, kind]) => option(name, `${name}: ${KINDS[kind]}`)));
  const list = live(run, () => run.get(path`/channels/${chosen.value}`), ({ total, posts }) => [
    note(total ? `The newest ${count(posts.length)} of ${plural(total, "post")}.` : "Nobody has posted yet."),
    el("ol", { class: "stack", "aria-label": "Posts" }, posts.map((each) => entry(run, each))),
  ]);
  return el("div", { class: "stack" }, chosen, list);
}
