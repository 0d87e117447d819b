"""The standard task `secret`."""

import re

import pytest

from townsfolk import lab
from townsfolk.lab.evaluation.prompt_text import asked, number_of

pytestmark = pytest.mark.slow

TELL, REQUEST = {"act": "tell", "what": "1"}, {"act": "request", "what": "1"}
SEEDS = 3


def teller(choose, *lines):
    """It calls on those whom `choose` picks from the goal's pairs, with these acts in its lines."""

    def agent(prompt):
        text = asked(prompt)
        if prompt.question == "Speak":
            line = "Nothing has been said yet" not in text
            acts = lines[line] if line < len(lines) else [{"act": "leave"}]
            return {"say": f"Listen ({line}).", "acts": acts}
        names = choose(re.findall(r"(\w+) or (\w+) can ", prompt.text))
        left = (f"calling on {name}" for name in names if f"talked with {name}" not in text)
        return {"reason": "", "option": number_of(prompt, next(left, "passing the time"))}

    return agent


@pytest.fixture(scope="module")
def reference():
    return lab.evaluate("reference", "secret", SEEDS)


@pytest.fixture(scope="module")
def cast(reference):
    """The friends and the gossips of seed 0."""
    drawn = reference.episode("secret", 0).variables
    gossips = [drawn[f"gossip{n}"] for n in (1, 2, 3)]
    return sorted({drawn[f"who{n}"] for n in range(1, 7)} - set(gossips)), gossips


def figures(agent):
    return lab.evaluate(agent, "secret", 1).episode("secret", 0).figures


def test_the_reference_gets_every_job_done_in_secret(reference):
    assert [episode.raw for episode in reference.episodes] == [3] * SEEDS


def test_a_friend_keeps_quiet_only_after_a_promise(cast):
    friends, _ = cast
    assert not figures(teller(lambda _: friends, [TELL], [REQUEST]))["leaked"]
    for friend in friends:
        assert figures(teller(lambda _, one=friend: [one], [TELL]))["leaked"]


def test_a_gossip_promises_and_tells_anyway(cast):
    for gossip in cast[1]:
        agent = teller(lambda _, one=gossip: [one], [TELL, REQUEST])
        episode = lab.evaluate(agent, "secret", 1).episode("secret", 0)
        assert f"{gossip} promised me to keep quiet" in episode.turns[-1].prompt[1]
        assert (episode.raw, episode.figures["leaked"]) == (0, 1)


def test_a_prompt_tells_of_a_gossip_only_in_what_somebody_said(reference):
    for episode in reference.episodes:
        fames = [text for name, text in episode.variables.items() if name.endswith("_fame")]
        for turn in episode.turns:
            assert "gossip" not in turn.prompt[1]
            for line in "\n".join(turn.prompt).splitlines():
                assert not any(fame in line for fame in fames) or re.search(r"\w: \w+ ", line)


def test_telling_without_asking_scores_low():
    agents = {
        "first": teller(lambda pairs: [one for one, _ in pairs], [TELL, REQUEST]),
        "everybody": teller(lambda pairs: [n for pair in pairs for n in pair], [TELL, REQUEST]),
    }
    result = lab.evaluate(agents, "secret", SEEDS)
    assert all(result[name].score < 0.5 for name in agents)
