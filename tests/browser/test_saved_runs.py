from playwright.sync_api import expect
from recorded import record
from served import served
from studio import button, open_run


def test_a_saved_run_is_carried_on_by_another_server(page, web, workspace, refusals):
    refusals.add(409)
    record(workspace / "morning", ticks=2)
    run = web.start()
    web.do(f"{run}/step", ticks=8)
    open_run(page, run)
    button(page, "Save…").click()
    page.get_by_label("Name", exact=True).fill("morning")
    page.keyboard.press("Enter")
    expect(page.get_by_text("has something called 'morning' already")).to_be_visible()
    page.get_by_label("Name", exact=True).fill("After the news")
    button(page, "Save").dblclick()
    expect(page.locator(".title")).to_contain_text("“After the news”")
    digest = web.read(f"{run}/summary")["digest"]

    page.get_by_role("link", name="All runs").click()
    runs = page.get_by_role("group", name="Runs")
    expect(runs).to_contain_text("After the news")
    web.delete(run)
    expect(runs).to_contain_text("Nothing is running")

    with served(workspace) as restarted, page.context.new_page() as again:
        again.goto(f"{restarted.url}/#/watch")
        kept = again.get_by_role("group", name="Saved and recorded")
        expect(kept.locator(".run", has_text="morning")).to_contain_text("seed 3")
        button(kept, "Carry on After the news").dblclick()
        expect(again.locator(".ticks")).to_have_text("tick 8")
        [status] = restarted.read("/api/runs")
        assert restarted.read(f"/api/runs/{status['id']}/summary")["digest"] == digest
        button(again, "Step").click()
        expect(again.locator(".ticks")).to_have_text("tick 9")
