"""A person plays a character, through the routes."""

import pytest
from minded import with_settings
from recorded import lane
from served import refused, served, succeeded
from small_world import ISLAND, YARD, hamlet, hamlet_document

import townsfolk as tf


def order(web, run, what="", **body):
    """Give an order, and step until it is carried out."""
    state = web.do(f"{run}/player{what}", **body)
    for _ in range(20):
        if not state["busy"]:
            return state
        web.do(f"{run}/step")
        state = web.read(f"{run}/player")
    raise AssertionError("it is still busy")


def test_a_run_with_a_player_replays_and_forks(tmp_path):
    sim = tf.Simulation(hamlet())
    recording = sim.record(tmp_path / "played")
    with served(tmp_path, sim) as web:
        run = f"/api/runs/{web.read('/api/runs')[0]['id']}"
        order(web, run, name="Sam", new=True)
        gift = {"act": "give", "thing": "coin", "amount": 4}
        state = order(web, run, "/say", to="Bo", text="For you.", acts=[gift])
        assert state["agent"]["holds"] == {"coin": 6}
        said = [(line["speaker"], line["mind"]) for line in state["lines"] if line["speaker"]]
        assert said[:2] == [("Sam", "input"), ("Bo", "rules")]

        assert order(web, run, "/walk", tile=[10, 0])["agent"]["position"] == [10, 0]
        before = web.read(run)["tick"]
        assert order(web, run, "/walk", tile=ISLAND)["agent"]["position"] == list(ISLAND)
        assert web.read(run)["tick"] - before == 2  # The ferry takes 15 minutes.

        fork = f"/api/runs/{web.do(f'{run}/fork')['id']}"
        web.do(f"{fork}/step", ticks=12)
        copy = web.read(f"{fork}/player")
        assert copy["agent"]["position"] == list(ISLAND)
        assert "For you." in [line["text"] for line in copy["lines"]]
        assert web.read(fork)["stand_in_share"] == 0

        assert order(web, run, "/do", activity="stroll")["agent"]["place"] == "Hamlet:Hall"
    recording.close()
    assert tf.Run(tmp_path / "played").replay().matches


def test_what_cannot_be_done_is_refused(web):
    run = web.start(document=hamlet_document())
    player = f"{run}/player"
    assert web.post(f"{player}/walk", json={"tile": [1, 1]}).status_code == 409
    assert "already" in web.post(player, json={"name": "Ada", "new": True}).json()["message"]
    assert refused(web.post(player, json={"name": "Nobody"})) == (404, "agent")
    web.do(player, name="Sam", new=True)
    assert web.post(player, json={"name": "Sam 2", "new": True}).status_code == 409
    web.do(f"{run}/step")

    assert refused(web.post(f"{player}/walk", json={"tile": [99, 1]})) == (422, "tile")
    assert "no way" in web.post(f"{player}/walk", json={"tile": YARD}).json()["message"]
    assert web.post(f"{player}/say", json={"to": "Sam", "text": "Hm."}).status_code == 422
    line = {"to": "Bo", "text": "Hello."}
    web.do(f"{player}/say", **line)
    assert web.post(f"{player}/say", json=line).status_code == 409


def test_an_agent_that_is_taken_over_waits_and_is_given_back(web):
    run = web.start(document=hamlet_document())
    order(web, run, name="Bo")
    spot = order(web, run, "/walk", tile=[9, 4])["agent"]["position"]
    web.do(f"{run}/save", name="kept")
    web.do(f"{run}/step", ticks=3)
    assert web.read(f"{run}/agents/Bo")["position"] == spot

    again = web.start(recording="kept", carry_on=True)
    web.do(f"{again}/step", ticks=3)
    assert web.read(f"{again}/player")["agent"]["position"] == spot
    recorded = web.start(recording="kept")
    assert web.post(f"{recorded}/player", json={"name": "Ada"}).status_code == 409

    succeeded(web.delete(f"{run}/player"))
    web.do(f"{run}/step", ticks=2)
    assert web.read(f"{run}/player")["agent"] is None
    assert web.read(f"{run}/agents/Bo")["position"] != spot


@pytest.mark.parametrize("members", [["Ada", "Bo"], ["Bo", "Ada"]])
def test_nobody_speaks_for_a_player_or_waits_for_it_for_ever(web, members):
    quiet = with_settings(lane(), approaches_per_hour=0)
    run = web.start(document=quiet.model_dump(mode="json", exclude_unset=True, exclude_none=True))
    order(web, run, name="Bo")
    web.do(f"{run}/conversations", agents=members)
    web.do(f"{run}/step")
    assert web.read(f"{run}/agents/Ada")["talking_with"] == ["Bo"]
    web.do(f"{run}/step", ticks=4)
    speakers = {line["speaker"] for line in web.read(f"{run}/player")["lines"]}
    assert speakers == ({"Ada", None} if members[0] == "Ada" else set())
    assert web.read(f"{run}/agents/Ada")["talking_with"] == []
