// Play, pause, step, speed, the clock and, for a recording, its timeline.

import { el, fill, svg } from "../core/dom.js";
import { option } from "./parts.js";
import { timeline } from "./timeline.js";
import { clock, count, darknessAt, day } from "./words.js";

const SPEEDS = [0.5, 1, 2, 4, 15, 60];
const FASTEST = "";
const [PLAY, PAUSE, STEP] = ["M5 2.500v11l9-5.500z", "M3.500 3h3v10h-3zM9.500 3h3v10h-3z", "M3 3v10l7-5zM11 3h2v10h-2z"];
const icon = (d) => svg("svg", { viewBox: "0 0 16 16", width: 16, height: 16, "aria-hidden": true }, svg("path", { d }));

/** `onSeeking(true)` tells that the clock is ahead of the town. */
export function transport(run, onSeeking) {
  const speedChosen = () => (speed.value === FASTEST ? null : Number(speed.value));
  const ended = () => run.status.state === "stopped";

  async function toggle() {
    if (run.playing) return run.order("pause");
    if (ended() && run.status.recorded) await run.order("seek", { tick: run.status.first_tick });
    return ended() ? undefined : run.order("play", { speed: speedChosen() });
  }

  const stepOnce = () => ended() || run.order("step");
  const play = el("button", { type: "button", class: "primary round", "aria-keyshortcuts": "Space", onclick: toggle });
  const step = el("button", { type: "button", class: "round", "aria-label": "Step", title: "One tick (.)", onclick: stepOnce }, icon(STEP));
  const speed = el("select", { "aria-label": "Speed", onchange: () => run.playing && run.order("play", { speed: speedChosen() }) },
    [...new Set([...SPEEDS, run.status.speed ?? 1])].sort((a, b) => a - b).map((ticks) => option(ticks, paceOf(ticks * run.status.seconds_per_tick))),
    option(FASTEST, "Fastest"));
  const [sky, hour, date, ticks] = [el("span", { class: "sky", "aria-hidden": true }), el("time"), el("span"), el("span", { class: "ticks" })];
  let [sought, wasPlaying] = [null, null];

  function showTime() {
    const tick = sought ?? run.tick;
    const time = run.time + (tick - run.tick) * run.status.seconds_per_tick * 1000;
    const darkness = darknessAt(time);
    sky.textContent = darkness === 0 ? "☀️" : darkness < 1 ? "🌅" : "🌙";
    [hour.textContent, date.textContent, ticks.textContent] = [clock(time), day(time), `tick ${count(tick)}`];
  }

  const handle = run.status.recorded && timeline(run, (tick) => {
    sought = tick;
    onSeeking(tick !== null);
    showTime();
  });

  run.on("snapshot time status", showTime);
  run.on("status", () => {
    if (run.playing || wasPlaying === null) speed.value = run.status.speed ?? FASTEST;
    if (run.playing !== wasPlaying) fill(play, icon(run.playing ? PAUSE : PLAY));
    wasPlaying = run.playing;
    play.ariaLabel = run.playing ? "Pause" : "Play";
    play.title = `${play.ariaLabel} (space)`;
    [play.disabled, step.disabled] = [ended() && !run.status.recorded, ended()];
  });

  const node = el("div", { class: "transport" }, play, step, speed,
    el("div", { class: "clock" }, sky, hour, el("span", { class: "date" }, date, ticks)), handle);
  return { node, keys: new Map([[" ", toggle], [".", stepOnce]]) };
}

function paceOf(seconds) {
  const [unit, length] = [["h", 3600], ["min", 60]].find(([, each]) => seconds >= each) ?? ["s", 1];
  return `${count(Number((seconds / length).toFixed(1)))} ${unit} a second`;
}
