// Keeping a live run in the workspace.

import { el, fill } from "../core/dom.js";
import { toast } from "../core/states.js";
import { field, form, note } from "./parts.js";
import { dayAndClock, instant } from "./words.js";

const LONGEST_NAME = 50;

export function saveButton(run) {
  const dialog = el("dialog", { class: "card saving", "aria-label": "Save this run" });

  const usualName = () => `${run.status.world} ${dayAndClock(run.time)}`.replace(":", ".").replace(/[^\p{L}\p{N} .-]/gu, "").slice(-LONGEST_NAME).trim();
  let usual;

  function open() {
    usual = usualName();
    const name = el("input", { name: "name", required: true, maxlength: LONGEST_NAME, autocomplete: "off", value: run.status.name ?? usual });
    fill(dialog, form("Save this run", [
      el("div", { class: "row spread" }, el("h2", null, "Save this run"),
        el("button", { type: "button", class: "quiet", onclick: () => dialog.close() }, "Close")),
      note("It keeps the world as it is now, with all that everybody remembers. You can carry on from there under All runs, also after the server is started again."),
      note("The feed, the curves and your character's talk begin anew from there.", run.status.parent && " This is a fork: its original is saved by itself."),
      field("Name", name),
    ], "Save", save));
    dialog.showModal();
    name.select();
  }

  async function save({ name }) {
    // The dialog would cover the way out of the wait.
    if (run.status.waiting) {
      dialog.close();
      toast("It will be saved when the model has answered.");
    }
    try {
      // The run may have gone on since the name was suggested.
      const status = await run.post("/save", { name: name === usual ? usualName() : name.trim() });
      dialog.close();
      toast(`Saved as “${status.name}”, at ${dayAndClock(instant(status.time))}.`);
      run.refresh();
    } catch (error) {
      if (dialog.open) throw error;
      toast(error);
    }
  }

  return [el("button", { type: "button", class: "filter", onclick: open }, "Save…"), dialog];
}
