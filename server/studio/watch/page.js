// #/watch opens the newest run, #/watch/runs lists them, and #/watch/RUN/VIEW/AGENT is one run.

import { get } from "../core/api.js";
import { el, fill } from "../core/dom.js";
import { empty, loading } from "../core/states.js";
import { tabs } from "../core/tabs.js";
import { banner, modelUse, title } from "./heading.js";
import { listenForKeys } from "./keys.js";
import { linkTo, lobby } from "./lobby.js";
import { sidePanel, VIEWS } from "./panels.js";
import { Run } from "./run.js";
import { Stage } from "./stage.js";
import { transport } from "./transport.js";
import { waitingNotice } from "./waiting.js";

export async function mount(root, [id, view, agent]) {
  fill(root, loading());
  const runs = await get("/api/runs");
  const status = id ? runs.find((run) => run.id === id) : runs.at(-1);
  if (!status) {
    await (id && id !== "runs" ? gone(root) : lobby(root));
    return undefined;
  }
  const run = new Run(status);
  const stage = new Stage(run, await run.get("/map"));
  const controls = transport(run, (seeking) => root.toggleAttribute("data-seeking", seeking));
  const sheet = el("div", { class: "sheet" });
  let shown;

  function remember() {
    const parts = [run.id, shown.toLowerCase(), run.selected].filter((part) => part !== null);
    if (root.isConnected) history.replaceState(null, "", linkTo(...parts));
  }

  const views = tabs("View", Object.keys(VIEWS), (chosen) => {
    [shown, stage.node.hidden, sheet.hidden] = [chosen, Boolean(VIEWS[chosen]), !VIEWS[chosen]];
    fill(sheet, VIEWS[chosen]?.(run));
    remember();
  });
  const side = sidePanel(run, stage, () => {
    views.select("Map");
    stage.follow();
  });
  fill(root,
    el("div", { class: "theatre" },
      el("div", { class: "heading" }, title(run), views.node),
      el("div", { class: "stage" }, stage.node, sheet, banner(run), waitingNotice(run)),
      el("div", { class: "footer" }, controls.node, modelUse(run))),
    side);

  const stopListening = listenForKeys(new Map([...controls.keys, ["Escape", () => run.select(null)]]));

  function close() {
    stopListening();
    stage.view.destroy();
    run.close();
  }

  run.on("snapshot dropped", () => root.firstChild.toggleAttribute("data-connected", run.connected));
  run.on("select", remember);
  run.on("gone", () => {
    close();
    gone(root);
  });
  run.selected = /^\d+$/.test(agent) ? Number(agent) : null;
  views.select(Object.keys(VIEWS).find((name) => name.toLowerCase() === view) ?? "Map");
  run.select(run.selected);
  run.open();
  return close;
}

const gone = (root) =>
  fill(root, empty("This run is no longer there",
    "It was deleted, or the server was started again. If you saved it, you can carry on from the save. ", el("a", { href: linkTo("runs") }, "Choose or start another")));
