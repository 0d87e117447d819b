// What a person must know before trusting a simulation's figures.

import { el } from "../core/dom.js";
import { counted } from "../forms/problems.js";

const LOST = "The connection is lost, and is being tried again. Check that the server is running.";
const CAUSES = {
  server_error: "its server failed",
  timeout: "it took too long",
  unreachable: "it could not be reached",
  rate_limited: "it was asked too often",
  over_budget: "the budget was spent",
  refused: "it refused",
  beyond_limit: "it went beyond the agent's limit",
  cut_off: "its reply was cut off",
};
const warning = (...words) => el("p", { class: "notice warn" }, words);

/** The first agent whose lines were all given by the rules. */
export const replacedIn = ({ messages }) =>
  [...Map.groupBy(messages, ({ agent }) => agent)].find(([, own]) => own.every((line) => line.stood_in_for))?.[0];

function standIns(lines, cast, causes = {}) {
  const replaced = lines.filter((line) => line.stood_in_for);
  if (!replaced.length) return null;
  const asked = lines.filter(({ agent }) => !["rules", "person"].includes(cast.mindOf(agent))).length;
  const reasons = [...new Set(Object.keys(causes).map((cause) => CAUSES[cause] ?? "its reply was not a move"))];
  return warning(`The rules gave ${replaced.length} of the ${counted(asked, "line")} that ${cast.playerOf(replaced[0].agent)} was asked for`,
    reasons.length > 0 && `: ${reasons.join("; ")}`, ". Each such line is marked.");
}

function leftOut(results, fewest = 2) {
  const out = results.filter(({ valid }) => !valid);
  const replaced = out.filter(replacedIn).length;
  const reasons = [
    replaced > 0 && `in ${replaced} the rules gave every line of an agent`,
    out.length > replaced && `${out.length - replaced} had fewer than ${counted(fewest, "message")}`,
  ].filter(Boolean).join(", and ");
  return out.length > 0 && warning(`${out.length} of ${counted(results.length, "episode")} ${out.length > 1 ? "are" : "is"} left out of the figures: ${reasons}.`);
}

/** `outcome` is from /sim/results, once it has ended. */
export const notices = ({ connected, error, waiting, lines, results }, cast, config, outcome) => [
  !connected && warning(LOST),
  error && el("p", { class: "notice bad" }, error.replace(/\.?$/, "."), " Edit a copy to play it again."),
  waiting && warning(waiting.replace(/\.?$/, "."), " Wait, or press Stop: the episodes that have ended are kept."),
  standIns(lines, cast, outcome?.model.fallbacks_by_cause),
  leftOut(results, config.min_messages),
  // The first notice of stand-ins says what these would.
  outcome?.warnings.filter((words) => !words.includes(": the rules gave ")).map((words) => warning(words)),
];
