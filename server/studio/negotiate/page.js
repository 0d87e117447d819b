// Negotiate: #/negotiate writes a config, and #/negotiate/ID shows a simulation.

import { el, fill } from "../core/dom.js";
import { failure, loading } from "../core/states.js";
import { catalog } from "./catalog.js";
import { composer } from "./composer.js";
import { simulation } from "./simulation.js";

export function mount(root, [id]) {
  const past = catalog(id);
  const stage = el("div", { class: "stage stack" });
  let opened;

  function open() {
    fill(stage, loading());
    opened = (id ? simulation(stage, id, past.refresh) : composer(stage)).catch((error) => {
      fill(stage, failure(error, open));
    });
  }

  fill(root, past.node, stage);
  open();
  return () => {
    past.close();
    opened.then((cleanUp) => cleanUp?.());
  };
}
