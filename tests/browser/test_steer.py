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

    expect(page.get_by_label("Changed in the fork")).to_contain_text("Ada: leisure 100%")
    expect(page.get_by_label("Changed in the original")).to_contain_text("Nothing")

    web.do(f"{fork}/story", id="well", text="The well is dry.", targets=["all"])
    button(page, "Run both ahead 6 h").dblclick()
    expect(page.locator(".ticks")).to_have_text("tick 76")
    expect(page.get_by_role("group", name="Running ahead")).to_be_hidden()
    assert web.read(run)["tick"] == 76
    row = page.get_by_role("row").filter(has=button(page, "The well is dry.")).first
    expect(row.get_by_role("cell")).to_have_text(["0", "3", "+3"])
    heard = page.get_by_role("img", name="How many have heard · The well is dry.")
    expect(heard.locator("polyline")).to_have_count(2)
    expect(heard.locator(".mark")).to_have_count(1)

    button(log, "Undo").click()
    expect(log).to_contain_text("undone")
    expect(page.get_by_role("slider", name="thrift")).to_have_value("100")
    assert (
        web.read(f"{fork}/agents/Ada")["constraints"]
        == web.read(f"{run}/agents/Ada")["constraints"]
    )


def test_a_policy_of_the_office_is_compared_by_its_work_and_undone_for_all(page, web):
    run = web.start(world="office")
    fork = f"/api/runs/{web.do(f'{run}/fork')['id']}"
    advisers = [each for each in web.read(f"{run}/agents")["agents"] if each["role"] == "adviser"]
    open_run(page, fork, f"futures/{advisers[0]['id']}")
    tab(page, "Values")
    growth = page.get_by_role("slider", name="growth")
    expect(growth).not_to_have_value("100")
    web.do(f"{fork}/interventions", roles=["adviser"], constraints={"growth": 1})
    web.do(f"{fork}/step")
    expect(growth).to_have_value("100")
    expect(page.get_by_label("Changed in the fork")).to_contain_text("every adviser: growth 100%")

    ends = []
    for each, ticks in ((run, 601), (fork, 600)):
        web.do(f"{each}/step", ticks=ticks)
        ends.append(web.read(f"{each}/summary")["processes"]["order"]["cycle_hours"])
    row = page.get_by_role("row").filter(has=button(page, "Order: cycle hours"))
    for index, end in enumerate(ends):
        expect(row.get_by_role("cell").nth(index)).to_have_text(f"{round(end, 2):g}")

    warnings = []
    page.on("dialog", lambda dialog: (warnings.append(dialog.message), dialog.accept()))
    button(page.get_by_role("tabpanel"), f"Undo for all {len(advisers)}").click()
    expect(growth).not_to_have_value("100")
    assert advisers[1]["name"] in warnings[0]


def test_a_story_and_a_conversation_are_added_and_a_mistake_is_explained(page, web, refusals):
    refusals.add(422)
    run = watch(page, web)
    tab(page, "Steer")
    page.get_by_label("Who begins").fill("Cy")
    page.get_by_label("With whom").fill("Adda")
    button(page, "Start talking").click()
    expect(page.get_by_label("Conversation").locator(".bad")).to_contain_text("Adda")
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


def test_a_goal_that_is_typed_before_the_sliders_have_loaded_is_kept(page, web):
    open_run(page, web.start(), "map/0")
    expect(page.get_by_role("heading", name="Ada")).to_be_visible()
    page.evaluate("""() => {
        const [plain, held] = [fetch, new Promise((resolve) => (window.release = resolve))];
        window.fetch = (...request) => held.then(() => plain(...request));
    }""")
    tab(page, "Values")
    page.get_by_label("Another goal").fill("leisure")
    page.keyboard.press("Enter")
    page.evaluate("() => release()")
    expect(page.get_by_role("slider", name="thrift")).to_be_visible()
    expect(page.get_by_role("slider", name="leisure")).to_be_visible()
