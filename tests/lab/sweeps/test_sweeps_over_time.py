"""Metrics over time, inputs at set times, and the figures of them."""

import csv
import random
from xml.etree import ElementTree

import pytest
from recorded import lane
from scipy import stats

import townsfolk as tf
from townsfolk import lab

HUNGER = {"name": "fullness", "mean": "Needs.hunger", "unit": "0 to 100"}
FLOOD = {"input": "AddStory", "id": "flood", "text": "A flood.", "targets": "all"}


def experiment(**keys):
    return {"world": lane(), "seeds": 1, "minutes": 50, "metrics": [HUNGER], **keys}


def after(minutes, *inputs):
    return {"later": {"after": {"minutes": minutes}, "inputs": list(inputs)}}


def state(sim):
    return int(sim.digest()[:8], 16)


def column(result, table, name, **wanted):
    return [row[name] for row in result.rows(table) if wanted.items() <= row.items()]


@pytest.mark.parametrize("warm_up", [0, 2])
def test_samples_and_later_inputs_are_those_of_a_run_by_hand(warm_up):
    keys = {"warm_up": {"ticks": warm_up}} if warm_up else {}
    keys |= {"every": {"minutes": 20}, "metrics": [HUNGER, "news.flood", {"mean": "agent.mood"}]}
    result = lab.sweep(experiment(**after(15, FLOOD), **keys), metrics=[state])
    sim, by_hand = tf.Simulation(lane()), []
    sim.step(warm_up)
    for tick in range(6):
        by_hand.append(state(sim))
        if tick == 2:
            sim.submit(tf.AddStory(id="flood", text="A flood.", targets="all"))
        sim.step()
    assert column(result, "samples", "value", metric="state") == [by_hand[t] for t in (0, 2, 4, 5)]
    hours = column(result, "samples", "hours", metric="state")
    assert hours == pytest.approx([0, 2 / 6, 4 / 6, 5 / 6])
    assert column(result, "samples", "value", metric="news.flood") == [0, 0, 3, 3]


def test_curves_have_students_intervals_and_survive_a_rerun(tmp_path):
    def noisy(sim):
        return random.Random(sim.digest()).gauss(0, 1)

    arms = {"usual": {}, "$早$ <b>": after(0, FLOOD)}
    trial = experiment(seeds=3, minutes=20, every={"ticks": 1}, arms=arms, metrics=[])
    result = lab.sweep(trial, tmp_path, metrics={"../noise": noisy})
    usual, early = (column(result, "samples", "value", arm=arm, tick=1) for arm in arms)
    row = result.rows("curves")[4]
    assert (row["arm"], row["seeds"], row["pairs"]) == ("$早$ <b>", 3, 3)
    mean, difference = stats.ttest_1samp(early, 0), stats.ttest_rel(early, usual)
    assert (row["mean_low"], row["mean_high"]) == pytest.approx(mean.confidence_interval())
    assert (row["low"], row["high"]) == pytest.approx(difference.confidence_interval())
    with (tmp_path / "curves.csv").open(encoding="utf-8") as file:
        assert len(list(csv.DictReader(file))) == len(result.frame("curves")) == 6

    names = {f"noise-{kind}.svg" for kind in ("curve", "difference", "effect", "seeds")}
    assert {path.name for path in tmp_path.rglob("*.svg")} == names
    drawn = tmp_path / "figures/noise-curve.svg"
    texts = set(ElementTree.parse(drawn).getroot().itertext())
    assert {*arms, "../noise", "Time since the start (minutes)"} <= texts

    again = lab.sweep(trial, tmp_path, metrics={"../noise": noisy})
    assert (again.reused, again.rows("samples")) == (6, result.rows("samples"))
    again.figure("../noise").save(tmp_path / "mine.svg")
    assert (tmp_path / "mine.svg").read_bytes() == drawn.read_bytes()


def test_a_table_of_figures_may_gain_its_keys_during_the_run():
    def beliefs(setup):
        setup.figures("empty", lambda world: {"a": {"mean": 1}} if world.clock.tick else {})
        setup.figures("growing", lambda world: {f"k{t}": t for t in range(world.clock.tick + 1)})

    trial = experiment(minutes=20, every={"ticks": 1}, metrics=["empty.a.mean", "growing.k2"])
    result = lab.sweep(trial, extensions=[beliefs])
    assert column(result, "curves", "mean") == [None, 1, 1, None, None, 2]
    assert [each.message for each in result.warnings] == [
        "there is no figure 'growing.k2' at the start"
    ]


def test_a_later_input_is_checked_against_the_earlier_ones():
    newcomer = {"input": "AddAgent", "name": "Di", "at": [4, 2]}
    leaves = {"input": "RemoveAgent", "agent": "Di"}
    arms = {"a": {"inputs": newcomer} | after(10, leaves), "b": after(10, leaves)}
    result = lab.sweep(experiment(arms=arms, minutes=20))
    assert [each.field for each in result.plan.warnings] == ["arms.b.later"]
    assert [each.arm for each in result.failures] == ["b"]


def test_a_model_that_comes_later_is_estimated_from_then_on():
    to_model = {"input": "SetMind", "mind": "model"}
    whole, later = (
        lab.plan_sweep(experiment(model="small", **after(minutes, to_model))).estimate.calls
        for minutes in (0, 30)
    )
    assert 0 < later < whole


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"every": {}}, "every must be some time"),
        ({"every": {"minutes": 10}, "days": 7}, "past the limit of 1,000"),
        ({"arms": {"a": after(45, FLOOD)}}, "arms.a.later: an input after 5 ticks is too late"),
        (after(10, FLOOD | {"txt": ""}), "Did you mean 'text'"),
        (after(10, {"input": "SetMind", "mind": "modle"}), "Did you mean 'model'"),
        ({"inputs": FLOOD | {"after": {"hours": 2}}}, "For a set time, give later"),
    ],
)
def test_a_mistake_is_named_in_the_plan(keys, message):
    with pytest.raises(tf.TownsfolkError) as refusal:
        lab.plan_sweep(experiment(**keys))
    assert message in str(refusal.value)


def test_a_figure_has_its_unit_and_one_that_cannot_be_drawn_says_why(tmp_path):
    result = lab.sweep(experiment(minutes=10))
    assert result.figure("fullness").layout["xaxis"]["title"]["text"] == "fullness (0 to 100)"
    for call, message in (
        (lambda: result.figure("fulness"), "Did you mean 'fullness'"),
        (lambda: result.figure("fullness", "curve"), "nothing was sampled"),
        (lambda: result.rows("curves"), "nothing was sampled"),
        (lambda: result.figure("fullness", "effect"), "only one arm"),
        (lambda: result.figure("fullness").save(tmp_path / "a.doc"), "saved as .svg"),
    ):
        with pytest.raises(tf.TownsfolkError, match=message):
            call()


def test_the_interval_of_a_count_stops_at_zero():
    trial = experiment(seeds=2, minutes=10, every={"ticks": 1}, arms={"usual": {}}, metrics=[])
    result = lab.sweep(trial, metrics={"count": lambda sim: sim.seed})
    assert {row["mean_low"] for row in result.rows("curves")} == {0}
