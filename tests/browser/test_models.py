"""A model that works, refuses, fails or hangs, in each thing that Watch can ask of it."""

import json
import re

import pytest
from minded import mind_at, serving
from playwright.sync_api import expect
from served import lane_document, served
from studio import button, open_run, tab

from benchmarks.model_server import Fault

FINISH = "Let the rules finish this tick"


@pytest.fixture
def model():
    """Each test has its own, so that calls which hang end with it."""
    with serving() as server:
        yield server


@pytest.fixture
def web(workspace, model):
    # Nobody talks unasked, so a conversation can always be started.
    (document := lane_document())["settings"]["approaches_per_hour"] = 0
    (workspace / "lane.json").write_text(json.dumps(document))
    mind = mind_at(model, retries=0, tolerated_fallbacks=1, concurrency=32)
    with served(workspace, mind="model", minds={"model": mind}) as client:
        yield client


def start_trial(page, web):
    page.goto("/#/author")
    page.get_by_role("button", name="lane.json").click()
    button(page, "Trial run").click()
    expect(page.locator(".theatre[data-connected]")).to_be_visible()
    return newest(web)


def newest(web):
    return f"/api/runs/{web.read('/api/runs')[-1]['id']}"


def pause(page):
    button(page, "Pause").click()
    expect(button(page, "Play")).to_be_visible()


def start_talk(page):
    tab(page, "Steer")
    page.get_by_label("Who begins").fill("Ada")
    page.get_by_label("With whom").fill("Bo")
    button(page, "Start talking").click()


def ask(page):
    tab(page, "People")
    page.locator(".person").first.click()
    tab(page, "Ask")
    button(page, "What are you doing?").click()


def fork(page):
    tab(page, "Steer")
    button(page, "Fork here").click()


def expect_tick(page, tick):
    expect(page.locator(".ticks")).to_have_text(f"tick {tick}")


def test_a_model_that_works_is_credited_and_counted(page, web, model):
    run = start_trial(page, web)
    expect(page.get_by_label("Model use")).to_contain_text(re.compile(r"[1-9]\d* model calls"))
    pause(page)
    start_talk(page)
    expect(page.get_by_text("They have begun")).to_be_visible()
    ask(page)
    expect(page.get_by_text("Answered by small")).to_be_visible()
    expect(page.get_by_label("Model use")).to_contain_text(f"{model.calls} model calls")
    tab(page, "Why")
    expect(page.get_by_role("heading", name="by small")).to_be_visible()
    tab(page, "Feed")
    expect(page.locator(".feed .talk").first).to_be_visible()
    expect(page.locator(".stand-in")).to_have_count(0)

    tick = web.read(run)["tick"]
    fork(page)
    button(page, "Run both ahead 1 h").click()
    expect_tick(page, tick + 6)
    expect(page.get_by_label("Model use")).to_contain_text("0 fallbacks")


def test_a_model_that_refuses_pauses_the_run_and_says_why(page, web, model, refusals):
    refusals.update({409, 424})
    model.faults = {Fault.WRONG_KEY: 1}
    start_trial(page, web)
    expect(page.locator(".banner")).to_contain_text("needs a key")
    fork(page)
    expect(page.locator(".toast")).to_contain_text("let the rules finish the tick")
    button(page, FINISH).click()
    expect_tick(page, 1)
    expect(page.locator(".banner")).to_be_hidden()

    ask(page)
    expect(page.get_by_label("Interview").locator(".bad")).to_contain_text("needs a key")
    start_talk(page)
    expect(page.get_by_label("Conversation").locator(".bad")).to_contain_text("could not go on")
    button(page, FINISH).click()
    expect_tick(page, 2)
    fork(page)
    button(page, "Run both ahead 6 h").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile("could not go on.*needs a key"))

    # Once it takes the key, the tick that was half done goes on.
    model.faults, tick = (), web.read(newest(web))["tick"]
    expect(page.locator(".banner")).to_contain_text("Press play")
    button(page, "Step").click()
    expect_tick(page, tick + 1)


def test_the_rules_are_named_where_a_model_fails(page, web, model, refusals):
    refusals.add(424)
    model.faults = {Fault.SERVER_ERROR: 1}
    run = start_trial(page, web)
    expect(page.get_by_label("Model use")).to_contain_text(re.compile(r"[1-9]\d* fallbacks"))
    pause(page)
    start_talk(page)
    expect(page.get_by_text("They have begun")).to_be_visible()
    tab(page, "Feed")
    line = page.locator(".feed .lines p").first
    expect(line).to_contain_text("by the rules")
    page.reload()
    expect(line).to_contain_text("by the rules")
    button(page, "Choices").click()
    expect(page.locator(".feed .choice").first).to_contain_text("by the rules")
    ask(page)
    expect(page.get_by_label("Interview").locator(".bad")).to_contain_text("no usable answer")
    expect(page.locator(".answered")).to_have_count(0)
    tab(page, "Why")
    expect(page.get_by_role("heading", name="by the rules")).to_be_visible()
    expect(page.get_by_text("The rules answered in the model's place")).to_be_visible()

    before = web.read(run)
    fork(page)
    button(page, "Run both ahead 1 h").click()
    expect_tick(page, before["tick"] + 6)
    expect(page.locator(".futures")).to_contain_text("the rules answered")


def test_a_wait_for_a_model_that_hangs_is_shown_and_given_up(page, web, model, refusals):
    refusals.add(409)
    model.faults = {Fault.HANG: 1}
    waiting = page.get_by_role("group", name="Waiting")
    run = start_trial(page, web)
    expect(waiting).to_contain_text("Waiting for the model small")
    fork(page)
    expect(button(page, "Forking…")).to_be_disabled()
    button(waiting, "Stop waiting").click()
    expect(page.get_by_text("fork at tick 1")).to_be_visible()

    button(page, "Run both ahead 24 h").click()
    ahead = page.get_by_role("group", name="Running ahead")
    expect(ahead).to_contain_text("Waiting for the model small")
    button(ahead, "Cancel").click()
    expect(ahead).to_be_hidden()
    assert [each["state"] for each in web.read("/api/runs")] == ["paused", "paused"]

    open_run(page, run)
    ask(page)
    expect(waiting).to_contain_text("Ada's answer")
    button(waiting, "Cancel the question").click()
    expect(page.get_by_text("The question was cancelled")).to_be_visible()
    start_talk(page)
    button(waiting, "Stop waiting").click()
    expect(page.get_by_text("They have begun")).to_be_visible()
    tab(page, "Feed")
    expect(page.locator(".feed .lines p").first).to_contain_text("by the rules")
    expect(waiting).to_be_hidden()
