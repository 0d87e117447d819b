// A map of a real place, in the colours of a street map: its ground, its names and its scale.

import { FONT, Space, drawDisc } from "./figures.js";
import { NONE, Terrain } from "./plan.js";

const COLOURS = {
  [Terrain.WALL]: "#d2c3b2",
  [Terrain.WATER]: "#9fcbe0",
  [Terrain.ROAD]: "#fffefa",
  [Terrain.BRIDGE]: "#f3ead6",
  [Terrain.YARD]: "#ebe6da",
};
const [PARK, ROOM, OUTLINE] = ["#bcdca4", "#f2d9ac", "#b5a38e"];
const SIDES = [[1, 0], [-1, 0], [0, 1], [0, -1]];
/** An address such as "12 High Street", "Aleksanterinkatu 7b" or "High Street 4-6 (2)". */
const ADDRESS = /^(?:\d\S* (?<after>\D{4,}?)|(?<before>\D{4,}?) \d[^(]*)(?: \(\d+\))?$/u;
/** Pixels to a tile from which venues, and then homes, are named. */
const [VENUES, HOMES] = [2.2, 9];
const [MOST_LABELS, HEIGHT, STREET_REACH, LONGEST_SIGHT, ANGLES] = [70, 15, 14, 60, 36];

export function cityColour(plan, x, y) {
  if (!plan.has(x, y)) return COLOURS[Terrain.YARD];
  const terrain = plan.terrainAt(x, y);
  if (terrain === Terrain.GROUND) return plan.isIndoors(x, y) ? ROOM : PARK;
  const outside = ([dx, dy]) => plan.terrainAt(x + dx, y + dy) !== Terrain.WALL && !plan.isIndoors(x + dx, y + dy);
  return terrain === Terrain.WALL && SIDES.some(outside) ? OUTLINE : COLOURS[terrain] ?? PARK;
}

/** The world keeps no names of streets, but its homes have addresses. */
function namesOf(plan) {
  const { parent, outdoors, box } = plan.places;
  const [parks, venues, homes, streets] = [[], [], [], new Map()];
  const lived = new Set(parent);
  box.forEach(([x, y, width, height], place) => {
    if (parent[place] !== NONE || !width) return;
    const label = { name: plan.nameOf(place).replace(/ \(\d+\)$/, ""), at: [x + width / 2, y + height / 2], size: width * height };
    const { after, before } = ADDRESS.exec(label.name)?.groups ?? {};
    const street = after ?? before;
    // What has no name on the map is called by its kind and a number.
    if (/^(park|house|home|building)( \d+)?$/i.test(label.name)) return;
    if (street && !outdoors[place]) streets.set(street, [...(streets.get(street) ?? []), label.at]);
    (outdoors[place] ? parks : street || lived.has(place) ? homes : venues).push(label);
  });
  const named = [...streets].filter(([, doors]) => doors.length > 1).sort(([, a], [, b]) => b.length - a.length);
  return { parks, venues, homes, streets: named.flatMap(([name, doors]) => alongStreet(plan, name, doors)) };
}

/** Near the middle door, the spot from which the road runs furthest in the line of the doors. */
function alongStreet(plan, name, doors) {
  const mean = [0, 1].map((axis) => doors.reduce((sum, door) => sum + door[axis], 0) / doors.length);
  const moment = (a, b) => doors.reduce((sum, door) => sum + (door[a] - mean[a]) * (door[b] - mean[b]), 0);
  const lie = Math.atan2(2 * moment(0, 1), moment(0, 0) - moment(1, 1)) / 2;
  const along = ([x, y]) => x * Math.cos(lie) + y * Math.sin(lie);
  const sorted = doors.toSorted((a, b) => along(a) - along(b));
  if (along(sorted.at(-1)) - along(sorted[0]) < STREET_REACH) return [];
  const door = sorted[sorted.length >> 1];
  let best = null;
  for (let aside = -STREET_REACH; aside <= STREET_REACH; aside++) {
    const at = [door[0] - aside * Math.sin(lie), door[1] + aside * Math.cos(lie)];
    for (let turn = -3; turn <= 3; turn++) {
      const angle = lie + (turn * Math.PI) / ANGLES;
      const score = sight(plan, at, angle) + sight(plan, at, angle + Math.PI) - Math.abs(aside) - Math.abs(turn);
      if (score > (best?.score ?? STREET_REACH)) best = { name, at, angle, score };
    }
  }
  return best ? [best] : [];
}

function sight(plan, [x, y], angle) {
  let steps = 0;
  while (steps < LONGEST_SIGHT && plan.terrainAt(Math.floor(x + steps * Math.cos(angle)), Math.floor(y + steps * Math.sin(angle))) === Terrain.ROAD) steps++;
  return steps;
}

export function paintCityLabels(ctx, camera, plan, atNight) {
  const { parks, streets, venues, homes } = (plan.cityNames ??= namesOf(plan));
  const space = new Space();
  let left = MOST_LABELS;
  Object.assign(ctx, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3, strokeStyle: atNight ? "#1b2347d0" : "#fffefae0" });

  function write(labels, font, ink, dotted) {
    ctx.font = `${font} ${FONT}`;
    for (const { name, at, angle = 0 } of labels) {
      const [x, y] = camera.toScreen(...at);
      if (!left || !camera.sees(x, y)) continue;
      const { width } = ctx.measureText(name);
      const [cos, sin] = [Math.abs(Math.cos(angle)), Math.abs(Math.sin(angle))];
      const [across, down, lift] = [width * cos + HEIGHT * sin + 6, width * sin + HEIGHT * cos, dotted ? 10 : 0];
      if (!space.claim(x - across / 2, y - lift - down / 2, across, down + lift)) continue;
      left--;
      ctx.fillStyle = atNight ? "#fdf3dc" : ink;
      if (dotted) drawDisc(ctx, x, y, 2, ctx.fillStyle);
      ctx.save();
      ctx.translate(x, y - lift);
      ctx.rotate(angle);
      ctx.strokeText(name, 0, 0);
      ctx.fillText(name, 0, 0);
      ctx.restore();
    }
  }

  write(streets, "600 10.5px", "#4d4a45");
  write(parks, "italic 600 11px", "#2f6a2c");
  if (camera.scale >= VENUES) write(venues, "10.5px", "#8a4a1c", true);
  if (camera.scale >= HOMES) write(homes, "10px", "#6f6455", true);
  paintScale(ctx, camera, plan.metresPerTile, atNight);
}

function paintScale(ctx, camera, metresPerTile, atNight) {
  const most = (90 / camera.scale) * metresPerTile;
  const power = 10 ** Math.floor(Math.log10(most));
  const metres = power * [5, 2, 1].find((multiple) => multiple * power <= most);
  const [length, right, words] = [(metres / metresPerTile) * camera.scale, camera.width - 12, metres < 1000 ? `${metres} m` : `${metres / 1000} km`];
  Object.assign(ctx, { font: `11px ${FONT}`, textAlign: "right", fillStyle: atNight ? "#fdf3dc" : "#4d4a45" });
  ctx.fillRect(right - length, 26, length, 2);
  ctx.strokeText(words, right, 17);
  ctx.fillText(words, right, 17);
}
