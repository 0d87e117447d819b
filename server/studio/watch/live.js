import { el, fill } from "../core/dom.js";
import { failure, loading } from "../core/states.js";
import { plainly } from "./words.js";

const [LOOK_MS, REST_MS] = [150, 800];
const FOCUSABLE = "a, button, input, select, summary, [tabindex]";

/**
 * A node that shows `draw(await load())`, and does so again as the run goes on, while it can be
 * seen. It ends when it is taken off the page. `node.refresh()` asks for it at once.
 */
export function live(run, load, draw) {
  const node = el("div", { class: "stack" }, loading());
  let [revision, shown, due] = [null, null, 0];

  async function look() {
    if (run.closed || !node.isConnected) return;
    const stale = revision !== run.revision && performance.now() >= due;
    // Replacing a button that is being pressed would lose the click.
    if (stale && node.offsetParent && !document.hidden && !node.matches(":active")) await update();
    setTimeout(look, LOOK_MS);
  }

  async function update() {
    const began = performance.now();
    [revision, due] = [run.revision, Infinity];
    try {
      const data = await load();
      const text = JSON.stringify(data);
      if (node.matches(":active")) revision = null;
      else if (text !== shown) {
        keepingPlace(node, () => fill(node, draw(data)));
        shown = text;
      }
    } catch (error) {
      shown = null;
      fill(node, failure(plainly(error), node.refresh));
    }
    // What is slow to fetch is asked for less often.
    due = Math.min(due, performance.now() + Math.max(REST_MS, 4 * (performance.now() - began)));
  }

  node.refresh = () => {
    [revision, shown, due] = [null, null, 0];
  };
  setTimeout(look);
  return node;
}

function keepingPlace(node, change) {
  const all = (selector) => [...node.querySelectorAll(selector)];
  const focused = document.activeElement;
  const [index, open] = [all(FOCUSABLE).indexOf(focused), all("details").map((each) => each.open)];
  change();
  all("details").forEach((each, position) => each.toggleAttribute("open", open[position] ?? false));
  if (index < 0) return;
  const key = (control) => control.dataset.key ?? control.textContent;
  const controls = all(FOCUSABLE);
  const same = [controls[index], ...controls].find((control) => control && key(control) === key(focused));
  (same ?? controls[index] ?? controls.at(-1))?.focus({ preventScroll: true });
}
