// The whole document as JSON, for the keys that no form shows.

import { el } from "../core/dom.js";
import { isTable } from "./slot.js";

/** `tidy` is applied to what was typed. Text that does not parse is held in the draft until it does. */
export function sourceEditor(draft, hint, tidy = (document) => document) {
  const fault = el("p", { class: "notice bad", role: "alert", hidden: true });
  const parsed = (typed) => {
    try {
      const document = JSON.parse(typed.trim());
      if (!isTable(document)) throw new Error("it must begin with {");
      fault.hidden = true;
      return tidy(document);
    } catch (error) {
      Object.assign(fault, { hidden: false, textContent: `This is not JSON yet: ${error.message}` });
      return undefined;
    }
  };
  const oninput = ({ target }) => {
    const document = parsed(target.value);
    if (document) draft.root.write(document);
    else draft.hold(target.value);
  };
  const value = draft.unparsed ?? JSON.stringify(draft.document, null, 2);
  parsed(value);
  return el("div", { class: "stack" }, el("p", { class: "muted" }, hint), fault,
    el("textarea", { class: "source", "aria-label": "JSON", spellcheck: "false", wrap: "off", value, oninput }));
}

export const UNPARSED = { field: "", message: "the JSON does not parse", mend: "Mend it, or undo." };
