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
/** What has no name of its own is called "12 High Street", "Office at 12 High Street" or "Park on High Street". */
const ADDRESS = /^(?:(?:[A-Z][a-z]+ at )?\d\S* |(?:House|Park|Office|Works|School|Shop|Cafe|Restaurant|Pub|Library|Gym) on )(?<street>\D{4,})$/u;
/** Pixels to a tile from which streets, then venues, and then addresses, are named. */
const [STREETS, VENUES, ADDRESSES] = [0.55, 2.2, 9];
const [MOST_LABELS, HEIGHT, STREET_REACH, LONGEST_SIGHT, ANGLES] = [90, 15, 14, 50, 36];
/** The least pixels between two labels of one name. */
const REPEAT = 320;
const SURE_DOORS = 6;

export function cityColour(plan, x, y) {
  if (!plan.has(x, y)) return COLOURS[Terrain.YARD];
  const terrain = plan.terrainAt(x, y);
  if (terrain === Terrain.GROUND) return plan.isIndoors(x, y) ? ROOM : PARK;
  const outside = ([dx, dy]) => plan.terrainAt(x + dx, y + dy) !== Terrain.WALL && !plan.isIndoors(x + dx, y + dy);
  return terrain === Terrain.WALL && SIDES.some(outside) ? OUTLINE : COLOURS[terrain] ?? PARK;
}

/** The world keeps no names of streets, but its places have addresses. */
function namesOf(plan) {
  const { parent, outdoors, box } = plan.places;
  const [parks, venues, addressed, streets, numbered] = [[], [], [], new Map(), new Set()];
  box.forEach(([x, y, width, height], place) => {
    if (parent[place] !== NONE || !width) return;
    const label = { name: plan.nameOf(place).replace(/ \(\d+\)$/, ""), at: [x + width / 2, y + height / 2] };
    const street = ADDRESS.exec(label.name)?.groups.street;
    if (street && !outdoors[place]) streets.set(street, [...(streets.get(street) ?? []), label.at]);
    if (/\d/.test(label.name)) numbered.add(street);
    if (!street) (outdoors[place] ? parks : venues).push(label);
    else if (!outdoors[place]) addressed.push(label);
  });
  // A place without a number is called after the nearest way, which may be a tunnel or a passage.
  const named = [...streets].filter(([name, doors]) => doors.length >= (numbered.has(name) ? 2 : SURE_DOORS)).sort(([, a], [, b]) => b.length - a.length);
  return { parks, venues, addressed, streets: named.flatMap(([name, doors]) => alongStreet(plan, name, doors)) };
}

/** Spots for a street's name, the middle one first. A street is taken to run in the line of its doors. */
function alongStreet(plan, name, doors) {
  const mean = [0, 1].map((axis) => doors.reduce((sum, door) => sum + door[axis], 0) / doors.length);
  const moment = (a, b) => doors.reduce((sum, door) => sum + (door[a] - mean[a]) * (door[b] - mean[b]), 0);
  const lie = Math.atan2(2 * moment(0, 1), moment(0, 0) - moment(1, 1)) / 2;
  const along = ([x, y]) => (x - mean[0]) * Math.cos(lie) + (y - mean[1]) * Math.sin(lie);
  const ends = doors.map(along);
  if (Math.max(...ends) - Math.min(...ends) < 2 * STREET_REACH) return [];
  const apart = new Map(doors.map((door) => [Math.round(along(door) / LONGEST_SIGHT), door]));
  return [...apart].sort(([a], [b]) => Math.abs(a) - Math.abs(b)).flatMap(([, door]) => onRoad(plan, name, door, lie));
}

/** Near a door, the spot from which the road runs furthest at about the angle `lie`. */
function onRoad(plan, name, door, lie) {
  let best = null;
  for (let aside = -STREET_REACH; aside <= STREET_REACH; aside++) {
    const at = [door[0] - aside * Math.sin(lie), door[1] + aside * Math.cos(lie)];
    for (let turn = -3; turn <= 3; turn++) {
      const angle = lie + (turn * Math.PI) / ANGLES;
      const score = sight(plan, at, angle) + sight(plan, at, angle + Math.PI) - Math.abs(aside) - 3 * Math.abs(turn);
      if (score > (best?.score ?? 2 * STREET_REACH)) best = { name, at, angle, score };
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
  const { parks, streets, venues, addressed } = (plan.cityNames ??= namesOf(plan));
  const [space, written] = [new Space(), []];
  Object.assign(ctx, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3, strokeStyle: atNight ? "#1b2347d0" : "#fffefae0" });

  function write(labels, font, ink, dotted) {
    ctx.font = `${font} ${FONT}`;
    for (const { name, at, angle = 0 } of labels) {
      const [x, y] = camera.toScreen(...at);
      if (written.length >= MOST_LABELS || !camera.sees(x, y)) continue;
      if (written.some(([other, a, b]) => other === name && Math.hypot(a - x, b - y) < REPEAT)) continue;
      const { width } = ctx.measureText(name);
      const [cos, sin] = [Math.abs(Math.cos(angle)), Math.abs(Math.sin(angle))];
      const [across, down, lift] = [width * cos + HEIGHT * sin + 6, width * sin + HEIGHT * cos, dotted ? 10 : 0];
      if (!space.claim(x - across / 2, y - lift - down / 2, across, down + lift)) continue;
      written.push([name, x, y]);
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

  write(parks, "italic 600 11px", "#2f6a2c");
  if (camera.scale >= STREETS) write(streets, "600 10.5px", "#4d4a45");
  if (camera.scale >= VENUES) write(venues, "10.5px", "#8a4a1c", true);
  if (camera.scale >= ADDRESSES) write(addressed, "10px", "#6f6455", true);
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
