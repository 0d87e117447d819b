// The map, with everybody where they begin. It can be drawn on, and the chosen agent put on another tile.

import { el } from "../core/dom.js";
import { toast } from "../core/states.js";
import { colourOf, drawDisc, drawName, drawPerson, NAME_FONT } from "../map/figures.js";
import { NONE } from "../map/plan.js";
import { MapView } from "../map/view.js";
import { TOOLS } from "./drawing.js";
import { Toolbar } from "./toolbar.js";

const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const [MOST_FIGURES, LEAST_RADIUS, RADIUS_IN_TILES, DOT] = [200, 5, 0.45, 2];
const [HALO, TAG, GRID, EDGE] = ["#fffdf8c0", "#b4502c", "#2f292210", "#2f292260"];
/** Pixels to a tile from which the tiles are outlined while drawing. */
const LEAST_GRID = 8;
const CLICK = "Click a tile to start them there, or press Shift and an arrow key on the map.";

export class Placer {
  #tiles = new Map();
  #drawn = "";
  #chosen;
  #area;
  #on;
  #tools;
  #hint = el("p", { class: "muted small grow", role: "status" });
  #view = new MapView({
    label: "Map",
    onPick: (tile) => this.#pick(tile),
    overlay: (ctx, camera) => this.#draw(ctx, camera),
  });

  /** `on` has agent(name), place(address) and drawn(slot) for what is to be shown, and start(tile) for the chosen agent. */
  constructor(root, on) {
    this.#on = on;
    this.#tools = new Toolbar(root, () => this.aim(this.#chosen, this.#area), on.drawn, (tile) => this.#view.plan.floorAt(...tile) !== NONE);
    this.node = el("section", { class: "card placer" }, this.#tools.node, this.#view.node, el("footer", { class: "row" }, this.#tools.naming, this.#hint));
    this.#view.node.addEventListener("keydown", (event) => this.#step(event), { capture: true });
  }

  show(preview) {
    this.#tools.dry();
    this.#tools.refresh();
    if (!preview) return;
    const drawn = JSON.stringify(preview.map);
    if (drawn !== this.#drawn) this.#view.setMap(preview.map);
    [this.#drawn, this.#tiles] = [drawn, new Map(Object.entries(preview.agents))];
  }

  /** The agent whom a click moves, and the area to outline, if any. */
  aim(name, area) {
    const { tool, brush } = this.#tools;
    const tile = this.#tiles.get(name);
    const where = tile ? `${name} starts at ${tile.join(", ")}. ` : "";
    const words = name && !brush ? where + CLICK : TOOLS[tool].hint;
    [this.#chosen, this.#area, this.#view.brush] = [name, area, brush];
    this.node.classList.toggle("drawing", Boolean(brush));
    this.#hint.textContent = this.#drawn ? words : "The map is drawn once the engine can read the world.";
    this.#view.redraw();
  }

  putDownTool() {
    this.#tools.choose("Move");
  }

  close() {
    this.#view.destroy();
  }

  #pick([x, y]) {
    const [other] = [...this.#tiles].find(([name, at]) => name !== this.#chosen && at[0] === x && at[1] === y) ?? [];
    if (other) this.#on.agent(other);
    else if (this.#chosen) this.#place(x, y);
    else this.#on.place(this.#view.plan.nameAt(x, y).replaceAll(" › ", ":"));
  }

  #step(event) {
    const [step, tile] = [STEPS[event.key], this.#tiles.get(this.#chosen)];
    if (!(event.shiftKey && step && tile)) return;
    event.preventDefault();
    event.stopPropagation();
    this.#place(tile[0] + step[0], tile[1] + step[1]);
  }

  #place(x, y) {
    const { plan, camera } = this.#view;
    if (!plan.has(x, y) || plan.isWall(x, y)) {
      toast("Nobody can stand there. Choose open ground.");
      return;
    }
    if (!camera.sees(...camera.toScreen(x + 0.5, y + 0.5))) camera.lookAt(x, y);
    this.#tiles.set(this.#chosen, [x, y]);
    this.#on.start([x, y]);
  }

  #outline(ctx, camera) {
    const { plan } = this.#view;
    ctx.save();
    if (this.#view.brush && camera.scale >= LEAST_GRID) {
      ctx.strokeStyle = GRID;
      camera.eachTile((x, y) => ctx.strokeRect(...camera.toScreen(x, y), camera.scale, camera.scale));
    }
    Object.assign(ctx, { strokeStyle: EDGE, lineWidth: 1 });
    ctx.strokeRect(...camera.toScreen(0, 0), plan.width * camera.scale, plan.height * camera.scale);
    if (Array.isArray(this.#area)) {
      const [x, y, width, height] = this.#area;
      Object.assign(ctx, { strokeStyle: TAG, lineWidth: 2 });
      ctx.strokeRect(...camera.toScreen(x, y), width * camera.scale, height * camera.scale);
    }
    this.#tools.draw(ctx, camera);
    ctx.restore();
  }

  #draw(ctx, camera) {
    this.#outline(ctx, camera);
    const radius = Math.max(LEAST_RADIUS, camera.scale * RADIUS_IN_TILES);
    const point = ([x, y]) => camera.toScreen(x + 0.5, y + 0.5);
    if (this.#tiles.size > MOST_FIGURES) {
      for (const [name, tile] of this.#tiles) drawDisc(ctx, ...point(tile), DOT, colourOf(name));
    } else {
      // Those who share a tile stand side by side.
      for (const together of Map.groupBy(this.#tiles, ([, tile]) => tile.join()).values()) {
        const [x, y] = point(together[0][1]);
        together.forEach(([name], index) => drawPerson(ctx, x + ((index + 0.5) / together.length - 0.5) * 3 * radius, y, radius, name));
      }
    }
    if (!this.#tiles.has(this.#chosen)) return;
    const [x, y] = point(this.#tiles.get(this.#chosen));
    drawDisc(ctx, x, y - radius / 3, radius * 2, HALO);
    drawPerson(ctx, x, y, radius, this.#chosen);
    ctx.font = NAME_FONT;
    const margin = ctx.measureText(this.#chosen).width / 2 + LEAST_RADIUS;
    const middle = Math.max(margin, Math.min(x, camera.width - margin));
    if (camera.sees(x, y)) drawName(ctx, middle, y + radius * 2, this.#chosen, TAG);
  }
}
