// Having a model write a config from a description.

import { post } from "../core/api.js";
import { el, fill } from "../core/dom.js";
import { loading } from "../core/states.js";
import { button } from "../forms/groups.js";
import { draft, flat, mayReplace } from "./config.js";

const code = (words) => el("code", null, words);
const LONGEST = 8000;
let description = "";

export function describer(model, onWritten) {
  const heading = el("h3", null, "From a description");
  if (!model) {
    return el("section", { class: "card stack" }, heading,
      el("p", { class: "muted" }, "No model is configured. To have one write configs and play any of them, start the server with ",
        code("OLLAMA_MODEL"), ", or with ", code("OPENAI_API_KEY"), " and ", code("--model"), "."));
  }
  const state = el("div");
  const action = el("button", null, "Generate a config");

  async function onsubmit(event) {
    event.preventDefault();
    if (action.ariaBusy) return;
    if (!description.trim()) {
      fill(state, el("p", { class: "notice bad", role: "alert" }, "Say who negotiates, and about what."));
      return;
    }
    action.ariaBusy = "true";
    const asking = new AbortController();
    const cancel = () => asking.abort();
    addEventListener("hashchange", cancel, { signal: asking.signal });
    fill(state, loading([`Waiting for the model ${model} to write it…`, button("Cancel", cancel)]));
    try {
      // The server makes no more calls once the request is aborted.
      const written = await post("/sim/gen_config", { desc: description }, asking.signal);
      fill(state);
      if (state.isConnected && (await mayReplace())) {
        // As an edit, it is guarded like anything else that has not been played yet.
        draft.root.write(flat(written));
        onWritten();
      }
    } catch (error) {
      fill(state, !asking.signal.aborted &&
        el("p", { class: "notice bad", role: "alert" }, "No config was written. Try again, or fill in the form. ",
          el("small", null, error.message)));
    }
    cancel();
    action.ariaBusy = null;
  }

  const oninput = ({ target }) => {
    description = target.value;
  };
  const placeholder = "A choir hires a hall for a concert, and the caretaker wants more than it has";
  return el("form", { class: "card stack", onsubmit }, heading,
    el("textarea", { rows: 3, required: true, maxlength: LONGEST, "aria-label": "Describe a negotiation", placeholder, value: description, oninput }),
    action, state);
}
