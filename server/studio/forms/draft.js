// A document being edited. It outlasts a visit to another page and a reload.

import { Slot } from "./slot.js";

const FORMAT = 1;
const [MOST_UNDONE, SAME_EDIT_MS] = [200, 1000];

export class Draft {
  #key;
  #past = [];
  #undone = [];
  #last = {};
  onchange = () => {};
  root = new Slot(() => this.document, (document) => this.#edit(document), () => "", true);

  constructor(key) {
    this.#key = `townsfolk.${key}.${FORMAT}`;
    Object.assign(this, JSON.parse(sessionStorage.getItem(this.#key)));
    addEventListener("beforeunload", (event) => this.dirty && event.preventDefault());
  }

  /** It differs from what was opened or saved, or holds JSON that does not parse yet. */
  get dirty() {
    return Boolean(this.document) && (this.unparsed !== undefined || JSON.stringify(this.document) !== this.clean);
  }

  get canUndo() {
    return this.#past.length > 0 || this.unparsed !== undefined;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  /** With no document, it is closed. `file` is whatever its page needs to know of its source. */
  open(document, file) {
    [this.#past, this.#undone] = [[], []];
    this.#change({ document, file, clean: JSON.stringify(document), unparsed: undefined });
  }

  saved(document, file) {
    this.#change({ file, clean: JSON.stringify(document) });
  }

  hold(unparsed) {
    this.#change({ unparsed });
  }

  undo() {
    this.#last = {};
    if (this.unparsed === undefined) this.#undone.push(this.document);
    this.#change(this.unparsed === undefined ? { document: this.#past.pop() } : { unparsed: undefined });
  }

  redo() {
    this.#past.push(this.document);
    this.#change({ document: this.#undone.pop(), unparsed: undefined });
  }

  #edit(edited) {
    this.#undone = [];
    const [control, time] = [document.activeElement, performance.now()];
    const typing = control === this.#last.control && control.matches("input, textarea");
    if (!typing || time - this.#last.time > SAME_EDIT_MS) this.#past = [...this.#past, this.document].slice(-MOST_UNDONE);
    this.#last = { control, time };
    this.#change({ document: edited, unparsed: undefined });
  }

  #change(changes) {
    const { document, file, clean, unparsed } = Object.assign(this, changes);
    try {
      sessionStorage.setItem(this.#key, JSON.stringify({ document, file, clean, unparsed }));
    } catch {
      // Too large to keep. An older copy must not come back in its place.
      sessionStorage.removeItem(this.#key);
    }
    this.onchange();
  }
}
