"""The Chromium on PATH, kept off the network."""

import shutil

from playwright.sync_api import Browser, Playwright, ViewportSize

LAPTOP = ViewportSize(width=1366, height=820)
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def launch(playwright: Playwright) -> Browser:
    if not (chromium := shutil.which("chromium")):
        raise FileNotFoundError("chromium is not on PATH: install it with your package manager")
    return playwright.chromium.launch(executable_path=chromium, args=FLAGS)
