import { el } from "./dom.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

/** A row of tabs that the arrow keys move along. `select(title)` calls `onSelect(title)` too. */
export function tabs(label, titles, onSelect) {
  const buttons = titles.map((title) =>
    el("button", { type: "button", role: "tab", onclick: () => select(title) }, title));

  function select(chosen) {
    buttons.forEach((button, index) => {
      button.setAttribute("aria-selected", titles[index] === chosen);
      button.tabIndex = titles[index] === chosen ? 0 : -1;
    });
    onSelect(chosen);
  }

  function onkeydown(event) {
    if (!STEPS[event.key]) return;
    event.preventDefault();
    const shown = buttons.filter((button) => !button.hidden);
    const next = shown.at((shown.indexOf(event.target) + STEPS[event.key]) % shown.length);
    select(titles[buttons.indexOf(next)]);
    next.focus();
  }

  const node = el("div", { class: "tabs", role: "tablist", "aria-label": label, onkeydown }, buttons);
  return { node, select };
}
