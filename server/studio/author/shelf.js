// The worlds that can be opened.

import { get, path } from "../core/api.js";
import { el, fill } from "../core/dom.js";
import { failure, loading, toast } from "../core/states.js";
import { confirmed } from "../forms/dialog.js";
import { button } from "../forms/groups.js";

const KINDS = { bundled: "Open a copy", file: "Scenario file", folder: "A folder: open a copy" };

const tile = (title, detail, onclick) =>
  button([el("strong", null, title), el("small", null, detail)], onclick, { class: "tile" });

const row = (title, content) => el("section", { class: "stack" }, el("h3", null, title), content);
const tiles = (nodes) => el("div", { class: "tiles" }, nodes);

/** `onOpen()` is called when the draft holds the world to be edited. */
export function shelf(draft, onOpen) {
  const body = el("div", { class: "stack shelves" });

  async function open(route) {
    const words = `Your changes to ${draft.file?.name} are not saved.`;
    if (draft.dirty && !(await confirmed("Discard your changes?", words, "Discard"))) return;
    fill(body, loading("Opening…"));
    try {
      const { name, document, revision } = await get(route);
      if (!body.isConnected) return;
      draft.open(document, { name, revision });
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
        .map(({ name, kind }) => tile(name, KINDS[kind], () => open(path`/api/worlds/${name}`)));
      const own = of("file", "folder");
      fill(body,
        row("Begin", tiles([
          draft.document && tile(`Back to ${draft.file.name}`, draft.dirty ? "It has unsaved changes" : "It is still open", onOpen),
          tile("New world", "A hamlet of two, to make your own", () => open("/api/starter")),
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
    el("p", { class: "muted" }, "Say who lives there, what is expected of them and what befalls them. Then try it."),
    body);
}
