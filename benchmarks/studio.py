"""Frames a second on the studio's map while a town plays, beside a canvas that is only cleared.

Chromium is headless and draws without a GPU, on the same cores as the server.
"""

import json
import os
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

import townsfolk as tf
from benchmarks.browser import LAPTOP, launch
from townsfolk.server import create_app
from townsfolk.server.app import LOOPBACK, Server

AGENTS, SECONDS, TICKS_A_SECOND, PATIENCE_MS = 10_000, 8, 4, 300_000
#: Counts the frames in which a canvas was drawn on, so a map that stood still would score nothing.
COUNT_FRAMES = """async (seconds) => {
  const context = CanvasRenderingContext2D.prototype, clear = context.clearRect;
  let drawn = false, frames = 0;
  context.clearRect = function (...box) { drawn = true; clear.apply(this, box); };
  const began = performance.now();
  while (performance.now() - began < 1000 * seconds) {
    await new Promise(requestAnimationFrame);
    frames += drawn;
    drawn = false;
  }
  context.clearRect = clear;
  return 1000 * frames / (performance.now() - began);
}"""
EMPTY_CANVAS = """({width, height}) => {
  const canvas = Object.assign(document.createElement("canvas"), {width, height});
  document.body.append(canvas);
  (function draw() {
    canvas.getContext("2d").clearRect(0, 0, width, height);
    requestAnimationFrame(draw);
  })();
}"""


@contextmanager
def _serving(sim: tf.Simulation) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder, socket.create_server((LOOPBACK, 0)) as listener:
        server = Server(create_app(sim, workspace=folder))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def _tick(page: Page) -> int:
    return int(page.locator(".ticks").inner_text().split()[-1].replace(",", ""))


def measure(agents: int = AGENTS, seconds: float = SECONDS) -> dict[str, Any]:
    """The generated town, and under `cities` each OpenStreetMap file of the corpus."""
    corpus = os.environ.get("TOWNSFOLK_CORPUS")
    files = sorted(Path(corpus).glob("osm/*.osm.pbf")) if corpus else []
    town = _measure("town", agents, seconds)
    return town | {
        "cities": {f.name.partition(".")[0]: _measure(f, agents, seconds) for f in files}
    }


def _measure(world: str | Path, agents: int, seconds: float) -> dict[str, Any]:
    """The whole map is in view, so every agent is drawn in every frame."""
    sim = tf.Simulation(tf.load(world, agents=agents))
    sim.step()
    with _serving(sim) as url, sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport=LAPTOP)
        page.set_default_timeout(PATIENCE_MS)
        page.evaluate(EMPTY_CANVAS, LAPTOP)
        empty = page.evaluate(COUNT_FRAMES, seconds)
        page.goto(url)
        page.locator(".crowd-key").wait_for()
        page.get_by_label("Speed").select_option(str(TICKS_A_SECOND))
        page.get_by_role("button", name="Play", exact=True).click()
        first = _tick(page)
        frames = page.evaluate(COUNT_FRAMES, seconds)
        ticks = _tick(page) - first
    return {
        "agents": agents,
        "frames_a_second": frames,
        "empty_canvas_frames_a_second": empty,
        "ratio": frames / empty,
        "ticks_a_second": ticks / seconds,
    }


if __name__ == "__main__":
    print(json.dumps(measure(), indent=1))
