// Having a model write a config from a description.

import { post } from "../core/api.js";
import { el, fill } from "../core/dom.js";
import { loading } from "../core/states.js";
import { draft, flat, mayReplace } from "./config.js";

const code = (words) => el("code", null, words);
let description = "";

export function describer(model, onWritten) {
  const heading = el("h3", null, "From a description");
  if (!model) {
    return el("section", { class: "card stack" }, heading,
      el("p", { class: "muted" }, "No model is configured, so the rules play. To have one write configs and bargain, start the server with ",
        code("OLLAMA_MODEL"), ", or with ", code("OPENAI_API_KEY"), " and ", code("--model"), "."));
  }
  const state = el("div");
  const action = el("button", null, "Generate a config");

  async function onsubmit(event) {
    event.preventDefault();
    if (action.ariaBusy) return;
    action.ariaBusy = "true";
    fill(state, loading(`${model} is writing…`));
    try {
      const written = await post("/sim/gen_config", { desc: description });
      fill(state);
      if (state.isConnected && (await mayReplace())) {
        // As an edit, it is guarded like anything else that has not been played yet.
        draft.root.write(flat(written));
        onWritten();
      }
    } catch (error) {
      fill(state, el("p", { class: "notice bad", role: "alert" }, `${error.message} Try again, or fill in the form.`));
    }
    action.ariaBusy = null;
  }

  const oninput = ({ target }) => {
    description = target.value;
  };
  const placeholder = "A choir hires a hall for a concert, and the caretaker wants more than it has";
  return el("form", { class: "card stack", onsubmit }, heading,
    el("textarea", { rows: 3, required: true, "aria-label": "Describe a negotiation", placeholder, value: description, oninput }),
    action, state);
}
