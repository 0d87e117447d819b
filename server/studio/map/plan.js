// What is on each tile of a map, as GET /map gives it.

export const NONE = -1;
export const Terrain = Object.freeze({ GROUND: 0, WALL: 1, WATER: 2, TREE: 3, STONE: 4, ROAD: 5, BRIDGE: 6, YARD: 7 });
const BLOCKING = { "~": Terrain.WATER, "^": Terrain.TREE, o: Terrain.STONE, ",": Terrain.YARD };
const OPEN = { ":": Terrain.ROAD, ";": Terrain.ROAD, "=": Terrain.BRIDGE };

export const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

export class Plan {
  constructor({ size: [width, height], walls, drawing, names, places, rectangles, metres_per_tile: metresPerTile }) {
    Object.assign(this, { width, height, names, places, rectangles, metresPerTile });
    this.walls = bytesOf(walls);
    this.floors = new Int32Array(width * height).fill(NONE);
    this.objects = this.floors.slice();
    for (const [place, x, y, across, down] of rectangles) {
      const layer = places.is_object[place] ? this.objects : this.floors;
      for (let row = y; row < y + down; row++) layer.fill(place, row * width + x, row * width + x + across);
    }
    this.terrain = new Uint8Array(width * height);
    for (let y = 0; y < height; y++) {
      const drawn = [...(drawing[y] ?? "")];
      for (let x = 0; x < width; x++) this.terrain[y * width + x] = this.#terrainOf(x, y, drawn[x]);
    }
  }

  #terrainOf(x, y, character) {
    const outside = !this.isIndoors(x, y);
    if (this.isWall(x, y)) return (outside && BLOCKING[character]) || Terrain.WALL;
    return (outside && OPEN[character]) || Terrain.GROUND;
  }

  has(x, y) {
    return x >= 0 && y >= 0 && x < this.width && y < this.height;
  }

  isWall(x, y) {
    const tile = y * this.width + x;
    return this.has(x, y) && Boolean(this.walls[tile >> 3] & (0x80 >> (tile & 7)));
  }

  isIndoors(x, y) {
    return this.places.outdoors[this.floorAt(x, y)] === 0;
  }

  terrainAt(x, y) {
    return this.has(x, y) ? this.terrain[y * this.width + x] : NONE;
  }

  floorAt(x, y) {
    return this.has(x, y) ? this.floors[y * this.width + x] : NONE;
  }

  objectAt(x, y) {
    return this.has(x, y) ? this.objects[y * this.width + x] : NONE;
  }

  nameOf(place) {
    return this.names[this.places.name[place]];
  }

  /** Such as "The Inn › taproom › bar", or "". */
  nameAt(x, y) {
    const names = [];
    let place = this.objectAt(x, y) === NONE ? this.floorAt(x, y) : this.objectAt(x, y);
    for (; place !== NONE; place = this.places.parent[place]) names.unshift(this.nameOf(place));
    return names.join(" › ");
  }
}
