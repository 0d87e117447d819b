"""Playing a character of one's own."""

import re

import pytest
from minded import mind_at, wait_for
from playwright.sync_api import expect
from served import served
from small_world import SIZE, YARD, hamlet, hamlet_document
from studio import button, click_tile, open_run, tab, watch

import townsfolk as tf
from benchmarks.model_server import Fault


def join(page):
    tab(page, "Play")
    page.get_by_label("Your character's name").fill("Sam")
    button(page, "Join").dblclick()
    expect(page.get_by_role("heading", name="Sam")).to_be_visible()


def say(page, words="", act=None, amount=None):
    if act:
        page.get_by_label("With this line").select_option(act)
    if amount:
        page.get_by_label("How many").fill(str(amount))
    page.get_by_label("Your words").fill(words)
    button(page, "Say").click()


def test_a_newcomer_talks_gives_promises_walks_and_votes(page, web, refusals):
    refusals.add(422)
    run = watch(page, web, document=hamlet_document())
    join(page)
    answers, log = page.locator(".chat .theirs"), page.get_by_role("log", name="Your talk")
    page.get_by_role("form", name="Talk").get_by_role("combobox").first.select_option("Bo")
    say(page, "<b>Take</b> these.", "Give something", 30)
    expect(page.get_by_role("alert")).to_contain_text("Sam has only 10")
    say(page, "<b>Take</b> these.", amount=3)
    expect(answers).to_contain_text(["by the rules"])
    expect(log).to_contain_text("<b>Take</b> these.")
    assert web.read(f"{run}/agents/Bo")["holds"] == {"coin": 3}
    say(page, act="Promise something", amount=2)
    expect(answers).to_have_count(2)

    page.reload()
    expect(answers).to_have_count(2)
    tab(page, "You")
    expect(page.locator(".play")).to_contain_text("7 coins")
    expect(page.locator(".play .commitment", has_text="2 coins")).to_contain_text("owes")

    tab(page, "Do")
    page.get_by_label("What should the rent be?").fill("20")
    button(page, "Vote").click()
    expect(page.get_by_text("Your vote is 20.")).to_be_visible()
    assert web.read(f"{run}/changes")[-1]["fields"]["choice"] == 20
    page.get_by_label("Your post").fill("Hello, all.")
    button(page, "Post").click()
    expect(page.get_by_text("Posted.")).to_be_visible()
    posts = web.read(f"{run}/channels/board")["posts"]
    assert [p["mind"] for p in posts if p["post"]["text"] == "Hello, all."][-1] == "input"

    def sam():
        return web.read(f"{run}/agents/Sam")

    button(page, "Show the whole map").click()
    click_tile(page, YARD, SIZE)
    expect(page.get_by_role("alert")).to_contain_text("No way there is open to Sam")
    click_tile(page, (8, 4), SIZE)
    wait_for(lambda: page.evaluate("true") and sam()["position"] == [8, 4])
    page.keyboard.press("w")
    page.keyboard.press("d")
    wait_for(lambda: page.evaluate("true") and sam()["position"] == [9, 3])
    page.locator(".play [data-key=stroll]").click()
    wait_for(lambda: page.evaluate("true") and sam()["activity"] == "stroll")

    button(page, "Leave").click()
    expect(button(page, "Join")).to_be_visible()
    tab(page, "People")
    page.locator(".person", has_text="Ada").click()
    button(page, "Play as").click()
    expect(page.locator(".play").get_by_role("heading", name="Ada")).to_be_visible()


class TestWithAModel:
    @pytest.fixture
    def web(self, workspace, model_server):
        sim = tf.Simulation(hamlet(), minds={"model": mind_at(model_server)})
        sim.submit(tf.SetMind(mind="model", agents="Bo"))
        with served(workspace, sim) as client:
            yield client
        model_server.faults, model_server.reply = (), None

    def test_each_answer_says_who_gave_it_and_a_wait_can_be_cancelled(
        self, page, web, model_server
    ):
        open_run(page, web.read("/api/runs")[0]["id"])
        join(page)
        answers = page.locator(".chat .theirs")
        page.get_by_role("form", name="Talk").get_by_role("combobox").first.select_option("Bo")
        say(page, "Good morning.")
        expect(answers).to_contain_text(["by the model"])

        model_server.reply = lambda _: "I refuse."
        say(page, "How are you?")
        expect(answers.last).to_contain_text("by the rules: the model gave no answer")

        model_server.reply, model_server.faults = None, {Fault.HANG: 1}
        say(page, "Are you there?")
        waiting = page.locator(".chat .pending")
        # This looks at every frame. `expect` looks once a second, and so can miss a second.
        page.wait_for_function(
            "(text) => document.querySelector('.chat .pending').textContent.includes(text)",
            arg="Waiting for the model to answer for Bo… 1 s",
        )
        expect(button(page, "Say")).to_be_disabled()
        button(page, "Cancel").click()
        expect(waiting).to_be_hidden()
        expect(answers.filter(has_text="by the model")).to_have_count(1)


def test_futures_lists_a_character_s_words_and_warns_that_it_is_left_alone(page, web, refusals):
    refusals.add(422)
    run = watch(page, web, document=hamlet_document())
    tab(page, "Play")
    page.get_by_label("Your character's name").fill("ada")
    button(page, "Join").click()
    expect(page.get_by_role("alert")).to_contain_text("called Ada already")
    join(page)
    fork = f"/api/runs/{web.do(f'{run}/fork')['id']}"
    web.do(f"{fork}/player/say", to="Bo", text="Good day.")
    web.do(f"{fork}/step", ticks=2)
    web.do(f"{fork}/player/walk", tile=[8, 4])
    open_run(page, fork, "futures")
    button(page, "Run both ahead 1 h").click()
    expect(page.get_by_text("Sam is your character and does nothing unless told")).to_be_visible()
    expect(page.get_by_role("group", name="Running ahead")).to_be_hidden()
    changes = page.get_by_role("group", name="Changed in the fork").get_by_role("listitem")
    expect(changes).to_have_text([re.compile("Sam said to Bo: “Good day.”")])
