// Who feels what for whom.

import { el, svg } from "../core/dom.js";
import { colourOf } from "../map/figures.js";
import { live } from "../watch/live.js";
import { note } from "../watch/parts.js";
import { count, signed } from "../watch/words.js";
import { settle } from "./springs.js";

const [MOST_NODES, STRONGEST, MARGIN, NARROWEST, LOWEST] = [50, 100, 52, 520, 440];
const [WARM, COLD, ALLIED] = ["#4f8a3c", "#c23b32", "#e9b949"];

export function graphView(run) {
  const places = new Map();
  const load = async () => {
    const around = run.status.agents > MOST_NODES ? (run.selected ?? (await run.get("/agents", { limit: 1 })).agents[0]?.id) : null;
    return Promise.all([run.get("/graph", { limit: MOST_NODES, around }), run.get("/alliances"), run.selected]);
  };
  const node = live(run, load, ([graph, alliances]) => {
    const { clientWidth, clientHeight } = node.parentNode;
    const size = [Math.max(NARROWEST, clientWidth - 32), Math.max(LOWEST, clientHeight - 100)];
    return [
      el("div", { class: "row spread" }, el("h2", null, "Who feels what for whom"),
        el("div", { class: "legend" }, [["likes", WARM], ["dislikes", COLD], ["allied", ALLIED]].map(([name, colour]) =>
          el("span", null, el("i", { style: { borderColor: colour } }), name)))),
      drawing(run, graph, alliances, places, size),
      note(graph.total > graph.nodes.length
        ? `${graph.nodes.length} of ${count(graph.total)}, nearest by acquaintance. Choose somebody to see their circle.`
        : "Each half of a line shows the feeling of the one at its end. Choose somebody to pick out their ties."),
    ];
  });
  run.on("select", node.refresh);
  return node;
}

function drawing(run, { nodes, edges }, alliances, places, size) {
  const [byId, byName] = ["id", "name"].map((key) => new Map(nodes.map((agent) => [agent[key], agent])));
  settle(places, [...byId.keys()], edges.map(([a, b, feeling]) => [a, b, Math.max(0.02, feeling / STRONGEST) ** 1.5]));
  const spans = [0, 1].map((axis) => nodes.map(({ id }) => places.get(id)[axis])).map((all) => [Math.min(...all), Math.max(...all)]);
  const pointOf = (id) => spans.map(([low, high], axis) =>
    MARGIN + (high > low ? (places.get(id)[axis] - low) / (high - low) : 0.5) * (size[axis] - 2 * MARGIN));
  const faded = (...ids) => byId.has(run.selected) && !ids.includes(run.selected);

  function tie([from, to, feeling]) {
    const [[x1, y1], [x2, y2], strength] = [pointOf(from), pointOf(to), Math.abs(feeling) / STRONGEST];
    return svg("line", {
      x1, y1, x2: (x1 + x2) / 2, y2: (y1 + y2) / 2, stroke: feeling < 0 ? COLD : WARM,
      "stroke-width": 0.75 + 4.5 * strength, opacity: (faded(from, to) ? 0.18 : 1) * Math.min(0.9, 0.25 + strength),
    }, svg("title", null, `${byId.get(from).name} for ${byId.get(to).name}: ${signed(feeling)}`));
  }

  const pact = ({ loyalty, purpose }) =>
    svg("polygon", {
      class: "pact", stroke: ALLIED, fill: ALLIED,
      points: Object.keys(loyalty).filter((name) => byName.has(name)).map((name) => pointOf(byName.get(name).id)).join(" "),
    }, svg("title", null, `Allied to ${purpose}`));

  const person = ({ id, name, mood }) =>
    svg("g", { ...pressable(name, () => run.select(id)), class: id === run.selected ? "node chosen" : "node", transform: `translate(${pointOf(id)})` },
      svg("circle", { r: 15, stroke: colourOf(name) }), svg("text", { class: "face", y: 6 }, mood.emoji), svg("text", { y: 30 }, name));

  return svg("svg", { class: "graph", viewBox: `0 0 ${size.join(" ")}`, role: "group", "aria-label": "Social graph" },
    alliances.map(pact), edges.map(tie), nodes.map(person));
}

/** The props that make a part of a drawing act as a button. */
export const pressable = (name, press) => ({
  role: "button", tabindex: 0, "aria-label": name, "data-key": name, onclick: press,
  onkeydown: (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    press();
  },
});
