// Ways of changing a run from outside.

import { el, fill } from "../core/dom.js";
import { field, form, note, option, section } from "../watch/parts.js";
import { auditLog } from "./audit.js";
import { forkButton, unlessFixed } from "./fork.js";

const [EVERYBODY, SUGGESTIONS] = ["all", 30];

export const steerPanel = (run) =>
  el("div", { class: "stack steer" },
    section("Another future", el("div", { class: "row" },
      el("p", { class: "grow muted small" }, "Copy the world as it stands, change the copy, and compare the two."), forkButton(run))),
    unlessFixed(run, [section("Story event", storyForm(run)), section("Conversation", conversationForm(run))]),
    auditLog(run));

function storyForm(run) {
  const text = el("textarea", { name: "text", rows: 2, required: true, placeholder: "A travelling circus is coming on Friday." });
  return form("Story event", [
    field("What happens", text),
    nameField(run, "Who learns of it", { name: "target", placeholder: "Everybody, or one agent or role" }),
  ], "Make it happen", async (fields) => {
    const id = `studio-${run.tick}-${Date.now().toString(36)}`;
    await run.submit("/story", { id, text: fields.text, targets: [fields.target.trim() || EVERYBODY] });
    text.value = "";
    return "Done. See it spread under News.";
  });
}

const conversationForm = (run) =>
  form("Conversation", [
    el("div", { class: "columns" }, nameField(run, "Who begins", { name: "first" }), nameField(run, "With whom", { name: "second" })),
    field("About", el("input", { name: "topic", placeholder: "Anything", autocomplete: "off" })),
    note("With no names, two are drawn at random."),
  ], "Start talking", async ({ first, second, topic }) => {
    await run.submit("/conversations", { agents: [first.trim(), second.trim()].filter(Boolean), topic });
    return "They have begun. Read along in the feed.";
  });

/** It suggests names from the server, since a town has too many to list. */
function nameField(run, label, props) {
  const names = el("datalist", { id: `names-${props.name}` });
  const suggest = ({ target }) =>
    run.get("/agents", { q: target.value, limit: SUGGESTIONS }).then(({ agents }) => fill(names, agents.map(({ name }) => option(name))), () => fill(names));
  return el("div", null, field(label, el("input", { ...props, list: names.id, autocomplete: "off", onfocus: suggest, oninput: suggest })), names);
}
