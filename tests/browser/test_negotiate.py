import json
import re

import pytest
from minded import mind_at
from playwright.sync_api import expect
from served import served

MARKUP = "<img src=x onerror=alert(1)>便宜"


@pytest.fixture
def web(request, workspace, model_server):
    """It has a model if the test asks for one."""
    minds = {"model": mind_at(model_server)} if "model" in request.fixturenames else {}
    with served(workspace, minds=minds) as client:
        yield client


@pytest.fixture
def model(model_server):
    yield model_server
    model_server.reply = None


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.press("Enter")


def field(page, label):
    return page.get_by_label(label, exact=True)


def test_the_example_is_edited_played_browsed_and_deleted(page, web):
    page.goto("/#/negotiate")
    expect(page.get_by_text("No model is configured")).to_be_visible()
    field(page, "purse: value").fill("=lowst + 1")
    expect(field(page, "purse: value")).to_have_accessible_description(re.compile("lowst"))
    press(page, "Start")
    expect(page.get_by_role("textbox", name="Name of variable").nth(2)).to_be_focused()
    for label, value in {"purse: value": "300 to 400 by 50", "Title": MARKUP}.items():
        field(page, label).fill(value)
    field(page, "Episodes").fill("4")
    press(page, "Start")
    expect(page.get_by_text("4 of 4 episodes")).to_be_visible()

    [listed] = web.read("/sim/catalog")
    runs = web.read(f"/sim/results/{listed['id']}")["runs"]
    assert {run["variables"]["purse"] for run in runs} <= {300, 350, 400}
    page.get_by_role("link", name="New negotiation").press("Enter")
    page.get_by_role("link", name=MARKUP).press("Enter")
    page.get_by_role("combobox", name="Episode").select_option("2")
    said = [line["message"] for line in runs[1]["messages"]]
    expect(page.get_by_role("log").locator("p")).to_have_text(said)
    offers = page.get_by_role("img", name="Offers by message")
    prices = [line for line in runs[1]["messages"] if line["price"] is not None]
    expect(offers.locator(".line:not(.dashed) circle")).to_have_count(len(prices))
    expect(page.get_by_role("img", name="Utility by episode").locator("circle")).to_have_count(8)
    bars = page.get_by_role("img", name="Episodes by final_price").locator("title")
    counts = [int(bar.rpartition(" ")[2]) for bar in bars.all_text_contents()]
    assert sum(counts) == sum(run["deal"] for run in runs) > 0
    assert page.locator("main img").count() == 0

    address = page.url
    press(page, "Delete")
    page.get_by_role("dialog").get_by_role("button", name="Delete").press("Enter")
    expect(page.get_by_text("Each one that you start is kept here.")).to_be_visible()
    assert web.read("/sim/catalog") == []
    page.goto(address)
    expect(page.get_by_text("There is no such simulation")).to_be_visible()


def test_a_person_bargains_by_keyboard_and_stops(page, web, refusals):
    refusals.add(422)
    agents = [
        {"name": "Bea", "utility_class": "BuyerAgent", "strategy": {"max_price": 200}},
        {"name": "Sam", "utility_class": "SellerAgent", "strategy": {"target_price": 100}},
    ]
    page.goto("/#/negotiate")
    page.get_by_role("tab", name="Form").press("ArrowRight")
    wrapped = {"config": {"agents": agents, "num_runs": 9}, "num_runs": 2}
    page.get_by_role("textbox", name="JSON").fill(json.dumps(wrapped))
    field(page, "Bea").press("Space")
    press(page, "Start")
    expect(field(page, "Price")).to_be_focused()
    page.keyboard.type("201\n")
    expect(page.get_by_role("form", name="Your move").get_by_role("alert")).to_contain_text("200")
    field(page, "Price").fill("42")
    page.keyboard.press("Tab")
    page.keyboard.type(f"{MARKUP}\n")
    expect(page.get_by_role("log").locator("p").first).to_have_text(MARKUP)
    page.reload()
    page.get_by_role("button", name="Accept").press("Enter")
    expect(page.get_by_text("1 of 2 episodes")).to_be_visible()
    expect(page.get_by_text("you speak first")).to_be_visible()
    press(page, "Stop")
    expect(page.get_by_role("form", name="Your move")).to_be_hidden()
    [listed] = web.read("/sim/catalog")
    [run] = web.read(f"/sim/results/{listed['id']}")["runs"]
    assert (listed["status"], run["deal"], run["messages"][0]["price"]) == ("stopped", True, 42)
    press(page, "Edit a copy")
    expect(field(page, "max_price: number or variable")).to_have_value("200")


def test_a_model_writes_a_config_and_its_lines_stay_text(page, model, refusals):
    refusals.add(424)
    page.goto("/#/negotiate")
    field(page, "Describe a negotiation").fill("Two neighbours and a hedge")
    model.reply = lambda _: "no"
    press(page, "Generate a config")
    expect(page.get_by_role("alert")).to_contain_text("Try again")

    party = {"description": "", "prompt": "Talk.", "side": "neither", "limit": None, "aim": None}
    model.reply = lambda _: {
        "name": "The hedge",
        "agents": [party | {"name": "<b>Bea</b>"}, party | {"name": "Sam"}],
        "termination_condition": "Done",
        "output_variables": [{"name": "mood", "type": "String", "description": ""}],
    }
    press(page, "Generate a config")
    expect(field(page, "Title")).to_have_value("The hedge")

    model.reply = lambda call: with_markup(call.schema)
    field(page, "Episodes").fill("1")
    field(page, "Most messages in an episode").fill("2")
    press(page, "Start")
    expect(page.get_by_text("1 of 1 episode · played by a model")).to_be_visible()
    expect(page.get_by_role("log").locator("p")).to_have_text([MARKUP] * 2)
    expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()
    assert page.locator("main img, main b").count() == 0


def with_markup(schema):
    """A reply that takes the first of each choice, and has markup for each text."""
    return {
        key: part["enum"][0] if "enum" in part else MARKUP
        for key, part in schema["properties"].items()
    }
