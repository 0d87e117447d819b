// A person's move.

import { post } from "../core/api.js";
import { el, fill } from "../core/dom.js";
import { asNumber } from "../forms/fields.js";
import { button } from "../forms/groups.js";
import { counted, inWords } from "../forms/problems.js";
import { amount } from "./words.js";

const clock = (time) => new Date(time).toLocaleTimeString("en-GB", { hour: "2-digit", minute: "2-digit" });

function bounds({ lowest, highest }) {
  if (highest !== null) return `You may go up to ${amount(highest)}.`;
  return lowest > 0 ? `You may go down to ${amount(lowest)}.` : "";
}

export function seatForm(id, turn) {
  const price = el("input", { inputmode: "decimal", autocomplete: "off" });
  const words = el("input", { autocomplete: "off", placeholder: "Optional" });
  const fault = el("div", { role: "alert" });
  const may = (act) => turn.acts.includes(act);

  async function move(act) {
    const offered = act === "offer" ? asNumber(price.value) : null;
    const refuse = (reason) => fill(fault, el("p", { class: "notice bad" }, reason));
    if (form.ariaBusy) return;
    if (act === "offer" && typeof offered !== "number") {
      refuse("Give your price as a number, such as 250 or 99.5.");
      return;
    }
    form.ariaBusy = "true";
    try {
      await post("/sim/move", { id, act, price: offered, text: words.value, number: turn.number });
    } catch (error) {
      const [problem] = error.problems;
      refuse(problem ? inWords({ ...problem, mend: problem.field === "price" ? bounds(turn) : problem.mend }) : error.message);
      form.ariaBusy = null;
    }
  }

  const onsubmit = (event) => {
    event.preventDefault();
    move(may("offer") ? "offer" : "tell");
  };
  const field = (label, control, classes) => el("label", { class: `field ${classes}` }, el("span", null, label), control);
  const form = el("form", { class: "seat stack", "aria-label": "Your move", onsubmit },
    el("div", { class: "row spread" },
      el("strong", null, `Your move, as ${turn.agent}`),
      el("small", { class: "muted" }, `${counted(turn.messages_left, "message")} left · move by ${clock(turn.deadline)}`)),
    el("p", { class: "muted" }, !turn.transcript.length && "A new episode begins, and you speak first. ", turn.prompt, " ", bounds(turn)),
    el("div", { class: "row" }, may("offer") && field("Price", price, "price"), field("What you say", words, "grow")),
    fault,
    el("div", { class: "row" },
      el("button", { class: "primary" }, may("offer") ? "Offer" : "Say it"),
      may("accept") && button(turn.standing === null ? "Accept" : `Accept ${amount(turn.standing)}`, () => move("accept")),
      may("offer") && may("tell") && button("Only talk", () => move("tell")),
      may("leave") && button("Walk away", () => move("leave"), { class: "quiet danger" })));
  return form;
}
