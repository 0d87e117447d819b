// The worlds that can be opened.

import { get, path } from "../core/api.js";
import { el, fill } from "../core/dom.js";
import { failure, loading, toast } from "../core/states.js";
import { confirmed } from "../forms/dialog.js";
import { button } from "../forms/groups.js";

const KINDS = { bundled: "Open a copy", file: "Scenario file", folder: "Folder" };
const CITY = /\.(osm|pbf|osm\.bz2|osm\.gz)$/i;
const BLANK = { name: "new world", document: { name: "New world", start: "07:00", map: { size: [30, 20] } }, revision: null };

const tile = (title, detail, onclick, isFaulty) =>
  button([el("strong", null, title), el("small", null, detail)], onclick, { class: isFaulty ? "tile faulty" : "tile" });

const row = (title, content) => el("section", { class: "stack" }, el("h3", null, title), content);
const tiles = (nodes) => el("div", { class: "tiles" }, nodes);

/** `onOpen()` is called when the draft holds the world to be edited. */
export function shelf(draft, onOpen) {
  const body = el("div", { class: "stack shelves" });

  /** With no route, it is a blank map. */
  async function open(route) {
    const words = `Your changes to ${draft.file?.name} are not saved.`;
    if (draft.dirty && !(await confirmed("Discard your changes?", words, "Discard"))) return;
    const waiting = el("div", { class: "stack waiting" }, loading("Opening…"), button("Cancel", list));
    fill(body, waiting);
    try {
      const { name, document, revision, source } = route ? await get(route) : BLANK;
      if (!waiting.isConnected) return;
      draft.open(document, { name, revision, source });
      onOpen();
    } catch (error) {
      toast(error);
      list();
    }
  }

  async function list() {
    fill(body, loading());
    try {
      const worlds = await get("/api/worlds");
      const of = (...kinds) => worlds.filter(({ kind }) => kinds.includes(kind))
        .map(({ name, kind, error }) =>
          tile(name, error ?? (CITY.test(name) ? "OpenStreetMap: open a copy" : KINDS[kind]), () => open(path`/api/worlds/${name}`), error));
      const own = of("file", "folder");
      fill(body,
        row("Begin", tiles([
          draft.document && tile(`Back to ${draft.file.name}`, draft.dirty ? "It has unsaved changes" : "It is still open", onOpen),
          tile("Blank map", "Draw a world from nothing", () => open()),
          tile("Small hamlet", "Two people, to make your own", () => open("/api/starter")),
        ])),
        row("Your workspace", own.length ? tiles(own) : el("p", { class: "muted" }, "No worlds yet. Those that you save will be here.")),
        row("Bundled worlds", tiles(of("bundled"))));
    } catch (error) {
      fill(body, failure(error, list));
    }
  }

  list();
  return el("div", { class: "shelf stack" },
    el("h1", null, "Author a world"),
    el("p", { class: "muted" }, "Draw it, and say who lives there, what is expected of them and what befalls them. Then try it."),
    body);
}
