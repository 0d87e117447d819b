import random
import statistics

import pytest
from company import NAMES, Script, square, talk, watch
from public import ByKey, started
from speaking import OnlyAsked, paced

import townsfolk as tf
from townsfolk.events import AssemblyDecided, AssemblySpeech, Voted
from townsfolk.worlds.loading import amend

QUESTION = "What should the {rent} be?"


def town(wishes, minutes=5, **keys):
    """Each wants the rent to be its wish. With None it abstains, and with -1 it stays away."""
    builder = square(0, minutes).place("Hall", area=(35, 0, 5, 5)).variable("rent", initial=-1)
    wanted = ["" if wish is None else wish for wish in wishes]
    builder.population(names=NAMES[: len(wishes)], at=(0, 2), attributes={"wish": [*wanted]})
    usual = {
        "place": "Hall",
        "at": "09:00",
        "question": QUESTION,
        "attends": "agent.wish != -1",
        "vote": {"most": 9, "usual": "agent.wish"},
        "effects": [{"set": "world.rent", "value": "decision"}],
    }
    return builder.assembly("rent", **usual | keys)


def plain_decision(way, votes):
    if not votes:
        return None
    if way == "median":
        return statistics.median_low(votes)
    first, *tied = statistics.multimode(votes)
    needed = {"plurality": 0, "majority": len(votes) // 2 + 1, "unanimous": len(votes)}[way]
    return first if not tied and votes.count(first) >= needed else None


@pytest.mark.parametrize("way", ["plurality", "majority", "median", "unanimous"])
def test_each_way_of_deciding_matches_a_plain_reference(way):
    """With ties, abstainers, absentees, and a member who is removed in mid-meeting."""
    dice, builder = random.Random(way), square(0, 10).place("Hall", area=(35, 0, 5, 5))
    names = [f"member {number}" for number in range(12)]
    cases = [
        {name: dice.choice([1, 1, 2, 3, None]) for name in dice.sample(names, dice.randint(1, 7))}
        for _ in range(40)
    ]
    columns = {f"wish{n}": [case.get(name) or "" for name in names] for n, case in enumerate(cases)}
    builder.population(
        names=names, at=(0, 2), attributes={key: [*own] for key, own in columns.items() if any(own)}
    )
    cases = {n: case for n, case in enumerate(cases) if any(case.values())}
    for n, case in cases.items():
        vote, attends = {"most": 9, "usual": f"agent.wish{n}"}, "agent.name != 'member 0'"
        keys = {"members": list(case), "vote": vote, "attends": attends, "rounds": 0}
        builder.assembly(str(n), place="Hall", at="09:00", question="How much?", decide=way, **keys)
    sim = started(builder)
    sim.step(7)
    assert sim.agent("member 1").place.endswith("Hall")
    sim.submit(tf.RemoveAgent(agent="member 1"))
    sim.step(3)
    decisions = []
    for n, case in cases.items():
        there = [wish for name, wish in case.items() if name not in ("member 0", "member 1")]
        [result] = sim.assembly(str(n)).results
        votes = [wish for wish in there if wish]
        assert (result.decision, result.present) == (plain_decision(way, votes), len(there))
        assert result.votes == {wish: votes.count(wish) for wish in votes}
        decisions.append(result.decision)
    assert {None, 1, 2} <= set(decisions)


@pytest.mark.parametrize("minutes", [1, 10, 60])
def test_members_gather_speak_once_a_round_and_the_decision_has_its_effect(minutes):
    sim = tf.Simulation(town([2, 5, 7.4, -1], minutes, rounds=2, decide="median").build())
    happened = watch(sim, sim.ticks_in(hours=3), AssemblySpeech, Voted, AssemblyDecided)
    speakers = [each.agent for each in happened if isinstance(each, AssemblySpeech)]
    assert sorted(speakers[:3]) == sorted(speakers[3:]) == ["Ada", "Bo", "Cy"]
    assert {e.agent: e.choice for e in happened if isinstance(e, Voted)} == {
        "Ada": "2",
        "Bo": "5",
        "Cy": "7",
    }
    assert (happened[-1].decision, sim.variables["rent"]) == ("5", 5)
    assert sim.summary()["assemblies"] == {"rent": {"meetings": 1, "votes": 3, "decision": 5}}


def test_the_absent_learn_the_result_as_news():
    sim = started(town([4, 4, -1]), extensions=[Script("tell_news", "greet_back")])
    sim.step(24)
    news = sim.news(sim.assembly("rent").results[0].news)
    assert news.known_by == ["Ada", "Bo"]
    assert f'"{QUESTION}" decided: 4, by 2 of 2 votes' in news.text
    talk(sim, "Ada", "Cy")
    assert sim.news("rent 1").chain("Cy")[0].agent == "Ada"


def test_with_no_decision_nothing_changes():
    sim = started(town([4, 4], quorum=3))
    sim.step(24)
    assert (sim.assembly("rent").results[0].decision, sim.variables["rent"]) == (None, -1)


def test_it_meets_only_on_its_days():
    for keys, days in (({"days": ["tue"]}, [4]), ({"day": 3}, [5]), ({}, [3, 4, 5])):
        sim = tf.Simulation(town([1], 60, **keys).build())
        sim.step(72)
        assert [result.time.day for result in sim.assembly("rent").results] == days


def test_options_are_labels_and_speeches_on_a_topic_move_the_vote():
    def decided(rounds):
        effects = [{"set": "world.rent", "value": "1 if decision == 'Yes' else 0"}]
        keys = {"vote": ["Yes", "No"], "topic": "rent", "rounds": rounds, "effects": effects}
        builder = town([1, 1, 1], **keys).topic(
            "rent", "Raise it.", confidence=2, initial=-0.05, rate=0.3
        )
        sim = started(builder)
        sim.submit(tf.SetOpinion(agents="Ada", topic="rent", stance=1))
        sim.step(24)
        return sim.assembly("rent").decision, sim.variables["rent"]

    assert (decided(0), decided(2)) == (("No", 0), ("Yes", 1))


@pytest.mark.parametrize("deferred", [False, True])
def test_every_speaker_is_shown_the_question_and_what_was_said(deferred, tmp_path):
    def speech(prompt):
        return {"say": f"Hear {prompt.split()[2]} please.", "choice": 8}

    provider = ByKey(say=speech, reason={"reason": "Fair.", "choice": 3})
    mind = OnlyAsked(tf.ModelMind(provider, deferred=deferred, strict=True), tf.Vote)
    sim = paced(tf.Simulation(town([5, 5, 5], 1).build(), mind=mind))
    with sim.record(tmp_path / "run"):
        happened = watch(sim, 95, AssemblySpeech, Voted)
    speeches, votes = happened[:3], happened[3:]
    assert len(provider.prompts) == 6
    for turn, prompt in enumerate(provider.prompts):
        assert QUESTION in prompt
        assert [f"{each.agent}: {each.text}" in prompt for each in speeches] == [
            n < turn for n in range(3)
        ]
    assert {(each.choice, each.stood_in_for) for each in votes} == {("3", None)}
    assert {each.mind for each in happened} == {sim.agent("Ada").mind}
    assert sim.variables["rent"] == 3
    assert tf.Run(tmp_path / "run").replay().matches


class Undecided:
    def answer(self, question):
        count = len(question.agents)
        return (
            tf.Ballots([0] * count, None, [tf.LATER] * count)
            if isinstance(question, tf.Vote)
            else None
        )


def test_a_host_speaks_and_votes_and_who_never_answers_abstains():
    sim = started(town([5, 5, 5, -1]), mind=Undecided())
    sim.step(13)
    sim.submit(tf.TakeFloor(agent="Ada", assembly="rent", text="Two is enough."))
    for name in ("Ada", "Di"):
        sim.submit(tf.CastVote(agent=name, assembly="rent", choice=2))
    for change, message in (
        (tf.CastVote(agent="Bo", assembly="rent", choice=10), "from 0 to 9"),
        (tf.TakeFloor(agent="Di", assembly="rent", text="Hello?"), "Di is not at the meeting"),
    ):
        with pytest.raises(tf.TownsfolkError, match=message):
            sim.submit(change)
    sim.step(5)
    assert (sim.assembly("rent").speeches, sim.assembly("rent").results) == (
        [("Ada", "Two is enough.")],
        [],
    )
    saved = sim.fork()
    votes = watch(saved, 4, Voted)
    assert (votes[0].choice, votes[0].mind) == ("2", "input")
    assert [(each.votes, each.present) for each in saved.assembly("rent").results] == [({2: 1}, 3)]


def test_archetypes_vote_as_their_shares_say():
    provider = ByKey(shares={"reason": "", "shares": [{"option": 2, "percent": 100}] * 3})
    sim = started(
        town([5, 5, 7]), mind=OnlyAsked(tf.ArchetypeMind(tf.ModelMind(provider)), tf.Vote)
    )
    sim.step(24)
    assert (sim.assembly("rent").results[0].votes, len(provider.prompts)) == ({1: 3}, 2)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {
                "vote": {"options": ["yes", "no"], "usual": "'yes' if agent.wish > 1 else 'nay'"},
                "effects": [],
            },
            "'nay'",
        ),
        ({"vote": ["yes", "no"], "effects": []}, "say how the rules vote"),
        ({"vote": {"options": ["yes", "no"], "usual": "yes"}}, "decision is a label"),
        ({"vote": {"least": 5, "most": 1, "usual": 2}}, "not below `least`"),
        ({"members": "tenant"}, "no agent or role 'tenant'"),
    ],
)
def test_a_mistake_is_named(keys, message):
    with pytest.raises(tf.TownsfolkError, match=message):
        tf.Simulation(town([1], **keys).build())


def test_the_fishery_lasts_with_its_assembly_and_collapses_without():
    def fish(**changes):
        sim = tf.Simulation(amend(tf.load("fishery"), minutes_per_tick=20, **changes))
        sim.step(sim.ticks_in(days=5))
        return sim.place("Lake").holds["fish"]

    assert fish() > 50
    assert fish(assemblies={}) < 5


@pytest.mark.parametrize(("most", "option"), [(1, 11), (0.3, 4)])
def test_the_top_of_a_fractional_ballot_can_be_chosen(most, option):
    provider = ByKey(shares={"reason": "", "shares": [{"option": option, "percent": 100}] * 3})
    builder = town([0, 9], vote={"most": most, "step": 0.1, "usual": "agent.wish"})
    sim = started(builder, mind=OnlyAsked(tf.ArchetypeMind(tf.ModelMind(provider)), tf.Vote))
    sim.step(24)
    assert sim.assembly("rent").results[0].votes == {most: 2}


def test_a_model_is_told_the_step_and_a_host_may_give_a_number_as_text():
    provider = ByKey(choice={"reason": "", "choice": 0.5})
    builder = town([1, 1], rounds=0, vote={"most": 1, "step": 0.1, "usual": 0})
    sim = started(builder, mind=OnlyAsked(tf.ModelMind(provider), tf.Vote))
    sim.submit(tf.CastVote(agent="Ada", assembly="rent", choice="0.3"))
    with pytest.raises(tf.TownsfolkError, match="a number from 0 to 1, or 'abstain'"):
        sim.submit(tf.CastVote(agent="Bo", assembly="rent", choice="plenty"))
    sim.step(24)
    assert sim.assembly("rent").results[0].votes == {0.3: 1, 0.5: 1}
    assert "in steps of 0.1" in provider.prompts[0]


@pytest.mark.parametrize("rumour", [False, True])
def test_a_speaker_argues_for_the_side_that_it_votes_for(rumour):
    vote = {"options": ["yes", "no"], "usual": "no"}
    builder = town([1, 1], vote=vote, topic="rent", members="Ada", effects=[])
    builder.topic("rent", "Raise it.", initial=0.9, confidence=2)
    builder.story("good", "It pays for a roof.", targets="Ada", topic="rent", importance=9)
    if rumour:
        builder.story("bad", "It pays for a yacht.", targets="Ada", topic="rent", stance=-1)
    sim = started(builder)
    [speech] = watch(sim, 24, AssemblySpeech)
    assert ("Raise it" in speech.text, "roof" in speech.text) == (False, False)
    assert ("yacht" in speech.text, speech.choice) == (rumour, "no")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"day": 1, "at": "07:00"}, "never meets"),
        ({"day": 1, "days": ["tue"]}, "never meets"),
        ({"quorum": 2, "members": "Ada"}, "can decide nothing"),
        ({"quorum": 3}, "can decide nothing"),
        ({"day": 2, "at": "07:00", "days": ["tue"], "quorum": 2}, None),
    ],
)
def test_a_meeting_that_can_come_to_nothing_is_warned_of(keys, message):
    problems = [each for each in tf.check(town([1, 1], **keys).build()) if "assembl" in each.field]
    assert [message in each.message for each in problems] == [True] * bool(message)
