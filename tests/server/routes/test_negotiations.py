import sqlite3
import threading
from contextlib import closing
from datetime import datetime
from itertools import count

import pytest
from haggling import job, learning, proposing, sale, turn
from minded import mind_at, wait_for
from served import refused, served, until

from benchmarks.model_server import Fault
from townsfolk.lab.negotiation import negotiate
from townsfolk.server import Limits

FLAT = {
    "name": "Bike",
    "agents": [
        {
            "name": "Bea",
            "utility_class": "BuyerAgent",
            "strategy": {"max_price": 100},
            "prompt": "Buy.",
        },
        {
            "name": "Sam",
            "utility_class": "SellerAgent",
            "strategy": {"target_price": 120, "floor": 60},
            "self_improve": True,
        },
    ],
    "output_variables": [{"name": "final_price", "type": "Number"}],
}
UNPRICED = {"agents": [{"name": "Bea"}, {"name": "Sam"}], "max_messages": 2, "num_runs": 1}


def create(web, config=FLAT, **more):
    return web.do("/sim/create", **config | more)["simulation_id"]


def finished(web, id_):
    wait_for(lambda: web.read(f"/sim/results/{id_}")["status"] not in ("queued", "running"), 120)
    return web.read("/sim/results", id=id_)


@pytest.mark.slow
def test_a_flat_config_is_played_by_the_rules_streamed_and_deleted(web):
    results = finished(web, id_ := create(web))
    assert (results["status"], results["num_runs"]) == ("complete", 5)
    assert results["runs"] == negotiate(FLAT).history()["runs"]
    with web.events("/sim/stream", id=id_) as stream:
        kinds = [event["type"] for event in stream]
    assert (kinds[0], kinds[-1], "optimization" in kinds) == ("connected", "complete", True)
    assert kinds.count("message") == sum(run["num_messages"] for run in results["runs"])
    assert web.read("/sim/config", id=id_) == {"config": FLAT, "num_runs": 5}
    web.do("/sim/del_results", id=id_)
    assert web.read(f"/sim/results/{id_}")["runs"] == []
    assert id_ in [each["id"] for each in web.read("/sim/catalog")]
    web.do("/sim/del_catalog", id=id_)
    assert refused(web.get(f"/sim/results/{id_}")) == (404, "id")


def test_negotiationgyms_page_finds_the_fields_that_it_reads(web):
    id_ = web.put("/sim/create", json={"config": FLAT, "num_runs": 2}).json()["simulation_id"]
    with web.events("/sim/stream", id=id_) as stream:
        events = list(stream)
    runs = web.read("/sim/results", id=id_)["runs"]
    assert {e["total_runs"] for e in events if e["type"] in ("connected", "status")} == {2}
    lines = [e for e in events if e["type"] == "message"]
    said = [(run["run_id"], m["agent"], m["message"]) for run in runs for m in run["messages"]]
    assert [(e["run_id"], e["agent"], e["content"]) for e in lines] == said
    change = next(e for e in events if e["type"] == "optimization")
    assert (change["run_id"], change["optimization_data"]["improved"]) == (1, True)

    [listed] = [each for each in web.read("/sim/catalog") if each["simulation_id"] == id_]
    assert (listed["expected_runs"], listed["progress_percentage"]) == (2, 100)
    times = [listed["created_at"], lines[0]["timestamp"], lines[-1]["timestamp"]]
    assert sorted(set(times), key=datetime.fromisoformat) == times
    assert web.read("/sim/stream/status", id=id_) == {
        "status": "complete",
        "name": "Bike",
        "created_at": listed["created_at"],
        "completed_runs": 2,
        "total_runs": 2,
        "stand_in_share": 0,
    }
    one = web.read("/sim/results", id=id_, i=1, show_messages="yes")
    assert (one["runs"], one["messages"]) == ([runs[1]], runs[1]["messages"])
    brief = web.read(f"/sim/results/{id_}", i=0, show_messages="no")
    assert brief["output_variables"] == runs[0]["output_variables"]
    assert "messages" not in brief | brief["runs"][0]
    assert refused(web.get("/sim/results", params={"id": id_, "i": 2})) == (404, "i")


def test_a_check_gives_warnings(web):
    verdict = web.do("/sim/check", **sale(floor=900, asking=800))
    [problem] = verdict["problems"]
    assert (verdict["ok"], problem["warning"], problem["field"]) == (
        True,
        True,
        "agents[1].strategy",
    )


@pytest.mark.slow
def test_stand_ins_are_shown_whether_a_job_completes_or_fails(tmp_path, model):
    model.reply = lambda _: "I refuse"
    with served(tmp_path, minds={"model": mind_at(model)}) as web:
        for episodes, status in ((1, "complete"), (9, "failed")):
            results = finished(web, create(web, learning(sale(num_runs=episodes))))
            assert (results["status"], results["stand_in_share"]) == (status, 1)
            assert (results["progress_percentage"] == 100) == (status == "complete")
            assert results["warnings"][0].startswith("Bea: the rules gave")
            line = results["runs"][0]["messages"][0]
            assert (line["mind"], line["stood_in_for"]) == ("rules", "model")
        web.do("/sim/del_results", id=results["id"])
        assert [each["stand_in_share"] for each in web.read("/sim/catalog")] == [0, 1]


@pytest.mark.slow
@pytest.mark.parametrize("over_issues", [False, True])
def test_a_stop_keeps_the_episodes_that_have_ended_while_others_wait(tmp_path, model, over_issues):
    package, calls, released = {"food": 2, "start": "June"}, count(), threading.Event()

    def reply(call):
        """Thirty offers, of which sixteen are accepted. Then it hangs."""
        if (number := next(calls)) >= 60:
            released.wait()
        moves = ("accept", "offer", "speak") if number < 46 else ("speak",)
        return proposing(package, *moves)(call) if over_issues else turn(call, *moves, price=800)

    config = (job if over_issues else sale)(num_runs=30, hard_limits=False)
    model.reply = reply
    with served(tmp_path, minds={"model": mind_at(model)}, limits=Limits(slow_seconds=1)) as web:
        before, id_ = model.calls, create(web, config)
        wait_for(lambda: model.calls > before + 60)
        web.do("/sim/stop", id=id_)
        released.set()
        results = web.read("/sim/results", id=id_)
    assert (results["status"], results["played"], len(results["runs"])) == ("stopped", 16, 16)
    for run in results["runs"]:
        assert (run["deal"], run["valid"], run["num_messages"]) == (True, True, 2)
        if over_issues:
            assert run["utilities"] == {"A": 10, "B": 7}
        else:
            assert (run["price"], run["buyer"]) == (800, "Bea")
            assert run["utilities"]["Bea"] == pytest.approx(0.2)


@pytest.mark.slow
def test_jobs_whose_model_hangs_say_so_and_keep_no_other_waiting(tmp_path, model):
    model.faults = [None] * model.calls + [Fault.HANG] * 5
    minds = {"model": mind_at(model, concurrency=1)}
    with served(tmp_path, minds=minds, limits=Limits(slow_seconds=0.1)) as web:
        hanging = [create(web, UNPRICED) for _ in range(5)]
        wait_for(lambda: model.calls == len(model.faults))
        with web.events("/sim/stream", id=hanging[-1]) as stream:
            assert "small is slow" in until(stream, "waiting")[-1]["notice"]
        for id_ in (create(web, mind="rules"), create(web, UNPRICED)):
            assert finished(web, id_)["status"] == "complete"
        assert "stopped" in web.do("/sim/stop", id=hanging[0])["message"]


def test_what_cannot_be_played_is_refused(web):
    for config, field in (
        (UNPRICED, "agents"),
        (FLAT | {"mind": "model"}, "mind"),
        (FLAT | {"seats": ["Zed"]}, "seats"),
        ({"config": FLAT, "num_runs": 1001}, "num_runs"),
        (FLAT | {"variables": {"x": {"expr": "a.b"}}}, "variables.x"),
    ):
        assert refused(web.post("/sim/create", json=config)) == (422, field)
        verdict = web.do("/sim/check", **config)
        assert (verdict["ok"], verdict["problems"][0]["field"]) == (False, field)
    kept = web.read("/sim/catalog")
    assert (web.do("/sim/check", **FLAT)["ok"], web.read("/sim/catalog")) == (True, kept)
    assert refused(web.post("/sim/gen_config", json={"desc": "A bike"})) == (422, "desc")
    assert "describe it in" in web.post("/sim/gen_config", json={"desc": " "}).json()["message"]


@pytest.mark.slow
def test_a_person_takes_a_seat_within_the_agents_limit(web):
    id_ = create(web, seats=["Bea"], num_runs=1)
    with web.events("/sim/stream", id=id_) as stream:
        own = until(stream, "turn")[-1]
        assert (own["prompt"], own["side"], own["highest"]) == ("Buy.", "buyer", 100)
        for move, refusal in (
            ({"act": "offer", "price": 101}, (422, "price")),
            ({"act": "accept"}, (422, "act")),
            ({"act": "tell", "number": 9}, (409, "number")),
        ):
            assert refused(web.post("/sim/move", json={"id": id_, **move})) == refusal
        web.do("/sim/move", id=id_, act="offer", price=42, text="<b>42</b>?")
        assert until(stream, "turn")[-1]["transcript"][0] == ["Bea", "<b>42</b>?"]
        web.do("/sim/move", id=id_, act="leave")
        until(stream, "complete")
    [episode] = finished(web, id_)["runs"]
    assert (episode["messages"][0]["price"], episode["deal"]) == (42, False)
    assert [line["mind"] for line in episode["messages"]] == ["person", "rules", "person"]


@pytest.mark.slow
def test_a_person_sees_only_their_own_values_and_sends_a_package(web):
    config = job(num_runs=1, max_messages=4)
    config["agents"][0] |= {"values": {"food": 5.37, "start": {"May": 2, "June": 0}}}
    id_ = create(web, config, seats=["B"])
    with web.events("/sim/stream", id=id_) as stream:
        events = until(stream, "turn")
        assert "5.37" not in str([events, web.read("/sim/results", id=id_)])
        assert events[-1]["packages"] == {
            "issues": config["issues"],
            "values": config["agents"][1]["values"],
            "reserve": 5,
            "binding": True,
            "standing": {"food": {"A": 3, "B": 0}, "start": "May"},
            "standing_points": 0,
        }
        assert [event["points"] for event in events if event["type"] == "message"] == [{"B": 0}]
        assert (events[-1]["standing"], "accept" in events[-1]["acts"]) == (None, False)
        for bad in ({"price": 3}, {"terms": {"food": 2}}, {"terms": {"food": 1, "start": "May"}}):
            sent = web.post("/sim/move", json={"id": id_, "act": "offer", **bad})
            assert refused(sent) == (422, "terms")
        web.do("/sim/move", id=id_, act="offer", terms={"food": 1, "start": "june"})
        until(stream, "complete")
    results = finished(web, id_)
    [episode], deal = results["runs"], {"food": {"A": 2, "B": 1}, "start": "June"}
    assert episode["terms"] == episode["messages"][1]["terms"] == deal
    assert "I get 1 food, you get 2 food" in episode["messages"][1]["message"]
    assert (episode["utilities"], results["figures"]["pareto_rate"]) == ({"A": 10.74, "B": 7}, 1)


def test_a_misspelt_key_is_named_when_a_config_is_refused_or_checked(web):
    config = job()
    config["isues"] = config.pop("issues")
    assert "Did you mean 'issues'?" in web.post("/sim/create", json=config).text
    [warning] = web.do("/sim/check", **job(max_mesages=3, seed=1))["problems"]
    assert "Did you mean 'max_messages'?" in warning["message"]


@pytest.mark.slow
def test_an_empty_seat_ends_the_job(web):
    results = finished(web, create(web, seats=["Bea"], seat_seconds=0.01))
    assert (results["status"], "no move" in results["error"]) == ("stopped", True)


@pytest.mark.slow
def test_jobs_are_limited_and_survive_a_restart(tmp_path):
    with served(tmp_path, limits=Limits(jobs=6)) as web:
        done = finished(web, create(web))
        seated = [create(web, seats=["Bea"]) for _ in range(6)]
        assert refused(web.post("/sim/create", json=FLAT)) == (429, "jobs")
        wait_for(lambda: all(web.read(f"/sim/results/{each}")["turn"] for each in seated))
        for _ in range(2):
            web.do("/sim/stop", id=(stopped := seated.pop()))
        long, queued = create(web, num_runs=8), create(web)
        wait_for(lambda: web.read(f"/sim/results/{long}")["played"])
    with served(tmp_path) as web:
        assert finished(web, done["id"]) == done
        assert finished(web, queued)["runs"] == done["runs"]
        assert [run["run_id"] for run in finished(web, long)["runs"]] == list(range(1, 9))
        assert {finished(web, each)["status"] for each in seated} == {"interrupted"}
        assert finished(web, stopped)["status"] == "stopped"
        with served(tmp_path) as second:
            assert "another server" in second.get("/sim/catalog").json()["message"]
    with closing(sqlite3.connect(tmp_path / ".townsfolk/negotiations.sqlite")) as db:
        db.execute("PRAGMA user_version = 2")
    with served(tmp_path) as web:
        assert "format 2" in web.get("/sim/catalog").json()["message"]


@pytest.mark.slow
def test_a_configured_model_plays_and_writes_configs(tmp_path, model):
    with served(tmp_path, minds={"model": mind_at(model)}) as web:
        results = finished(web, create(web, UNPRICED))
        assert (results["status"], results["model"]["calls"] > 0) == ("complete", True)
        assert finished(web, create(web, mind="rules"))["model"]["calls"] == 0
        party = {
            "description": "",
            "prompt": "Talk.",
            "side": "neither",
            "limit": None,
            "aim": None,
        }
        model.reply = lambda _: {
            "name": "Bike",
            "agents": [party | {"name": "Bea"}, party | {"name": "Sam"}],
            "termination_condition": "Done",
            "output_variables": [{"name": "deal", "type": "Boolean", "description": ""}],
        }
        assert web.do("/sim/gen_config", desc="A bike", temperature=1)["config"]["name"] == "Bike"
        model.reply = lambda _: "no"
        assert web.post("/sim/gen_config", json={"desc": "A car"}).status_code == 424
