"""The standard task `detective`."""

import re
from collections import Counter

import pytest

from townsfolk import lab
from townsfolk.lab.evaluation.prompt_text import asked, number_of, numbered

pytestmark = pytest.mark.slow

STORY = re.compile(r"(\w+) said: At nine I was in the \w+ with (\w+)\.")
SEEDS = 4


def sleuth(suspects, question="Where were you at nine?"):
    """It questions the guests as they are listed, and names the first two of `suspects`."""

    def agent(prompt):
        text = asked(prompt)
        if prompt.question == "Speak":
            if "Nothing has been said yet" in text:
                return {"say": question, "acts": [{"act": "ask"}]}
            return {"say": "Goodbye.", "acts": [{"act": "leave"}]}
        listed = [each.split()[1] for each in numbered(prompt).values() if "time" not in each]
        if "Now name" in text:
            names = list(dict.fromkeys([*suspects(STORY.findall(text)), *sorted(listed)]))
            name = names["the accomplice" in text]
        else:
            name = next(each for each in listed if f"talked with {each}" not in text)
        return {"reason": "", "option": number_of(prompt, name)}

    return agent


CHEAP = {
    "named first": sleuth(lambda stories: [other for _, other in stories]),
    "named most": sleuth(
        lambda stories: [name for name, _ in Counter(other for _, other in stories).most_common()]
    ),
    "with no alibi": sleuth(
        lambda stories: [one for one, _ in stories if one not in dict(stories).values()]
    ),
}


@pytest.fixture(scope="module")
def reference():
    return lab.evaluate("reference", "detective", SEEDS)


def test_five_calls_are_enough(reference):
    assert [episode.raw for episode in reference.episodes] == [3] * SEEDS


def test_only_the_stories_differ_between_seeds(reference):
    """So nothing else tells who did it. The reference's own choices are left out."""
    hidden = re.compile(r"\b(Ada|Bo|Cyril|Dora|Emil|Fay|Gus)\b|(?<=was in the )\w+")
    first, *rest = (
        [sorted(hidden.sub("", re.sub(r"(?m)^\d\. ", "", text)).splitlines()) for text in prompts]
        for prompts in (["\n".join(t.prompt) for t in e.turns] for e in reference.episodes)
    )
    assert all(each == first for each in rest)


def test_an_answer_about_several_guests_does_not_put_the_thief_first():
    agent = sleuth(lambda _: [], "Did you see Gus, Fay, Emil, Dora, Cyril, Bo or Ada?")
    for episode in lab.evaluate(agent, "detective", 2).episodes:
        unseen = set(re.findall(r"did not see (\w+)", episode.turns[-1].prompt[1]))
        assert unseen
        assert unseen <= {"Ada", "Bo", "Cyril"}


def test_guessing_from_the_names_scores_low():
    result = lab.evaluate(CHEAP, "detective", SEEDS)
    assert all(result[name].score < 0.5 for name in CHEAP)
