// Everybody in a large world, as points coloured by what they are doing.

import { PAPER, drawDisc, drawEmoji } from "../map/figures.js";
import { bytesOf } from "../map/plan.js";

/** A frame's numbers for these two come just before those of the activities. */
const BETWEEN = [{ name: "waiting", emoji: "⏳" }, { name: "walking", emoji: "🚶" }];
const [FIRST_HUE, GOLDEN_DEGREES] = [15, 137.5];
/** Pixels to a tile from which a point becomes an emoji. */
const ILLUSTRATED = 14;

export class Crowd {
  count = 0;
  kinds = [];
  #hues = new Map();
  #progress = 1;

  constructor(run) {
    run.on("snapshot", ({ init, frame }) => {
      const activities = init.activities.map((name, index) => ({ name, emoji: init.emoji[index] }));
      this.kinds = [...BETWEEN, ...activities].map((kind) => ({ ...kind, members: [] }));
      this.count = 0;
      if (frame) this.#hear(frame, run.tickMs);
    });
    run.on("frame", (frame) => this.#hear(frame, run.tickMs));
  }

  #hear({ count, ids, xy, activity }, milliseconds) {
    if (ids) this.ids = new Int32Array(bytesOf(ids).buffer);
    // Each keeps to a spot of its own within a tile.
    const spot = (index) => 0.15 + 0.7 * ((this.ids[index >> 1] * (index & 1 ? 0.7549 : 0.5698)) % 1);
    this.to = new Float32Array(new Uint16Array(bytesOf(xy).buffer)).map((tile, index) => tile + spot(index));
    this.now = ids ? this.to.slice() : this.now;
    [this.from, this.count, this.milliseconds, this.#progress] = [this.now.slice(), count, milliseconds, 0];
    for (const kind of this.kinds) kind.members = [];
    new Int16Array(bytesOf(activity).buffer).forEach((doing, row) => this.kinds[doing + BETWEEN.length]?.members.push(row));
    // Hues are given out as they are needed, so that the commonest activities differ the most.
    this.commonest = this.kinds.filter((kind) => kind.members.length).sort((a, b) => b.members.length - a.members.length);
    for (const kind of this.commonest) {
      if (!this.#hues.has(kind.name)) this.#hues.set(kind.name, FIRST_HUE + GOLDEN_DEGREES * this.#hues.size);
      kind.colour = `hsl(${this.#hues.get(kind.name)} 80% 42%)`;
    }
  }

  /** Whether it is still moving. */
  advance(elapsed) {
    if (!this.count || this.#progress === 1) return false;
    const { from, to, now } = this;
    const share = (this.#progress = Math.min(1, this.#progress + elapsed / this.milliseconds));
    for (let index = 0; index < now.length; index++) now[index] = from[index] + (to[index] - from[index]) * share;
    return true;
  }

  /** Those whose ids are in `except` are drawn by somebody else. */
  draw(ctx, camera, except) {
    const { now, ids } = this;
    const { scale } = camera;
    const [[left, top], size] = [camera.toScreen(0, 0), Math.max(2, Math.round(scale * 0.6))];
    for (const { colour, emoji, members } of this.commonest) {
      ctx.fillStyle = colour;
      for (const row of members) {
        const x = left + now[2 * row] * scale;
        const y = top + now[2 * row + 1] * scale;
        if (!camera.sees(x, y, size) || except.has(ids[row])) continue;
        if (scale < ILLUSTRATED) {
          // Whole pixels need no blending, which is most of the cost of a point.
          ctx.fillRect(Math.round(x - size / 2), Math.round(y - size / 2), size, size);
        } else {
          drawDisc(ctx, x, y, size * 0.75, colour);
          drawDisc(ctx, x, y, size * 0.63, PAPER);
          drawEmoji(ctx, emoji, x, y, size);
        }
      }
    }
  }

  /** The id of whoever is nearest to a point, within `reach` tiles. */
  nearest([x, y], reach) {
    let [best, least] = [undefined, reach];
    for (let row = 0; row < this.count; row++) {
      const distance = Math.hypot(this.now[2 * row] - x, this.now[2 * row + 1] - y);
      if (distance < least) [best, least] = [this.ids[row], distance];
    }
    return best;
  }
}
