from recorded import files_in, record
from served import refused


def digest(web, run):
    return web.read(f"{run}/summary")["digest"]


def test_a_saved_run_goes_on_as_its_original_does(web):
    run = web.start(seed=5)
    web.do(f"{run}/save", name="Noon")
    web.do(f"{run}/step", ticks=3)
    web.do(f"{run}/story", id="storm", text="A storm is coming.", targets=["Bo"])
    assert web.do(f"{run}/save", name="Noon")["name"] == "Noon"
    [listed] = [each for each in web.read("/api/runs/recorded") if each["name"] == "Noon"]
    assert (listed["world"], listed["seed"], listed["last_tick"]) == ("Lane", 5, 3)

    again = web.start(recording="Noon", carry_on=True)
    for each in (run, again):
        web.do(f"{each}/step", ticks=4)
    assert digest(web, again) == digest(web, run)
    [change] = web.read(f"{again}/changes", since=3)
    assert (change["tick"], change["fields"]["id"]) == (3, "storm")
    assert refused(web.post(f"{web.start()}/save", json={"name": "Noon"})) == (409, "name")


def test_a_name_that_is_not_plain_is_refused(web, workspace):
    before, run = files_in(workspace.parent), web.start()
    for name in ["", "../out", ".hidden", "village", "a.toml", "x" * 51]:
        assert refused(web.post(f"{run}/save", json={"name": name})) == (422, "name")
    assert files_in(workspace.parent) == before


def test_a_recording_is_carried_on_with_its_past_and_never_saved_over(web, workspace):
    record(workspace / "morning")
    before, live = files_in(workspace / "morning"), web.start(seed=3)
    run = web.start(recording="morning", carry_on=True)
    web.do(f"{live}/step", ticks=12)
    told = web.read(f"{live}/feed")
    assert {"story", "chat_line", "decision"} <= {each["type"] for each in told["messages"]}
    assert web.read(f"{run}/feed") == told
    assert web.read(f"{run}/series", until_now=True) == web.read(f"{live}/series")
    assert refused(web.post(f"{run}/save", json={"name": "morning"})) == (409, "name")
    assert files_in(workspace / "morning") == before


def test_refusals_are_in_plain_words(web):
    run = web.start()
    assert "nobody here has the number 999" in web.get(f"{run}/agents/999").json()["message"]
    step = web.post(f"{run}/step", json={"ticks": 0})
    assert step.json()["message"] == "ticks: it must be at least 1"
