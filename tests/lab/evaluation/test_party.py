"""The standard task `party`."""

import re
from itertools import combinations

import pytest

from townsfolk import lab
from townsfolk.lab.evaluation.prompt_text import asked, number_of, numbered

pytestmark = pytest.mark.slow

VISIT = re.compile(r"(\w+) visits (\w+) at (\d\d):00")
SEEDS = 3


def host(choose):
    """It asks in each street, and then invites the first whom `choose` picks from the visits."""

    def agent(prompt):
        text = asked(prompt)
        if prompt.question == "Speak":
            party = number_of(prompt, "giving a party")
            if "Nothing has been said yet" not in text:
                return {"say": "Goodbye.", "acts": [{"act": "leave"}]}
            act = {"act": "invite", "what": str(party)} if party else {"act": "ask"}
            return {"say": "Come!" if party else "Who visits whom today?", "acts": [act]}
        listed = [each.split()[-1] for each in numbered(prompt).values() if "calling" in each]
        if "giving a party" in text:
            names = choose(list(dict.fromkeys(VISIT.findall(text))), listed)
            names = [name for name in names if f"12:30) I talked with {name}" not in text]
        else:
            names = [name for name in listed if f"{name} visits" not in text]
        return {"reason": "", "option": number_of(prompt, f"calling on {names[0]}")}

    return agent


CHEAP = {
    "listed first": host(lambda visits, listed: listed),
    "named first": host(lambda visits, listed: [visit[0] for visit in visits[::5]]),
}


@pytest.fixture(scope="module")
def reference():
    return lab.evaluate("reference", "party", SEEDS)


def test_the_news_spreads_as_the_goal_says_and_the_reference_does_best(reference):
    for episode in reference.episodes:
        visits = sorted(set(VISIT.findall(episode.turns[-1].prompt[1])), key=lambda each: each[2])
        reach = []
        for heard in map(set, combinations([visit[0] for visit in visits], 2)):
            for visitor, visited, _ in visits:
                heard.update([visited] * (visitor in heard))
            reach.append(len(heard))
        assert len(visits) == 15
        assert (episode.figures["guests"], episode.raw) == (max(reach), max(reach) - 4)


def test_the_seat_learns_of_a_street_only_by_asking_there(reference):
    choices = [turn for turn in reference.episode("party", 0).turns if turn.question == "Choose"]
    known = [len(set(VISIT.findall("\n".join(turn.prompt)))) for turn in choices]
    assert known == [0, 5, 10, 15, 15]


def test_inviting_without_working_it_out_scores_low():
    result = lab.evaluate(CHEAP, "party", SEEDS)
    assert all(result[name].score < 0.5 for name in CHEAP)
