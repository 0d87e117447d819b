"""The studio with a real model. It is not in tests/browser, which needs no Ollama."""

import pytest
from haggling import sale
from negotiating import open_config
from playwright.sync_api import expect, sync_playwright
from served import served

import townsfolk as tf
from benchmarks.browser import LAPTOP, launch

pytestmark = pytest.mark.real_model
PATIENCE_SECONDS = 300


def test_a_real_model_negotiates_and_is_credited_with_its_own_lines(ollama, tmp_path):
    provider = tf.connect(ollama.model, kind="ollama", base_url=ollama.url)
    mind = tf.ModelMind(provider, concurrency=1, timeout_seconds=PATIENCE_SECONDS)
    config = sale(num_runs=1, max_messages=2, hard_limits=False)
    with served(tmp_path, minds={"model": mind}) as web, sync_playwright() as playwright:
        page = launch(playwright).new_page(base_url=web.url, viewport=LAPTOP)
        id_ = open_config(page, web, config)
        state = page.get_by_text("1 of 1 episode ·")
        expect(state).to_contain_text(f"the model {ollama.model}", timeout=PATIENCE_SECONDS * 1000)

        [episode] = web.read(f"/sim/results/{id_}")["runs"]
        minds = [line["mind"] for line in episode["messages"]]
        assert "model" in minds
        log = page.get_by_role("log")
        expect(log.locator("p")).to_have_text([line["message"] for line in episode["messages"]])
        expect(log.locator(".chip")).to_have_count(minds.count("rules"))
