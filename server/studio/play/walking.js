// Walking the character by clicks and keys, and its route on the map.

import { drawDisc } from "../map/figures.js";

const WAYS = { KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0] };
/** Keys move a marker, and the walk begins when they have rested this long. */
const REST_MS = 220;
/** Less than for picking, so that one can walk to the tile beside somebody. */
const REACH_PIXELS = 10;
const COLOUR = "#b4502c";

/** `active()` says whether the controls are in view. `onPerson(id)` gets a click on somebody else. */
export function walking(run, stage, character, { active, onPerson }) {
  let [marker, timer] = [null, 0];
  const playing = () => character.agent && active();

  async function walkTo(tile) {
    marker = tile;
    stage.view.redraw();
    if (character.sending) {
      timer = setTimeout(walkTo, REST_MS, tile);
      return;
    }
    if (await character.act("walk", { tile })) stage.follow(character.agent.id, false);
    if (marker === tile) marker = null;
    stage.view.redraw();
  }

  function onKey(event) {
    if (run.closed) return removeEventListener("keydown", onKey);
    const way = WAYS[event.code];
    const typing = event.target.closest("input, select, textarea") || event.ctrlKey || event.metaKey || event.altKey;
    if (!way || typing || !playing()) return undefined;
    const from = marker ?? character.state.route.at(-1) ?? character.agent.position;
    const [to, { plan }] = [from.map((at, axis) => at + way[axis]), stage.view];
    if (!plan.has(...to) || plan.isWall(...to)) return undefined;
    clearTimeout(timer);
    [marker, timer] = [to, setTimeout(walkTo, REST_MS, to)];
    return stage.view.redraw();
  }

  addEventListener("keydown", onKey);
  stage.onPick = (tile, point) => {
    if (!playing()) return false;
    const id = stage.agentAt(point, REACH_PIXELS);
    clearTimeout(timer);
    if (id === undefined || id === character.agent.id) walkTo(tile);
    else onPerson(id);
    return true;
  };
  stage.layers.push((ctx, camera) => {
    const { route } = character.state;
    const middle = ([x, y]) => camera.toScreen(x + 0.5, y + 0.5);
    for (const tile of route) drawDisc(ctx, ...middle(tile), Math.max(1, camera.scale * 0.1), COLOUR);
    const goal = marker ?? route.at(-1);
    if (!goal) return;
    drawDisc(ctx, ...middle(goal), Math.max(5, camera.scale * 0.4), "#fffdf8a0");
    Object.assign(ctx, { strokeStyle: COLOUR, lineWidth: 2 }).stroke();
  });
  character.onChange(() => stage.showOwn(character.agent?.id ?? null, character.state.route));
}
