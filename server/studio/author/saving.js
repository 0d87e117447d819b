// Saving a draft. A file is replaced only if the user has said so, and it is as they last saw it.

import { get, path, put } from "../core/api.js";
import { el } from "../core/dom.js";
import { toast } from "../core/states.js";
import { dialog } from "../forms/dialog.js";
import { asText, input } from "../forms/fields.js";
import { inWords } from "../forms/problems.js";

const CONFLICT = 409;
const SUFFIX = /\.(toml|json)$/i;
const nameFor = (title) => asText(title).toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu)?.join("-") ?? "world";

async function write(draft, name, replaces) {
  const { document } = draft;
  const { revision, source } = await put(path`/api/worlds/${name}`, { document, replaces, source: draft.file.source });
  draft.saved(document, { name, revision, source });
  toast(`Saved ${name} in the workspace.`);
}

/** It asks for a name if the world has no file yet, and asks again if the file has changed since. */
export async function save(draft) {
  const { name, revision } = draft.file;
  if (!revision) return saveAs(draft);
  try {
    return await write(draft, name, revision);
  } catch (error) {
    return error.status === CONFLICT ? saveAs(draft, error) : toast(error);
  }
}

export function saveAs(draft, refusal) {
  const { file } = draft;
  const notice = el("p", { role: "alert" });
  const action = el("button", { class: "primary" });
  // A world that is a folder has no suffix.
  const withSuffix = (name) => (SUFFIX.test(name) || (file.revision && name === file.name) ? name : `${name}.toml`);
  const typed = () => withSuffix(control.value.trim());
  let replaces;

  function show(kind, words, revision) {
    replaces = revision;
    Object.assign(notice, { className: kind, textContent: words });
    action.textContent = revision ? "Replace" : "Save";
  }

  function renamed() {
    if (file.revision && typed() === file.name) show("notice warn", "This changes the file that you opened.", file.revision);
    else show("muted", "An ordinary scenario file, in the server's workspace. End the name in .toml or .json.");
  }

  async function explain(error, name) {
    const [problem] = error.problems;
    if (problem?.field !== "replaces") return show("notice bad", problem ? inWords(problem) : error.message);
    const what = name === file.name ? "has changed since you opened it" : "is already there";
    try {
      const { revision } = await get(path`/api/worlds/${name}`);
      return name === typed() && show("notice warn", `${name} ${what}. Give another name, or replace it.`, revision);
    } catch (failure) {
      return show("notice bad", failure.message);
    }
  }

  async function submit() {
    const name = typed();
    try {
      await write(draft, name, replaces);
      return true;
    } catch (error) {
      await explain(error, name);
      return false;
    }
  }

  const control = input(file.revision ? file.name : `${nameFor(draft.document.name)}.toml`, renamed);
  control.required = true;
  renamed();
  if (refusal) explain(refusal, file.name);
  return dialog("Save the world", [el("label", { class: "field" }, el("span", null, "File name"), control), notice], action, submit);
}
