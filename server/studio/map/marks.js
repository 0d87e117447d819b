// Groups of people picked out by colour, such as those who believe a rumour.

import { PAPER, drawDisc } from "./figures.js";

const UNMARKED = "#a39c8e";

/** In place of its figure, which would hide the colours in a throng. */
export function markActor(ctx, { groups }, id, [x, y], radius) {
  drawDisc(ctx, x, y, radius * 0.8, groups.find(({ ids }) => ids.has(id))?.colour ?? UNMARKED);
  Object.assign(ctx, { strokeStyle: PAPER, lineWidth: 1.5 }).stroke();
}

/** In place of the colours of activities. Those who are marked are drawn last, and larger. */
export function markCrowd(ctx, camera, { groups }, { ids, now, count }) {
  const [left, top] = camera.toScreen(0, 0);
  for (const group of [null, ...groups]) {
    const size = Math.max(2, Math.round(camera.scale * 0.6)) + (group ? 2 : 0);
    ctx.fillStyle = group?.colour ?? UNMARKED;
    for (let row = 0; row < count; row++) {
      if (group && !group.ids.has(ids[row])) continue;
      ctx.fillRect(Math.round(left + now[2 * row] * camera.scale - size / 2), Math.round(top + now[2 * row + 1] * camera.scale - size / 2), size, size);
    }
  }
}
