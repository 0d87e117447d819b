import base64

import numpy as np
import pytest
from minded import mind_at, wait_for
from recorded import lane, record
from served import heard, refused, served, until

import townsfolk as tf
from townsfolk.components.places import Atlas
from townsfolk.components.space import Grid
from townsfolk.server import Limits


def digest_after(ticks, seed=0):
    sim = tf.Simulation(lane(), seed)
    sim.step(ticks)
    return sim.digest()


def test_a_run_plays_pauses_steps_stops_and_is_deleted(web):
    run = web.start()
    assert web.do(f"{run}/step", ticks=3)["tick"] == 3
    assert web.do(f"{run}/play", speed=None)["state"] == "playing"
    wait_for(lambda: web.read(run)["tick"] > 5)
    tick = web.do(f"{run}/pause")["tick"]
    assert web.do(f"{run}/step")["tick"] == tick + 1
    assert web.do(f"{run}/stop")["state"] == "stopped"
    assert refused(web.post(f"{run}/play")) == (409, "run")
    assert web.read(f"{run}/summary")["digest"] == digest_after(tick + 1)
    with web.socket(run) as socket:
        assert [m["type"] for m in until(heard(socket), "done")] == ["snapshot", "done"]
        web.delete(run)
        assert list(socket) == []
    assert refused(web.get(run)) == (404, "run")


def test_a_trial_run_ends_by_itself(web):
    status = web.do(f"{web.start(ticks=2)}/step", ticks=9)
    assert (status["state"], status["tick"]) == ("stopped", 2)


def test_reading_does_not_change_the_run(web):
    run = web.start(seed=3)
    web.do(f"{run}/step", ticks=12)
    [bo] = web.read(f"{run}/agents", q=" bO")["agents"]
    ada = web.read(f"{run}/agents/Ada")
    assert web.read(f"{run}/agents/{bo['id']}")["name"] == "Bo"
    assert web.read(f"{run}/agents/Ada/curve")[-1]["tendency"] == ada["tendency"]
    assert web.read(f"{run}/agents/Ada/why")["decision"]["chosen"]["terms"]
    assert (
        "fair" in web.read(f"{run}/agents/Ada/memories", q="fair", limit=1)["memories"][0]["text"]
    )
    assert "fair" in web.do(f"{run}/agents/Ada/interview", question="A fair?")["answer"]
    assert web.read(f"{run}/news/fair")["tellings"][0]["agent"] == "Ada"
    edges = web.read(f"{run}/graph", around=ada["id"])["edges"]
    assert sum(source == ada["id"] for source, *_ in edges) == len(ada["relationships"]) > 0
    assert refused(web.get(f"{run}/agents/Zed")) == (404, "agent")
    web.do(f"{run}/step", ticks=4)
    assert web.read(f"{run}/summary")["digest"] == digest_after(16, seed=3)


@pytest.mark.slow
def test_steering_a_fork_leaves_its_parent_alone(web):
    run = web.start()
    web.do(f"{run}/step", ticks=2)
    fork = f"/api/runs/{web.do(f'{run}/fork')['id']}"
    web.do(f"{fork}/interventions", agents="Ada", constraints={"thrift": 1}, note="Save")
    web.do(f"{fork}/story", id="a/b", text="A storm.", targets="Bo")
    web.do(f"{fork}/inputs", name="SetSettings", fields={"settings": {"decay_rate": 9}})
    web.do(f"{fork}/step")
    web.do(f"{fork}/undo", id=0)
    web.do(f"{fork}/step", ticks=3)
    web.do(f"{run}/step", ticks=4)
    first = web.read(f"{fork}/interventions")[0]
    assert (first["note"], first["revoked"]) == ("Save", True)
    assert web.read(f"{fork}/news/a/b")["tellings"][0]["agent"] == "Bo"
    own, other = web.read(f"{run}/series"), web.read(f"{fork}/series")
    assert own[:3] == other[:3]
    assert other[-1]["needs"]["hunger"] < own[-1]["needs"]["hunger"]
    assert web.read(f"{run}/summary")["digest"] == digest_after(6)
    assert refused(web.post(f"{run}/inputs", json={"name": "Tel"})) == (422, "name")
    assert refused(web.post(f"{run}/undo", json={"id": 0})) == (422, "id")


def test_a_conversation_is_started(web):
    run = web.start()
    web.do(f"{run}/conversations", agents=["Ada", "Cy"], topic="bees")
    web.do(f"{run}/step")
    assert "bees" in web.read(f"{run}/conversations")[0]["topic"].lower()


@pytest.mark.slow
def test_a_recording_can_play_seek_and_fork(web, workspace):
    record(workspace / "monday")
    recorded, run = tf.Run(workspace / "monday"), web.start(recording="monday")
    with web.socket(run) as socket:
        next(messages := heard(socket))
        web.do(f"{run}/seek", tick=5)
        web.do(f"{run}/play", speed=None)
        assert until(messages, "done") == list(recorded.messages(5))
    assert web.do(f"{run}/seek", tick=3)["state"] == "paused"
    assert web.read(f"{run}/agents/Ada/why")["decision"]["tick"] == recorded.why("Ada", 2).tick
    assert refused(web.post(f"{run}/seek", json={"tick": 13})) == (422, "tick")
    assert refused(web.post(f"{run}/conversations", json={})) == (409, "run")
    fork = f"/api/runs/{web.do(f'{run}/fork', at=7)['id']}"
    web.do(f"{fork}/step", ticks=5)
    assert web.read(f"{fork}/summary")["digest"] == recorded.at().digest()
    assert web.read(f"{fork}/agents/Ada/curve") == web.read(f"{run}/agents/Ada/curve") != []
    assert [point["tick"] for point in web.read(f"{fork}/series")] == list(range(13))


@pytest.mark.slow
def test_a_large_world_has_a_correct_map_and_any_agent_can_be_followed(web):
    run, world = (
        web.start(world="town", agents=300),
        tf.Simulation(tf.load("town", agents=300)).world,
    )
    chart, at = web.read(f"{run}/map"), world[Atlas].places.at
    painted = np.full(chart["size"][::-1], -1)
    for place, x, y, width, height in chart["rectangles"]:
        painted[y : y + height, x : x + width] = place
    assert (painted == at).all()
    walls = np.unpackbits(np.frombuffer(base64.b64decode(chart["walls"]), np.uint8))[: at.size]
    assert (walls == world[Grid].blocked.ravel()).all()
    with web.socket(run) as socket:
        ids = np.frombuffer(base64.b64decode(next(heard(socket))["frame"]["ids"]), "<i4")
        agent = f"{run}/agents/{ids[1]}"
        assert not web.read(f"{agent}/why")["followed"]
        web.do(f"{agent}/follow")
        assert web.read(agent)["name"] in next(heard(socket))["agents"]
    web.do(f"{run}/step", ticks=2)
    assert web.read(f"{agent}/why")["decision"]["agent"] == web.read(agent)["name"]


@pytest.mark.slow
def test_a_slow_model_is_reported_and_the_run_still_answers(tmp_path, model):
    model.latency, limits = 3, Limits(slow_seconds=0.1, wait_seconds=0.2)
    with served(tmp_path, minds={"model": mind_at(model)}, limits=limits) as web:
        run = web.start(mind="model")
        with web.socket(run) as socket:
            web.do(f"{run}/play")
            assert "slow" in until(heard(socket), "error")[-1]["message"]
            assert web.read(f"{run}/agents/Ada")["name"] == "Ada"
            assert refused(web.post(f"{run}/fork")) == (409, "run")
            status = web.do(f"{run}/stop")
            assert (status["state"], status["tick"]) == ("stopped", 0)
            assert next(heard(socket))["type"] == "done"


def test_a_wait_that_is_given_up_ends_its_tick_by_the_rules(tmp_path, model):
    model.latency = 60
    with served(tmp_path, minds={"model": mind_at(model)}) as web:
        run = web.start(mind="model")
        web.do(f"{run}/play")
        wait_for(lambda: web.read(run)["waiting"])
        status = web.do(f"{run}/cancel")
        assert (status["state"], status["tick"], status["waiting"]) == ("paused", 1, None)
        assert (status["stand_in_share"], status["model"]["answers"]) == (1, 0)
        assert web.do(f"{run}/cancel")["tick"] == 1
        model.latency = 0
        assert web.do(f"{run}/step", ticks=3)["model"]["answers"] > 0


def test_a_request_says_how_its_run_calls_the_model(tmp_path, model):
    model.requests.clear()
    with served(tmp_path, minds={"model": mind_at(model, temperature=1)}) as web:
        for options in ({"thinking": "off", "temperature": 0, "timeout_seconds": 30}, {}):
            web.do(f"{web.start(mind='model', **options)}/step")
    first, *_, last = (call.body for call in model.requests)
    assert (first["reasoning_effort"], first["temperature"]) == ("none", 0)
    assert (last.get("reasoning_effort"), last["temperature"]) == (None, 1)


@pytest.mark.slow
def test_a_spent_budget_pauses_the_run_until_it_is_raised(tmp_path, model):
    mind = mind_at(model, budget=tf.Budget(calls=2))
    with served(tmp_path, minds={"model": mind}) as web:
        run = web.start(mind="model")
        status = web.do(f"{run}/step", ticks=3)
        assert status["state"] == "paused"
        with web.socket(run) as socket:
            assert "budget" in until(heard(socket), "error")[-1]["message"] == status["error"]
        mind.budget.calls = 1000
        status = web.do(f"{run}/step", ticks=3)
        assert (status["error"], status["model"]["calls"] > 2) == (None, True)
        assert web.read(f"{run}/agents/Ada/why")["decision"]["mind"] == "model"


@pytest.mark.slow
def test_a_system_that_raises_stops_only_its_run(tmp_path):
    def faulty(setup):
        setup.system("needs", lambda world: 1 / (2 - world.clock.tick) and None)

    with served(tmp_path, extensions=[faulty]) as web:
        status = web.do(f"{web.start()}/step", ticks=5)
        assert (status["state"], status["tick"]) == ("stopped", 2)
        assert "ZeroDivisionError" in status["error"]
        assert web.do(f"{web.start()}/step")["error"] is None
