import re
import shutil

import pytest
from playwright.sync_api import expect
from recorded import record
from served import lane_document
from studio import button, click_tile, colours_on_map, open_run, tab, watch


def test_a_world_is_started_played_stepped_and_deleted(page, web):
    page.goto("/")
    expect(page.get_by_text("Nothing is running")).to_be_visible()
    button(page, "Start").click()
    expect(page.get_by_role("heading", name="Millbrook")).to_be_visible()
    page.get_by_label("Speed").select_option("60")
    expect(page.locator(".feed .talk").first).to_be_visible()
    expect(page.get_by_label("Feed")).to_contain_text("Ada is giving a party")
    button(page, "Pause").click()
    expect(button(page, "Play")).to_be_visible()
    [status] = web.read("/api/runs")
    assert (status["state"], status["speed"]) == ("paused", 60)
    button(page, "Step").click()
    expect(page.locator(".ticks")).to_have_text(f"tick {status['tick'] + 1:,}")
    expect(button(page, "Play")).to_be_visible()
    with page.expect_request("**/play"):
        page.keyboard.press("Space")
    expect(button(page, "Pause")).to_be_visible()

    page.get_by_role("link", name="All runs").click()
    page.once("dialog", lambda dialog: dialog.accept())
    button(page, "Delete Millbrook").click()
    expect(page.get_by_text("Nothing is running")).to_be_visible()


def test_a_map_shows_its_attribution_as_text(page, web):
    geography = {"west": 0, "north": 0, "attribution": "© <b>Mappers</b>"}
    world = {
        "map": {"size": [9, 9], "geography": geography},
        "agents": [{"name": "Ada", "at": [1, 1]}],
    }
    watch(page, web, document=world)
    expect(page.get_by_text("© <b>Mappers</b>")).to_be_visible()


def test_night_darkens_the_map(page, web):
    run = watch(page, web)
    day = colours_on_map(page)
    web.do(f"{run}/step", ticks=90)
    expect(page.locator(".sky")).to_have_text("🌙")
    assert colours_on_map(page)["brightness"] < 0.7 * day["brightness"]


def test_a_walk_is_shown_tile_by_tile(page, web):
    watch(page, web)
    walked = page.evaluate("""async () => {
      const { Cast } = await import("./watch/cast.js");
      const hear = {};
      const cast = new Cast({ tickMs: 400, on: (type, listener) => (hear[type] = listener) });
      hear.agent({ name: "Ada", coord: [0, 0], path: [] });
      hear.agent({ name: "Ada", coord: [2, 2], path: [[1, 0], [2, 0], [2, 1], [2, 2]] });
      return Array.from({ length: 10 }, () => (cast.advance(50), cast.actors.get("Ada").at));
    }""")
    assert all(y == 0.5 or x == 2.5 for x, y in walked), "it cut the corner"
    assert len({tuple(point) for point in walked}) == 9
    assert walked[-1] == [2.5, 2.5]


def test_the_keyboard_plays_moves_the_map_and_picks(page, web):
    run = watch(page, web)
    page.get_by_role("application").focus()
    for _ in range(8):
        page.keyboard.press("Shift+ArrowLeft")
    expect(page.locator(".map-hint")).to_contain_text("Cy: ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Cy")).to_be_visible()
    before = colours_on_map(page)
    page.keyboard.press("+")
    assert colours_on_map(page) != before
    page.keyboard.press("Escape")
    expect(page.get_by_label("Find somebody")).to_be_visible()
    # The run counts as playing until the step is answered, and Space would then pause it.
    with page.expect_response("**/step"):
        page.keyboard.press(".")
    expect(page.locator(".ticks")).to_have_text("tick 1")
    expect(button(page, "Play")).to_be_visible()
    page.keyboard.press("Space")
    expect(button(page, "Pause")).to_be_visible()
    assert web.read(run)["state"] == "playing"
    page.get_by_role("tab", name="Map").press("ArrowRight")
    expect(page.get_by_label("Social graph")).to_be_visible()


def test_a_recording_is_scrubbed_and_forked(page, web, workspace):
    record(workspace / "morning", ticks=40)
    seeks = []
    page.on("request", lambda request: request.url.endswith("/seek") and seeks.append(request))
    page.goto("/#/watch/runs")
    button(page, "Replay morning").click()
    expect(page.locator(".title")).to_contain_text("“morning” · recording")
    run, timeline = f"/api/runs/{web.read('/api/runs')[0]['id']}", page.get_by_label("Timeline")
    box = timeline.bounding_box()
    page.mouse.move(box["x"] + 8, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    # The town follows before the handle is let go, and the past has its own times.
    story = page.locator(".feed .story", has_text="A fair is coming.")
    expect(story.locator("time")).to_have_text("09:00")
    expect(page.locator("[data-seeking]")).to_have_count(0)
    page.mouse.up()
    assert web.read(run)["tick"] == 20

    seeks.clear()
    page.mouse.down()
    web.do(f"{run}/play", speed=60)
    page.mouse.up()
    expect(page.get_by_text("The recording ends here")).to_be_visible()
    assert not seeks

    open_run(page, run, "map/0")
    tab(page, "Values")
    curve = page.get_by_role("img", name="Tendency of Ada")
    expect(curve).to_contain_text("Mon 14:")
    timeline.fill("9")
    expect(curve.locator("text").last).to_contain_text("Mon 09:")
    tab(page, "Feed")
    timeline.press("Home")
    expect(page.get_by_text("All quiet so far")).to_be_visible()
    with page.expect_response(lambda answer: answer.request.post_data == '{"tick":3}'):
        page.get_by_label("Timeline").fill("3")
    tab(page, "Steer")
    expect(page.locator(".steer").get_by_text("A recording cannot change")).to_be_visible()
    button(page, "Fork here").dblclick()
    expect(page.get_by_text("fork at tick 3")).to_be_visible()
    assert len(web.read("/api/runs")) == 2


def test_a_crowd_is_points_and_anybody_in_it_can_be_picked(page, web):
    run = watch(page, web, world="town", agents=300)
    expect(page.locator(".crowd-key")).to_be_visible()
    assert colours_on_map(page, "figures")["painted"] > 300
    last = web.read(f"{run}/agents", offset=299)["agents"][0]
    click_tile(page, last["position"], web.read(f"{run}/map")["size"])
    page.wait_for_url(re.compile(r"/map/\d+$"))
    picked = web.read(f"{run}/agents/{page.url.rsplit('/')[-1]}")
    assert picked["position"] == last["position"]
    expect(page.get_by_role("heading", name=picked["name"])).to_be_visible()
    assert web.read(f"{run}/agents/{picked['id']}/why")["followed"]


def test_the_news_of_a_crowd_shows_tellings_and_not_only_witnesses(page, web):
    names = [f"Neighbour {number}" for number in range(150)]
    story = {
        "id": "fair",
        "text": "A fair!",
        "at": "08:00",
        "targets": names[:85],
        "importance": 10,
    }
    document = lane_document(story=[story])
    document["agents"] += [{"name": name, "at": [1, 2]} for name in names]
    run = web.start(document=document)
    web.do(f"{run}/step", ticks=24)
    first = next(each for each in web.read(f"{run}/news/fair")["tellings"] if each["teller"])
    open_run(page, run, "news")
    expect(button(page, f"{first['agent']}, told by {first['teller']}")).to_be_visible()
    expect(page.get_by_text("learned of it at first hand")).to_be_visible()


def test_a_dropped_connection_recovers(page, web):
    sockets, down = [], False

    def relay(socket):
        if not down:
            sockets.append(socket.connect_to_server())
        sockets.append(socket)

    page.route_web_socket(re.compile("/ws$"), relay)
    run = watch(page, web)
    down = True
    for socket in sockets[:]:
        socket.close()
    expect(page.get_by_text("The connection has dropped")).to_be_visible()
    web.do(f"{run}/step", ticks=5)
    expect(page.locator(".ticks")).to_have_text("tick 0")
    # The page's next try gets a line that is open and says nothing, which it must notice too.
    while len(sockets) < 3:
        page.wait_for_timeout(50)
    down = False
    expect(page.locator(".ticks")).to_have_text("tick 5")
    expect(page.get_by_text("The connection has dropped")).to_be_hidden()


def test_a_run_that_is_gone_says_what_to_do(page, web, refusals):
    refusals.add(404)
    page.route_web_socket(re.compile("/ws$"), lambda socket: None)
    run = web.start()
    page.goto("/")
    expect(button(page, "Play")).to_be_visible()
    web.delete(run)
    page.get_by_role("link", name="Choose or start another").click()
    expect(page.get_by_role("heading", name="Start a run")).to_be_visible()


def test_nothing_overflows_a_narrow_screen(page, web):
    page.set_viewport_size({"width": 380, "height": 740})
    run = web.start()
    web.do(f"{run}/step", ticks=12)
    open_run(page, run, "map/0")
    for title in ["Society", "News", "Futures", "Why", "Memories", "Values", "Steer"]:
        tab(page, title)
        expect(page.locator(".loading:visible")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 380, title
        expect(page.get_by_label("Model use")).to_be_in_viewport()


@pytest.mark.corpus
def test_smallville_reads_in_chinese(page, web, workspace, corpus):
    shutil.copytree(corpus / "smallville", workspace / "smallville")
    run = watch(page, web, world="smallville")
    agent = web.read(f"{run}/agents/伊莎贝拉")
    click_tile(page, agent["position"], web.read(f"{run}/map")["size"])
    expect(page.get_by_role("heading", name="伊莎贝拉")).to_be_visible()
    expect(page.locator(".currently")).to_have_text(agent["persona"]["currently"])
    # Without a font that has them, any two characters would be the same empty box.
    assert page.evaluate("""async () => {
      const { drawName } = await import("./map/figures.js");
      return new Set(["伊", "莎"].map((name) => {
        const canvas = document.createElement("canvas");
        drawName(canvas.getContext("2d"), 20, 5, name);
        return canvas.toDataURL();
      })).size === 2;
    }""")


def test_the_feed_tells_of_promises(page, web):
    open_run(page, web.start(world="village"))
    page.get_by_label("Speed").select_option("60")
    button(page, "Play").click()
    expect(page.get_by_label("Feed")).to_contain_text("and kept the promise", timeout=120_000)
