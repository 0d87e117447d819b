// The handle that moves a recording through time.

import { el } from "../core/dom.js";
import { clock, day } from "./words.js";

/** `onMove(tick)` tells where the handle is while the town is not yet there, and then null. */
export function timeline(run, onMove) {
  let [wanted, held] = [null, false];

  /** Seeking takes a while, so it goes on to wherever the handle has got to meanwhile. */
  async function seek() {
    const busy = wanted !== null;
    onMove((wanted = node.valueAsNumber));
    if (busy) return;
    for (let tick; tick !== wanted && !run.closed;) await run.order("seek", { tick: (tick = wanted) });
    onMove((wanted = null));
    follow();
  }

  function follow() {
    if (wanted !== null || held) return;
    Object.assign(node, { value: run.tick, ariaValueText: `${day(run.time)} ${clock(run.time)}` });
  }

  function letGo() {
    held = false;
    follow();
  }

  const node = el("input", {
    type: "range", class: "grow", "aria-label": "Timeline", min: run.status.first_tick, max: run.status.last_tick,
    oninput: seek, onpointerdown: () => (held = true), onpointerup: letGo, onpointercancel: letGo, onblur: letGo,
  });
  run.on("snapshot time status", follow);
  return node;
}
