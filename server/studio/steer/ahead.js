// Running two futures ahead to the same moment.

import { post } from "../core/api.js";
import { el, fill } from "../core/dom.js";
import { routeOf, untilHalted } from "../watch/run.js";
import { waitingWords } from "../watch/waiting.js";
import { dayAndClock, plainly, statement } from "../watch/words.js";

const [HOURS, HOUR_SECONDS, MOST_STEPS] = [[1, 6, 24], 3600, 1000];
const unattended = (name) => `${name} is your character and does nothing unless told, so goes without food and sleep. Leave under Play to hand it back.`;

/** `futures()` gives each one's `name` and `status`. A press while they run adds to the way. */
export function runAhead(run, futures, changed) {
  const words = el("span", { class: "grow" });
  const progress = el("div", { class: "notice row", role: "group", "aria-label": "Running ahead", hidden: true },
    words, el("button", { type: "button", onclick: cancel }, "Cancel"));
  const outcome = el("div", { role: "alert" });
  let [ticks, moving, cancelled] = [0, [], false];

  function cancel() {
    cancelled = true;
    for (const { status } of moving) post(`${routeOf(status.id)}/cancel`).catch(() => {});
  }

  async function advance(hours) {
    const busy = ticks > 0;
    ticks += Math.ceil((hours * HOUR_SECONDS) / run.status.seconds_per_tick);
    if (busy) return;
    [moving, cancelled] = [futures().filter(({ status }) => !status.recorded && status.state !== "stopped"), false];
    [words.textContent, progress.hidden] = ["Running ahead…", false];
    fill(outcome);
    try {
      const { agent } = await run.get("/player");
      fill(outcome, agent && el("p", { class: "notice warn" }, unattended(agent.name)));
      await Promise.all(moving.map(async (future) => (future.status = await post(`${routeOf(future.status.id)}/pause`))));
      const from = Math.max(...moving.map(({ status }) => status.tick));
      while (!cancelled && moving.some(({ status }) => status.tick < from + ticks)) {
        await Promise.all(moving.map((future) => goOn(future, from)));
      }
    } catch (error) {
      fill(outcome, el("p", { class: "notice bad" }, plainly(error).message));
      // The other would go on alone.
      await Promise.allSettled(moving.map(({ status }) => post(`${routeOf(status.id)}/pause`)));
    }
    [ticks, progress.hidden] = [0, true];
    changed();
  }

  async function goOn(future, from) {
    const [route, until] = [routeOf(future.status.id), Math.min(from + ticks, future.status.tick + MOST_STEPS)];
    if (until <= future.status.tick) return;
    const step = post(`${route}/step`, { ticks: until - future.status.tick });
    future.status = await untilHalted(route, step, (status) => {
      future.status = status;
      const goal = run.time + (from + ticks - run.tick) * status.seconds_per_tick * 1000;
      const waiting = moving.map((each) => each.status.waiting).find(Boolean);
      words.textContent = `Running ahead to ${dayAndClock(goal)}. ${waiting ? waitingWords(waiting) : ""}`;
    });
    if (future.status.tick >= until || cancelled) return;
    if (future.status.error) throw new Error(`The ${future.name} could not go on. ${statement(future.status.error)}`);
    // Somebody has paused it, or it has ended.
    cancel();
  }

  const buttons = el("div", { class: "row" }, "Run both ahead", HOURS.map((hours) =>
    el("button", { type: "button", "aria-label": `Run both ahead ${hours} h`, onclick: () => advance(hours) }, `${hours} h`)));
  return { buttons, notices: [progress, outcome] };
}
