"""Two townspeople bargain over several issues."""

import json

import pytest
from company import only, remembered, square, watch
from haggling import asks_for, job, proposing
from minded import mind_at, serving, wait_for

import townsfolk as tf
from townsfolk import lab
from townsfolk.events import BargainEnded, Speech

DEAL = {"food": {"Ada": 2, "Bo": 1}, "start": "June"}


def bargain(issues=None, good="the {big} trip", names=("Ada", "Bo"), **own):
    config = job()
    parties = [
        {"agent": name, "values": each["values"], "reserve": each["reserve"]} | own
        for name, each in zip(names, config["agents"] * 2, strict=False)
    ]
    issues = config["issues"] if issues is None else issues
    return tf.StartBargain(good=good, issues=issues, parties=parties)


def haggle(sim, *inputs):
    for each in inputs:
        sim.submit(each)
    events = watch(sim, 8, Speech, BargainEnded)
    return only(Speech, events), only(BargainEnded, events)


def test_both_remember_the_package_while_others_haggle_over_a_price():
    sale = [
        {"agent": "Cy", "side": "buyer", "limit": 90},
        {"agent": "Di", "side": "seller", "limit": 60},
    ]
    sim, kettle = tf.Simulation(square(4).build()), tf.StartBargain(good="a kettle", parties=sale)
    lines, ended = haggle(sim, bargain(), kettle)
    priced, package = sorted(ended, key=lambda each: each.price is None)
    assert (package.terms, package.points, package.buyer) == (DEAL, {"Ada": 10, "Bo": 7}, None)
    assert all((line.terms is None) == (line.speaker in ("Cy", "Di")) for line in lines)
    assert priced.price == haggle(tf.Simulation(square(4).build()), kettle)[1][0].price
    assert sim.summary()["counts"]["deals"] == 2
    assert (
        "Ada and I made a deal on the {big} trip: I get 1 food, Ada gets 2 food, and start will be June."
        in remembered(sim.agent("Bo"))
    )


def test_a_package_is_said_in_the_worlds_language():
    sim = tf.Simulation(square(world={"language": "zh"}).build())
    lines, [ended] = haggle(sim, bargain(good="野营", reserve=12))
    assert "我拿3份food，start定为May" in lines[0].text
    assert (ended.terms, ended.points) == (None, {"Ada": 12, "Bo": 12})
    assert "我和Bo没能就野营谈妥。" in remembered(sim.agent("Ada"))


def test_a_host_offers_a_whole_package_within_the_reserve():
    sim = tf.Simulation(square(minutes=1).build())
    sim.submit(bargain())
    sim.step()
    for line, cause in (
        ({"terms": {"food": 3}}, "start: it is missing"),
        ({"terms": {"food": 0, "start": "June"}}, "below your reserve"),
        ({"price": 3}, "no bargain that allows 3"),
    ):
        with pytest.raises(tf.TownsfolkError, match=cause):
            sim.submit(tf.Say(agent="Bo", **line))
    lines, _ = haggle(sim, tf.Say(agent="Bo", terms={"food": {"ada": 1}, "start": "May"}))
    said = next(line for line in lines if line.speaker == "Bo")
    assert said.terms == {"food": {"Ada": 1, "Bo": 2}, "start": "May"}
    assert "I get 2 food, you get 1 food, and start will be May" in said.text


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"names": ("Ada", "Bo", "Cy")}, "exactly two parties"),
        ({"names": ("Ada", "Ada")}, "two agents"),
        ({"side": "buyer"}, "takes no `side`"),
        ({"issues": {}}, "without issues, parties.0. takes no `values`"),
        ({"values": {"food": 1}}, "parties.0..values: the issue 'start' needs a value"),
    ],
)
def test_a_bad_bargain_is_refused(keys, cause):
    with pytest.raises(tf.TownsfolkError, match=cause):
        tf.Simulation(square(3).build()).submit(bargain(**keys))


def test_a_bargain_is_saved_midway_and_leaves_nothing_behind():
    sim, restored = (tf.Simulation(square(minutes=1).build()) for _ in range(2))
    before = sim.snapshot().keys()
    sim.submit(bargain())
    sim.step()
    assert sim.snapshot().keys() > before
    restored.restore(sim.to_bytes())
    assert haggle(restored) == (rest := haggle(sim))
    assert (rest[1][0].terms, restored.digest()) == (DEAL, sim.digest())
    assert sim.snapshot().keys() == before


@pytest.mark.slow
def test_a_models_bargain_is_resumed_replayed_and_exported(tmp_path):
    with serving() as server:
        server.reply = proposing({"food": 2, "start": "June"}, "offer")
        scenario = square(minutes=1).build()
        sim = tf.Simulation(scenario, mind=mind_at(server))
        with sim.record(tmp_path / "run"):
            sim.submit(bargain())
            sim.step()
        with tf.Run(tmp_path / "run", minds={"model": mind_at(server)}).resume() as recording:
            server.reply = proposing({"food": 2, "start": "June"})
            _, [ended] = haggle(recording.sim)
        prompt = next(
            call.prompt for call in reversed(server.requests) if asks_for(call, "package")
        )
    assert "Points with no deal: 5." in prompt
    assert "…" not in prompt
    run = tf.Run(tmp_path / "run")
    assert run.replay().matches
    assert json.loads(lab.frame(run, "conversations")["terms"].iloc[-1]) == ended.terms


@pytest.mark.slow
def test_a_deferred_model_offers_through_inputs():
    with serving() as server:
        server.reply = proposing({"food": 2, "start": "June"})
        mind = mind_at(server, deferred=True, deadline_minutes=1e6)
        sim = tf.Simulation(square(minutes=0.1, patience_minutes=1000).build(), mind=mind)
        sim.submit(bargain())
        ended = []
        wait_for(lambda: ended.extend(watch(sim, 1, BargainEnded)) or ended)
    assert (ended[0].terms, ended[0].turns) == (DEAL, 2)
