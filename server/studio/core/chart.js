// Small SVG charts, which take the width of their container.

import { el, svg } from "./dom.js";

export const COLOURS = ["#b4502c", "#2c7a7b", "#c08a1e", "#6b5ca5", "#4f8a3c", "#c2557f", "#3d72b4", "#7a6a58"];
const MARGIN = { left: 40, right: 10, top: 10, bottom: 22 };
const [Y_TICKS, MOST_DOTS] = [4, 30];
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

/**
 * `series` is [{name, points: [[x, y]], colour?, dashed?}]. `marks` is [{x, label}], drawn as
 * upright lines. `low` and `high` widen the y axis.
 */
export function lineChart(series, options = {}) {
  const { formatX = compact, marks = [] } = options;
  const lines = series.map((line, index) => ({
    colour: COLOURS[index % COLOURS.length],
    ...line,
    points: line.points.filter(([, y]) => Number.isFinite(y)),
  }));
  const points = lines.flatMap((line) => line.points);
  const plot = frame(points.map(([, y]) => y), options);
  const [first, last] = extent(points.map(([x]) => x));
  const x = (value) => plot.left + (last > first ? (value - first) / (last - first) : 0.5) * plot.span;
  const ends = last > first ? [[first, "start"], [last, "end"]] : [[first, "middle"]];
  plot.node.append(
    ...ends.map(([at, anchor]) => plot.caption(x(at), formatX(at), anchor)),
    ...marks.filter((mark) => mark.x >= first && mark.x <= last).map((mark) =>
      svg("line", { class: "mark", x1: x(mark.x), x2: x(mark.x), y1: MARGIN.top, y2: plot.bottom },
        svg("title", null, mark.label))),
    ...lines.map(({ name, colour, dashed, points: own }) =>
      svg("g", { class: dashed ? "line dashed" : "line", stroke: colour, fill: colour },
        svg("title", null, name),
        svg("polyline", { points: own.map(([a, b]) => `${x(a)},${plot.y(b)}`).join(" ") }),
        own.length <= MOST_DOTS && own.map(([a, b]) => svg("circle", { cx: x(a), cy: plot.y(b), r: 2 })))),
  );
  return el("figure", { class: "chart" }, plot.node, legend(lines));
}

/** `bars` is [{label, value, colour?}]. */
export function barChart(bars, options = {}) {
  const plot = frame([0, ...bars.map((bar) => bar.value)], options);
  const slot = plot.span / bars.length;
  const widest = Math.max(...bars.map((bar) => String(bar.label).length)) * 6 + 8;
  const labelEvery = Math.ceil(widest / slot);
  bars.forEach(({ label, value, colour = COLOURS[0] }, index) => {
    const [middle, width] = [plot.left + slot * (index + 0.5), Math.min(slot * 0.8, 56)];
    const [top, base] = extent([plot.y(value), plot.y(0)]);
    plot.node.append(svg("rect", { x: middle - width / 2, y: top, width, height: base - top, rx: 2, fill: colour },
      svg("title", null, `${label}: ${(options.formatY ?? compact)(value)}`)));
    if (index % labelEvery === 0) plot.node.append(plot.caption(middle, label, "middle"));
  });
  return el("figure", { class: "chart" }, plot.node);
}

function frame(values, { label, width = 360, height = 170, low, high, formatY = compact }) {
  const ticks = roundTicks(...extent([...values, low, high].filter(Number.isFinite)));
  const [left, span, bottom] = [MARGIN.left, width - MARGIN.left - MARGIN.right, height - MARGIN.bottom];
  const y = (value) => bottom - ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (bottom - MARGIN.top);
  const node = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    ticks.map((tick) => [
      svg("line", { class: "rule", x1: left, x2: left + span, y1: y(tick), y2: y(tick) }),
      svg("text", { x: left - 6, y: y(tick) + 3, "text-anchor": "end" }, formatY(tick)),
    ]));
  const caption = (x, words, anchor) => svg("text", { x, y: height - 6, "text-anchor": anchor }, words);
  return { node, left, span, bottom, y, caption };
}

function extent(values) {
  if (!values.length) return [0, 1];
  return values.reduce(([low, high], v) => [Math.min(low, v), Math.max(high, v)], [Infinity, -Infinity]);
}

function roundTicks(low, high) {
  const rough = (high - low || Math.abs(high) || 1) / Y_TICKS;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 2.5, 5, 10].find((multiple) => multiple * power >= rough);
  const first = Math.floor(low / step);
  const count = Math.max(1, Math.ceil(high / step) - first);
  return Array.from({ length: count + 1 }, (_, index) => (first + index) * step);
}

const legend = (lines) =>
  el("figcaption", { class: "legend" }, lines.filter((line) => line.name).map(({ name, colour, dashed }) =>
    el("span", null, el("i", { class: dashed && "dashed", style: { borderColor: colour } }), name)));
