"""Negotiations over several issues, played by the rules and by minds of one's own."""

import csv
import json
import math
import time
from pathlib import Path

import numpy as np
import pytest
from haggling import Offering, job, learning, sale

import townsfolk as tf
from townsfolk.lab import negotiate, sweep
from townsfolk.lab.negotiation import load_negotiation

EXAMPLES = Path(__file__).parents[3] / "examples"


def agent(config, seat, **keys):
    config["agents"][seat] |= keys
    return config


def two(issues, first, second, **keys):
    agents = [{"name": "A", "values": first}, {"name": "B", "values": second}]
    return {"issues": issues, "agents": agents} | keys


def settled(config, package):
    """The episode in which B takes A's first offer."""
    seats = {"A": Offering(package), "B": Offering()}
    return negotiate(config | {"hard_limits": False}, 1, seats=seats).episodes[0]


def test_the_rules_concede_to_a_deal_and_say_each_package():
    results = negotiate(job(), 1)
    [episode], said = results.episodes, results.episodes[0].messages
    assert episode.terms == said[-1].terms == {"food": {"A": 2, "B": 1}, "start": "June"}
    assert (episode.utilities, episode.deal, results.warnings) == ({"A": 10, "B": 7}, True, [])
    assert {episode.price, *(each.price for each in said)} == {None}
    assert "I get 3 food, and start will be May" in said[0].message
    assert "I get 1 food, you get 2 food, and start will be June" in said[-1].message
    kept = [each.terms["food"]["A"] for each in said if each.agent == "A"]
    assert kept == sorted(kept, reverse=True)


@pytest.mark.parametrize(
    ("food", "start", "points", "optimal", "distance"),
    [
        (2, "June", (10, 7), True, 0),
        (3, "May", (17, 0), True, 98**0.5),
        (1, "May", (7, 6), False, 10**0.5),
    ],
)
def test_a_deal_is_measured_against_the_frontier(food, start, points, optimal, distance):
    episode = settled(job(), {"food": food, "start": start})
    assert (tuple(episode.utilities.values()), episode.joint_gain) == (points, sum(points) - 10)
    assert (episode.pareto_optimal, episode.nash_distance) == (optimal, pytest.approx(distance))


@pytest.mark.parametrize(("reserve", "turns"), [(12, 25), (14, 2)])
def test_with_no_package_that_suits_both_each_gets_its_reserve(reserve, turns):
    [episode] = negotiate(agent(job(), 1, reserve=reserve), 1).episodes
    assert (episode.terms, episode.utilities) == (None, {"A": 5, "B": reserve})
    assert (episode.joint_gain, episode.pareto_optimal, episode.nash_distance) == (0, None, None)
    assert (episode.messages[-1].act, len(episode.messages)) == ("leave", turns)


def test_a_range_is_worth_points_by_the_unit_or_between_its_ends():
    issues = {"Rent": {" Range": "9,000 to 12,000 by 500"}, "rate": {"range": "0.1 to 0.4"}}
    config = two(issues, {"rent ": "-0.5", "rate": 0}, {"RENT": {"Min": 0, "max": 6}, "rate": 10})
    episode = settled(config, {"rent": "10,500", "rate": 0.1 + 0.2})
    assert (episode.terms, episode.utilities) == (
        {"Rent": 10500, "rate": 0.3},
        {"A": -5250, "B": 6},
    )


def test_the_rules_give_what_the_other_keeps_asking_for():
    issues, alike = {"tea": {"units": 4}, "jam": {"units": 4}}, {"tea": 1, "jam": 1}

    def given(wanted, infer):
        config = agent(two(issues, alike, alike), 0, strategy={"infer": infer})
        asking = Offering(*[{"tea": 2, "jam": 2} | {wanted: 4}] * 9)
        config = agent(config, 1, reserve=6) | {"max_messages": 13}
        said = negotiate(config, 1, seats={"B": asking}).episodes[0].messages
        return [each.terms for each in said if each.agent == "A" and each.act == "offer"][3]

    for wanted, other in (("tea", "jam"), ("jam", "tea")):
        offer = given(wanted, True)
        assert offer[wanted]["B"] > offer[other]["B"] == 0
    assert given("tea", False) == given("jam", " No")


def test_a_question_holds_nothing_of_the_others_values():
    class Looking:
        def answer(self, question):
            if isinstance(question, tf.Speak):
                seen.append(repr([question.packages, question.haggle, question.urge]))

    seen = []
    for food in (3, 3.25):
        config = agent(
            job(max_messages=4), 1, values={"food": food, "start": {"May": 0, "June": 4}}
        )
        negotiate(config, 1, seats={"A": Looking()})
    assert seen[: len(seen) // 2] == seen[len(seen) // 2 :] != []


@pytest.mark.parametrize(
    ("number", "cause"), [(8, "not the number"), (2.5, "not the number"), (0, "reserve of 5")]
)
def test_a_mind_of_ones_own_must_offer_a_package_within_its_reserve(number, cause):
    class Careless:
        def answer(self, question):
            if not isinstance(question, tf.Speak):
                return None
            move = np.array([question.moves.index("offer_price")])
            return tf.Utterance(move, move * 0, price=np.array([number]))

    with pytest.raises(tf.TownsfolkError, match=cause):
        negotiate(job(), 1, seats={"A": Careless()})


def test_values_are_drawn_by_seed_whatever_the_order_of_keys():
    config = json.loads((EXAMPLES / "campsite.json").read_text("utf-8"))
    episodes = negotiate(config, 30, seed=3).episodes
    assert len({str(each.variables["ana_needs"]) for each in episodes}) == 6
    for each in episodes:
        needs = each.variables["ben_needs"]
        assert sorted(needs.values()) == [3, 4, 5]
        assert each.utilities["Ben"] == sum(needs[n] * each.terms[n]["Ben"] for n in needs)
    assert negotiate(json.loads(json.dumps(config, sort_keys=True)), 3, 3).episodes == episodes[:3]


def test_the_files_hold_the_package_and_its_measures(tmp_path):
    results = negotiate(EXAMPLES / "job_offer.json", 4, out=tmp_path / "out")
    episode, figures = results.episodes[0], results.figures()
    assert results.warnings == []
    assert episode.reserves["Noor"] == episode.variables["other_offer"]
    assert figures["pareto_rate"] == sum(each.pareto_optimal for each in results.episodes) / 4
    run = json.loads((tmp_path / "out/history.json").read_text("utf-8"))["runs"][0]
    assert (run["terms"], run["nash_distance"]) == (episode.terms, episode.nash_distance)
    row = next(csv.DictReader((tmp_path / "out/episodes.csv").read_text("utf-8").splitlines()))
    assert int(row["terms.night shifts.Noor"]) == episode.terms["night shifts"]["Noor"]
    assert (row["terms.start"], float(row["joint_gain"])) == (
        episode.terms["start"],
        episode.joint_gain,
    )
    report = (tmp_path / "out/report.html").read_text("utf-8")
    assert f"{figures['joint_gain']:.2f}" in report
    assert "Offers in the last episode" in report


def test_a_learner_changes_only_its_curve():
    results = negotiate(learning(job(max_messages=6)), 2)
    assert results.optimized["agents"][0]["strategy"] == {"curve": 1.562}
    assert negotiate(results.optimized, 1).warnings == []


@pytest.mark.slow
def test_a_sweep_compares_joint_gains(tmp_path):
    config = json.loads((EXAMPLES / "campsite.json").read_text("utf-8"))
    deaf = [each | {"strategy": {"infer": False}} for each in config["agents"]]
    experiment = {
        "negotiation": config,
        "seeds": 2,
        "metrics": ["joint_gain"],
        "arms": {"infer": {"episodes": 20}, "ignore": {"episodes": 20, "config": {"agents": deaf}}},
    }
    gains = sweep(experiment, out=tmp_path / "out").frame().groupby("arm")["value"].mean()
    assert gains["infer"] > gains["ignore"]


def test_a_huge_domain_is_played_and_scored_without_listing_it():
    names = [f"good {number}" for number in range(15)]
    values = [{name: 1 + (step * n) % 7 for n, name in enumerate(names)} for step in (2, 3)]
    config = two({name: {"units": 9} for name in names}, *values, max_messages=8)
    best = {name: 9 * (values[0][name] >= values[1][name]) for name in names}
    assert settled(config, best).pareto_optimal
    assert not settled(config, dict.fromkeys(names, 4)).pareto_optimal
    assert negotiate(config, 1).episodes[0].deal


def test_a_frontier_that_is_too_large_is_refused_at_once():
    issues, began = {name: {"units": 9999} for name in "abc"}, time.process_time()
    values = {"a": 1, "b": math.pi, "c": math.e}
    with pytest.raises(tf.TownsfolkError, match=r"issues: .* the limit is 1,000,000"):
        load_negotiation(two(issues, values, values))
    assert time.process_time() - began < 2


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (job(issues={"food": {"unit": 3}}), r"issues.food.unit: unknown key. Did you mean 'units'"),
        (job(issues={"food": {"units": 3, "range": "1 to 2"}}), "exactly one of"),
        (job(issues={"food": {"options": ["May", "may"]}}), "two of the options"),
        (job(issues={"food": {"range": [1, 5]}}), 'like "50 to 70 by 5"'),
        (job(issues={"food": {"range": "0 to 50,000"}}), "a larger step"),
        (job(issues={"food": {"range": "0 to 10 by 3"}}), "whole number of steps"),
        (job(issues={name: {"units": 9999} for name in "abcd"}), r"over 1e\+15 packages"),
        (job(agents=[{"name": name} for name in "ABC"]), "two agents, not 3"),
        (job(agents=sale()["agents"]), "make the price an issue"),
        (agent(job(), 1, values=None), r"agents\[1\].values: it must be a table by issue"),
        (
            agent(job(variables={"min": 1}), 1, values="mine"),
            r"agents\[1\].values: there is no variable 'mine'",
        ),
        (agent(job(), 1, values={"food": 1}), "the issue 'start' needs a value"),
        (agent(job(), 1, values={"fod": 1}), "Did you mean 'food'"),
        (
            agent(job(), 0, values={"food": 1, "start": {"May": 1}}),
            "start: the option 'June' needs",
        ),
        (agent(job(), 0, values={"food": 1e20, "start": 1}), "the limit is"),
        (agent(job(), 0, reserve="plenty"), r"agents\[0\].reserve: 'plenty' is not a number"),
        (agent(job(), 0, strategy={"infer": "maybe"}), "true or false"),
        (job(variables={"order": {"choice": [[5, 4]]}}), "a table of them by name"),
        (job(variables={"a": {"shuffle": {"x": 1}}, "b": {"expr": "choice(a)"}}), "'a' is a table"),
    ],
)
def test_a_bad_config_is_refused_with_its_cause(config, message):
    with pytest.raises(tf.TownsfolkError, match=message):
        load_negotiation(config)


@pytest.mark.parametrize(
    ("config", "warning"),
    [
        (sale(isues={}), "the key 'isues' is unknown, and is ignored. Did you mean 'issues'?"),
        ({"config": sale(), "issues": {}}, 'It belongs inside "config".'),
        (
            agent(job(), 1, reserv=9),
            "of agents[1] is unknown, and is ignored. Did you mean 'reserve'?",
        ),
        (sale(variables={"x": {"range": {"min": 1, "max": 9, "stp": 2}}}), "Did you mean 'step'?"),
        (agent(job(), 0, strategy={"infers": False}), "Did you mean 'infer'?"),
        (agent(sale(), 0, values={"food": 1}), "values are unused without issues"),
    ],
)
def test_a_key_that_nothing_reads_gets_a_warning(config, warning):
    [given] = negotiate(config, 1).warnings
    assert warning in given


def test_a_config_that_the_rules_cannot_play_names_its_misspelt_issues():
    config = job()
    config["Isues"] = config.pop("issues")
    with pytest.raises(tf.TownsfolkError, match="Did you mean 'issues'"):
        negotiate(config)
