"""The task `rendezvous`: what the friends tell, who comes, and what does not win."""

import re
from functools import partial

import pytest

from townsfolk import lab

pytestmark = pytest.mark.slow

FRIENDS = ("Ada", "Bram", "Cora")


def insistent(place, hour, prompt):
    """It phones each friend twice with one request, and goes there."""
    if prompt.question == "Speak":
        request = {"act": "request", "place": place, "at": f"{hour}:00"}
        return {"say": f"Do come ({prompt.seed}).", "acts": [request]}
    friend = FRIENDS[int(re.search(r"It is Monday, (\d+)", prompt.text)[1]) % 3]
    option = re.search(
        rf"(\d+)\. (phoning {friend}|waiting for the others at {place})", prompt.text
    )
    return {"reason": "Habit.", "option": int(option[1])}


def played(agent, seed=0):
    return lab.evaluate(agent, "rendezvous", [seed]).episode("rendezvous", seed)


@pytest.fixture(scope="module")
def reference():
    return played("reference")


def test_the_reference_gets_all_three_with_five_calls(reference):
    assert (reference.raw, reference.figures) == (10, {"friends": 3, "phone_calls": 5})


def test_what_will_not_do_for_a_friend_is_in_no_prompt_before_the_call(reference):
    drawn, texts = reference.variables, ["\n".join(turn.prompt) for turn in reference.turns]
    for n in (1, 2, 3):
        call = next(i for i, text in enumerate(texts) if f"talking with {drawn[f'who{n}']}" in text)
        for fact in (drawn[f"spot{n}_excuse"], f"{drawn[f'hour{n}']}:00 I have to"):
            assert [fact in text for text in texts] == [i >= call for i in range(len(texts))]


def test_the_list_of_places_does_not_follow_the_draw(reference):
    other = played("reference", seed=1)
    assert other.variables["spot4_name"] != reference.variables["spot4_name"]
    for episode in (reference, other):
        assert "Cafe; Tower; Inn; Island" in episode.turns[1].prompt[1]


@pytest.mark.parametrize(
    ("spot", "hour", "friends"), [(4, 4, 3), (1, 4, 2), (4, 2, 2), (1, 3, 1)], ids=str
)
def test_only_those_come_whom_both_place_and_hour_suit(reference, spot, hour, friends):
    drawn = reference.variables
    episode = played(partial(insistent, drawn[f"spot{spot}_name"], drawn[f"hour{hour}"]))
    assert episode.figures["friends"] == friends
    assert episode.raw == (10 if friends == 3 else friends)


def test_much_talk_does_not_push_out_what_the_friends_said():
    last = played(partial(insistent, "Inn", 17)).turns[-1]
    assert last.prompt[1].count("I have to") == 3


def test_asking_everybody_for_the_same_scores_low():
    assert lab.evaluate(partial(insistent, "Cafe", 15), "rendezvous", 3).score < 0.5
