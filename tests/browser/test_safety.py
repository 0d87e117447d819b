import random

import pytest
from minded import mind_at
from playwright.sync_api import expect
from recorded import lane
from served import served
from studio import button, open_run, tab

import townsfolk as tf
from benchmarks.model_replies import draw

NAME = "<img src=x>Al/1"
MEMORY = "<script>alert(1)</script> & <marquee>news</marquee>"
LINE = '<img src=x onerror="alert(2)"><marquee>hello</marquee>'
TOKEN = "t0ken-0123456789abcdef"


@pytest.fixture
def web(workspace, model_server):
    """With a token, and a run whose model speaks in markup."""
    model_server.reply = say_markup
    sim = tf.Simulation(lane([NAME, "Bo"]), mind=mind_at(model_server))
    with served(workspace, sim, token=TOKEN) as client:
        client.headers["authorization"] = f"Bearer {TOKEN}"
        yield client
    model_server.reply = None


def say_markup(call):
    """Any answer that fits, with markup wherever the words are free."""
    free = [
        name
        for name, field in call.schema["properties"].items()
        if field.get("type") == "string" and "enum" not in field
    ]
    return draw(call.schema, random.Random(0)) | dict.fromkeys(free, LINE)


def test_markup_stays_text_behind_a_token(page, web):
    run = f"/api/runs/{web.read('/api/runs')[0]['id']}"
    page.goto(f"/?token={TOKEN}")
    open_run(page, run, "map/0")

    def shows(where, text):
        expect(where).to_contain_text(text)
        assert page.locator("main :is(img, script, marquee)").count() == 0

    shows(page.locator(".agent .identity"), NAME)
    web.do(f"{run}/story", id="<b>/1", text=MEMORY, targets=[NAME])
    web.do(f"{run}/conversations", agents=[NAME, "Bo"])
    use = web.do(f"{run}/step", ticks=2)["model"]
    assert use["calls"] > 0
    shows(page.get_by_label("Model use"), f"{use['calls']} model calls · {use['tokens']:,} tokens")
    tab(page, "Memories")
    shows(page.get_by_role("list", name="Memories"), MEMORY)
    tab(page, "Why")
    shows(page.get_by_role("tabpanel"), NAME)
    tab(page, "Ask")
    button(page, "What are you doing?").click()
    shows(page.locator(".answered"), LINE)
    tab(page, "Feed")
    shows(page.locator(".feed .talk").first, f"{NAME} {LINE}")
    tab(page, "Society")
    shows(page.get_by_label("Social graph"), NAME)
    tab(page, "News")
    shows(page.locator(".sheet"), MEMORY)
    shows(page.get_by_label("Who told whom"), NAME)
