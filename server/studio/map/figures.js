// People, names and emoji on a canvas, in pixels.

export const FONT = '-apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Noto Sans", "Liberation Sans", "Noto Color Emoji", sans-serif';
export const [INK, PAPER] = ["#2f2922", "#fffdf8"];
const CLOTHES = ["#c4512d", "#2c7a7b", "#b57d12", "#6b5ca5", "#3f7d3a", "#c2477a", "#356bb3", "#8a5a3b", "#1f5f80", "#94388f"];
const [SIZE_STEP, GLYPH_SHARE] = [1.25, 0.8];
const sprites = new Map();

export const hashOf = (text) => [...text].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) >>> 0, 7);
export const colourOf = (name) => CLOTHES[hashOf(name) % CLOTHES.length];

/** Emoji are slow to draw as text, so each is drawn once, at each of a few sizes, and then copied. */
export function drawEmoji(ctx, emoji, x, y, size) {
  const side = Math.ceil(SIZE_STEP ** Math.ceil(Math.log(size * ctx.getTransform().a) / Math.log(SIZE_STEP)));
  const key = `${side} ${emoji}`;
  if (!sprites.has(key)) {
    const sprite = new OffscreenCanvas(side, side);
    const pen = Object.assign(sprite.getContext("2d"), { font: `${side * GLYPH_SHARE}px ${FONT}`, textAlign: "center" });
    const { actualBoundingBoxAscent: above, actualBoundingBoxDescent: below } = pen.measureText(emoji);
    pen.fillText(emoji, side / 2, (side + above - below) / 2, side);
    sprites.set(key, sprite.transferToImageBitmap());
  }
  ctx.drawImage(sprites.get(key), x - size / 2, y - size / 2, size, size);
}

export function drawDisc(ctx, x, y, radius, colour) {
  ctx.fillStyle = colour;
  ctx.beginPath();
  ctx.arc(x, y, radius, 0, 2 * Math.PI);
  ctx.fill();
}

/** It reaches from 1.7 radii above (x, y) to one below. */
export function drawPerson(ctx, x, y, radius, name, face = "🙂") {
  ctx.fillStyle = "#2f292238";
  ctx.beginPath();
  ctx.ellipse(x, y + radius * 0.9, radius * 0.95, radius * 0.35, 0, 0, 2 * Math.PI);
  ctx.fill();
  Object.assign(ctx, { fillStyle: colourOf(name), strokeStyle: PAPER, lineWidth: 1.25 });
  ctx.beginPath();
  ctx.roundRect(x - radius * 0.75, y - radius * 0.4, radius * 1.5, radius * 1.35, [radius, radius, 3, 3]);
  ctx.fill();
  ctx.stroke();
  drawEmoji(ctx, face, x, y - radius * 0.85, radius * 1.75);
}

export const NAME_FONT = `600 10.5px ${FONT}`;

/** A tag whose top middle is at (x, y). */
export function drawName(ctx, x, y, name, colour = "#2f2922c8") {
  Object.assign(ctx, { font: NAME_FONT, textAlign: "center", textBaseline: "middle", fillStyle: colour });
  const width = ctx.measureText(name).width + 9;
  ctx.beginPath();
  ctx.roundRect(x - width / 2, y, width, 14, 7);
  ctx.fill();
  ctx.fillStyle = PAPER;
  ctx.fillText(name, x, y + 7.5);
}

/** Keeps labels off each other: `claim` takes a box if it is free, and says whether it was. */
export class Space {
  #taken = [];

  claim(left, top, width, height) {
    const clear = this.#taken.every(([x, y, w, h]) => left >= x + w || x >= left + width || top >= y + h || y >= top + height);
    if (clear) this.#taken.push([left, top, width, height]);
    return clear;
  }
}
