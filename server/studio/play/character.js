// The run's character, as the page knows it, and what it can be told to do.

import { remove } from "../core/api.js";
import { keepUp } from "../core/keepup.js";
import { plainly } from "../watch/words.js";

/** Between two ticks of a paused run, so that a walk can be seen. */
const PACE_MS = 350;
const CHANGES_WHO = new Set(["AddAgent", "SetMind"]);

export class Character {
  state = { agent: null, lines: [], route: [] };
  loaded = false;
  /** Why the last order was refused, and whether one is on its way. */
  refusal = "";
  sending = false;
  #listeners = [];
  #driving = false;
  #stepping = false;
  #refresh;

  constructor(run) {
    this.run = run;
    const wanted = () => Boolean(this.agent || this.state.busy);
    this.#refresh = keepUp(run, () => run.get("/player"), (state) => this.#adopt(state), { wanted, restMs: 0 });
    run.on("snapshot", this.#refresh);
    run.on("change", ({ input }) => CHANGES_WHO.has(input) && this.#refresh());
    run.on("status", () => wanted() && !this.sending && this.#adopt(this.state));
  }

  get agent() {
    return this.state.agent;
  }

  onChange(listener) {
    this.#listeners.push(listener);
  }

  join(name, isNew) {
    return this.#order(() => this.run.post("/player", { name, new: isNew }));
  }

  leave() {
    return this.#order(() => remove(`${this.run.route}/player`));
  }

  /** `what` is walk, do or say. It gives whether the order was taken. */
  act(what, body) {
    return this.#order(() => this.run.post(`/player/${what}`, body));
  }

  /** It gives up a wait for a model too, so it may overtake another order. */
  async stop() {
    const { run } = this;
    this.sending = false;
    await this.#order(async () => {
      await run.post("/player/stop");
      const { waiting, mid_tick: midTick } = await run.get("");
      if (waiting || midTick) await run.order("cancel");
      return run.get("/player");
    });
  }

  async #order(send) {
    if (this.sending) return false;
    [this.sending, this.refusal] = [true, ""];
    this.#tell();
    let { state } = this;
    try {
      state = await send();
      this.#driving ||= !this.run.playing;
    } catch (error) {
      this.refusal = plainly(error).message;
    }
    this.sending = false;
    // An answer that was on its way meanwhile is older.
    this.#refresh();
    this.#adopt(state);
    return !this.refusal;
  }

  #adopt(state) {
    [this.state, this.loaded] = [state, true];
    this.#tell();
    this.#drive();
  }

  #tell() {
    for (const listener of this.#listeners) listener();
  }

  /** In a paused run, time passes only as long as the character's last order takes. */
  async #drive() {
    const { run } = this;
    if (this.#stepping || this.sending) return;
    this.#driving &&= this.state.busy && run.status.state !== "stopped";
    if (!this.#driving || run.playing) return;
    this.#stepping = true;
    const [pace, before] = [new Promise((done) => setTimeout(done, PACE_MS)), run.status.tick];
    await run.order("step");
    // A step that failed is not tried again and again.
    this.#driving &&= run.playing || run.status.tick > before;
    const state = await run.get("/player").catch(() => null);
    if (state && !this.sending) this.#adopt(state);
    if (this.state.busy && !this.state.waits_for) await pace;
    this.#stepping = false;
    if (state && !run.closed) this.#drive();
  }
}
