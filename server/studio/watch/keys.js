// The page's own keys, where the control with the focus has no better use for them.

const TYPED_IN = "input:not([type=range], [type=checkbox]), textarea, dialog";
const PRESSED = "input, select, button, summary, [role=button]";

/** `acts` maps a key to what it does. The result stops listening. */
export function listenForKeys(acts) {
  const listening = new AbortController();
  const on = (type, listener) => addEventListener(type, listener, { signal: listening.signal, capture: true });
  // A click leaves the focus on a button, but only somebody who came by keyboard means to press it again.
  let clicked = false;
  on("pointerdown", () => (clicked = true));
  on("keydown", (event) => {
    const { key, target } = event;
    if (key === "Tab") clicked = false;
    if (!acts.has(key) || target.closest(TYPED_IN) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === " " && target.closest(PRESSED)) {
      if (!clicked) return;
      target.blur();
    }
    if (key !== "Escape") event.preventDefault();
    if (!event.repeat || key === ".") acts.get(key)();
  });
  return () => listening.abort();
}
