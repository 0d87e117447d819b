// The form of a config.

import { el } from "../core/dom.js";
import { asText, choice, flag, holder, input, prose, some, text, typed } from "../forms/fields.js";
import { list, pairs, part } from "../forms/groups.js";
import { asList, freshName, isTable, Slot } from "../forms/slot.js";
import { addIssue, firstPoints, issueList } from "./issues.js";
import { DRAWS, variableFrom, variableInWords } from "./variables.js";
import { numberOrText } from "./words.js";

const UTILITIES = [
  [undefined, "No price of its own"],
  ["BuyerAgent", "Buyer with a max_price"],
  ["SellerAgent", "Seller with a target_price"],
  ["NegotiationCoachBuyerAgent", "Buyer with a budget"],
  ["NegotiationCoachSellerAgent", "Seller with an asking_price and floor"],
];
const TYPES = ["String", "Number", "Float", "Boolean", "Date", "List", "Dict"].map((type) => [type, type]);
const RULES = ["rules", "The rules"];
const [PRICE_KEYS, ISSUE_KEYS] = [["utility_class", "strategy"], ["values", "reserve", "strategy"]];
const POINTS = "An offer is a package of all the issues, and is worth the sum of its points. Points may be negative, or the name of a variable.";

const namesIn = (slot) => asList(slot.value).map((each) => asText(each?.name));
const hasIssues = (root) => isTable(root.at("issues").value);
const cell = (slot, label, control) => holder(slot, "cell", el("label", { class: "field" }, el("span", null, label), control));
const number = (key, label, usual) => typed(numberOrText)(key, label, { usual });

/** What the agents have for the other kind of negotiation is removed, in one step that Undo takes back. */
const subject = (redraw) => (root) => {
  const onchange = ({ target }) => {
    let edited = root.value;
    const copy = new Slot(() => edited, (value) => { edited = value; }, () => "", true);
    const wanted = target.value === "issues";
    for (const agent of copy.at("agents").items()) for (const key of wanted ? PRICE_KEYS : ISSUE_KEYS) agent.at(key).write(undefined);
    if (wanted) addIssue(copy);
    else copy.at("issues").write(undefined);
    root.write(edited);
    redraw();
    document.querySelector("select.subject").focus();
  };
  return el("div", { class: "cell" }, el("label", { class: "field" }, el("span", null, "What is settled"),
    el("select", { class: "subject", "aria-label": "What is settled", value: hasIssues(root) ? "issues" : "price", onchange },
      el("option", { value: "price" }, "One price"), el("option", { value: "issues" }, "Several issues"))));
};

/** When the name is cleared, the points that were typed before come back. */
const drawnValues = (root) => (agent) => {
  const values = agent.at("values");
  let typedPoints;
  const fresh = () => Object.fromEntries(Object.entries(root.value.issues).map(([name, issue]) => [name, firstPoints(issue)]));
  const onType = (name) => {
    if (isTable(values.value)) typedPoints = values.value;
    values.write(name.trim() || (typedPoints ?? fresh()));
  };
  return cell(values, "Points from a variable", input(isTable(values.value) ? "" : values.value, onType, { usual: "No, as typed under Issues" }));
};

function agentParts(root) {
  const issues = hasIssues(root) && issueList(root);
  const agents = list("agents", "agent", [
    text("name", "Name"),
    issues ? number("reserve", "Points with no deal", 0) : choice("utility_class", "Side", UTILITIES),
    prose("description", "Description"),
    prose("prompt", "Prompt"),
    issues && drawnValues(root),
    pairs("strategy", "Strategy", "term", { from: issues ? "tactics" : "terms", what: "number or variable", parse: numberOrText }),
    flag("self_improve", "Improves itself after each episode"),
  ].filter(Boolean), () => ({ name: freshName("Bystander", namesIn(root.at("agents"))) }));
  const followed = () => el("div", { class: "wide", oninput: issues && issues.redraw, onclick: issues && issues.redraw }, agents(root));
  return [
    issues && part("Issues", [], [() => issues.node], POINTS),
    part("Agents", [], [followed], "They speak in this order. In a prompt, {name} stands for a variable."),
  ].filter(Boolean);
}

export const configFields = (root, redraw) => [
  text("name", "Title", { usual: "Negotiation" }),
  subject(redraw),
  text("good", "What it is about", { usual: "it" }),
  number("max_messages", "Most messages in an episode", 25),
  number("min_messages", "Fewest for it to count", 2),
  ...agentParts(root),
  part("Variables", ["variables"], [
    pairs("variables", null, "variable", { what: "value", show: variableInWords, parse: variableFrom }),
  ], DRAWS),
  part("Outputs", [], [list("output_variables", "output", [
    text("name", "Name"),
    choice("type", "Type", TYPES, { usual: "String" }),
    text("description", "What to look for"),
  ], () => ({ name: freshName("output", namesIn(root.at("output_variables"))) }))], "The price, the deal and the rounds come from the record. Any other takes a model."),
  part("For a model", ["termination_condition", "optimization_prompt", "hard_limits"], [
    text("termination_condition", "Words that end an episode", { wide: true }),
    prose("optimization_prompt", "Guidance for improving a prompt"),
    flag("hard_limits", "Hold each agent to its limit", true),
  ]),
];

/** `model` is the one on offer, if any, and `usual` is who plays unless the config says. */
export const playFields = (root, model, usual) => [
  choice("mind", "Played by", model ? [["model", `The model ${model}`], RULES] : [RULES],
    { usual, wide: true, hint: model && "A model takes a call for each message. The rules take none." }),
  number("num_runs", "Episodes", 5),
  number("seed", "Seed", 0),
  some("seats", "Take a seat as", namesIn(root.at("agents")).filter(Boolean)),
];

export const KNOWN = { terms: ["max_price", "budget", "target_price", "asking_price", "floor", "curve", "reach"], tactics: ["curve", "infer"] };
