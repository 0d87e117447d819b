"""`townsfolk episode --serve` opens an episode of an evaluation."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect
from served import Client

from townsfolk import lab

ERRAND = Path(__file__).parents[2] / "examples" / "errand"


def greedy(prompt):
    move = int(re.search(r"^(\d)\. offer", prompt.text, re.MULTILINE)[1])
    return {"move": move, "package": {"food": 3, "water": 3, "firewood": 3}, "say": "All for me."}


@pytest.fixture
def web(request, tmp_path):
    """The command's own server. `web.page` is the address that it prints."""
    task, player = request.param, greedy
    if task == "errand":
        player = runpy.run_path(ERRAND / "runner.py")["play"]
    tasks = ERRAND / "errand.toml" if task == "errand" else task
    lab.evaluate(player, tasks=tasks, seeds=1, out=tmp_path / "results")
    command = [Path(sys.executable).with_name("townsfolk"), "episode", tmp_path / "results", task]
    with subprocess.Popen(
        [*command, "0", "--serve", "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            said = next(line for line in process.stderr if "Serving at" in line)
            address = re.search(r"http://127.0.0.1:(\d+)\S*", said)
            with Client(int(address[1])) as client:
                client.page = address[0]
                yield client
        finally:
            process.terminate()


@pytest.mark.parametrize("web", ["campsite"], indirect=True)
def test_a_negotiation_opens_with_its_player_and_its_packages(page, web):
    page.goto(web.page)
    expect(page.get_by_text("Sam played by the rules · Robin played by greedy")).to_be_visible()
    own = page.locator(".said").nth(1)
    expect(own).to_contain_text("All for me.")
    expect(own).to_contain_text("food: Sam 0, Robin 3")
    expect(page.get_by_role("img", name="Worth of each offer to")).to_have_count(2)


@pytest.mark.parametrize("web", ["errand"], indirect=True)
def test_a_world_opens_in_watch(page, web):
    page.goto(web.page)
    expect(page.locator(".theatre[data-connected]")).to_be_visible()
    expect(page.get_by_role("heading", name="Tarn")).to_be_visible()
