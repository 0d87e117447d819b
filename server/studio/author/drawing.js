// What each drawing tool does to a scenario. Each takes a document and gives the next one.

import { asList, asTable, freshName } from "../forms/slot.js";

/** The characters that the studio shows as these, and whether each blocks the way. */
const TERRAIN = { Water: ["~", "walls"], Tree: ["^", "walls"], Road: [":", "ground"] };
const USUAL = { walls: "#", ground: ". " };
/** These have a look of their own on the map, so no object gets one. */
const RESERVED = "~^o,:;=";
const LETTERS = "abcdefghijklmnpqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const SPARE_LETTERS_FROM = 0xc0;
const OBJECT_DEPTH = 3;

export const boxOf = ([x, y], [otherX, otherY]) =>
  [Math.min(x, otherX), Math.min(y, otherY), Math.abs(x - otherX) + 1, Math.abs(y - otherY) + 1];

export const tilesIn = ([x, y, width, height]) =>
  Array.from({ length: width * height }, (_, index) => [x + (index % width), y + Math.floor(index / width)]);

/** A map that is read from a file cannot be drawn on. */
export const isDrawable = (document) => Boolean(document.map?.rows || document.map?.size);

const charactersOf = (map, key) => [...(map[key] ?? USUAL[key])];
const rowsOf = ({ rows }) => (typeof rows === "string" ? rows.replace(/^[\r\n]+|[\r\n]+$/g, "").split(/\r?\n/) : asList(rows));

export function sizeOf(map) {
  const rows = rowsOf(map);
  return map.size ?? [Math.max(...rows.map((row) => [...row].length)), rows.length];
}

/** The map's character for walls or for ground. It is given one if it has none. */
function withCharacter(map, key, wanted) {
  const own = charactersOf(map, key);
  const character = wanted ?? own.find((each) => !`${RESERVED} `.includes(each)) ?? USUAL[key][0];
  if (own.includes(character)) return [map, character];
  const other = key === "walls" ? "ground" : "walls";
  if (character in asTable(map.legend) || charactersOf(map, other).includes(character)) {
    throw new Error(`This map already uses “${character}” for something else.`);
  }
  return [{ ...map, [key]: own.join("") + character }, character];
}

function withRows(first, grid) {
  const map = { ...first };
  delete map.size;
  const rows = grid.map((row) => row.join(""));
  if (Array.isArray(map.rows)) return { ...map, rows };
  const [, before, after] = map.rows?.match(/^([\r\n]*)[^]*?([\r\n]*)$/) ?? ["", "", "\n"];
  return { ...map, rows: before + rows.join("\n") + after };
}

/** `pick(old)` gives a tile's new character. Rows that are not drawn on stay as they were written. */
function stamped(first, tiles, pick) {
  const [map, ground] = withCharacter(first, "ground");
  const [width, height] = sizeOf(map);
  const grid = map.size ? Array.from({ length: height }, () => Array(width).fill(ground)) : rowsOf(map).map((row) => [...row]);
  for (const [x, y] of tiles.filter(([across, down]) => across < width && down < height)) {
    while (grid[y].length <= x) grid[y].push(ground);
    grid[y][x] = pick(grid[y][x]);
  }
  return withRows(map, grid);
}

function painted(first, tiles, key, wanted) {
  const [map, character] = withCharacter(first, key, wanted);
  return stamped(map, tiles, () => character);
}

function opened(first, tiles) {
  const [map, ground] = withCharacter(first, "ground");
  return stamped(map, tiles, (old) => (charactersOf(map, "walls").includes(old) ? ground : old));
}

function furnished(map, tiles, name) {
  const legend = asTable(map.legend);
  const taken = [...RESERVED, ...charactersOf(map, "walls"), ...charactersOf(map, "ground"), ...Object.keys(legend)];
  const spare = Array.from(taken, (_, index) => String.fromCodePoint(SPARE_LETTERS_FROM + index));
  const character = Object.keys(legend).find((each) => legend[each] === name)
    ?? [...name.toLowerCase().match(/[a-z]/g) ?? [], ...LETTERS, ...spare].find((each) => !taken.includes(each));
  return stamped({ ...map, legend: { ...legend, [character]: name } }, tiles, () => character);
}

/** The smallest place that holds all of an area. */
export function placeRound(document, area) {
  const holds = ([x, y, width, height]) =>
    x <= area[0] && y <= area[1] && x + width >= area[0] + area[2] && y + height >= area[1] + area[3];
  return asList(document.places).filter((place) => Array.isArray(place?.area) && holds(place.area))
    .sort((a, b) => a.area[2] * a.area[3] - b.area[2] * b.area[3])[0];
}

function withPlace(document, area, name, more) {
  const [places, outer] = [asList(document.places), placeRound(document, area)];
  const address = freshName(outer ? `${outer.address}:${name}` : name, places.map((place) => place?.address));
  const isDeep = address.split(":").length >= OBJECT_DEPTH;
  return { ...document, places: [...places, { address, area, ...(isDeep && { object: false }), ...more }] };
}

/** It gets a door in the middle of its lower wall, or of the upper one at the foot of the map. */
function room(document, area, name) {
  const [x, y, width, height] = area;
  if (width < 3 || height < 3) throw new Error("Drag from corner to corner. A room needs at least 3 by 3 tiles.");
  const inside = [x + 1, y + 1, width - 2, height - 2];
  const door = [x + Math.floor(width / 2), y + height < sizeOf(document.map)[1] ? y + height - 1 : y];
  const edge = tilesIn(area).filter(([across, down]) => across === x || down === y || across === x + width - 1 || down === y + height - 1);
  const map = opened(painted(document.map, edge, "walls"), [...tilesIn(inside), door]);
  return withPlace({ ...document, map }, area, name);
}

const onMap = (change) => (document, tiles, name) => ({ ...document, map: change(document.map, tiles, name) });
const terrain = (tool) => onMap((map, tiles) => painted(map, tiles, TERRAIN[tool][1], TERRAIN[tool][0]));

/** `apply(document, tiles, name)` gets an area in place of tiles if the tool `isBox`. `name` is the usual one, if it takes any. */
export const TOOLS = {
  Move: { hint: "Drag to move the map. Click a person or a place to edit it." },
  Room: { isBox: true, name: "House", apply: room, hint: "Drag from corner to corner. It gets walls and a door." },
  Area: {
    isBox: true, name: "Green", hint: "Drag from corner to corner, for an outdoor place with no walls.",
    apply: (document, area, name) => withPlace(document, area, name, { outdoors: true }),
  },
  Object: { name: "bed", apply: onMap(furnished), hint: "Click inside a place. Its name says what can be done there: a bed, a stove, a toilet." },
  Door: { apply: onMap(opened), hint: "Click a wall to open it." },
  Wall: { apply: onMap((map, tiles) => painted(map, tiles, "walls")), hint: "Click or drag to build." },
  Ground: { apply: onMap((map, tiles) => painted(map, tiles, "ground")), hint: "Click or drag to clear walls and objects." },
  Road: { apply: terrain("Road"), hint: "Click or drag, out of doors." },
  Water: { apply: terrain("Water"), hint: "Click or drag, out of doors. Nobody can cross it." },
  Tree: { apply: terrain("Tree"), hint: "Click or drag, out of doors." },
};

/** It grows or is cut at the right and at the bottom. */
export function resized(document, width, height) {
  if (document.map.size) return { ...document, map: { ...document.map, size: [width, height] } };
  const [map, ground] = withCharacter(document.map, "ground");
  const rows = rowsOf(map).map((row) => [...row]);
  const grid = Array.from({ length: height }, (_, y) => Array.from({ length: width }, (__, x) => rows[y]?.[x] ?? ground));
  return { ...document, map: withRows(map, grid) };
}
