// The views of a run, and the panels beside them.

import { el, fill } from "../core/dom.js";
import { keepUp } from "../core/keepup.js";
import { tabs } from "../core/tabs.js";
import { playPanel } from "../play/panel.js";
import { agentPanel } from "../question/agent.js";
import { graphView } from "../question/graph.js";
import { newsView } from "../question/news.js";
import { peopleList } from "../question/people.js";
import { futuresView } from "../steer/futures.js";
import { steerPanel } from "../steer/panel.js";
import { worldPanel } from "../world/panel.js";
import { Feed } from "./feed.js";

export const VIEWS = { Map: null, Society: graphView, News: newsView, Futures: futuresView };

export function sidePanel(run, stage, follow) {
  const people = el("div");
  let features = {};
  const [world, play] = [worldPanel(run, stage), playPanel(run, stage, () => features, () => bar.select("Play"))];
  const panels = { Feed: new Feed(run, stage.cast).node, People: people, Play: play.node, Steer: steerPanel(run), World: world.node };
  const bar = tabs("Panel", Object.keys(panels), (chosen) => {
    for (const [name, panel] of Object.entries(panels)) panel.hidden = name !== chosen;
  });
  const worldTab = Object.assign(bar.node.lastChild, { hidden: true });
  bar.select("Feed");
  // Only news can come to a world later on.
  keepUp(run, () => run.get("/features"), (found) => {
    features = found;
    worldTab.hidden = !world.update(features);
    play.update?.();
  }, { wanted: () => !features.stories, restMs: 2000 });
  run.on("select", (id) => {
    const hadFocus = node.contains(document.activeElement);
    fill(people, id === null ? peopleList(run) : agentPanel(run, id, follow, play.offerFor));
    if (id !== null) {
      bar.select("People");
      people.querySelector(".tabs").scrollIntoView({ block: "nearest" });
    }
    if (hadFocus && !people.hidden) people.querySelector("button, input").focus({ preventScroll: true });
  });
  const node = el("aside", { class: "side" }, bar.node, el("div", { class: "panels" }, Object.values(panels)));
  return node;
}
