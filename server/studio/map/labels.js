// The names of places: more of them, the closer the camera is.

import { paintCityLabels } from "./city.js";
import { FONT, Space } from "./figures.js";
import { NONE } from "./plan.js";

const MOST_LABELS = 140;
/** Pixels to a tile from which rooms, and then objects, are named. */
const [ROOMS, OBJECTS] = [20, 40];
const [NARROWEST, HEIGHT] = [36, 15];

export const paintLabels = (ctx, camera, plan, atNight) =>
  (plan.metresPerTile ? paintCityLabels : paintPlaceLabels)(ctx, camera, plan, atNight);

function paintPlaceLabels(ctx, camera, plan, atNight) {
  const { parent, is_object: isObject, outdoors, box } = plan.places;
  const [sectors, inner] = [[], []];
  box.forEach(([x, y, width, height], place) => {
    const isSector = parent[place] === NONE && !isObject[place];
    const named = isSector ? width * camera.scale >= NARROWEST : camera.scale >= (isObject[place] ? OBJECTS : ROOMS);
    if (!named || !width) return;
    const [left, top] = camera.toScreen(x + width / 2, isSector ? y : y + height - 0.15);
    const lift = isSector && outdoors[place] ? -HEIGHT / 4 : HEIGHT / 2;
    if (camera.sees(left, top, NARROWEST)) (isSector ? sectors : inner).push([place, left, top - lift]);
  });

  const space = new Space();
  function write(labels, font, ink, halo) {
    Object.assign(ctx, { font, fillStyle: ink, strokeStyle: halo });
    for (const [place, left, top] of labels.length > MOST_LABELS ? [] : labels) {
      const name = plan.nameOf(place);
      const { width } = ctx.measureText(name);
      if (!space.claim(left - width / 2 - 2, top - HEIGHT / 2, width + 4, HEIGHT)) continue;
      ctx.strokeText(name, left, top);
      ctx.fillText(name, left, top);
    }
  }

  Object.assign(ctx, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3 });
  const size = camera.scale < ROOMS / 2 ? 10 : camera.scale < ROOMS ? 11.5 : 13;
  write(sectors, `600 ${size}px ${FONT}`, ...(atNight ? ["#fdf3dc", "#1b2347c0"] : ["#4a3c2c", "#fbf8ead0"]));
  write(inner, `10.5px ${FONT}`, "#6f5c45", "#fbf4e4b0");
}
