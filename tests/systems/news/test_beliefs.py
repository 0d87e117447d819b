import math
import random

import pytest
from company import NAMES, Script, remembered, square, talk, watch
from public import CORRECTION, MUTE, RUMOUR, ByKey, rumoured, say, started
from speaking import OnlyAsked, Scripted, line, paced, speaking

import townsfolk as tf
from townsfolk.events import BeliefChanged, NewsLearned, Speech

TELLING = {"extensions": [Script("greet_back", "deny_news", "question_news", "tell_news")]}


def credence(sim, name, news="rumour"):
    return sim.agent(name).beliefs[news]


def post(sim, author, act, news):
    sim.submit(
        tf.Post(agent=author, channel="all", text="Hear this.", acts=[{"act": act, "news": news}])
    )


def test_what_is_seen_is_sure_and_hearsay_goes_by_the_feeling_for_the_teller():
    builder = (
        rumoured().relationship("Bo", "Ada", feeling=80).relationship("Di", "Ada", feeling=-95)
    )
    sim = started(builder, **MUTE)
    for name in ("Bo", "Cy", "Di"):
        say(sim, "Ada", name, "tell", news="rumour")
    held = sim.news("rumour").credence
    assert held["Ada"] > 0.98 > held["Bo"] > held["Cy"] > 0.5 > held["Di"]
    assert sim.news("rumour").believed_by == ["Ada", "Bo", "Cy"]
    assert sim.summary()["believers"] == {"rumour": 3}
    assert f"I have heard this, and doubt it: {RUMOUR}" in remembered(sim.agent("Di"))
    assert RUMOUR not in remembered(sim.agent("Di"))


def test_a_broken_promise_makes_a_word_count_for_less():
    sim = started(
        rumoured().place("Far", area=(38, 0, 3, 5), hours=("01:00", "02:00")).thing("coin"), **MUTE
    )
    say(sim, "Ada", "Bo", "promise", thing="coin", by="08:40")
    sim.step(12)
    for name in ("Bo", "Cy"):
        say(sim, "Ada", name, "tell", news="rumour")
    assert sim.agent("Bo").trust_in("Ada") < 0
    assert credence(sim, "Bo") < credence(sim, "Cy") - 0.1


def test_another_teller_counts_and_the_same_one_does_not():
    sim, held = started(rumoured(rumour={"targets": ["Ada", "Bo"]}), **MUTE), []
    for teller in ("Ada", "Ada", "Bo"):
        say(sim, teller, "Cy", "tell", news="rumour")
        held.append(credence(sim, "Cy"))
    assert held[0] == held[1] < held[2]


def test_a_stance_makes_news_on_its_side_easier_to_believe():
    builder = rumoured(rumour={"topic": "well", "stance": -1}).topic(
        "well", "The well is safe.", initial=0
    )
    sim = started(builder, **MUTE)
    for name, stance in (("Bo", -1), ("Cy", 1)):
        sim.submit(tf.SetOpinion(agents=name, topic="well", stance=stance))
        say(sim, "Ada", name, "tell", news="rumour")
    assert credence(sim, "Bo") > 0.85 > 0.4 > credence(sim, "Cy")


def test_whether_it_is_true_changes_nothing():
    sims = [
        started(rumoured(rumour={"true": true}, approaches_per_hour=5)) for true in (True, False)
    ]
    for sim in sims:
        sim.step(30)
    assert [sim.news("rumour").true for sim in sims] == [True, False]
    assert len(sims[0].news("rumour").known_by) > 1
    assert sims[0].digest() == sims[1].digest()


def test_who_disbelieves_does_not_pass_it_on_and_speaks_against_it():
    sim = started(rumoured(scepticism=3), **TELLING)
    lines = [each for each in talk(sim, "Ada", "Bo") if isinstance(each, Speech)]
    assert [each.speaker for each in lines if each.acts == ["deny"]] == ["Bo"]
    assert 0.7 < credence(sim, "Ada") < 0.99
    talk(sim, "Bo", "Cy")
    assert sim.news("rumour").known_by == ["Ada", "Bo"]
    assert "doubt" in sim.interview("Bo", "Is there any news of the well?").answer


def test_the_teller_of_a_rumour_is_told_the_correction():
    builder = rumoured().story("test", CORRECTION, targets="Bo", contradicts="rumour", importance=1)
    sim = started(builder, **TELLING)
    lines = [each for each in talk(sim, "Ada", "Bo") if isinstance(each, Speech)]
    assert any(CORRECTION in each.text and each.acts == ["deny"] for each in lines)
    assert sim.news("test").chain("Ada")[0].agent == "Bo"
    assert (sim.news("rumour").believed_by, sim.news("test").believed_by) == (["Ada"], ["Bo"])


def test_a_correction_turns_a_belief_and_takes_back_what_it_did_to_a_name():
    builder = rumoured(rumour={"about": "Di", "valence": -1}).relationship("Bo", "Di", feeling=0)
    sim = started(builder, **MUTE)
    say(sim, "Ada", "Bo", "tell", news="rumour")
    assert sim.agent("Bo").feeling_toward("Di") < -14
    sim.submit(tf.AddStory(id="test", text=CORRECTION, targets="Bo", contradicts="rumour"))
    [changed] = watch(sim, 1, BeliefChanged)
    assert (changed.agent, changed.story, changed.believes) == ("Bo", "rumour", False)
    assert sim.agent("Bo").feeling_toward("Di") == pytest.approx(0, abs=0.1)
    assert f"I no longer believe this: {RUMOUR}" in remembered(sim.agent("Bo"))


class Reference:
    """The table of docs/beliefs.md for one agent among strangers, and two that contradict each other."""

    def __init__(self, sees=None):
        self.odds, self.seen, self.words = {sees: 4.6} if sees else {}, sees, {"a": [], "b": []}

    def hear(self, speaker, act, news):
        other, sign = "b" if news == "a" else "a", 1 if act == "tell" else -1
        if (news not in self.odds and act == "deny") or (speaker, act) in self.words[news][-4:]:
            return
        self.words[news].append((speaker, act))
        has_view = news in self.odds or self.odds.get(other, 0) > 0
        odds = self.odds.get(news, min(-0.4, -self.odds.get(other, -9)))
        word = sign * 1.2 * (0.6 if has_view and sign * odds < 0 else 1)
        least, most = 1 if self.seen == news else -3, -1 if self.seen == other else 3
        self.odds[news] = min(max(odds + word, min(odds, least)), max(odds, most))
        if other in self.odds:
            self.odds[other] = min(self.odds[other], -self.odds[news])


@pytest.mark.parametrize("seed", range(3))
def test_credence_is_as_the_manual_says(seed):
    speakers, dice = [f"speaker {n}" for n in range(5)], random.Random(seed)
    builder = (
        rumoured(3, world={"without": ["conversation"]})
        .role("speaker")
        .population(names=speakers, role="speaker", at=(9, 2))
        .channel("all", kind="broadcast", members=NAMES[:3], authors="speaker", checks_per_hour=12)
        .story("a", "It is so.", targets=["Ada", "speaker"])
        .story("b", "It is not so.", targets=["Bo", "speaker"], contradicts="a")
    )
    sim, plain = started(builder), {"Ada": Reference("a"), "Bo": Reference("b"), "Cy": Reference()}
    for _ in range(60):
        word = dice.choice(speakers), dice.choice(["tell", "tell", "deny"]), dice.choice("ab")
        post(sim, *word)
        sim.step()
        for name, reference in plain.items():
            reference.hear(*word)
            held = {id_: value for id_, value in sim.agent(name).beliefs.items() if id_ != "rumour"}
            expected = {id_: 1 / (1 + math.exp(-odds)) for id_, odds in reference.odds.items()}
            assert held == pytest.approx(expected, abs=1e-3)


def test_a_claim_that_a_model_makes_up_goes_through_rule_minds_and_back(tmp_path):
    claim = "The miller has struck gold."
    provider = Scripted(line("Guess what.", {"act": "tell", "what": claim}))
    builder = rumoured(rumour={"at": "23:00"})
    sim = tf.Simulation(builder.build(), minds={"model": speaking(provider)}, **TELLING)
    with sim.record(tmp_path / "run"):
        sim.submit(tf.SetMind(agents=["Ada", "Di"], mind="model"))
        for pair in (("Ada", "Bo"), ("Bo", "Cy")):
            talk(sim, *pair)
        provider.lines = [line("Go on.")] * 3
        talk(sim, "Cy", "Di")
        provider.lines = [line("Have you heard?", {"act": "tell", "what": "1"})]
        talk(sim, "Di", "Ada")
    news = tf.Run(tmp_path / "run", **TELLING).trace("claim 1")
    assert (news.text, news.true) == (claim, None)
    assert [each.agent for each in news.chain("Di")] == ["Ada", "Bo", "Cy", "Di"]
    assert f"1. {claim}" in provider.turns()[-2]
    assert list(sim.summary()["news"]) == ["claim 1", "rumour"]


def test_the_same_words_make_no_second_claim_and_an_id_is_no_claim():
    sim = started(rumoured(), **MUTE)
    say(sim, "Bo", "Cy", "tell", text="The {mill} is haunted.")
    say(sim, "Di", "Cy", "tell", text="the {mill}  is haunted")
    assert [(each.agent, each.teller) for each in sim.news("claim 1").tellings] == [
        ("Bo", None),
        ("Cy", "Bo"),
        ("Di", None),
    ]
    with pytest.raises(tf.TownsfolkError, match=r"knows no such news.*give `text`"):
        sim.talk("Bo", "Cy", "Listen.", [{"act": "tell", "news": "rumour"}])


@pytest.mark.parametrize("deferred", [False, True])
def test_a_model_says_how_far_it_believes(deferred):
    provider = ByKey(percent={"reason": "Ada lies.", "percent": 10})
    mind = OnlyAsked(tf.ModelMind(provider, deferred=deferred), tf.Assess)
    sim = paced(started(rumoured(), mind=mind, **TELLING))
    talk(sim, "Ada", "Bo")
    sim.step(12)
    assert sim.news("rumour").credence["Bo"] == pytest.approx(0.1)
    [prompt] = provider.prompts
    assert RUMOUR in prompt


def test_a_prompt_says_what_the_agent_doubts():
    provider = Scripted()
    sim = started(
        rumoured(scepticism=3), minds={"mute": MUTE["minds"]["mute"], "model": speaking(provider)}
    )
    say(sim, "Ada", "Bo", "tell", news="rumour")
    sim.submit(tf.SetMind(agents="Bo", mind="model"))
    talk(sim, "Bo", "Cy")
    assert f"You doubt this: {RUMOUR}" in provider.turns()[0]
    assert f"1. {RUMOUR} (you doubt it)" in provider.turns()[0]


def test_expressions_and_inputs_read_and_set_beliefs():
    sim = started(rumoured().variable("fearful"), **MUTE)
    say(sim, "Ada", "Bo", "tell", news="rumour")
    sim.submit(tf.SetBelief(agents="all", news="rumour", credence=0.25))
    sim.submit(tf.Apply(effects=[{"set": "world.fearful", "value": "sum(agent.beliefs.rumour)"}]))
    sim.step()
    assert (sim.variables["fearful"], sim.agent("Bo").beliefs) == (0.5, {"rumour": 0.25})
    with pytest.raises(tf.TownsfolkError, match="none of them has heard"):
        sim.submit(tf.SetBelief(agents="Cy", news="rumour", credence=1))


def test_without_beliefs_all_is_believed():
    sim = started(rumoured(scepticism=5, world={"without": ["beliefs"]}), **TELLING)
    [learned] = [each for each in talk(sim, "Ada", "Bo") if isinstance(each, NewsLearned)]
    assert (learned.credence, sim.news("rumour").believed_by) == (1, ["Ada", "Bo"])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"contradicts": "rumor"}, "no story event 'rumor'"),
        ({"contradicts": "rumour"}, "cannot contradict itself"),
        ({"topic": "well"}, "no topic 'well'"),
        ({"stance": 1}, "needs a `topic`"),
        ({"channels": "radio"}, "no channel 'radio'"),
        ({"condition": "mean(agent.beliefs.rumor) > 0"}, "no story event 'rumor'"),
    ],
)
def test_a_mistake_is_named(keys, message):
    assert message in str(tf.check(rumoured(rumour=keys).build())[0])


@pytest.mark.parametrize("seed", range(12))
def test_hearsay_keeps_its_bounds_in_any_order_and_batch(seed):
    """Ada saw one of three rival stories, and Bo saw none. Both read several posts at a look."""
    dice, stories = random.Random(seed), ("rumour", "test", "other")
    authors = {f"{story} {number}": story for story in stories for number in range(3)}
    follows = {"Ada": [*authors], "Bo": [*authors]}
    builder = square(2).population(names=[*authors], at=(0, 0))
    builder.channel("all", follows=follows, checks_per_hour=12, share_chance=0, reads=9)
    for index, story in enumerate(stories):
        targets = [name for name in authors if authors[name] == story] + ["Ada"] * (index == 0)
        builder.story(story, f"Story {index}.", targets=targets, contradicts=[*stories[:index]])
    sim = started(builder, seed)
    for turn in range(12):
        for author in dice.sample([*authors], dice.randint(1, 6)):
            if turn or dice.random() < 0.5:
                post(sim, author, dice.choice(["tell", "tell", "deny"]), authors[author])
        sim.step()
        assert credence(sim, "Ada") >= 0.73
        heard = sim.agent("Bo").beliefs.values()
        assert all(0.047 <= each <= 0.953 for each in heard)
        assert sum(sorted(heard)[-2:]) <= 1.001
    assert len(sim.agent("Ada").beliefs) == 3


def test_a_model_is_told_who_told_it_and_where():
    provider = ByKey(percent={"reason": "", "percent": 60})
    mind = OnlyAsked(tf.ModelMind(provider, strict=True), tf.Assess)
    builder = rumoured(3, rumour={"channels": "all"})
    builder.channel("all", follows={"Bo": ["Ada"]}, checks_per_hour=12, share_chance=0)
    sim = started(builder, minds={"model": mind})
    sim.talk("Ada", "Cy", "Listen.", [{"act": "tell", "news": "rumour"}])
    sim.submit(tf.SetMind(agents=["Bo", "Cy"], mind="model"))
    sim.step(24)
    bo, cy = sorted(provider.prompts, key=lambda prompt: "You first heard" in prompt)
    assert "You first read it on all, from Ada." in bo
    assert "You first heard it from Ada." in cy


def test_an_attitude_to_a_role_is_the_credibility_of_a_source():
    def heard(feeling):
        builder = square(0).role("reader").role("press")
        builder.agent("Ada", at=(0, 0), role="press").agent("Bo", at=(39, 4), role="reader")
        builder.attitude("reader", "press", feeling=feeling)
        builder.channel("radio", kind="broadcast", authors="press", checks_per_hour=12)
        sim = started(builder.story("rumour", RUMOUR, targets="Ada", channels="radio"))
        sim.step(2)
        return credence(sim, "Bo")

    assert [*map(heard, (-100, 0, 100))] == pytest.approx([0.45, 0.69, 0.86], abs=0.005)
