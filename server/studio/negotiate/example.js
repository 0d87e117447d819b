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
