// A person's move.

import { post } from "../core/api.js";
import { el, fill } from "../core/dom.js";
import { button } from "../forms/groups.js";
import { counted, inWords } from "../forms/problems.js";
import { packageForm } from "./package.js";
import { amount, readNumber } from "./words.js";

const [LONGEST_LINE, HIGHEST_PRICE] = [2000, 1e15];
const field = (label, control, classes) => el("label", { class: `field ${classes}` }, el("span", null, label), control);
export const deadline = (turn) => new Date(turn.deadline).toLocaleTimeString("en-GB", { hour: "2-digit", minute: "2-digit" });

function bounds({ lowest, highest }) {
  if (highest !== null) return `You may go up to ${amount(highest)}.`;
  return lowest > 0 ? `You may go down to ${amount(lowest)}.` : "";
}

function priceForm(turn) {
  const control = el("input", { inputmode: "decimal", autocomplete: "off" });
  return {
    node: field("Price", control, "price"),
    read() {
      const price = readNumber(control.value);
      if (!(price >= 0 && price <= HIGHEST_PRICE)) throw new Error("Give your price as a number, such as 9,000 or 99.5.");
      if (price < turn.lowest || price > (turn.highest ?? Infinity)) throw new Error(`That is beyond your limit. ${bounds(turn)}`);
      return { price };
    },
  };
}

/** `last` is the package that the person last offered in this episode. */
export function seatForm(id, turn, last) {
  const may = (act) => turn.acts.includes(act);
  const offer = turn.packages ? packageForm(turn, last) : priceForm(turn);
  const words = el("input", { autocomplete: "off", placeholder: may("offer") ? "Optional" : "", maxlength: LONGEST_LINE });
  const fault = el("div", { role: "alert" });

  async function move(act) {
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      if (act === "tell" && !words.value.trim()) throw new Error("Type what you want to say.");
      await post("/sim/move", { id, act, text: words.value.trim(), number: turn.number, ...(act === "offer" && offer.read()) });
    } catch (error) {
      fill(fault, el("p", { class: "notice bad" }, error.problems?.length ? inWords(error.problems[0]) : error.message));
      form.ariaBusy = null;
    }
  }

  const onsubmit = (event) => {
    event.preventDefault();
    move(may("offer") ? "offer" : "tell");
  };
  const form = el("form", { class: "seat stack", "aria-label": "Your move", onsubmit },
    el("div", { class: "row spread" },
      el("strong", null, `Your move, as ${turn.agent}`),
      el("small", { class: "muted" }, `${counted(turn.messages_left, "message")} left · move by ${deadline(turn)}`)),
    el("p", { class: "muted" }, !turn.transcript.length && "You speak first. ", turn.prompt, " ", bounds(turn)),
    turn.packages && offer.node,
    el("div", { class: "row" }, !turn.packages && may("offer") && offer.node, field("What you say", words, "grow")),
    fault,
    el("div", { class: "row" },
      // The next turn may come between the two clicks of a double-click.
      el("button", { class: "primary", onclick: (event) => event.detail > 1 && event.preventDefault() }, may("offer") ? "Offer" : "Say it"),
      may("accept") && button(turn.standing === null ? "Accept theirs" : `Accept ${amount(turn.standing)}`, () => move("accept")),
      may("offer") && may("tell") && button("Only talk", () => move("tell")),
      may("leave") && button("Walk away", () => move("leave"), { class: "quiet danger" })));
  return form;
}
