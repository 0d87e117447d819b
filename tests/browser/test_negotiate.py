import json
import re

from haggling import sale
from negotiating import field, open_config, press
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>便宜"


def test_the_example_is_edited_played_browsed_and_deleted(page, web):
    page.goto("/#/negotiate")
    expect(page.get_by_text("No model is configured")).to_be_visible()
    field(page, "purse: value").fill("=lowst + 1")
    expect(field(page, "purse: value")).to_have_accessible_description(re.compile("lowst"))
    press(page, "Start")
    expect(field(page, "purse: value")).to_be_focused()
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


def test_a_person_bargains_by_keyboard_and_stops(page, web):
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
    press(page, "Go to episode 2")
    expect(page.get_by_text("You speak first")).to_be_visible()
    press(page, "Stop")
    expect(page.get_by_role("form", name="Your move")).to_be_hidden()
    expect(page.locator(".notice.outcome")).to_contain_text("Deal at")
    [listed] = web.read("/sim/catalog")
    [run] = web.read(f"/sim/results/{listed['id']}")["runs"]
    assert (listed["status"], run["deal"], run["messages"][0]["price"]) == ("stopped", True, 42)
    press(page, "Edit a copy")
    expect(field(page, "max_price: number or variable")).to_have_value("200")
    expect(field(page, "Bea")).to_be_checked()


def test_a_second_speaker_gets_true_words_and_keeps_the_result_in_view(page, web):
    config = sale(9500, 9000, 12000, num_runs=2, seats=["Bea"], max_messages=9)
    config["agents"].reverse()
    open_config(page, web, config)
    said = page.get_by_role("log").locator("p")
    for count, typed in ((1, "8,000"), (3, "8 500"), (5, "8500")):
        expect(said).to_have_count(count)
        field(page, "Price").fill(typed)
        page.get_by_role("button", name="Offer", exact=True).dblclick()
    expect(said).to_have_count(7)
    expect(said.nth(3)).to_have_text("I could give you 8,500 for it.")
    expect(said.nth(5)).to_have_text("I said 8,500, and I meant it.")
    press(page, "Walk away")
    expect(page.get_by_text("Episode 2 waits for your move")).to_be_visible()
    expect(said).to_have_count(8)
    expect(page.locator(".notice.outcome")).to_have_text("No deal")
    expect(page.get_by_text("Sam's limit")).to_be_hidden()
    press(page, "Go to episode 2")
    expect(said).to_have_count(1)


def test_short_episodes_are_counted_aloud_and_a_copy_keeps_the_seed_and_the_lessons(page, web):
    config = sale("purse", num_runs=12, seed=7, min_messages=8, variables={"purse": "600 to 1600"})
    config["agents"][0]["self_improve"] = True
    results = f"/sim/results/{open_config(page, web, config)}"
    expect(page.get_by_text("12 of 12 episodes · played by the rules · seed 7")).to_be_visible()
    valid = [run for run in web.read(results)["runs"] if run["valid"]]
    assert 0 < len(valid) < 12
    expect(page.get_by_text(f"{12 - len(valid)} of 12 episodes are left out")).to_be_visible()
    deals = sum(run["deal"] for run in valid)
    expect(page.get_by_text(f"Deals: {deals} of {len(valid)} that count")).to_be_visible()
    press(page, "Edit what was learned")
    expect(field(page, "Seed")).to_have_value("7")
    curve = web.read(results)["versions"][-1]["curve"]
    expect(field(page, "curve: number or variable")).to_have_value(f"{curve:g}")
    field(page, "Episodes").fill("0")
    expect(page.get_by_role("button", name=re.compile("^Episodes.*at least 1"))).to_be_visible()


def test_issues_are_written_in_the_form_and_bargained_over_in_a_seat(page, web):
    page.goto("/#/negotiate")
    field(page, "What is settled").select_option("Several issues")
    field(page, "Issue").fill("days")
    for name, kind, label, detail in (
        ("paint", "options", "Options, with | between", "red | blue"),
        ("rent", "range", "Range", "1,000 to 2,000 by 500"),
    ):
        press(page, "Add issue")
        page.keyboard.type(name)
        field(page, "Kind").last.select_option(kind)
        field(page, label).fill(detail)
    for agent, points in {"Florist": (2, 5, 0, 10, 0), "Wheelwright": (1.37, 0, 1, 0, 20)}.items():
        keys = (
            "days, each unit",
            "paint, red",
            "paint, blue",
            "rent, at the lowest",
            "rent, at the highest",
        )
        for key, value in zip(keys, points, strict=True):
            field(page, f"{agent}: points for {key}").fill(str(value))
    field(page, "Options, with | between").fill("red | green")
    expect(field(page, "Wheelwright: points for paint, green")).to_have_value("1")
    field(page, "Points with no deal").first.fill("4")
    for label, value in {"Episodes": "2", "Most messages in an episode": "4"}.items():
        field(page, label).fill(value)
    field(page, "Florist").check()
    press(page, "Start")

    seat = page.get_by_role("form", name="Your move")
    expect(seat.get_by_role("status")).to_contain_text("worth 21 to you. No deal is worth 4")
    field(page, "days").fill("0")
    field(page, "rent").fill("2000")
    field(page, "paint").select_option("green")
    press(page, "Offer")
    expect(seat.get_by_role("alert")).to_contain_text("at least 4 points")
    field(page, "days").fill("3")
    field(page, "paint").select_option("red")
    field(page, "rent").fill("1500")
    expect(seat.get_by_role("status")).to_contain_text("worth 16 to you")
    field(page, "What you say").fill("Take it.")
    press(page, "Offer")
    terms = ["days: Florist 3, Wheelwright 0", "paint: red", "rent: 1,500"]
    expect(page.locator(".said").first.locator(".terms span")).to_have_text(terms)
    expect(seat).to_contain_text("On the table, worth 0 to you")
    expect(page.get_by_role("img", name="Worth of each offer to")).to_have_count(1)
    field(page, "rent").fill("2000")
    field(page, "days").fill("2")
    press(page, "Offer")
    expect(page.locator(".notice.outcome")).to_contain_text("Deal")
    expect(page.get_by_role("row", name="Points of Florist")).to_contain_text("9")
    expect(page.get_by_text(re.compile("oints of Wheelwright|oint gain"))).to_have_count(0)

    press(page, "Stop")
    expect(page.get_by_role("row", name="Joint gain")).to_have_text("Joint gain26.37")
    expect(page.get_by_role("row", name="Pareto-optimal")).to_contain_text("Yes")
    # The Nash point gives 11 and 20, and this deal 9 and 21.37.
    expect(page.get_by_role("row", name="Nash")).to_contain_text("2.42")
