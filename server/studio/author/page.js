// Author: the shelf of worlds, or the editor of the one that is open.

import { fill } from "../core/dom.js";
import { failure, loading } from "../core/states.js";
import { Draft } from "../forms/draft.js";
import { Editor } from "./editor.js";
import { loadSchema } from "./schema.js";
import { shelf } from "./shelf.js";

const draft = new Draft("world");

export function mount(root) {
  let editor;
  let isOpen = true;

  function edit() {
    editor = new Editor(draft, browse);
    fill(root, editor.node);
    editor.node.querySelector("[aria-selected=true]").focus();
  }

  function browse() {
    editor?.close();
    editor = undefined;
    fill(root, shelf(draft, edit));
  }

  function begin() {
    fill(root, loading("Fetching the forms…"));
    loadSchema().then(() => isOpen && (draft.document ? edit : browse)(), (error) => isOpen && fill(root, failure(error, begin)));
  }

  begin();
  return () => {
    isOpen = false;
    editor?.close();
  };
}
