import { el } from "../core/dom.js";
import { toast } from "../core/states.js";
import { linkTo } from "../watch/lobby.js";

/** It pauses the run, so that both futures start level, and opens the copy. */
export function forkButton(run) {
  async function fork() {
    try {
      if (run.playing) await run.order("pause");
      const { id } = await run.post("/fork");
      location.hash = linkTo(id, "futures", run.selected ?? "");
    } catch (error) {
      toast(error);
    }
  }

  return el("button", { type: "button", onclick: fork }, "Fork here");
}

/** The controls that change a run or, for a recording, the way to get one that can be changed. */
export const unlessFixed = (run, controls) =>
  run.status.recorded ? el("p", { class: "notice" }, "A recording cannot change. Fork it under Steer, and change the copy.") : controls;
