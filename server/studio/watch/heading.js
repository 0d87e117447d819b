// Above the stage: which run this is, what its model has cost, and anything that is amiss.

import { el } from "../core/dom.js";
import { describe, linkTo } from "./lobby.js";
import { plural } from "./words.js";

export const title = ({ status }) =>
  el("div", { class: "title" },
    el("h1", null, status.world),
    el("span", { class: "muted small" }, `${plural(status.agents, "agent")} · ${describe(status)}`),
    el("a", { class: "small", href: linkTo("runs") }, "All runs"));

export function modelUse(run) {
  const node = el("div", { class: "model-use", role: "group", "aria-label": "Model use" });
  run.on("time status", () => {
    const { calls, tokens, fallbacks } = run.model;
    const causes = Object.entries(run.status.model.fallbacks_by_cause).map(([cause, times]) => `${cause}: ${times}`);
    node.textContent = [plural(calls, "model call"), plural(tokens, "token"), plural(fallbacks, "fallback")].join(" · ");
    node.title = ["A fallback is a question that the rules answered in a model's place.", ...causes].join("\n");
    node.classList.toggle("amiss", fallbacks > 0);
  });
  return node;
}

export function banner(run) {
  const node = el("div", { class: "banner notice warn", role: "status", hidden: true });
  let dropped = false;

  function words() {
    const { error, state, recorded } = run.status;
    if (dropped && !run.connected) return "The connection has dropped. Trying again…";
    if (error) return state === "paused" ? `${error} Press play to carry on.` : error;
    if (state !== "stopped") return "";
    return recorded ? "The recording ends here. Go back along the timeline, or fork it to see what comes next." : "This run has ended. Fork it to carry on.";
  }

  run.on("dropped", () => (dropped = true));
  run.on("dropped snapshot status", () => {
    if (node.textContent !== words()) node.textContent = words();
    node.hidden = !node.textContent;
  });
  return node;
}
