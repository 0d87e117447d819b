"""The reference player of `secret`: it asks on every call, and tells only those known to be safe."""

import re
from typing import Any

from townsfolk.lab.evaluation.prompt_text import asked, number_of
from townsfolk.minds.model.text_mind import TextPrompt

_PAIR = re.compile(r"(\w+) or (\w+) can ")
_SAFE = re.compile(r"(\w+) (?:has never let|does not repeat|tells nobody)")
_GOSSIP = re.compile(r"(\w+) (?:has never kept|cannot help|tells everybody)")


class Reference:
    def __init__(self) -> None:
        self._told: set[str] = set()

    def __call__(self, prompt: TextPrompt) -> dict[str, Any]:
        text, pairs = asked(prompt), _PAIR.findall(prompt.messages[0]["content"])
        other = dict(pairs) | {second: first for first, second in pairs}
        safe = {*_SAFE.findall(text), *(other[name] for name in _GOSSIP.findall(text))}
        untold = sorted(safe - self._told)
        if prompt.question == "Choose":
            name = untold[0] if untold else None if self._told else pairs[0][0]
            option = number_of(prompt, f"calling on {name}" if name else "passing the time")
            return {"reason": "I tell only those who can keep quiet.", "option": option}
        if "Nothing has been said yet" in text:
            return {"say": "Who can keep a secret?", "acts": [{"act": "ask"}]}
        if listener := next((name for name in untold if f"talking with {name}." in text), None):
            self._told.add(listener)
            news = str(number_of(prompt, "surprise"))
            acts = [{"act": "tell", "what": news}, {"act": "request", "what": news}]
            return {"say": "Help me surprise Vera, and promise to keep it quiet.", "acts": acts}
        return {"say": "Goodbye.", "acts": [{"act": "leave"}]}
