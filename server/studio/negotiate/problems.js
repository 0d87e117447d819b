// The engine's problems with a config, in the words of this form.

import { asText } from "../forms/fields.js";

const LABELS = {
  num_runs: "Episodes",
  max_messages: "Most messages",
  min_messages: "Fewest messages",
  output_variables: "Outputs",
  utility_class: "side",
  good: "What it is about",
  mind: "Played by",
  values: "points",
  reserve: "points with no deal",
  termination_condition: "Words that end an episode",
  optimization_prompt: "Guidance",
};

/** "agents[1].values.rent" becomes "Baker, points, rent". */
export function fieldInWords(field, document) {
  const [, list, index, rest] = /^(\w+)(?:\[(\d+)\])?\.?(.*)$/.exec(field) ?? [];
  if (!list) return field;
  const owner = (index && asText(document[list]?.[index]?.name).trim()) || `${LABELS[list] ?? list}${index ? ` ${Number(index) + 1}` : ""}`;
  const words = [owner, ...rest.split(".").filter(Boolean).map((key, depth) => (index && !depth && LABELS[key]) || key)].join(", ");
  return words[0].toUpperCase() + words.slice(1);
}

/** If there is a model to choose, the server need not be started again. */
export const withChoice = (problem, model) =>
  (model && problem.message.startsWith("this config needs a model") ? { ...problem, mend: `Under Played by, choose the model ${model}.` } : problem);
