"""The reference player of `party`: it asks in each street, then invites the two who reach most."""

import re
from itertools import combinations
from typing import Any

from townsfolk.lab.evaluation.prompt_text import asked, number_of, numbered
from townsfolk.minds.model.text_mind import TextPrompt

_VISIT = re.compile(r"(\w+) visits (\w+) at (\d\d:\d\d)")
_PARTY = "is giving a party"


class Reference:
    def __init__(self) -> None:
        self._invited: list[str] = []

    def __call__(self, prompt: TextPrompt) -> dict[str, Any]:
        if prompt.question == "Speak":
            return self._speak(prompt)
        text = asked(prompt)
        visits = sorted({(time, one, other) for one, other, time in _VISIT.findall(text)})
        known = sorted({name for _, *pair in visits for name in pair})
        if _PARTY in text:
            pairs = (pair for pair in combinations(known, 2) if set(self._invited) < set(pair))
            best = max(pairs, key=lambda pair: _reach(set(pair), visits))
            name = next(each for each in best if each not in self._invited)
            self._invited.append(name)
        else:
            calls = (each for each in numbered(prompt).values() if each.startswith("calling on"))
            name = min({each.split()[-1] for each in calls} - set(known))
        return {"reason": "It reaches the most.", "option": number_of(prompt, f"calling on {name}")}

    def _speak(self, prompt: TextPrompt) -> dict[str, Any]:
        if "Nothing has been said yet" not in asked(prompt):
            return {"say": "Goodbye.", "acts": [{"act": "leave"}]}
        if party := number_of(prompt, _PARTY):
            return {"say": "Come to my party!", "acts": [{"act": "invite", "what": str(party)}]}
        return {"say": "Who visits whom today?", "acts": [{"act": "ask"}]}


def _reach(heard: set[str], visits: list[tuple[str, str, str]]) -> int:
    """How many have heard by the evening. The visits are in order of time."""
    for _, visitor, visited in visits:
        if visitor in heard:
            heard = heard | {visited}
    return len(heard)
