from playwright.sync_api import expect
from studio import button, open_run, tab


def test_an_agent_is_looked_into_and_interviewed(page, web):
    run = web.start()
    web.do(f"{run}/step", ticks=30)
    ada, why = web.read(f"{run}/agents/Ada"), web.read(f"{run}/agents/Ada/why")["decision"]
    open_run(page, run)
    tab(page, "People")
    page.get_by_label("Find somebody").fill("ad")
    expect(page.locator(".person")).to_have_count(1)
    page.locator(".person").press("Enter")
    panel = page.get_by_role("tabpanel")
    expect(panel.locator(".gauge", has_text="Hunger")).to_contain_text(
        str(round(ada["needs"]["hunger"]))
    )
    tab(page, "Why")
    expect(panel).to_contain_text(why["chosen"]["text"], ignore_case=True)
    tab(page, "Memories")
    page.get_by_label("Search memories").fill("zeppelin")
    expect(panel).to_contain_text("No match")
    expect(panel.get_by_role("listitem")).to_have_count(0)
    page.get_by_label("Search memories").fill("fair")
    expect(panel).to_contain_text("as they would come to mind")
    first = web.read(f"{run}/agents/Ada/memories", q="fair", matching=True)["memories"][0]["text"]
    expect(panel.get_by_role("listitem").first).to_contain_text(first)
    tab(page, "Values")
    expect(page.get_by_role("img", name="Tendency of Ada")).to_be_visible()
    tab(page, "Ask")
    page.get_by_label("Your question").fill("Is a fair coming?")
    page.keyboard.press("Enter")
    expect(page.locator(".answered")).to_contain_text("fair")
    expect(button(panel, "Ask")).to_have_css("opacity", "1")
    tab(page, "Ties")
    friend = next(iter(ada["relationships"]))
    button(panel, friend).click()
    expect(page.get_by_role("heading", name=friend)).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name=friend)).to_be_visible()
    tab(page, "Feed")
    expect(page.locator(".feed .story time")).to_have_text("09:00")
    expect(page.locator(".feed .talk").first).to_be_visible()


def test_the_graph_and_the_news_follow_the_run(page, web):
    run = web.start()
    open_run(page, run, "news")
    expect(page.get_by_text("It has not happened yet")).to_be_visible()
    web.do(f"{run}/step", ticks=60)
    tellings = web.read(f"{run}/news/fair")["tellings"]
    assert len(tellings) > 1
    expect(page.get_by_label("Who told whom").get_by_role("button")).to_have_count(len(tellings))
    expect(button(page, f"{tellings[1]['agent']}, told by Ada")).to_be_visible()

    tab(page, "Society")
    graph = page.get_by_label("Social graph")
    expect(graph.locator("line")).to_have_count(len(web.read(f"{run}/graph")["edges"]))
    button(graph, "Bo").press("Enter")
    expect(page.get_by_role("heading", name="Bo", exact=True)).to_be_visible()
    expect(graph.locator(".chosen")).to_be_focused()
