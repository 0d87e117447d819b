// Above the stage: which run this is, what its model has cost, and anything that is amiss.

import { el } from "../core/dom.js";
import { describe, linkTo } from "./lobby.js";
import { saveButton } from "./save.js";
import { causeOf, plural, sentence, statement } from "./words.js";

export function title(run) {
  const about = el("span", { class: "muted small" });
  run.on("status", () => (about.textContent = `${plural(run.status.agents, "agent")} · ${describe(run.status)}`));
  return el("div", { class: "title" }, el("h1", null, run.status.world), about,
    el("a", { class: "small", href: linkTo("runs") }, "All runs"), !run.status.recorded && saveButton(run));
}

export function modelUse(run) {
  const node = el("div", { class: "model-use", role: "group", "aria-label": "Model use" });
  run.on("time status", () => {
    const { calls, tokens, fallbacks } = run.model;
    const causes = Object.entries(run.status.model.fallbacks_by_cause).map(([cause, times]) => `${sentence(causeOf(cause))}: ${times}`);
    node.textContent = [plural(calls, "model call"), plural(tokens, "token"), plural(fallbacks, "fallback")].join(" · ");
    node.title = ["A fallback is a question that the rules answered in a model's place.", ...causes].join("\n");
    node.classList.toggle("amiss", fallbacks > 0);
  });
  return node;
}

export function banner(run) {
  const text = el("span");
  const finish = el("button", { type: "button", onclick: () => run.order("cancel") }, "Let the rules finish this tick");
  const node = el("div", { class: "banner notice warn", role: "status", hidden: true }, text, finish);
  let dropped = false;

  function words() {
    const { error, state, recorded } = run.status;
    if (dropped && !run.connected) return "The connection has dropped. Trying again…";
    // A slow model has a notice of its own.
    if (run.status.waiting) return "";
    if (error) return `${statement(error)}${state === "paused" ? " Press play to try again." : ""}`;
    if (state !== "stopped") return "";
    return recorded ? "The recording ends here. Go back along the timeline, or fork it to see what comes next." : "This run has ended. Fork it to carry on.";
  }

  run.on("dropped", () => (dropped = true));
  run.on("dropped snapshot status", () => {
    if (text.textContent !== words()) text.textContent = words();
    node.hidden = !text.textContent;
    finish.hidden = !(run.status.mid_tick && run.status.state === "paused");
  });
  return node;
}
