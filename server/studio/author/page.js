// Author: the shelf of worlds, or the editor of the one that is open.

import { fill } from "../core/dom.js";
import { Draft } from "../forms/draft.js";
import { Editor } from "./editor.js";
import { shelf } from "./shelf.js";

const draft = new Draft("world");

export function mount(root) {
  let editor;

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

  if (draft.document) edit();
  else browse();
  return () => editor?.close();
}
