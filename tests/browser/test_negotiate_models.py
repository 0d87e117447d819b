"""Negotiate with a model that works, refuses, fails and hangs."""

import json

import pytest
from haggling import sale
from minded import KEY, mind_at
from negotiating import field, open_config, press
from playwright.sync_api import expect
from served import served

from benchmarks.model_server import Fault, error
from townsfolk.server import Limits

MARKUP = "<img src=x onerror=alert(1)>便宜"
PARTY = {"description": "", "prompt": "Talk.", "side": "neither", "limit": None, "aim": None}
HEDGE = {
    "name": "The hedge",
    "agents": [PARTY | {"name": "<b>Bea</b>"}, PARTY | {"name": "Sam"}],
    "termination_condition": "Done",
    "output_variables": [{"name": "mood", "type": "String", "description": ""}],
}
#: Each reply, and the cause that the page gives.
USELESS = {
    "its reply was not a move": lambda _: "I refuse",
    "its server failed": lambda _: error(500, "Something broke."),
}


@pytest.fixture
def web(request, workspace, model_server):
    """It has a model if the test asks for one."""
    mind = mind_at(model_server, retries=0, concurrency=1)
    minds = {"model": mind} if "model" in request.fixturenames else {}
    with served(workspace, minds=minds, limits=Limits(slow_seconds=0.2)) as client:
        yield client


@pytest.fixture
def model(model_server):
    yield model_server
    model_server.reply, model_server.faults = None, ()


def with_markup(call):
    """A reply that takes the first of each choice, and has markup for each text."""
    parts = call.schema["properties"].items()
    return {key: part["enum"][0] if "enum" in part else MARKUP for key, part in parts}


def test_a_model_writes_a_config_and_its_lines_stay_text(page, model, refusals):
    refusals.add(424)
    page.goto("/#/negotiate")
    field(page, "Describe a negotiation").fill("Two neighbours and a hedge")
    for model.reply, words in zip(USELESS.values(), ("JSON", "Something broke"), strict=True):
        press(page, "Generate a config")
        expect(page.get_by_role("alert")).to_contain_text(words)
    model.faults = [None] * model.calls + [Fault.HANG]
    press(page, "Generate a config")
    expect(page.get_by_text("Waiting for the model small")).to_be_visible()
    while model.calls < len(model.faults):
        page.evaluate("new Promise(requestAnimationFrame)")
    press(page, "Cancel")
    expect(page.get_by_text("Waiting for the model small")).to_be_hidden()
    model.reply = lambda _: HEDGE
    press(page, "Generate a config")
    expect(field(page, "Title")).to_have_value("The hedge")

    model.reply = with_markup
    field(page, "Episodes").fill("1")
    field(page, "Most messages in an episode").fill("2")
    press(page, "Start")
    expect(page.get_by_text("1 of 1 episode · played by the model small")).to_be_visible()
    expect(page.get_by_role("log").locator("p")).to_have_text([MARKUP] * 2)
    expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()
    assert page.locator("main img, main b").count() == 0


def test_a_useless_model_gets_no_credit_and_a_hanging_one_is_stopped(page, web, model):
    config = sale(num_runs=1, max_messages=4)
    for cause, model.reply in USELESS.items():
        open_config(page, web, config)
        expect(
            page.get_by_text(f"4 lines that the model small was asked for: {cause}")
        ).to_be_visible()
        expect(page.get_by_text("played by the rules, in place of the model small")).to_be_visible()
        expect(page.get_by_role("log").get_by_text("by the rules")).to_have_count(4)
        expect(page.get_by_text("Deals")).to_have_count(0)
    model.faults = [None] * model.calls + [Fault.HANG]
    open_config(page, web, config)
    expect(page.get_by_text("The model small is slow to answer.")).to_be_visible()
    page.get_by_role("button", name="Stop").dblclick()
    expect(page.get_by_text("Nothing was said")).to_be_visible()
    expect(page.get_by_text("slow to answer")).to_be_hidden()
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_a_model_that_only_the_config_names_plays_once_it_is_chosen(
    page, model_server, monkeypatch
):
    monkeypatch.setenv("OPENAI_BASE_URL", model_server.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    before = model_server.calls
    page.goto("/#/negotiate")
    page.get_by_role("tab", name="JSON").click()
    config = sale(model="dear", num_runs=1, max_messages=2)
    page.get_by_role("textbox", name="JSON").fill(json.dumps(config))
    press(page, "Start")
    expect(page.get_by_text("1 of 1 episode · played by the rules ·")).to_be_visible()
    assert model_server.calls == before
    press(page, "Edit a copy")
    page.get_by_role("combobox", name="Played by").select_option("The model dear")
    press(page, "Start")
    expect(page.get_by_text("1 of 1 episode")).to_contain_text("the model dear")
    assert model_server.requests[-1].body["model"] == "dear"
