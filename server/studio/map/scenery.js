// The ground, buildings and furniture, by day and by night.

import { cityColour } from "./city.js";
import { drawDisc, drawEmoji, hashOf } from "./figures.js";
import { lookOf } from "./furniture.js";
import { NONE, Terrain } from "./plan.js";

const [GRASS, PARK, DOORWAY] = ["#c5d8a4", "#b7d093", "#eadbbd"];
const FLOORS = ["#f3e6c9", "#efdcc0", "#f4e3d3", "#e9e2c8", "#f0dfcb"];
const COLOURS = {
  [Terrain.WALL]: "#9a846d",
  [Terrain.WATER]: "#8fc2d4",
  [Terrain.ROAD]: "#e6d7b1",
  [Terrain.BRIDGE]: "#bf9a68",
  [Terrain.YARD]: "#c4c3ae",
};
const [NIGHT, LAMPLIGHT] = ["#0f1a52b4", "#ff9d2e40"];
const [MIST, HAZE] = ["#eef0dc", 0.62];
/** Pixels to a tile from which details, and then emoji, are drawn. */
const [DETAILED, ILLUSTRATED] = [4.5, 11];

export class Scenery {
  #plan;
  #looks;
  #day;
  #night;

  constructor(plan) {
    this.#plan = plan;
    this.#looks = plan.names.map(lookOf);
    const floors = plan.names.map((name) => FLOORS[hashOf(name) % FLOORS.length]);
    this.#day = bitmap(plan, (x, y) => {
      if (plan.metresPerTile) return cityColour(plan, x, y);
      if (!plan.has(x, y)) return colourBeyond(plan, x, y);
      const floor = plan.floorAt(x, y);
      const ground = plan.isIndoors(x, y) ? floors[plan.places.name[floor]] : floor === NONE ? GRASS : PARK;
      return COLOURS[plan.terrainAt(x, y)] ?? (ground === GRASS && isDoorway(plan, x, y) ? DOORWAY : ground);
    });
    this.#night = bitmap(plan, (x, y) => (plan.isIndoors(x, y) && !plan.isWall(x, y) ? LAMPLIGHT : NIGHT));
  }

  /** `darkness` goes from 0 at noon to 1 at night. */
  paint(ctx, camera, darkness) {
    const plan = this.#plan;
    ctx.save();
    ctx.imageSmoothingEnabled = camera.scale < 2;
    cover(ctx, camera, this.#day);
    ctx.imageSmoothingEnabled = true;
    if (camera.scale >= DETAILED) {
      ctx.save();
      ctx.translate(...camera.toScreen(0, 0));
      ctx.scale(camera.scale, camera.scale);
      camera.eachTile((x, y) => this.#furnish(ctx, x, y, camera.scale >= ILLUSTRATED));
      if (!plan.metresPerTile) camera.eachTile((x, y) => DETAILS[plan.terrainAt(x, y)]?.(ctx, plan, x, y));
      ctx.restore();
    } else if (!plan.metresPerTile) {
      // From afar the walls would drown out whoever is drawn on them.
      ctx.globalAlpha = HAZE * Math.min(1, DETAILED / camera.scale - 1);
      bar(ctx, MIST, 0, 0, camera.width, camera.height);
    }
    ctx.globalAlpha = darkness;
    if (darkness > 0) cover(ctx, camera, this.#night);
    ctx.restore();
  }

  #furnish(ctx, x, y, illustrated) {
    const plan = this.#plan;
    const object = plan.objectAt(x, y);
    if (object === NONE) return;
    const { colour, emoji } = this.#looks[plan.places.name[object]];
    // The tiles of one object run together, so only its outer edges are drawn in.
    const [west, north, east, south] = [[-1, 0], [0, -1], [1, 0], [0, 1]].map(([dx, dy]) =>
      plan.objectAt(x + dx, y + dy) === object ? -0.03 : 0.1);
    const corner = (a, b) => (a > 0 && b > 0 ? 0.22 : 0);
    if (colour) {
      ctx.fillStyle = colour;
      ctx.beginPath();
      ctx.roundRect(x + west, y + north, 1 - west - east, 1 - north - south,
        [corner(west, north), corner(north, east), corner(east, south), corner(south, west)]);
      ctx.fill();
    }
    const first = west > 0 && north > 0;
    if (emoji && illustrated && (first || (plan.places.outdoors[object] && (x + y) % 2))) {
      drawEmoji(ctx, emoji, x + 0.5, y + 0.5, 0.8);
    }
  }
}

/** A steady number from 0 to 1 for each tile. */
const noise = (x, y) => Math.abs(Math.sin(x * 12.9898 + y * 78.233) * 43758.5453) % 1;

function bar(ctx, colour, ...box) {
  ctx.fillStyle = colour;
  ctx.fillRect(...box);
}

const DETAILS = {
  [Terrain.GROUND](ctx, plan, x, y) {
    if (noise(x, y) > 0.07 || plan.isIndoors(x, y) || plan.objectAt(x, y) !== NONE) return;
    const flower = noise(y, x) < 0.3;
    drawDisc(ctx, x + 0.3, y + 0.5, 0.09, flower ? "#fffbe8" : "#a5c084");
    drawDisc(ctx, x + 0.6, y + 0.65, 0.07, flower ? "#f2cf6b" : "#a5c084");
  },
  [Terrain.WALL](ctx, plan, x, y) {
    if (plan.terrainAt(x, y + 1) === Terrain.WALL) return;
    bar(ctx, "#7d6853", x, y + 0.7, 1, 0.3);
    bar(ctx, "#2f29221f", x, y + 1, 1, 0.25);
  },
  [Terrain.WATER](ctx, plan, x, y) {
    if (![Terrain.WATER, NONE].includes(plan.terrainAt(x, y - 1))) bar(ctx, "#72a9bf", x, y, 1, 0.22);
    if (noise(x, y) < 0.2) bar(ctx, "#c6e3ec", x + 0.2, y + 0.55, 0.55, 0.09);
  },
  [Terrain.BRIDGE](ctx, plan, x, y) {
    for (const plank of [0, 0.5]) bar(ctx, "#a27e50", x + plank, y, 0.07, 1);
  },
  [Terrain.TREE](ctx, plan, x, y) {
    const radius = 0.6 + noise(x, y) * 0.2;
    drawDisc(ctx, x + 0.6, y + 0.7, radius, "#2f29221f");
    drawDisc(ctx, x + 0.5, y + 0.4, radius, "#5f9457");
    drawDisc(ctx, x + 0.36, y + 0.24, radius * 0.58, "#7aac68");
  },
  [Terrain.STONE](ctx, plan, x, y) {
    drawDisc(ctx, x + 0.5, y + 0.55, 0.52, "#8f8c84");
    drawDisc(ctx, x + 0.45, y + 0.45, 0.36, "#b5b2a9");
  },
};

const isDoorway = (plan, x, y) =>
  [[1, 0], [0, 1]].some(([dx, dy]) =>
    [1, -1].every((way) => plan.terrainAt(x + way * dx, y + way * dy) === Terrain.WALL));

/** Draw a bitmap over the map, with its border stretched to the edges of the view. */
function cover(ctx, camera, image) {
  const [near, far] = [camera.toScreen(0, 0), camera.toScreen(camera.world.width, camera.world.height)];
  const [columns, rows] = [[image.width, camera.width], [image.height, camera.height]].map(([pixels, view], axis) => {
    const [from, to] = [Math.round(near[axis]), Math.round(far[axis])];
    return [[0, 1, 0, from], [1, pixels - 2, from, to - from], [pixels - 1, 1, to, view - to]].filter((span) => span[3] > 0);
  });
  const smooth = ctx.imageSmoothingEnabled;
  for (const [x, across, left, width] of columns) {
    for (const [y, down, top, height] of rows) {
      // Smoothing would smear the map's edge into the border.
      ctx.imageSmoothingEnabled = smooth && x === 1 && y === 1;
      ctx.drawImage(image, x, y, across, down, left, top, width, height);
    }
  }
  ctx.imageSmoothingEnabled = smooth;
}

/** A pixel for each tile, and a border of one more. */
function bitmap(plan, colourAt) {
  const [width, height] = [plan.width + 2, plan.height + 2];
  const image = new ImageData(width, height);
  const pixels = new DataView(image.data.buffer);
  const numbers = {};
  for (let pixel = 0; pixel < width * height; pixel++) {
    const colour = colourAt((pixel % width) - 1, Math.floor(pixel / width) - 1);
    pixels.setUint32(4 * pixel, (numbers[colour] ??= parseInt(colour.slice(1).padEnd(8, "f"), 16)));
  }
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas.transferToImageBitmap();
}

/** Water and roads that reach the edge of the map run on, and an island has sea all round. */
function colourBeyond(plan, x, y) {
  if (plan.terrainAt(0, 0) === Terrain.WATER) return COLOURS[Terrain.WATER];
  const terrain = plan.terrainAt(Math.min(Math.max(x, 0), plan.width - 1), Math.min(Math.max(y, 0), plan.height - 1));
  return terrain === Terrain.WATER || terrain === Terrain.ROAD ? COLOURS[terrain] : GRASS;
}
