// The map with everybody on it.

import { el, fill } from "../core/dom.js";
import { toast } from "../core/states.js";
import { NAME_FONT, PAPER, Space, drawDisc, drawEmoji, drawName, drawPerson } from "../map/figures.js";
import { MapView } from "../map/view.js";
import { Bubbles } from "./bubbles.js";
import { Cast } from "./cast.js";
import { Crowd } from "./crowd.js";
import { count, darknessAt } from "./words.js";

const ACCENT = "#b4502c";
const [REACH_PIXELS, LONGEST_FRAME_MS, CHASE_MS, KEY_ENTRIES] = [22, 250, 250, 6];
/** Pixels to a tile: from which people have names, at which a small screen begins, and for following. */
const [NAMED, READABLE, CLOSE] = [6, 9, 22];
const SMALL_SCREEN = 600;
const REDRAWS_MAP = new Set(["SetTiles", "SetPlace", "AddPlace"]);

export class Stage {
  #key = el("div", { class: "crowd-key", hidden: true });
  #following = false;
  #opened = false;
  #drawn = 0;

  constructor(run, map) {
    Object.assign(this, { run, cast: new Cast(run), crowd: new Crowd(run), bubbles: new Bubbles(run) });
    this.view = new MapView({
      label: `Map of ${run.status.world}`,
      overlay: (ctx, camera) => this.#draw(ctx, camera),
      onPick: (_, point) => run.select(this.#agentAt(point) ?? null),
      onPan: () => (this.#following = false),
      describe: (point) => {
        const told = this.cast.withId(this.#agentAt(point))?.told;
        return told && `${told.name}: ${told.action}`;
      },
    });
    this.node = this.view.node;
    this.node.append(this.#key);
    this.view.setMap(map);

    const reload = () => run.get("/map").then((fresh) => this.view.setMap(fresh), toast);
    let missed = false;
    run.on("change", ({ input }) => REDRAWS_MAP.has(input) && reload());
    run.on("dropped", () => (missed = true));
    run.on("snapshot", () => {
      if (missed || run.status.recorded) reload();
      missed = false;
    });
    run.on("snapshot", () => {
      const { camera } = this.view;
      // On a small screen, begin close enough to tell people apart.
      if (this.#opened || this.crowd.count || !camera.fitted) return;
      this.#opened = true;
      if (camera.width < SMALL_SCREEN && camera.scale < NAMED) camera.zoom(READABLE / camera.scale);
    });
    run.on("snapshot time select", () => {
      this.view.darkness = darknessAt(run.time);
      this.view.redraw();
      if (this.crowd.count) this.#showKey();
    });
    run.on("select", (id) => {
      this.#following &&= id !== null;
      if (id !== null && this.crowd.count && !this.cast.withId(id)) run.post(`/agents/${id}/follow`).catch(toast);
    });
  }

  /** Keep the camera on whoever is selected, until the map is moved. */
  follow() {
    this.#following = true;
    this.view.camera.zoom(Math.max(1, CLOSE / this.view.camera.scale));
    this.view.redraw();
    this.node.scrollIntoView({ block: "nearest" });
  }

  #agentAt(point) {
    const { camera } = this.view;
    const [x, y] = camera.toWorld(...point);
    const reach = Math.max(REACH_PIXELS / camera.scale, 1);
    const distance = ({ at }) => Math.hypot(at[0] - x, at[1] - y);
    const [actor] = this.#shown(camera).filter((each) => distance(each) < reach).sort((a, b) => distance(a) - distance(b));
    return actor?.told.id ?? this.crowd.nearest([x, y], reach);
  }

  /** Seen from afar, a crowd is all points but for the one selected. */
  #shown(camera) {
    const afar = this.crowd.count && camera.scale < NAMED;
    return [...this.cast.actors.values()].filter(({ told }) => !afar || told.id === this.run.selected);
  }

  #draw(ctx, camera) {
    const now = performance.now();
    const elapsed = Math.min(now - this.#drawn, LONGEST_FRAME_MS);
    const chosen = this.cast.withId(this.run.selected);
    const moving = [this.cast, this.crowd, this.bubbles].map((part) => part.advance(elapsed));
    moving.push(this.#following && chosen && chase(camera, chosen.at, elapsed));
    this.#drawn = now;

    const actors = this.#shown(camera).sort((a, b) => (a === chosen) - (b === chosen) || a.at[1] - b.at[1]);
    const radius = Math.min(Math.max(camera.scale * 0.68, 6), 17);
    const pointOf = (actor) => camera.toScreen(...actor.at);
    if (this.crowd.count) this.crowd.draw(ctx, camera, new Set(actors.map(({ told }) => told.id)));
    for (const actor of actors) drawActor(ctx, actor, pointOf(actor), radius, actor === chosen);

    const names = new Space();
    ctx.font = NAME_FONT;
    for (const actor of actors.toReversed().filter((each) => camera.scale >= NAMED || each === chosen)) {
      const [[x, y], width] = [pointOf(actor), ctx.measureText(actor.label).width + 8];
      if (!names.claim(x - width / 2, y + radius, width, 14)) continue;
      drawName(ctx, x, y + radius + 2, actor.label, actor === chosen ? ACCENT : undefined);
    }
    const headOf = (name) => {
      const actor = this.cast.actors.get(name);
      return actor && [pointOf(actor)[0], pointOf(actor)[1] - radius * 1.8];
    };
    this.bubbles.draw(ctx, camera, new Space(), headOf, chosen?.told.name);
    return moving.some(Boolean);
  }

  #showKey() {
    this.#key.hidden = false;
    fill(this.#key, this.crowd.commonest.slice(0, KEY_ENTRIES).map(({ name, colour, members }) =>
      el("div", null, el("i", { style: { background: colour } }), name, el("b", null, count(members.length)))));
  }
}

/** Whether the camera has still to get there. */
function chase(camera, [x, y], elapsed) {
  const share = Math.min(1, elapsed / CHASE_MS);
  if (Math.hypot(x - camera.x, y - camera.y) * camera.scale < 1) return false;
  camera.lookAt(camera.x + (x - camera.x) * share, camera.y + (y - camera.y) * share);
  return true;
}

function drawActor(ctx, actor, [x, y], radius, isChosen) {
  const { name, emoji, mood_emoji: face } = actor.told;
  const walking = actor.steps.length > 0;
  const hop = walking ? Math.abs(Math.sin(((actor.x + actor.y) * Math.PI) / 2)) * radius * 0.2 : 0;
  if (isChosen) {
    drawDisc(ctx, x, y - radius * 0.35, radius * 2, "#fffdf890");
    Object.assign(ctx, { strokeStyle: ACCENT, lineWidth: 2 }).stroke();
  }
  drawPerson(ctx, x, y - hop, radius, name, face || undefined);
  if (!emoji || walking) return;
  drawDisc(ctx, x + radius * 1.2, y - radius * 0.1, radius * 0.85, PAPER);
  drawEmoji(ctx, emoji, x + radius * 1.2, y - radius * 0.1, radius * 1.35);
}
