import { el } from "../core/dom.js";

const TONES = { running: "warn", queued: "warn", complete: "good", failed: "bad", interrupted: "bad" };

export const amount = new Intl.NumberFormat("en", { maximumFractionDigits: 2 }).format;
export const share = new Intl.NumberFormat("en", { style: "percent" }).format;
export const moment = (time) => new Date(time).toLocaleString("en-GB", { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
export const isOver = (status) => !["queued", "running"].includes(status);
export const statusChip = (status) => el("span", { class: `chip ${TONES[status] ?? ""}` }, status);
