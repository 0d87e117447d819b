// The drawing tools above the map, and the stroke that is being drawn.

import { get } from "../core/api.js";
import { el } from "../core/dom.js";
import { toast } from "../core/states.js";
import { dialog } from "../forms/dialog.js";
import { input } from "../forms/fields.js";
import { button } from "../forms/groups.js";
import { boxOf, isDrawable, placeRound, resized, sizeOf, TOOLS } from "./drawing.js";

const [INK, EDGE] = ["#b4502c66", "#b4502c"];

function lineOf([x, y], [toX, toY]) {
  const steps = Math.max(Math.abs(toX - x), Math.abs(toY - y));
  return Array.from({ length: steps }, (_, step) =>
    [Math.round(x + ((toX - x) * (step + 1)) / steps), Math.round(y + ((toY - y) * (step + 1)) / steps)]);
}

export class Toolbar {
  #root;
  #onTool;
  #onPlace;
  #isInPlace;
  #names = {};
  #stroke = [];
  /** Areas that are drawn, and not yet in the engine's map. */
  #wet = [];
  #buttons = Object.keys(TOOLS).map((tool) => button(tool, () => this.choose(tool)));
  #name = input("", (typed) => (this.#names[this.tool] = typed));
  #label = el("span");
  naming = el("label", { class: "row naming" }, this.#label, this.#name);
  #resize = button("Resize…", () => this.#askSize(), { class: "quiet" });
  node = el("div", { class: "tools", role: "toolbar", "aria-label": "Drawing tools" }, this.#buttons, this.#resize);
  tool = "Move";

  /** `onPlace(slot)` is told of each place that is drawn. `isInPlace(tile)` asks the engine's map. */
  constructor(root, onTool, onPlace, isInPlace) {
    [this.#root, this.#onTool, this.#onPlace, this.#isInPlace] = [root, onTool, onPlace, isInPlace];
    this.refresh();
  }

  choose(tool) {
    this.tool = tool;
    this.#name.value = this.#names[tool] ?? "";
    this.refresh();
    this.#onTool();
  }

  refresh() {
    const drawable = isDrawable(this.#root.value);
    for (const each of this.#buttons) {
      each.ariaPressed = each.textContent === this.tool;
      each.disabled = !drawable && !["Move", "Area"].includes(each.textContent);
      each.title = each.disabled ? "This map is read from a file." : "";
    }
    this.#resize.disabled = !drawable;
    this.naming.hidden = !TOOLS[this.tool].name;
    this.#label.textContent = `Name of the ${this.tool.toLowerCase()}`;
    this.#name.placeholder = TOOLS[this.tool].name ?? "";
    this.#name.setAttribute("list", this.tool === "Object" ? "known-objects" : "");
  }

  /** For the map's view. It is null if the pointer should move the map. */
  get brush() {
    return TOOLS[this.tool].apply ? {
      move: (tile) => this.#stroke.push(...(this.#stroke.length ? lineOf(this.#stroke.at(-1), tile) : [tile])),
      end: () => this.#apply(),
      cancel: () => (this.#stroke = []),
    } : null;
  }

  dry() {
    this.#wet = [];
  }

  draw(ctx, camera) {
    Object.assign(ctx, { fillStyle: INK, strokeStyle: EDGE, lineWidth: 1 });
    for (const [x, y, width, height] of [...this.#wet, ...this.#areas]) {
      const box = [...camera.toScreen(x, y), width * camera.scale, height * camera.scale];
      ctx.fillRect(...box);
      ctx.strokeRect(...box);
    }
  }

  get #areas() {
    const stroke = this.#stroke;
    return TOOLS[this.tool].isBox && stroke.length ? [boxOf(stroke[0], stroke.at(-1))] : stroke.map((tile) => [...tile, 1, 1]);
  }

  #apply() {
    const [{ apply, isBox, name }, areas, tiles] = [TOOLS[this.tool], this.#areas, this.#stroke];
    this.#stroke = [];
    if (!tiles.length) return;
    try {
      if (this.tool === "Object" && !tiles.every((tile) => this.#isInPlace(tile) || placeRound(this.#root.value, [...tile, 1, 1]))) {
        throw new Error("An object must be inside a place. Draw a room or an area there first.");
      }
      const next = apply(this.#root.value, isBox ? areas[0] : tiles, this.#name.value.trim() || name);
      if (JSON.stringify(next) === JSON.stringify(this.#root.value)) return;
      this.#wet.push(...areas);
      this.#root.write(next);
      if (isBox) this.#onPlace(this.#root.at("places").items().at(-1));
    } catch (error) {
      toast(error);
    }
  }

  async #askSize() {
    const sides = sizeOf(this.#root.value.map).map((value) => el("input", { type: "number", min: 1, required: true, value }));
    const notice = el("p", { class: "muted", role: "alert" }, "It grows, or is cut, at the right and at the bottom.");
    const fields = ["Width", "Height"].map((label, index) => el("label", { class: "field" }, el("span", null, label), sides[index]));
    await dialog("Resize the map", [el("div", { class: "pair" }, fields), notice], el("button", { class: "primary" }, "Resize"), async () => {
      try {
        const [[width, height], { limits }] = [sides.map((side) => side.valueAsNumber), await get("/api/about")];
        if (width * height > limits.tiles) throw new Error(`This server allows ${limits.tiles.toLocaleString("en")} tiles in all.`);
        this.#root.write(resized(this.#root.value, width, height));
        return true;
      } catch (error) {
        Object.assign(notice, { className: "notice bad", textContent: error.message });
        return false;
      }
    });
  }
}
