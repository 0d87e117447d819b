import { el } from "../core/dom.js";
import { toast } from "../core/states.js";
import { linkTo } from "../watch/lobby.js";
import { plainly } from "../watch/words.js";

/** The runs that are being forked. A page has more than one such button. */
const forking = new WeakSet();

/** It pauses the run, so that both futures start level, and opens the copy. */
export function forkButton(run) {
  const node = el("button", { type: "button", onclick: fork }, "Fork here");

  async function fork() {
    if (forking.has(run)) return;
    forking.add(run);
    Object.assign(node, { disabled: true, textContent: "Forking…" });
    try {
      await run.order("pause");
      const { id } = await run.post("/fork");
      if (!run.closed) location.hash = linkTo(id, "futures", run.selected ?? "");
    } catch (error) {
      toast(plainly(error));
      forking.delete(run);
      Object.assign(node, { disabled: false, textContent: "Fork here" });
    }
  }

  return node;
}

/** The controls that change a run or, for a recording, the way to get one that can be changed. */
export const unlessFixed = (run, controls) =>
  run.status.recorded ? el("p", { class: "notice" }, "A recording cannot change. Fork it under Steer, and change the copy.") : controls;
