// Links and gates, as GET /ways gives them.

import { PAPER, Space, drawDisc, drawEmoji, drawName } from "./figures.js";

const LINK = "#5b4b9e";
const GATES = { open: ["#3f7d3a", "🔓", "open"], some: ["#b57d12", "🔑", "open to some"], shut: ["#ad3030", "🔒", "shut"] };
/** With more links than this, only those with an end in view are drawn, and they get no labels. */
const FEW_LINKS = 60;
const [MOST_LINKS, LABELLED] = [1500, 8];

export class Ways {
  constructor({ links, gates } = { links: [], gates: [] }) {
    const keys = new Set(links.map((link) => String(link.slice(0, 4))));
    const all = links.map(([x, y, toX, toY, minutes, gate]) =>
      ({ from: [x, y], to: [toX, toY], minutes, gate: gates[gate], oneWay: !keys.has(String([toX, toY, x, y])) }));
    this.links = all.filter(({ from, to, oneWay }) => oneWay || (from[0] - to[0] || from[1] - to[1]) < 0);
    this.gates = gates;
  }

  describe([x, y]) {
    const gate = this.gates.find(({ rectangles }) => rectangles.some(([left, top, width, height]) => x >= left && x < left + width && y >= top && y < top + height));
    const link = this.links.find(({ from, to }) => [from, to].some((end) => end[0] === x && end[1] === y));
    const own = gate ?? link?.gate;
    return [link && `A ${link.oneWay ? "one-way " : ""}link of ${minutesOf(link)}`, own && `${own.name}: ${GATES[own.state][2]}`]
      .filter(Boolean).join(" · ");
  }

  draw(ctx, camera) {
    const { scale } = camera;
    const size = Math.min(Math.max(scale * 0.8, 13), 22);
    for (const { state, rectangles } of this.gates) {
      const [colour, emoji] = GATES[state];
      Object.assign(ctx, { fillStyle: `${colour}38`, strokeStyle: colour, lineWidth: 1.5 });
      const boxes = rectangles.map(([x, y, width, height]) => [...camera.toScreen(x, y), width * scale, height * scale]);
      for (const box of boxes) [ctx.fillRect, ctx.strokeRect].forEach((paint) => paint.apply(ctx, box));
      if (boxes.length) drawEmoji(ctx, emoji, boxes[0][0] + boxes[0][2] / 2, boxes[0][1] + boxes[0][3] / 2, size);
    }
    const [few, labels] = [this.links.length <= FEW_LINKS, new Space()];
    let drawn = 0;
    for (const link of this.links) {
      const [from, to] = [link.from, link.to].map(([x, y]) => camera.toScreen(x + 0.5, y + 0.5));
      if (!few && !camera.sees(...from) && !camera.sees(...to)) continue;
      if (++drawn > MOST_LINKS) break;
      const colour = link.gate ? GATES[link.gate.state][0] : LINK;
      // It bends, so that it is not taken for a road.
      const bend = [(to[1] - from[1]) / 6, (from[0] - to[0]) / 6];
      const beside = (share) => from.map((at, axis) => (at + to[axis]) / 2 + bend[axis] * share);
      Object.assign(ctx, { strokeStyle: colour, lineWidth: few ? 2 : 1 }).setLineDash(few ? [5, 4] : []);
      ctx.beginPath();
      ctx.moveTo(...from);
      ctx.quadraticCurveTo(...beside(1), ...to);
      ctx.stroke();
      ctx.setLineDash([]);
      if (!few) continue;
      for (const end of [from, to]) {
        drawDisc(ctx, ...end, size * 0.3, colour);
        if (!link.oneWay || end === from) drawDisc(ctx, ...end, size * 0.17, PAPER);
      }
      const [x, y] = beside(0.5);
      if (scale >= LABELLED && labels.claim(x - 25, y - 7, 50, 14)) drawName(ctx, x, y - 7, minutesOf(link) + (link.oneWay ? ", one way" : ""), colour);
    }
  }
}

const minutesOf = ({ minutes }) => `${Number(minutes.toFixed(1))} min`;
