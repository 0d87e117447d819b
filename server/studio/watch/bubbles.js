// Speech and dice over people's heads. A run can outpace a reader, so each stays long enough to be
// read, and what was said meanwhile is left to the feed.

import { FONT, INK, PAPER, colourOf } from "../map/figures.js";

const [SHORTEST_MS, LETTER_MS, LONGEST_MS, LINGER_MS, FADE_MS] = [1100, 30, 4000, 1500, 150];
const [WIDTH, LINE, PAD, TAIL, MOST_LINES, LONGEST_TEXT] = [168, 15, 7, 7, 4, 300];
/** A bubble whose place is taken tries so many pixels higher. */
const LIFTS = [0, 14, 28, 43, 58];
const PIXELS_FOR_EACH = 110_000;
const [SUCCESS, FAILURE] = [{ paper: "#e9f6dd", edge: "#3a7338" }, { paper: "#fde6e0", edge: "#ad3030" }];
const words = new Intl.Segmenter(undefined, { granularity: "word" });

export class Bubbles {
  /** For each conversation or roller: the bubble that is up, and the next. */
  #slots = new Map();
  #run;

  constructor(run) {
    this.#run = run;
    run.on("snapshot", () => this.#slots.clear());
    run.on("chat_line", ({ conversation, speaker, text }) =>
      this.#add(conversation ?? speaker, { name: speaker, text, paper: PAPER, edge: colourOf(speaker) }));
    run.on("attempt", (attempt) =>
      this.#add(attempt.agent, {
        name: attempt.agent,
        text: `🎲 ${diceOf(attempt)} ${attempt.emoji}`,
        ...(attempt.success ? SUCCESS : FAILURE),
      }));
  }

  #add(key, bubble) {
    this.#slots.set(key, { ...this.#slots.get(key), next: { ...bubble, tick: this.#run.tick + 1, age: 0 } });
  }

  /** Whether any will change without more news. Those of the latest tick stay up. */
  advance(elapsed) {
    let changing = false;
    for (const [key, slot] of this.#slots) {
      const read = ({ age, text }, extra = 0) => age > Math.min(LONGEST_MS, SHORTEST_MS + LETTER_MS * text.length) + extra;
      if (slot.next && (!slot.up || read(slot.up) || !this.#run.playing)) [slot.up, slot.next] = [slot.next, null];
      slot.up.age += elapsed;
      if (!read(slot.up, LINGER_MS)) changing = true;
      else if (slot.up.tick < this.#run.tick && !slot.next) this.#slots.delete(key);
    }
    return changing;
  }

  /** `headOf(name)` is a point on the screen, or nothing. Those of `favourite` have first claim. */
  draw(ctx, camera, space, headOf, favourite) {
    const bubbles = [...this.#slots.values()].map((slot) => slot.up);
    let room = Math.ceil((camera.width * camera.height) / PIXELS_FOR_EACH);
    Object.assign(ctx, { font: `12px ${FONT}`, textAlign: "left", textBaseline: "middle", lineWidth: 1.25 });
    for (const bubble of bubbles.sort((a, b) => (b.name === favourite) - (a.name === favourite))) {
      const head = headOf(bubble.name);
      if (!room || !head || !camera.sees(...head)) continue;
      bubble.lines ??= wrap(ctx, bubble.text);
      bubble.width ??= Math.max(16, ...bubble.lines.map((line) => ctx.measureText(line).width)) + 2 * PAD;
      const [width, height] = [bubble.width, bubble.lines.length * LINE + PAD];
      const lefts = [width / 2, 2 * PAD, width - 2 * PAD].map((shift) => Math.max(2, Math.min(head[0] - shift, camera.width - width - 2)));
      const box = LIFTS.flatMap((lift) => lefts.map((left) => [left, Math.max(2, head[1] - TAIL - height - lift), width, height]))
        .find((each) => space.claim(...each));
      if (!box) continue;
      paint(ctx, bubble, box, head[0]);
      room--;
    }
  }
}

export function diceOf({ roll, modifier, difficulty }) {
  return `${roll}${modifier ? ` ${modifier < 0 ? "−" : "+"} ${Math.abs(modifier)}` : ""} against ${difficulty}`;
}

function paint(ctx, { lines, paper, edge, age }, [left, top, width, height], speakerX) {
  const [tip, bottom] = [Math.max(left + 2 * PAD, Math.min(speakerX, left + width - 2 * PAD)), top + height];
  Object.assign(ctx, { globalAlpha: Math.min(1, age / FADE_MS), fillStyle: paper, strokeStyle: edge });
  for (const outline of [
    () => ctx.roundRect(left, top, width, height, 9),
    () => [[tip - 5, bottom - 1], [tip, bottom + TAIL - 1], [tip + 5, bottom - 1]].forEach((point) => ctx.lineTo(...point)),
  ]) {
    ctx.beginPath();
    outline();
    ctx.fill();
    ctx.stroke();
  }
  ctx.fillStyle = INK;
  lines.forEach((line, index) => ctx.fillText(line, left + PAD, top + PAD / 2 + LINE * (index + 0.55)));
  ctx.globalAlpha = 1;
}

/** By words, which also works in scripts that have no spaces. */
function wrap(ctx, text) {
  const lines = [""];
  const fits = (line) => ctx.measureText(line).width <= WIDTH;
  for (const { segment, isWordLike } of words.segment(text.slice(0, LONGEST_TEXT).replace(/\s+/g, " "))) {
    for (const piece of fits(segment) ? [segment] : segment) {
      const hangs = !isWordLike && fits(lines.at(-1));
      if (!hangs && !fits(lines.at(-1) + piece)) lines.push("");
      lines[lines.length - 1] += piece;
    }
  }
  return lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES - 1), `${lines[MOST_LINES - 1]}…`] : lines;
}
