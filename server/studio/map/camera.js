const [CLOSEST, MARGIN, WIDEST_FIT] = [64, 12, 40];
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Looks at the point (x, y), in tiles, with `scale` pixels to a tile. */
export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  width = 1;
  height = 1;
  world = { width: 1, height: 1 };
  /** Until it is moved, it keeps the whole map in view. */
  fitted = true;

  get #fittingScale() {
    const room = (pixels) => Math.max(1, pixels - 2 * MARGIN);
    return Math.min(room(this.width) / this.world.width, room(this.height) / this.world.height, WIDEST_FIT);
  }

  fit() {
    [this.x, this.y, this.scale] = [this.world.width / 2, this.world.height / 2, this.#fittingScale];
    this.fitted = true;
  }

  lookAt(x, y) {
    [this.x, this.y, this.fitted] = [clamp(x, 0, this.world.width), clamp(y, 0, this.world.height), false];
  }

  pan(right, down) {
    this.lookAt(this.x + right / this.scale, this.y + down / this.scale);
  }

  /** The point at (left, top) on the screen stays where it is. */
  zoom(factor, left = this.width / 2, top = this.height / 2) {
    const [x, y] = this.toWorld(left, top);
    this.scale = clamp(this.scale * factor, this.#fittingScale * 0.8, CLOSEST);
    this.lookAt(x - (left - this.width / 2) / this.scale, y - (top - this.height / 2) / this.scale);
  }

  toScreen(x, y) {
    return [(x - this.x) * this.scale + this.width / 2, (y - this.y) * this.scale + this.height / 2];
  }

  toWorld(left, top) {
    return [(left - this.width / 2) / this.scale + this.x, (top - this.height / 2) / this.scale + this.y];
  }

  sees(left, top, margin = 0) {
    return left > -margin && top > -margin && left < this.width + margin && top < this.height + margin;
  }

  /** Calls back with each tile that is in view. */
  eachTile(visit) {
    const [left, top] = this.toWorld(0, 0).map((edge) => Math.max(0, Math.floor(edge) - 1));
    const [right, bottom] = this.toWorld(this.width, this.height);
    for (let y = top; y < Math.min(bottom + 1, this.world.height); y++) {
      for (let x = left; x < Math.min(right + 1, this.world.width); x++) visit(x, y);
    }
  }
}
