"""Seats, scores, folders and replays, on a small task."""

import csv
import json
import operator
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from haggling import sale
from minded import busy_lane, mind_at, serving
from recorded import lane
from scenes import refusal
from scipy import stats
from tasks import ERRAND, always, errand, runner

import townsfolk as tf
from benchmarks.model_server import Fault
from townsfolk import lab

#: Nearer is better, so results differ from seed to seed.
NEAR = errand(score="-abs(agent.fish - {wanted})", reference=None)
OWN = {"references": {"errand": runner}}


def test_random_scores_0_the_reference_1_and_others_in_proportion():
    agents = {"five": always(5), "random": "random", "best": "reference"}
    result = lab.evaluate(agents, NEAR, 4, **OWN)
    raw = {name: [result[name].episode("errand", s).raw for s in range(4)] for name in agents}
    assert raw["five"] == [
        -abs(5 - result.episode("errand", s).variables["wanted"]) for s in range(4)
    ]
    five, zero, one = map(fmean, raw.values())
    assert result.score == result.scores["errand"] == pytest.approx((five - zero) / (one - zero))
    assert result.score == pytest.approx(fmean(result.episode("errand", s).score for s in range(4)))
    assert (result["random"].score, result["best"].score, result["best"].interval) == (0, 1, (1, 1))
    difference = result.difference("best", "five")
    assert difference.value == pytest.approx(1 - result.score)
    assert difference.interval.width == pytest.approx(result.interval.width)
    assert list(result.frame().score) == [row["score"] for row in result.rows()]
    assert result.tasks == {"errand": 1}


def test_a_difference_is_paired_on_seeds():
    task = NEAR | {"until": None, "score": "agent.fish * (1 + {wanted})", "reference": 100}
    result = lab.evaluate({"a": always(9), "b": always(2)}, task, 4)
    a, b, zero = (
        np.array([each.raw for each in own.episodes if each.agent == name])
        for own, name in ((result, "a"), (result, "b"), (lab.evaluate("random", task, 4), "random"))
    )
    # The delta method, written out: the residuals of the ratio.
    gaps = 100 - zero
    ratio = (a - b).mean() / gaps.mean()
    margin = stats.ttest_1samp(a - b - ratio * gaps, 0).confidence_interval().high / gaps.mean()
    assert result.difference("a", "b").interval == pytest.approx((ratio - margin, ratio + margin))


def test_an_invalid_answer_gets_one_repair_and_then_forfeits():
    def second_thoughts(prompt):
        return runner(prompt) if len(prompt.messages) > 2 else {"option": 0}

    def greedy(prompt):
        return runner(prompt) | {"amount": 99}

    result = lab.evaluate([second_thoughts, greedy], errand(score="agent.fish", reference=20), 1)
    assert (result.invalid_share, result.rows()[0]["repaired"]) == (0, result.rows()[0]["turns"])
    # The rules would have taken one fish.
    episode = result["greedy"].episode("errand", 0)
    lost = [turn for turn in episode.turns if turn.forfeited]
    assert (episode.raw, {(turn.question, len(turn.replies)) for turn in lost}) == (
        0,
        {("HowMuch", 2)},
    )
    assert result["greedy"].invalid_share == len(lost) / len(episode.turns)


class Declining:
    def answer(self, question):
        return None


class Waiting:
    def answer(self, question):
        return tf.Choice([tf.LATER]) if isinstance(question, tf.Choose) else "yes"


@pytest.mark.parametrize("agent", ["invalid", Declining(), Waiting, lambda prompt: None])
def test_the_rules_never_play_for_the_seat(agent, tmp_path):
    asks = ["Choose", "Speak", "Weigh", "PlanDay", "Propose", "Reflect"]
    task = {"name": "lane", "world": busy_lane(), "seat": "Ada", "goal": "Eat.", "ticks": 18}
    result = lab.evaluate(agent, task | {"asks": asks, "score": "1", "reference": 2}, 1)
    assert result.invalid_share == 1
    assert {turn.question for turn in result.episodes[0].turns} >= {"Choose", "Speak", "PlanDay"}
    result.episodes[0].record(tmp_path / "run")
    run = tf.Run(tmp_path / "run")
    assert {sim.agent("Ada").activity for sim in run.live(1)} <= {"idle", None}
    assert {line.text for line in run.events(tf.events.Speech) if line.speaker == "Ada"} == {"…"}
    assert (run.at().summary()["model"]["fallbacks"], run.replay().matches) == (0, True)


@pytest.mark.parametrize("world", ["fishery", "campus"])
@pytest.mark.slow
def test_every_kind_of_question_can_be_answered_and_forfeited(world):
    scenario, asks = (
        tf.load(world),
        ["Choose", "Speak", "HowMuch", "Weigh", "Vote", "Browse", "Assess"],
    )
    task = {"name": world, "world": scenario, "scenario": {"minutes_per_tick": 10}, "hours": 15}
    task |= {"seat": tf.Simulation(scenario).agents[0].name, "goal": "Live.", "asks": asks}
    result = lab.evaluate(["random", "invalid", "rules"], task | {"score": "1", "reference": 2}, 1)
    assert [result[name].invalid_share > 0.1 for name in result.agents] == [False, True, False]
    assert all(episode.replay() for episode in result.episodes)


def test_a_class_is_made_anew_for_each_episode():
    class Counting:
        def __init__(self):
            self.calls = 0

        async def __call__(self, prompt):
            self.calls += 1
            return always(self.calls)(prompt)

    result = lab.evaluate(Counting, ERRAND, 3)
    assert {episode.figures["fish"] for episode in result.episodes} == {2}


def test_an_episode_that_fails_leaves_its_task_with_no_score(caplog):
    def flaky(prompt):
        return {}["oops"] if "Only Bo knows" in prompt.text else runner(prompt)

    result = lab.evaluate(flaky, [errand(), errand(name="easy", goal="Only Ada knows.")], 4)
    assert (result.score, result.interval, result.scores["errand"]) == (None, None, None)
    assert result.scores["easy"] is not None
    assert 0 < len(result.failures) < 4
    assert "KeyError: 'oops'" in caplog.text
    assert "in flaky" in result.failures[0].error


def test_a_model_carries_on_after_a_spent_budget_or_a_failed_server_and_pays_once(tmp_path):
    with serving() as server:
        whole, total = lab.evaluate(mind_at(server), ERRAND, 2), server.calls
        server.requests.clear()
        stopped = lab.evaluate(mind_at(server, budget=tf.Budget(calls=3)), ERRAND, 2, tmp_path)
        assert (stopped.score, stopped.failures[0].status, server.calls) == (None, "stopped", 3)
        server.faults = {Fault.SERVER_ERROR: 1}
        failed = lab.evaluate(mind_at(server, retries=0), ERRAND, 2, tmp_path)
        assert (failed.score, failed.invalid_share) == (None, 0)
        assert "'small' gave no reply" in failed.failures[0].error
        server.faults = ()
        server.requests.clear()
        rest = lab.evaluate(mind_at(server), ERRAND, 2, tmp_path)
        assert server.calls == rest.spent.calls == total - 3
        assert [(e.raw, [t.replies for t in e.turns]) for e in rest.episodes] == [
            (e.raw, [t.replies for t in e.turns]) for e in whole.episodes
        ]
    assert all(episode.replay() for episode in lab.load_evaluation(tmp_path).episodes)


def test_a_rerun_plays_only_what_is_new_and_baselines_are_played_once(tmp_path):
    def totals(*arguments):
        seen = []
        lab.evaluate(*arguments, watch=lambda done, total: seen.append(total) if done == 1 else 0)
        return seen

    task = errand(description=str(tmp_path))
    assert totals(always(3), task, 2, tmp_path) == [4]
    assert totals(always(3), task, 3, tmp_path) == [2]
    assert totals(always(4), task, 3, tmp_path) == [3]
    assert totals(always(4), task, 3) == [3]


def test_a_folder_has_the_tables_and_transcripts_and_keeps_text_as_text(tmp_path):
    def talker(prompt):
        return runner(prompt) | {"reason": "<script>alert(1)</script>"}

    result = lab.evaluate({"../=<b>": talker, "rules": "rules"}, ERRAND, 2, tmp_path / "out")
    loaded = lab.load_evaluation(tmp_path / "out")
    assert loaded.rows("episodes") == result.rows("episodes")
    assert all(episode.replay() for episode in loaded.episodes)
    with (tmp_path / "out/scores.csv").open() as file:
        assert [row["score"] for row in csv.DictReader(file)][:2] == ["1.0", "1.0"]
    pages = sorted((tmp_path / "out/episodes").iterdir())
    report, transcript = (tmp_path / "out/report.html").read_text(), pages[0].read_text()
    assert [page for page in pages if f'href="episodes/{page.name}"' in report] == pages
    assert (len(pages), "&lt;script&gt;alert" in transcript, "../=<b>" in report) == (
        4,
        True,
        False,
    )
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    experiment = {"world": "office", "ticks": 1, "seeds": 1, "metrics": "ticks"}
    assert "holds other things" in refusal(lambda: lab.sweep(experiment, tmp_path / "out"))


def test_a_replay_notices_a_changed_reply_or_result(tmp_path):
    lab.evaluate(runner, ERRAND, [5, 6], tmp_path)
    one, other = json.loads((tmp_path / "manifest.json").read_text())["cells"]["play"]["errand"]
    for key, old, new in (
        (one, "What does the cook want?", "Hm?"),
        (other, '"raw": 1', '"raw": 0'),
    ):
        path = tmp_path / f"cells/{key}.json"
        path.write_text(path.read_text().replace(old, new, 1))
    assert [episode.replay() for episode in lab.load_evaluation(tmp_path).episodes] == [
        False,
        False,
    ]


def test_a_negotiation_is_a_task_too():
    config = sale()
    task = {"name": "sale", "negotiation": config, "seat": config["agents"][0]["name"]}
    task |= {"goal": "Pay little.", "score": "utility + deal", "reference": 3}
    result = lab.evaluate(["rules", "invalid"], task | {"figures": {"price": "price"}}, [4])
    [by_rules], (seated, silent) = lab.negotiate(config, 1, 4).episodes, result.episodes
    assert seated.figures["price"] == by_rules.price
    assert seated.raw == pytest.approx(1 + by_rules.utilities[task["seat"]])
    assert (silent.raw, "Pay little." in silent.turns[0].prompt[0]) == (0, True)
    assert (seated.replay(), silent.replay()) == (True, True)


@pytest.mark.slow
def test_a_few_unlucky_seeds_do_not_leave_a_task_without_a_scale():
    random = lab.evaluate("random", NEAR, 20, **OWN)
    lucky = next(episode.seed for episode in random.episodes if episode.raw == 0)
    result = lab.evaluate(always(0), NEAR, [lucky], **OWN)
    assert (result.score < 0, result.rows("scales")[0]["seeds"]) == (True, 20)


def test_the_estimate_is_what_random_answers_or_the_reference_take():
    [estimate] = lab.estimate_evaluation(NEAR, 30, prices=(1, 1), **OWN).values()
    result = lab.evaluate(["random", "reference"], NEAR, 3, **OWN)
    assert estimate.calls == 10 * max(result[name].cost.calls for name in result.agents)
    assert estimate.money == pytest.approx(estimate.tokens / 1e6, rel=0.01)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seat": "Robyn"}, "Did you mean 'Robin'?"),
        ({"goal": "Bring {wantd}."}, "goal: there is no variable 'wantd'. Did you mean 'wanted'?"),
        ({"score": "agent.fsh"}, "score: the agent has no 'fsh'"),
        ({"score": "agent.name"}, "score: it must give a number"),
        ({"until": "agent.fish"}, "until: agent.fish is a number"),
        ({"figures": {"x": "1 +"}}, "figures.x"),
        ({"hours": None}, "say how long"),
        ({"scor": "1"}, "Did you mean 'score'?"),
        ({"format": 2}, "reads format 1"),
        ({"asks": ["Chose"]}, "asks[0]"),
        ({"reference": None}, "nothing says what scores 1"),
        ({"reference": "os:system"}, "there is no reference player 'os:system'"),
        ({"reference": -1}, "no more than the"),
        ({"variables": {"place": 1}}, "the engine has its own {place}"),
        ({"scenario": {"mind": "model"}}, "only the rules may play beside a seat"),
        ({"scenario": {"map": {"file": "x.tmj"}}}, "cannot name a file"),
        ({"negotiation": {}}, "exactly one of world and negotiation"),
    ],
)
def test_a_faulty_task_is_refused_before_the_agent_is_called(changes, message):
    assert message in refusal(lambda: lab.evaluate(pytest.fail, errand(**changes), 1))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3, ERRAND), "give a function of a prompt"),
        (("randon", ERRAND), "Did you mean 'random'?"),
        (([runner, runner], ERRAND), "two agents have one name"),
        ((runner, "comons"), "Did you mean 'commons'?"),
        ((runner, [ERRAND, ERRAND]), "two are called 'errand'"),
        ((runner, ERRAND, 0), "seeds"),
        ((runner, ERRAND, [1, 1]), "given twice"),
        (("reference", ERRAND), "is a number, so it cannot play"),
        ((runner, ERRAND, 1, Path(__file__).parent), "holds other things"),
    ],
)
def test_faulty_arguments_are_refused(arguments, message):
    assert message in refusal(lambda: lab.evaluate(*arguments))


@pytest.mark.slow
def test_two_workers_give_the_table_of_one_process(monkeypatch, tmp_path):
    def guess(prompt):
        return always(prompt.seed % 9)(prompt)

    tables = []
    for workers in (0, 2):
        monkeypatch.setenv("TOWNSFOLK_CACHE", str(tmp_path / str(workers)))
        result = lab.evaluate([guess, "rules"], [ERRAND, "haggle", "commons"], 3, workers=workers)
        tables.append([result.rows(name) for name in ("scores", "episodes", "scales")])
    assert tables[0] == tables[1]
    assert not result.failures
    with serving() as server:
        assert "holds a key" in refusal(lambda: lab.evaluate(mind_at(server), ERRAND, 1, workers=1))


def test_agents_that_differ_only_in_what_they_close_over_do_not_share_episodes(tmp_path):
    def wrapped(amount):
        inner = always(amount)
        return lambda prompt: inner(prompt)

    def as_class(amount):
        class Player:
            def __call__(self, prompt):
                return always(amount)(prompt)

        return Player

    for make in (wrapped, as_class, lambda amount: partial(operator.call, always(amount))):
        results = [lab.evaluate({"same": make(amount)}, ERRAND, 1, tmp_path) for amount in (3, 4)]
        assert [result.episodes[0].figures["fish"] for result in results] == [3, 4]


def test_a_seat_is_told_of_an_act_that_did_nothing():
    def ask_for(place):
        act = {"act": "request", "place": place, "at": "15:00"}
        return lambda prompt: {"option": 1, "say": f"Come ({prompt.seed}).", "acts": [act]}

    task = {"name": "lane", "world": lane(), "seat": "Ada", "goal": "Meet.", "ticks": 8}
    agents = {place: ask_for(place) for place in ("Cafe", "the cafe", "Moon")}
    result = lab.evaluate(agents, task | {"score": "1", "reference": 2}, [3])
    told = ["no effect: request" in str(each.turns) for each in result.episodes]
    assert told == [False, False, True]


def test_a_folder_keeps_earlier_agents_while_the_tasks_and_seeds_stay(tmp_path, caplog):
    lab.evaluate(runner, ERRAND, 1, tmp_path)
    assert lab.evaluate("rules", ERRAND, 1, tmp_path).agents == ["rules"]
    both = lab.load_evaluation(tmp_path)
    assert (both.agents, both.difference("play", "rules").value) == (["rules", "play"], 1)
    assert "\nplay,errand" in (tmp_path / "scores.csv").read_text()
    lab.evaluate("rules", ERRAND, 2, tmp_path)
    assert (lab.load_evaluation(tmp_path).agents, "leave out play" in caplog.text) == (
        ["rules"],
        True,
    )


def test_a_negotiation_s_typos_are_refused_and_its_terms_can_be_scored():
    agents = [{"name": name, "values": {"fire wood": 2}} for name in ("Ana", "Ben")]
    config = {"issues": {"fire wood": {"units": 4}}, "agents": agents}
    task = {"name": "wood", "negotiation": config, "seat": "Ben", "goal": "Get wood."}
    task |= {"score": "utility + 1", "reference": "20", "figures": {"wood": "terms_fire_wood"}}
    [episode] = lab.evaluate("rules", task, 1).episodes
    assert episode.raw == 2 * episode.figures["wood"] + 1 > 1
    for changes, message in (
        ({"config": {"max_mesages": 4}}, "Did you mean 'max_messages'?"),
        ({"goal": "Get {wod}."}, "goal: there is no variable 'wod'"),
        ({"score": "9 - price"}, "score: there is no variable 'price'"),
    ):
        assert message in refusal(partial(lab.evaluate, "rules", task | changes, 1))
