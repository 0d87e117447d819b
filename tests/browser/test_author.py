import re
import tomllib

from playwright.sync_api import expect
from studio import MARGIN, WIDEST_FIT

import townsfolk as tf

MARKUP = "<img src=x onerror=alert(1)>阿伊"
CLERK = """# An office.
map.size = [3, 3]

[roles.clerk]
duty = { hours = ["09:00", "17:00"], activity = "work", responsibilities = ["Files"] }

[[agents]]
name = "Ada"  # The only one.
role = "clerk"
at = [1, 1]
"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.press("Enter")


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def type_in(scope, values):
    for label, value in values.items():
        scope.get_by_label(label, exact=True).first.fill(value)


def type_on(page, *values):
    """From the control that has the focus onward."""
    for value in values:
        page.keyboard.type(value)
        page.keyboard.press("Tab")


def open_world(page, name):
    page.goto("/#/author")
    page.get_by_role("button", name=name).press("Enter")
    expect(page.get_by_text("Ready to run")).to_be_visible()


def save(page, name, action="Save"):
    # A closed dialog leaves the page a moment later.
    expect(page.locator("dialog")).to_have_count(0)
    press(page, "Save as…")
    page.get_by_label("File name").fill(name)
    page.get_by_role("dialog").get_by_role("button", name=action).press("Enter")


def add(page, section, noun, name=None):
    tab(page, section)
    press(page, f"Add {noun}")
    if name:
        type_on(page, name)


def pick(scope, label, *names):
    for name in names:
        scope.get_by_role("combobox", name=label, exact=True).first.fill(name)
        scope.get_by_role("combobox", name=label, exact=True).first.press("Enter")


def point_of(page, tile, size):
    (chart := page.get_by_role("application", name="Map")).scroll_into_view_if_needed()
    box = chart.bounding_box()
    sides = box["width"], box["height"]
    fits = [(side - 2 * MARGIN) / tiles for side, tiles in zip(sides, size, strict=True)]
    return [
        corner + side / 2 + (at + 0.5 - tiles / 2) * min(*fits, WIDEST_FIT)
        for corner, side, at, tiles in zip((box["x"], box["y"]), sides, tile, size, strict=True)
    ]


def draw(page, tool, first, last=None, name=None, size=(30, 20)):
    press(page, tool)
    if name:
        page.get_by_label(f"Name of the {tool.lower()}").fill(name)
    page.mouse.move(*point_of(page, first, size))
    page.mouse.down()
    page.mouse.move(*point_of(page, last or first, size))
    page.mouse.up()


def saved(page, workspace, name):
    save(page, name)
    expect(page.get_by_text(f"Saved as {name}")).to_be_visible()
    return tomllib.loads((workspace / name).read_text("utf-8"))


def test_an_economy_is_built_from_nothing_and_tried(page, web, workspace):
    open_world(page, "Blank map")
    press(page, "Resize…")
    type_in(page, {"Width": "12", "Height": "5"})
    press(page, "Resize")
    expect(page.locator("dialog")).to_have_count(0)
    with page.expect_response("**/api/check"):
        press(page, "Room")
    size = (12, 5)
    draw(page, "Room", (0, 0), (4, 3), "Hut", size)
    draw(page, "Object", (1, 1), size=size)
    draw(page, "Object", (6, 1), size=size)
    expect(page.get_by_text("An object must be inside a place")).to_be_visible()
    draw(page, "Door", (4, 2), size=size)
    draw(page, "Water", (11, 0), (11, 4), size=size)
    draw(page, "Wall", (6, 0), (6, 4), size=size)
    press(page, "Undo")
    draw(page, "Area", (8, 0), (10, 3), "Shore", size)
    draw(page, "Object", (10, 1), (10, 2), "jetty", size)

    add(page, "Economy", "thing", "fish")
    add(page, "Economy", "variable", "catches")
    add(page, "Activities", "activity", "fishing")
    pick(page, "Offered by objects called", "jetty")
    type_in(page, {"Minutes": "2", "Extra appeal": "5"})
    press(page, "Add effect")
    type_in(page, {"Amount": "2", "Thing": ""})
    type_in(page, {"Thing": "fish"})
    add(page, "Story", "trigger", "count")
    press(page, "Remove 12:00")
    page.get_by_role("group", name="Or on an event").get_by_role("button").press("Enter")
    page.get_by_label("What it does").select_option("Add to a value")
    add(page, "Agents", "population")
    type_in(page, {"How many": "2"})
    pick(page, "Places known", "Shore")
    expect(page.get_by_role("group", name="Its people")).to_contain_text("agent 2")

    saved(page, workspace, "小村.toml")
    drawing = "#####......~\n#b..#.....j~\n#.........j~\n##.##......~\n...........~\n"
    assert f"rows = '''\n{drawing}'''" in (workspace / "小村.toml").read_text("utf-8")
    sim = tf.Simulation(tf.load(workspace / "小村.toml"))
    sim.step(30)
    assert sum(sim.agent(f"agent {n}").holds.get("fish", 0) for n in (1, 2)) >= 2
    assert sim.summary()["counts"]["trigger count"] > 0

    for _ in range(2):
        page.goto("/#/author")
        with page.expect_response("**/api/runs/*/map"):
            page.get_by_role("button", name="Trial run").dblclick()
    [run] = web.read("/api/runs")
    assert (run["world"], run["id"] in page.url) == ("New world", True)


def test_a_village_is_built_on_a_phone_with_every_kind_of_entry(page, workspace):
    page.set_viewport_size({"width": 390, "height": 800})
    open_world(page, "Blank map")
    press(page, "Room")
    touch = page.context.new_cdp_session(page)
    points = [point_of(page, tile, (30, 20)) for tile in ((2, 2), (9, 8))]
    for kind, fingers in (("Start", points[:1]), ("Move", points[1:]), ("End", [])):
        fingers = [{"x": x, "y": y} for x, y in fingers]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    expect(page.get_by_role("heading", name="House")).to_be_visible()
    draw(page, "Area", (14, 2), (20, 8))
    add(page, "Roles", "role", "warden")
    press(page, "Add goal")
    type_on(page, "thrift", "-1")
    weight = page.get_by_label("thrift: value")
    expect(weight).to_have_accessible_description(re.compile("must be at least 0"))
    weight.fill("0.9")
    add(page, "Agents", "agent", MARKUP)
    type_in(page, {"Role": "warden", "Background": MARKUP, "x": "10", "y": "18"})
    expect(page.get_by_text(f"{MARKUP} starts at 10, 18.")).to_be_visible()
    expect(page.get_by_label("thrift: value")).to_have_value("0.9")
    # The second step down would leave the map.
    for key in ("ArrowRight", "ArrowDown", "ArrowDown"):
        page.get_by_role("application", name="Map").press(f"Shift+{key}")
    add(page, "Agents", "agent", "Bo")
    add(page, "Society", "topic", "well")
    add(page, "Society", "assembly")
    type_in(page, {"Topic": "well"})
    # The arrow shows every name, and a field that is left keeps its own.
    place = page.get_by_label("Place", exact=True)
    place.click(position={"x": place.bounding_box()["width"] - 15, "y": 15})
    expect(place).to_have_value("")
    place.blur()
    expect(place).to_have_value("House")
    for section, nouns in {
        "Society": ["channel"],
        "Relationships": ["relationship", "attitude"],
        "Activities": ["attempt", "cause"],
        "Economy": ["stall"],
        "Story": ["event", "trigger"],
        "Governance": ["process", "intervention"],
        "Places": ["link", "gate"],
    }.items():
        for noun in nouns:
            add(page, section, noun)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    world = saved(page, workspace, "village.toml")
    assert page.locator("main img").count() == 0
    assert world["places"][0] == {"address": "House", "area": [2, 2, 8, 7]}
    assert (world["agents"][0]["name"], world["agents"][0]["at"]) == (MARKUP, [11, 19])
    assert world["interventions"][0]["constraints"] == {"thrift": 0.9}
    assert world["assemblies"]["assembly"]["topic"] == "well"


def test_references_follow_a_rename_and_a_removal_says_what_uses_it(page, workspace):
    open_world(page, "fishery")
    for section, old, new in (
        ("Roles", "fisher", "angler"),
        ("Economy", "fish", "brown trout"),
        ("Economy", "quota", "limit"),
        ("Places", "Lake", "Tarn"),
        ("Activities", "fish", "angle"),
    ):
        tab(page, section)
        page.locator(".entries").get_by_text(old, exact=True).click()
        type_in(page, {"Name": new})
        page.keyboard.press("Enter")
    tab(page, "Roles")
    page.locator(".entries").get_by_text("bailiff", exact=True).click()
    type_in(page, {"Name": "Angler"})
    page.keyboard.press("Tab")
    expect(page.get_by_text("“Angler” is taken, so the name stays “bailiff”.")).to_be_visible()
    page.locator(".entries").get_by_text("angler", exact=True).click()
    tab(page, "Places")
    page.locator(".entries").get_by_text("Alder Cottage").click()
    page.get_by_label("Name of copy").first.fill("Elm Cottage")
    tab(page, "Roles")
    page.get_by_role("button", name="Remove", exact=True).dblclick()
    expect(page.get_by_role("dialog")).to_contain_text("Ansa Reed › Role")
    press(page, "Cancel")
    tab(page, "Agents")
    page.get_by_role("button", name="Remove", exact=True).dblclick()
    world = saved(page, workspace, "tarn.toml")
    assert [agent["role"] for agent in world["agents"]] == ["angler"] * 4 + ["bailiff"]
    assert world["agents"][0]["home"] == "Elm Cottage"
    angle = world["activities"]["angle"]
    assert angle["amount"]["usual"] == "world.limit + agent.greed"
    assert angle["effects"][3]["remember"].endswith('left {place["brown trout"]} in the lake.')
    assert (world["triggers"][0]["on"], world["triggers"][3]["places"]) == (
        {"done": "angle"},
        "Tarn",
    )
    assert "quota" in world["assemblies"]
    assert "# By the rules, each would leave" in (workspace / "tarn.toml").read_text("utf-8")


def test_one_change_is_saved_alone_even_after_a_cut(page, workspace, refusals):
    refusals.add("ERR_FAILED")
    (workspace / "typo.toml").write_text(CLERK.replace('"Ada"', '"Ada'))
    (file := workspace / "mine.toml").write_text(CLERK)
    page.goto("/#/author")
    expect(page.get_by_role("button", name="typo.toml")).to_contain_text("line 8")
    open_world(page, "mine.toml")
    type_in(page, {"Responsibilities": "Files\nStamps"})

    def cut(route):
        route.fetch()
        route.abort()

    page.route("**/api/worlds/mine.toml", cut, times=1)
    press(page, "Save")
    expect(page.get_by_text("does not answer")).to_be_visible()
    press(page, "Save")
    expect(page.get_by_text("Saved mine.toml")).to_be_visible()
    duty = (
        '{ hours = ["09:00", "17:00"], activity = "work", responsibilities = ["Files", "Stamps"] }'
    )
    assert file.read_text() == f"{CLERK}duty = {duty}\n"


def test_problems_stand_beside_their_fields_and_block_saving(page, workspace):
    open_world(page, "Small hamlet")
    page.get_by_role("radio", name="Ada").press("ArrowDown")
    home = page.get_by_label("Home", exact=True)
    home.fill("Cotage")
    expect(home).to_have_accessible_description(re.compile("Did you mean 'Cottage'"))
    tab(page, "World")
    page.get_by_role("button", name="Bo › Home There is no place").press("Enter")
    expect(home).to_be_focused()
    tab(page, "Story")
    press(page, "Save")
    expect(home).to_be_focused()
    assert not list(workspace.iterdir())
    press(page, "Undo")
    expect(page.get_by_text("Ready to run")).to_be_visible()
    box = (chart := page.get_by_role("application", name="Map")).bounding_box()
    chart.click(position={"x": box["width"] * 0.38, "y": box["height"] / 2})
    expect(page.get_by_label("y", exact=True)).to_have_value("3")

    tab(page, "JSON")
    source = page.get_by_role("textbox", name="JSON")
    whole = source.input_value()
    source.fill(whole[:-1])
    page.reload()
    expect(source).to_have_value(whole[:-1])
    source.fill('{"map": {"size": [2, 2]}, "agents": [7, {"persona": [], "goals": 1}], "roles": 3}')
    expect(page.get_by_text("5 errors")).to_be_visible()
    for name in ("Agents", "Roles", "Governance"):
        tab(page, name)


def test_keys_that_no_form_shows_survive(page, web, workspace):
    open_world(page, "office")
    for name in ("Places", "Roles", "Activities", "Story", "Governance", "World", "JSON", "Agents"):
        tab(page, name)
    page.get_by_text("Abacus").click()
    type_in(page, {"Age": "2"})
    save(page, "firm.toml")
    expect(page.get_by_text("Saved as firm.toml")).to_be_visible()
    expected = web.read("/api/worlds/office")["document"]
    expected["agents"][5]["persona"]["age"] = "2"
    assert tomllib.loads((workspace / "firm.toml").read_text("utf-8")) == expected


def test_no_work_is_lost_without_a_question(page, workspace, refusals):
    refusals.add(409)
    file = workspace / "mine.toml"
    file.write_text(first := 'map.size = [3, 3]\nagents = [{ name = "Ada", at = [1, 1] }]\n')
    open_world(page, "mine.toml")
    type_in(page, {"Age": "30"})
    page.reload()
    press(page, "Open…")
    page.get_by_role("button", name="Small hamlet").click()
    press(page, "Cancel")
    page.get_by_role("button", name="Back to mine.toml").click()
    expect(page.get_by_label("Age", exact=True)).to_have_value("30")

    file.write_text(changed := first.replace("Ada", "Bo"))
    save(page, "mine.toml", "Replace")
    expect(page.get_by_text("has changed since you opened it")).to_be_visible()
    assert file.read_text() == changed
    press(page, "Replace")
    expect(page.get_by_text("Saved as mine.toml")).to_be_visible()
    assert tf.load(file).agents[0].persona.age == "30"

    (other := workspace / "other.toml").write_text(changed)
    save(page, "other")
    expect(page.get_by_text("other.toml is already there")).to_be_visible()
    assert other.read_text() == changed


def test_a_name_cannot_lead_out_of_the_workspace(page, tmp_path, refusals):
    refusals.add(422)
    open_world(page, "Small hamlet")
    for name in ("../out", "..\\out", "..", "inner/out.toml", f"{tmp_path}/out.json"):
        save(page, name)
        expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("a plain name")
        page.keyboard.press("Escape")
    assert [path.name for path in tmp_path.rglob("*")] == ["workspace"]
