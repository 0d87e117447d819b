// The agents who are told of in detail, and where each is on its way between two ticks.

/** With more steps than this still to show, it skips ahead. */
const LONGEST_LAG = 80;
const [SLACK, SETTLE_MS, AT_REST, ELBOW_ROOM] = [1.08, 140, 0.01, 0.7];

class Actor {
  steps = [];
  /** How far it stands from the middle of its tile, so that those who share one can all be seen. */
  aside = [0, 0];

  constructor(told) {
    this.told = told;
    [this.x, this.y] = told.coord;
  }

  get at() {
    return [this.x + 0.5 + this.aside[0], this.y + 0.5 + this.aside[1]];
  }

  hear(told, milliseconds) {
    if (told.path.length) {
      this.steps = [...this.steps, ...told.path].slice(-LONGEST_LAG);
      this.remaining = milliseconds * SLACK;
    } else if (String(told.coord) !== String(this.told.coord)) {
      [this.x, this.y, this.steps] = [...told.coord, []];
    }
    this.told = told;
  }

  walk(elapsed) {
    if (!this.steps.length) return;
    const toNext = () => Math.hypot(this.steps[0][0] - this.x, this.steps[0][1] - this.y);
    let stride = elapsed < this.remaining ? ((toNext() + this.steps.length - 1) * elapsed) / this.remaining : Infinity;
    this.remaining -= elapsed;
    while (this.steps.length && stride >= toNext()) {
      stride -= toNext();
      [this.x, this.y] = this.steps.shift();
    }
    if (!this.steps.length) return;
    const share = stride / toNext();
    this.x += (this.steps[0][0] - this.x) * share;
    this.y += (this.steps[0][1] - this.y) * share;
  }

  /** Whether it is still moving. */
  shuffle(goal, elapsed) {
    this.aside = this.aside.map((now, axis) => now + (goal[axis] - now) * Math.min(1, elapsed / SETTLE_MS));
    return Math.hypot(goal[0] - this.aside[0], goal[1] - this.aside[1]) > AT_REST;
  }
}

export class Cast {
  actors = new Map();

  constructor(run) {
    run.on("snapshot", ({ agents }) => {
      this.actors = new Map(Object.values(agents).map((told) => [told.name, new Actor(told)]));
      this.#shorten();
      this.advance(Infinity);
    });
    run.on("agent", (told) => {
      if (this.actors.has(told.name)) return this.actors.get(told.name).hear(told, run.tickMs);
      this.actors.set(told.name, new Actor(told));
      return this.#shorten();
    });
    run.on("mood", ({ agent, emoji }) => Object.assign(this.actors.get(agent)?.told ?? {}, { mood_emoji: emoji }));
    run.on("left", ({ agent }) => this.actors.delete(agent));
  }

  withId(id) {
    return [...this.actors.values()].find((actor) => actor.told.id === id);
  }

  /** Whether anybody is still moving. */
  advance(elapsed) {
    let moving = false;
    const tileOf = (actor) => (actor.steps.length ? actor : String(actor.told.coord));
    for (const together of Map.groupBy(this.actors.values(), tileOf).values()) {
      const radius = ELBOW_ROOM * Math.sqrt(together.length - 1);
      for (const [index, actor] of together.entries()) {
        const angle = (2 * Math.PI * index) / together.length;
        actor.walk(elapsed);
        const shuffling = actor.shuffle([radius * Math.cos(angle), 0.8 * radius * Math.sin(angle)], elapsed);
        moving ||= shuffling || actor.steps.length > 0;
      }
    }
    return moving;
  }

  /** On the map, a first name does where nobody else has it and it is not a title. */
  #shorten() {
    for (const [first, namesakes] of Map.groupBy(this.actors.values(), ({ told }) => told.name.split(" ")[0])) {
      const enough = namesakes.length === 1 && !first.endsWith(".");
      for (const actor of namesakes) actor.label = enough ? first : actor.told.name;
    }
  }
}
