"""Things, beliefs, channels, assemblies and ways, as of the moment that a run is at."""

from recorded import record
from served import refused, served
from small_world import ISLAND, hamlet, hamlet_document


def test_a_recording_shows_only_what_has_happened_by_its_clock(tmp_path):
    sim = record(tmp_path / "day", 12, hamlet())
    with served(tmp_path) as web:
        run = web.start(recording="day")
        [meeting] = web.read(f"{run}/assemblies")
        assert meeting["speeches"] == meeting["votes"] == meeting["results"] == []
        assert web.read(f"{run}/believers/rumour") == {"believe": [], "doubt": []}

        web.do(f"{run}/seek", tick=12)
        for each in (run, f"/api/runs/{web.do(f'{run}/fork')['id']}"):
            [meeting] = web.read(f"{each}/assemblies")
            assert {(s["agent"], s["mind"]) for s in meeting["speeches"]} == {
                ("Ada", "rules"),
                ("Bo", "rules"),
            }
            assert [vote["choice"] for vote in meeting["votes"]] == ["7", "7"]
        assert sim.agent("Ada").id in web.read(f"{run}/believers/rumour")["believe"]
        newest = web.read(f"{run}/channels/board", limit=1)["posts"]
        assert [each["post"]["text"] for each in newest] == [sim.channel("board").posts[-1].text]
        ada = web.read(f"{run}/agents/Ada/standing")
        assert (ada["holds"], ada["sees"]) == ([["🪙", "2 coins"]], "The rent is 7.")
        assert ada["beliefs"]["rumour"][0] == "The well is poisoned."
        assert sum(web.read(f"{run}/stances")["well"]) == 2
        assert refused(web.get(f"{run}/channels/radio")) == (404, "channel")
        assert refused(web.get(f"{run}/believers/tale")) == (404, "story")


def test_ways_follow_inputs_and_the_clock(web):
    assert web.read(f"{web.start()}/ways") == {"links": [], "gates": []}
    run = web.start(document=hamlet_document())
    ways = web.read(f"{run}/ways")
    assert [10, 0, *ISLAND, 15, -1] in ways["links"]
    assert ways["gates"] == [{"name": "yard door", "state": "some", "rectangles": [[12, 2, 1, 1]]}]
    hours = {"gate": "yard door", "hours": ["08:20", "09:00"]}
    web.do(f"{run}/inputs", name="SetGate", fields=hours)
    for state in ("shut", "some"):
        web.do(f"{run}/step")
        assert web.read(f"{run}/ways")["gates"][0]["state"] == state
