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
    // The second click of the double-click that opened it must not answer it.
    const onclick = (event) => event.detail > 1 && event.target === action && event.preventDefault();
    const node = el("dialog", { class: "card ask", "aria-label": title, onclose, onclick },
      el("form", { class: "stack", onsubmit }, el("h2", null, title), content,
        el("div", { class: "row actions" }, button("Cancel", cancel), action)));
    addEventListener("hashchange", cancel);
    document.body.append(node);
    node.showModal();
  });
}

export const confirmed = (title, words, action) =>
  dialog(title, el("p", null, words), el("button", { class: "primary" }, action));
