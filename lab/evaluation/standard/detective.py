"""The reference player of `detective`: it keeps every account of the night that fits the stories."""

import re
from collections import defaultdict
from itertools import permutations
from typing import Any, NamedTuple

from townsfolk.lab.evaluation.prompt_text import asked, number_of, numbered
from townsfolk.minds.model.text_mind import TextPrompt

_STORY = re.compile(r"(\w+) said: At nine I was in the \w+ with (\w+)\.")


class Case(NamedTuple):
    """One way that the night may have gone."""

    thief: str
    accomplice: str
    #: For each guest, with whom it would say that it was.
    says: dict[str, str]


class Reference:
    def __call__(self, prompt: TextPrompt) -> dict[str, Any]:
        text = asked(prompt)
        if prompt.question == "Speak":
            if "Nothing has been said yet" in text:
                return {"say": "Where were you at nine?", "acts": [{"act": "ask"}]}
            return {"say": "Thank you. That is all.", "acts": [{"act": "leave"}]}
        options = numbered(prompt).values()
        guests = sorted(each.split()[1] for each in options if each != "passing the time")
        stories = dict(_STORY.findall(text))
        cases = [case for case in _cases(guests) if stories.items() <= case.says.items()]
        if "name the thief" in text:
            guest = cases[0].thief
        elif "name the accomplice" in text:
            guest = cases[0].accomplice
        else:
            unheard = [each for each in guests if each not in stories]
            guest = min(unheard, key=lambda each: _doubt_after(each, cases))
        return {"reason": "It follows from the stories.", "option": number_of(prompt, guest)}


def _cases(guests: list[str]) -> list[Case]:
    return [
        Case(thief, friend, {thief: friend, friend: thief, witness: friend, a: b, b: a, c: d, d: c})
        for thief, friend, witness, a, b, c, d in permutations(guests)
        if a < b and a < c < d
    ]


def _doubt_after(guest: str, cases: list[Case]) -> int:
    """How many verdicts are left after this guest's story, summed over the cases."""
    verdicts = defaultdict[str, set[tuple[str, str]]](set)
    for case in cases:
        verdicts[case.says[guest]].add((case.thief, case.accomplice))
    return sum(len(verdicts[case.says[guest]]) for case in cases)
