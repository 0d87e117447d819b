import pytest
from playwright.sync_api import expect, sync_playwright
from recorded import lane
from served import served
from studio import button, open_run, tab

import townsfolk as tf
from benchmarks.browser import LAPTOP, launch

pytestmark = pytest.mark.real_model

PATIENCE_MS = 300_000


def test_a_real_model_says_why_and_is_interviewed_in_the_studio(ollama, tmp_path):
    provider = tf.connect(ollama.model, kind="ollama", base_url=ollama.url)
    mind = tf.ModelMind(provider, concurrency=1, timeout_seconds=300, memories=2)
    sim = tf.Simulation(lane(["Ada"]), mind=mind)
    with served(tmp_path, sim) as web, sync_playwright() as playwright:
        page = launch(playwright).new_page(base_url=web.url, viewport=LAPTOP)
        run = f"/api/runs/{web.read('/api/runs')[0]['id']}"
        open_run(page, run, "map/0")
        button(page, "Step").click()
        expect(page.locator(".ticks")).to_have_text("tick 1", timeout=PATIENCE_MS)
        tab(page, "Why")
        exchange = web.read(f"{run}/agents/Ada/why")["decision"]["exchange"]
        assert not exchange["fallback"]
        expect(page.get_by_role("heading", name=f"by {ollama.model}")).to_be_visible()
        expect(page.get_by_role("tabpanel").locator(".currently")).to_have_text(exchange["reason"])

        before = web.read(run)["model"]["calls"]
        tab(page, "Ask")
        button(page, "What are you doing?").click()
        expect(page.get_by_text(f"Answered by {ollama.model}")).to_be_visible(timeout=PATIENCE_MS)
        expect(page.locator(".answered")).not_to_be_empty()
        calls = web.read(run)["model"]["calls"]
        assert calls > before
        expect(page.get_by_label("Model use")).to_contain_text(f"{calls} model calls")
