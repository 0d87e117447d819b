"""What a world has beside its people, in the panels and on the map."""

from playwright.sync_api import expect
from recorded import record
from served import lane_document
from small_world import hamlet
from studio import button, colours_on_map, open_run, tab, watch

#: Keeps the words that are drawn on any canvas.
NOTE_WORDS = """{
  const context = CanvasRenderingContext2D.prototype, fill = context.fillText;
  window.drawn = new Map();
  context.fillText = function (words, x, y) { drawn.set(words, [x, y]); fill.call(this, words, x, y); };
}"""


def test_the_panels_show_the_moment_of_a_recording(page, web, workspace):
    record(workspace / "day", 12, hamlet())
    page.add_init_script(NOTE_WORDS)
    run = watch(page, web, recording="day")
    page.wait_for_function("() => drawn.has('15 min')")
    tab(page, "World")
    world = page.locator(".world")
    expect(world.get_by_role("img", name="coin over time")).to_be_visible()
    button(page, "Assemblies").click()
    expect(world).to_contain_text("What should the rent be?")
    expect(world).not_to_contain_text("Decided")

    web.do(f"{run}/seek", tick=12)
    expect(world).to_contain_text("Decided: 7")
    expect(page.get_by_label("Speeches").locator("li")).to_contain_text(["by the rules"] * 2)
    button(page, "Channels").click()
    expect(page.get_by_label("Posts")).to_contain_text("Ada")
    button(page, "Opinions").click()
    expect(world).to_contain_text("50% are for it")
    button(page, "Beliefs").click()
    page.locator(".world [data-key=rumour]").click()
    believers = len(web.read(f"{run}/believers/rumour")["believe"])
    expect(page.locator(".crowd-key")).to_contain_text(f"poisoned.Believe it{believers}")

    tab(page, "People")
    page.locator(".person", has_text="Ada").click()
    life = page.locator(".agent")
    for words in ("2 coins", "The rent is 7.", "The well is poisoned.", "should be closed"):
        expect(life).to_contain_text(words)
    expect(life.locator(".plan time", has_text="19:00")).to_have_text("Tue 19:00")

    web.do(f"{run}/seek", tick=0)
    expect(life).to_contain_text("The rent is 10.")
    expect(life).not_to_contain_text("poisoned")
    expect(page.locator(".crowd-key")).to_contain_text("Believe it0")


def test_a_link_into_a_crowd_is_followed_and_nothing_empty_is_shown(page, web):
    document = lane_document(
        map={"size": [90, 90]}, story=[], agents=[], populations=[{"count": 250, "at": [80, 80]}]
    )
    run = web.start(document=document)
    with web.events(f"{run}/events") as events:
        told = next(events)["agents"]
    agent = next(a for a in web.read(f"{run}/agents")["agents"] if a["name"] not in told)
    page.add_init_script(NOTE_WORDS)
    open_run(page, run, f"map/{agent['id']}")
    button(page, "Follow on the map").click()
    page.wait_for_function(
        """(name) => {
          const { clientWidth, clientHeight } = document.querySelector(".map");
          const [x, y] = drawn.get(name) ?? [];
          return Math.abs(x - clientWidth / 2) < 5 && Math.abs(y - clientHeight / 2) < 40;
        }""",
        arg=agent["name"],
    )
    expect(page.locator(".agent h3")).to_have_text(
        ["How well its needs are met", "Plan", "Persona"]
    )
    expect(page.get_by_role("tab", name="World")).to_have_count(0)


def test_a_city_has_the_names_of_its_streets_and_parks(page, web):
    houses = [{"address": f"{x} High Street", "tiles": [[x, 0]]} for x in (10, 30, 50)]
    world = {
        "map": {
            "rows": ["#" * 10 + "_" + ("#" * 19 + "_") * 2 + "#" * 9, ":" * 60, *["." * 60] * 8],
            "walls": "#",
            "ground": ":._",
            "geography": {"west": 0, "north": 0, "attribution": "© Mappers"},
        },
        "places": [*houses, {"address": "Esplanade", "area": [0, 6, 9, 3], "outdoors": True}],
        "agents": [{"name": "Ada", "at": [1, 1]}],
    }
    page.add_init_script(NOTE_WORDS)
    watch(page, web, document=world)
    colours_on_map(page)
    assert {"High Street", "Esplanade", "10 m"} <= set(page.evaluate("[...drawn.keys()]"))
    expect(page.get_by_text("© Mappers")).to_be_in_viewport()
