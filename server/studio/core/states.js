// What stands in for content that is not there, and passing notices.

import { el } from "./dom.js";

const TOAST_MS = 6000;

export const loading = (words = "Loading…") =>
  el("div", { class: "state loading", role: "status" }, words);

/** `next` says what to do about it, in words or as controls. */
export const empty = (title, ...next) =>
  el("div", { class: "state" }, el("strong", null, title), el("div", null, next));

export const failure = (error, retry) =>
  el("div", { class: "state error", role: "alert" },
    el("strong", null, "That did not work"),
    el("div", null, error.message),
    retry && el("button", { type: "button", onclick: retry }, "Try again"));

/** Show some words, or an error, for a few seconds. */
export function toast(notice) {
  const failed = notice instanceof Error;
  const node = el("div", { class: failed ? "toast error" : "toast" }, failed ? notice.message : notice);
  document.getElementById("toasts").replaceChildren(node);
  setTimeout(() => node.remove(), TOAST_MS);
}
