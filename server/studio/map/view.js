// A map that can be panned and zoomed. The scenery is on one canvas, which is painted only when it
// changes, and whatever `overlay` draws is on another.

import { el } from "../core/dom.js";
import { Camera } from "./camera.js";
import { ZOOM_STEP, listen } from "./gestures.js";
import { paintLabels } from "./labels.js";
import { Plan } from "./plan.js";
import { Scenery } from "./scenery.js";

const KEYS = "Arrow keys pan, plus and minus zoom, 0 shows it all, and Enter picks what is at the centre.";

export class MapView {
  camera = new Camera();
  plan = null;
  darkness = 0;
  /** While it has one, the pointer draws: {move(tile), end(), cancel()}. */
  brush = null;
  #ground = el("canvas");
  #hint = el("div", { class: "map-hint" });
  #credit = el("div", { class: "map-credit" });
  #resizing = new ResizeObserver(() => this.#resize());
  #top;
  #overlay;
  #scenery;
  #painted = "";
  #request = 0;

  /**
   * `onPick(tile, point)` gets a tile and a point on the screen. `overlay(ctx, camera)` draws in
   * pixels, and returns true to be called again for the next frame. `describe(point)` may name what
   * is under the pointer.
   */
  constructor({ label = "Map", onPick, onPan, overlay, describe }) {
    const { camera } = this;
    const tileAt = (point) => camera.toWorld(...point).map(Math.floor);
    const nearest = ([x, y]) => [[x, this.plan.width], [y, this.plan.height]].map(([at, side]) => Math.max(0, Math.min(at, side - 1)));
    const button = (name, sign, move) =>
      el("button", { type: "button", "aria-label": name, title: name, onclick: () => this.redraw(move()) }, sign);
    this.#overlay = overlay;
    this.#top = el("canvas", { tabindex: 0, role: "application", "aria-label": label, "aria-description": KEYS });
    this.node = el("div", { class: "map" }, this.#ground, this.#top, this.#hint, this.#credit,
      el("div", { class: "map-zoom" },
        button("Zoom in", "+", () => camera.zoom(ZOOM_STEP)),
        button("Zoom out", "−", () => camera.zoom(1 / ZOOM_STEP)),
        button("Show the whole map", "▣", () => {
          camera.fit();
          onPan?.();
        })));
    listen(this.#top, camera, {
      pick: (...point) => this.plan?.has(...tileAt(point)) && onPick?.(tileAt(point), point),
      hover: (...point) => {
        this.#hint.textContent = describe?.(point) || this.plan?.nameAt(...tileAt(point));
      },
      brush: () => this.plan && this.brush && { ...this.brush, move: (...point) => this.brush.move(nearest(tileAt(point))) },
      panned: () => onPan?.(),
      changed: () => this.redraw(),
    });
    this.#resizing.observe(this.node);
  }

  setMap(map) {
    this.plan = this.camera.world = new Plan(map);
    this.#credit.textContent = map.attribution;
    this.#scenery = new Scenery(this.plan);
    this.#resize();
  }

  redraw() {
    this.#request ||= requestAnimationFrame(() => this.#draw());
  }

  destroy() {
    this.#resizing.disconnect();
    this.plan = null;
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.node;
    if (!width || !height) return;
    Object.assign(this.camera, { width, height });
    if (this.camera.fitted) this.camera.fit();
    for (const canvas of [this.#ground, this.#top]) {
      [canvas.width, canvas.height] = [width, height].map((side) => Math.round(side * devicePixelRatio));
      canvas.getContext("2d").scale(canvas.width / width, canvas.height / height);
    }
    this.#painted = "";
    cancelAnimationFrame(this.#request);
    this.#draw();
  }

  #draw() {
    const { camera, darkness, plan } = this;
    this.#request = 0;
    if (!plan || !this.node.clientWidth) return;
    const ctx = this.#top.getContext("2d");
    ctx.clearRect(0, 0, camera.width, camera.height);
    if (this.#overlay?.(ctx, camera) === true) this.redraw();
    const sight = [camera.x, camera.y, camera.scale, darkness].join();
    if (sight === this.#painted) return;
    this.#painted = sight;
    this.#scenery.paint(this.#ground.getContext("2d"), camera, darkness);
    paintLabels(this.#ground.getContext("2d"), camera, plan, darkness > 0.5);
  }
}
