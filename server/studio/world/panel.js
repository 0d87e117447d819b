// The World panel: a view for each thing that the world has, and none for what it lacks.

import { el, fill } from "../core/dom.js";
import { assembliesView } from "./assemblies.js";
import { beliefs } from "./beliefs.js";
import { channelsView } from "./channels.js";
import { opinionsView, stocksView } from "./trends.js";

const any = (table) => Object.keys(table).length > 0;

/** `update(features)` gives whether there is anything to show. */
export function worldPanel(run, stage) {
  const views = {
    Stocks: [({ things, variables }) => any(things) || any(variables), stocksView],
    Opinions: [({ topics }) => any(topics), opinionsView],
    Beliefs: [({ stories }) => stories > 0, beliefs(run, stage)],
    Channels: [({ channels }) => any(channels), channelsView],
    Assemblies: [({ assemblies }) => any(assemblies), assembliesView],
  };
  const [bar, body] = [el("div", { class: "row" }), el("div")];
  let [chosen, offered] = [null, ""];

  function update(features) {
    const names = Object.keys(views).filter((name) => views[name][0](features));
    const choose = (name) => {
      chosen = name;
      for (const button of bar.children) button.setAttribute("aria-pressed", button.textContent === name);
      fill(body, views[name][1](run, features));
    };
    if (names.length && String(names) !== offered) {
      fill(bar, names.map((name) => el("button", { type: "button", class: "filter", onclick: () => choose(name) }, name)));
      choose(names.includes(chosen) ? chosen : names[0]);
    }
    offered = String(names);
    return names.length > 0;
  }

  return { node: el("div", { class: "stack world" }, bar, body), update };
}
