// The map with everybody on it.

import { el, fill } from "../core/dom.js";
import { keepUp } from "../core/keepup.js";
import { toast } from "../core/states.js";
import { NAME_FONT, PAPER, Space, drawDisc, drawEmoji, drawName, drawPerson } from "../map/figures.js";
import { markActor, markCrowd } from "../map/marks.js";
import { MapView } from "../map/view.js";
import { Ways } from "../map/ways.js";
import { Bubbles } from "./bubbles.js";
import { Cast } from "./cast.js";
import { Crowd } from "./crowd.js";
import { count, darknessAt } from "./words.js";

const ACCENT = "#b4502c";
const [REACH_PIXELS, LONGEST_FRAME_MS, CHASE_MS, KEY_ENTRIES] = [22, 250, 250, 6];
/** Pixels to a tile: from which people have names, at which a small screen begins, and for following. */
const [NAMED, READABLE, CLOSE, CLOSE_IN_CITY] = [6, 9, 22, 10];
const SMALL_SCREEN = 600;
const REDRAWS_MAP = new Set(["SetTiles", "SetPlace", "AddPlace"]);
const CHANGES_WAYS = new Set(["SetTiles", "SetLink", "SetGate"]);

export class Stage {
  /** Each is called with `(ctx, camera)`, and draws under the people. */
  layers = [];
  /** `onPick(tile, id)` may take a click for itself, by giving true. */
  onPick = null;
  #key = el("div", { class: "crowd-key", hidden: true });
  /** The id of whom the camera keeps to. */
  #following = null;
  #own = { id: null, route: [] };
  #asked = new Set();
  #marks = null;
  #ways = new Ways();
  #opened = false;
  #drawn = 0;

  constructor(run, map) {
    // Before the cast hears it.
    run.on("agent", (told) => this.#fillPath(told));
    Object.assign(this, { run, cast: new Cast(run), crowd: new Crowd(run), bubbles: new Bubbles(run) });
    this.view = new MapView({
      label: `Map of ${run.status.world}`,
      overlay: (ctx, camera) => this.#draw(ctx, camera),
      onPick: (tile, point) => this.onPick?.(tile, point) || run.select(this.agentAt(point) ?? null),
      onPan: () => (this.#following = null),
      describe: (point) => {
        const told = this.cast.withId(this.agentAt(point))?.told;
        return told ? `${told.name}: ${told.action}` : this.#ways.describe(this.view.camera.toWorld(...point).map(Math.floor));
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
      this.#showKey();
    });
    run.on("select", (id) => this.#following !== null && this.#following !== this.#own.id && (this.#following = id));
    // A link may name somebody before the first snapshot says whether this is a crowd.
    run.on("snapshot select frame", () => this.#askForDetail());

    // A gate may go by the clock.
    const refresh = keepUp(run, () => run.get("/ways"), (ways) => this.view.redraw((this.#ways = new Ways(ways))), { wanted: () => this.#ways.gates.length });
    run.on("change", ({ input }) => CHANGES_WAYS.has(input) && refresh());
    run.on("snapshot", refresh);
  }

  /** Pick out `{title, groups: [{name, colour, ids}]}`, or with null nobody. */
  mark(marks) {
    this.#marks = marks;
    this.#showKey();
    this.view.redraw();
  }

  /** The user's own character, and the tiles that it is about to walk. */
  showOwn(id, route) {
    // The news of a tick may come after the route that is left of it.
    const old = this.#own.route;
    this.#own = { id, route: !route.length || String(route.at(-1)) === String(old.at(-1)) ? old : route };
    this.#askForDetail();
    this.view.redraw();
  }

  /** The character is moved a tick's walk at a time, so its messages have only the last tile. */
  #fillPath(told) {
    const { id, route } = this.#own;
    if (told.id !== id || !told.path.length) return;
    const reached = told.path.length > 1 ? -1 : route.findIndex((tile) => String(tile) === String(told.coord));
    if (reached >= 0) told.path = route.slice(0, reached + 1);
    this.#own.route = reached >= 0 ? route.slice(reached + 1) : [];
  }

  #askForDetail() {
    for (const id of this.crowd.count ? [this.run.selected, this.#own.id] : []) {
      if (id === null || this.cast.withId(id)) this.#asked.delete(id);
      else if (!this.#asked.has(id)) {
        this.#asked.add(id);
        this.run.post(`/agents/${id}/follow`).catch(toast);
      }
    }
  }

  /** Keep the camera on somebody, until the map is moved. Unless `close`, it does not zoom in. */
  follow(id = this.run.selected, close = true) {
    const { camera } = this.view;
    if (!close && camera.fitted) return;
    this.#following = id;
    if (close) {
      camera.zoom(Math.max(1, (this.view.plan.metresPerTile ? CLOSE_IN_CITY : CLOSE) / camera.scale));
      this.node.scrollIntoView({ block: "nearest" });
    }
    this.view.redraw();
  }

  /** The id of whoever is drawn at a point on the screen, or within `pixels` of it. */
  agentAt(point, pixels = REACH_PIXELS) {
    const { camera } = this.view;
    const [x, y] = camera.toWorld(...point);
    const reach = Math.max(pixels / camera.scale, 1);
    const distance = ({ at }) => Math.hypot(at[0] - x, at[1] - y);
    const [actor] = this.#shown(camera).filter((each) => distance(each) < reach).sort((a, b) => distance(a) - distance(b));
    return actor?.told.id ?? this.crowd.nearest([x, y], reach);
  }

  /** Seen from afar, a crowd is all points but for the one selected. */
  #shown(camera) {
    const afar = this.crowd.count && camera.scale < NAMED;
    return [...this.cast.actors.values()].filter(({ told }) => !afar || told.id === this.run.selected || told.id === this.#own.id);
  }

  #draw(ctx, camera) {
    const now = performance.now();
    const elapsed = Math.min(now - this.#drawn, LONGEST_FRAME_MS);
    const chosen = this.cast.withId(this.run.selected);
    const moving = [this.cast, this.crowd, this.bubbles].map((part) => part.advance(elapsed));
    const followed = this.cast.withId(this.#following);
    moving.push(followed && chase(camera, followed.at, elapsed));
    this.#drawn = now;

    const actors = this.#shown(camera).sort((a, b) => (a === chosen) - (b === chosen) || a.at[1] - b.at[1]);
    const radius = Math.min(Math.max(camera.scale * 0.68, 6), 17);
    const pointOf = (actor) => camera.toScreen(...actor.at);
    const isOwn = (actor) => actor.told.id === this.#own.id;
    this.#ways.draw(ctx, camera);
    for (const layer of this.layers) layer(ctx, camera);
    if (this.crowd.count && this.#marks) markCrowd(ctx, camera, this.#marks, this.crowd);
    else if (this.crowd.count) this.crowd.draw(ctx, camera, new Set(actors.map(({ told }) => told.id)));
    const stands = (actor) => actor === chosen || isOwn(actor);
    for (const actor of actors) {
      if (this.#marks && !stands(actor)) markActor(ctx, this.#marks, actor.told.id, pointOf(actor), radius);
      else drawActor(ctx, actor, pointOf(actor), radius, stands(actor), isOwn(actor));
    }

    const names = new Space();
    ctx.font = NAME_FONT;
    for (const actor of actors.toReversed().filter((each) => (camera.scale >= (this.#marks ? CLOSE : NAMED)) || stands(each))) {
      const [[x, y], width] = [pointOf(actor), ctx.measureText(actor.label).width + 8];
      if (!names.claim(x - width / 2, y + radius, width, 14)) continue;
      drawName(ctx, x, y + radius + 2, actor.label, stands(actor) ? ACCENT : undefined);
    }
    const headOf = (name) => {
      const actor = this.cast.actors.get(name);
      return actor && [pointOf(actor)[0], pointOf(actor)[1] - radius * 1.8];
    };
    this.bubbles.draw(ctx, camera, new Space(), headOf, chosen?.told.name);
    return moving.some(Boolean);
  }

  #showKey() {
    const entries = this.#marks?.groups ?? (this.crowd.count ? this.crowd.commonest.slice(0, KEY_ENTRIES) : []);
    this.#key.hidden = !entries.length;
    fill(this.#key, this.#marks && el("p", null, this.#marks.title), entries.map(({ name, colour, members, ids }) =>
      el("div", null, el("i", { style: { background: colour } }), name, el("b", null, count(ids?.size ?? members.length)))));
  }
}

/** Whether the camera has still to get there. */
function chase(camera, [x, y], elapsed) {
  const share = Math.min(1, elapsed / CHASE_MS);
  if (Math.hypot(x - camera.x, y - camera.y) * camera.scale < 1) return false;
  camera.lookAt(camera.x + (x - camera.x) * share, camera.y + (y - camera.y) * share);
  return true;
}

function drawActor(ctx, actor, [x, y], radius, isChosen, isOwn) {
  const { name, emoji, mood_emoji: face } = actor.told;
  const walking = actor.steps.length > 0;
  const hop = walking ? Math.abs(Math.sin(((actor.x + actor.y) * Math.PI) / 2)) * radius * 0.2 : 0;
  if (isChosen) {
    drawDisc(ctx, x, y - radius * 0.35, radius * 2, "#fffdf890");
    Object.assign(ctx, { strokeStyle: ACCENT, lineWidth: 2 }).stroke();
  }
  drawPerson(ctx, x, y - hop, radius, name, face || undefined);
  if (!emoji || walking || (isOwn && actor.told.activity === "wait")) return;
  drawDisc(ctx, x + radius * 1.2, y - radius * 0.1, radius * 0.85, PAPER);
  drawEmoji(ctx, emoji, x + radius * 1.2, y - radius * 0.1, radius * 1.35);
}
