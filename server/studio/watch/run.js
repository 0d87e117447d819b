// One run on the server, as the page knows it. Every part of the page listens to this.

import { get, path, post } from "../core/api.js";
import { toast } from "../core/states.js";
import { Link } from "./link.js";
import { instant, plainly, statement } from "./words.js";

const [POLL_MS, SILENCE_MS, NOT_FOUND] = [1000, 4000, 404];
const [STEP_MS, SLOWEST_TICK_MS] = [600, 2200];

export const routeOf = (id) => path`/api/runs/${id}`;

/** The status of a run once a `step` is over, which may be long after its answer. `seen` gets each on the way. */
export async function untilHalted(route, step, seen = () => {}) {
  const rest = () => new Promise((resolve) => setTimeout(resolve, POLL_MS / 2));
  let status;
  while (!(status = await Promise.race([step, rest()]))) seen(await get(route));
  while (status.state === "playing") seen((status = await rest().then(() => get(route))));
  return status;
}

/**
 * `on` takes the type of a message, or "status", "select", "dropped" or "gone". `revision` rises
 * whenever the world may have changed.
 */
export class Run {
  selected = null;
  connected = false;
  revision = 0;
  /** How long the movement of one tick should take on the screen. */
  tickMs = STEP_MS;
  #listeners = new Map();
  #heard = performance.now();
  #ticked = 0;
  #orders = 0;
  #link;
  #timer;

  constructor(status) {
    Object.assign(this, { status, id: status.id, route: routeOf(status.id), model: status.model });
    Object.assign(this, { tick: status.tick, time: instant(status.time) });
  }

  get playing() {
    return this.status.state === "playing";
  }

  on(types, listener) {
    for (const type of types.split(" ")) this.#listeners.set(type, [...(this.#listeners.get(type) ?? []), listener]);
  }

  open() {
    this.#link = new Link(`${this.route}/ws`, {
      onMessage: (message) => this.#hear(message),
      onDrop: () => {
        [this.connected, this.#heard] = [false, performance.now()];
        this.#emit("dropped");
      },
    });
    this.#timer = setInterval(() => this.#poll(), POLL_MS);
    this.#emit("status");
  }

  close() {
    this.#link?.close();
    clearInterval(this.#timer);
    this.#listeners.clear();
    this.closed = true;
  }

  get(route, query) {
    return get(this.route + route, query);
  }

  post(route, body) {
    return post(this.route + route, body);
  }

  /** Play, pause, step, seek or cancel. */
  async order(what, body) {
    const order = ++this.#orders;
    try {
      const status = await this.post(`/${what}`, body);
      if (order !== this.#orders) return;
      // A poll that was sent meanwhile may bring an older state.
      this.#orders++;
      this.#adopt(status);
    } catch (error) {
      toast(plainly(error));
    }
  }

  /** Ask for the status now. */
  refresh() {
    return this.#poll();
  }

  /** An input takes effect as the next tick begins, so a paused run is stepped. */
  async submit(route, fields) {
    await this.post(route, fields);
    const { state, waiting_inputs: waiting, mid_tick: halfDone } = await get(this.route);
    if (state !== "paused" || !waiting) return;
    const { error } = await untilHalted(this.route, this.post("/step", { ticks: halfDone ? 2 : 1 }));
    await this.refresh();
    if (error) throw new Error(`The change was taken, but the run could not go on. ${statement(error)}`);
  }

  select(id) {
    this.selected = id;
    this.#emit("select", id);
  }

  async selectByName(name) {
    try {
      const { agents } = await this.get("/agents", { q: name, limit: 500 });
      const found = agents.find((agent) => agent.name === name);
      if (found) this.select(found.id);
      else toast(`${name} is not in this world now.`);
    } catch (error) {
      toast(error);
    }
  }

  #emit(type, detail) {
    for (const listener of this.#listeners.get(type) ?? []) listener(detail);
  }

  #hear(message) {
    const now = (this.#heard = performance.now());
    if (message.type === "time" || message.type === "snapshot") {
      Object.assign(this, { tick: message.tick, time: instant(message.iso), connected: true });
      this.model = message.model ?? this.status.model;
      this.revision++;
    }
    if (message.type === "time") {
      const [gap, planned] = [now - this.#ticked, 1000 / (this.status.speed ?? Infinity)];
      this.tickMs = this.playing ? Math.max(planned, gap < SLOWEST_TICK_MS ? (gap + this.tickMs) / 2 : 0) : STEP_MS;
      this.#ticked = now;
    }
    if (message.type === "time" && this.status.waiting) this.#poll();
    if (message.type === "done" || message.type === "error") this.#poll();
    this.#emit(message.type, message);
  }

  #adopt(status) {
    Object.assign(this, { status, model: status.model });
    this.#emit("status");
  }

  /** Others may drive the run too, and a connection can die without closing. */
  async #poll() {
    const order = this.#orders;
    try {
      const status = await get(this.route);
      if (this.closed || order !== this.#orders) return;
      const behind = status.tick !== this.tick && this.status.tick !== this.tick;
      if (behind && performance.now() - this.#heard > SILENCE_MS) this.#link.reopen();
      this.#adopt(status);
    } catch (error) {
      if (error.status === NOT_FOUND) this.#emit("gone");
    }
  }
}
