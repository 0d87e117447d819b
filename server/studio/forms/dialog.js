import { el } from "../core/dom.js";
import { button } from "./groups.js";

/** A modal form. It closes, and gives true, once `submit()` does. Escape and Cancel give false. */
export function dialog(title, content, action, submit = () => true) {
  return new Promise((resolve) => {
    const onsubmit = async (event) => {
      event.preventDefault();
      if (node.ariaBusy) return;
      node.ariaBusy = "true";
      if (await submit()) node.close("done");
      node.ariaBusy = null;
    };
    const cancel = () => node.close();
    const onclose = () => {
      node.remove();
      removeEventListener("hashchange", cancel);
      resolve(node.returnValue === "done");
    };
    const node = el("dialog", { class: "card ask", "aria-label": title, onclose },
      el("form", { class: "stack", onsubmit }, el("h2", null, title), content,
        el("div", { class: "row actions" }, button("Cancel", cancel), action)));
    addEventListener("hashchange", cancel);
    document.body.append(node);
    node.showModal();
  });
}

export const confirmed = (title, words, action) =>
  dialog(title, el("p", null, words), el("button", { class: "primary" }, action));
