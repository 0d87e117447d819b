from playwright.sync_api import expect
from studio import button, open_run, tab, watch


def test_constraints_are_changed_in_a_fork_compared_and_undone(page, web):
    run = web.start()
    web.do(f"{run}/step", ticks=3)
    open_run(page, run, "map/0")
    tab(page, "Steer")
    button(page, "Fork here").click()
    expect(page.get_by_text("fork at tick 3")).to_be_visible()
    fork = f"/api/runs/{web.read('/api/runs')[-1]['id']}"

    tab(page, "Values")
    page.get_by_label("Another goal").fill("leisure")
    page.keyboard.press("Enter")
    page.get_by_role("slider", name="thrift").press("Home")
    page.get_by_label("Note for the audit log").fill("Take it easy")
    page.keyboard.press("Enter")
    log = page.get_by_role("tabpanel").get_by_role("list", name="Audit log")
    expect(log).to_contain_text("Take it easy")
    assert web.read(f"{fork}/agents/Ada")["constraints"] == {"leisure": 1}
    assert web.read(f"{run}/interventions") == []

    button(page, "Run both ahead 6 h").click()
    expect(page.locator(".ticks")).to_have_text("tick 40")
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    assert web.read(run)["tick"] == 40
    mood = page.get_by_role("img", name="Mean mood")
    expect(mood.locator("polyline")).to_have_count(2)
    expect(mood.locator(".mark")).to_have_count(1)

    button(log, "Undo").click()
    expect(log).to_contain_text("undone")
    assert (
        web.read(f"{fork}/agents/Ada")["constraints"]
        == web.read(f"{run}/agents/Ada")["constraints"]
    )


def test_a_story_and_a_conversation_are_added_and_a_mistake_is_explained(page, web, refusals):
    refusals.add(422)
    run = watch(page, web)
    tab(page, "Steer")
    page.get_by_label("Who begins").fill("Cy")
    page.get_by_label("With whom").fill("Adda")
    button(page, "Start talking").click()
    expect(page.locator(".notice.bad")).to_contain_text("Adda")
    page.get_by_label("With whom").fill("Ada")
    button(page, "Start talking").click()
    expect(page.get_by_text("They have begun")).to_be_visible()

    page.get_by_label("What happens").fill("The well has run dry.")
    button(page, "Make it happen").click()
    expect(page.get_by_text("See it spread")).to_be_visible()
    assert {each["text"]: each["known_by"] for each in web.read(f"{run}/news")} == {
        "The well has run dry.": 3,
        "A fair is coming.": 0,
    }

    tab(page, "Feed")
    expect(page.locator(".feed .story")).to_contain_text("The well has run dry.")
    expect(page.locator(".feed .talk").last.locator(".who").first).to_have_text("Cy")
