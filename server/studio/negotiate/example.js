/** The rules can play it, and so can a model or a person. */
export const EXAMPLE = {
  name: "The market handcart",
  good: "the handcart",
  num_runs: 20,
  max_messages: 12,
  variables: {
    asking: { range: { min: 300, max: 420, step: 10 } },
    lowest: { expr: "round(asking * 0.6)" },
    purse: { expr: "lowest + randint(-20, 130)" },
    defect: { choice: ["one wheel squeaks", "the paint is peeling", "a handle has been glued"] },
  },
  agents: [
    {
      name: "Florist",
      description: "Has won a pitch at the Saturday market, and has nothing to sell from.",
      prompt: "You can spend {purse}. You have noticed that {defect}. Stay friendly, since you will be neighbours.",
      utility_class: "BuyerAgent",
      strategy: { max_price: "purse" },
      self_improve: true,
    },
    {
      name: "Wheelwright",
      description: "Rebuilt the cart over the winter, and needs the room in the shed.",
      prompt: "You are asking {asking}. Timber and iron cost you {lowest}, and you will not sell at a loss.",
      utility_class: "NegotiationCoachSellerAgent",
      strategy: { asking_price: "asking", floor: "lowest" },
    },
  ],
  output_variables: [
    { name: "final_price", type: "Number" },
    { name: "deal_reached", type: "Boolean" },
    { name: "negotiation_rounds", type: "Number" },
  ],
};

/** It has an issue of each kind. */
export const ISSUES_EXAMPLE = {
  name: "Sharing the bakery",
  good: "the bakery",
  num_runs: 20,
  max_messages: 12,
  issues: {
    rent: { range: "400 to 800 by 50" },
    "oven mornings": { units: 6 },
    "shop sign": { options: ["bread", "cakes", "both"] },
  },
  variables: { other_tenant: { range: { min: 15, max: 35 } }, other_kitchen: { range: { min: 15, max: 35 } } },
  agents: [
    {
      name: "Baker",
      description: "Owns the bakery, and uses half of it.",
      prompt: "Let the other half on good terms.",
      values: { rent: { min: 0, max: 40 }, "oven mornings": 6, "shop sign": { bread: 10, cakes: 0, both: 7 } },
      reserve: "other_tenant",
    },
    {
      name: "Confectioner",
      description: "Has outgrown a kitchen at home.",
      prompt: "Rent half the bakery on good terms.",
      values: { rent: { min: 40, max: 0 }, "oven mornings": 3, "shop sign": { bread: 0, cakes: 25, both: 15 } },
      reserve: "other_kitchen",
    },
  ],
};
