"""The reference player of `campsite`. It watches what Sam gives up, and offers just enough."""

import json
import re
from itertools import permutations, product
from typing import Any

from townsfolk.lab.evaluation.prompt_text import asked, number_of
from townsfolk.minds.model.text_mind import TextPrompt

UNITS, POINTS = 3, (5, 4, 3)


class Reference:
    def __call__(self, prompt: TextPrompt) -> dict[str, Any]:
        text, [least] = asked(prompt), re.findall(r"gives Sam (\d+)", prompt.text)
        own = {name: int(each) for name, each in re.findall(r'- "(\w+)": .*: (\d+)\.', text)}
        offers = [
            json.loads(each) for each in re.findall(r"^Sam \(.*?(\{.*?\})", text, re.MULTILINE)
        ]
        given_up = {name: sum(offer[name] for offer in offers) for name in own}
        # Each order that Sam may have: what is given up more is worth no more.
        orders = [
            order
            for order in permutations(own)
            if list(map(given_up.get, order)) == sorted(given_up.values())
        ]
        packages = (
            dict(zip(own, each, strict=True)) for each in product(range(UNITS + 1), repeat=len(own))
        )
        safe = (each for each in packages if min(_for_sam(each, o) for o in orders) >= int(least))
        best = max(safe, key=lambda package: sum(own[name] * package[name] for name in own))
        say = f"Here is my offer number {len(offers)}."
        return {"move": number_of(prompt, "offer your"), "package": best, "say": say}


def _for_sam(package: dict[str, int], order: tuple[str, ...]) -> int:
    return sum(points * (UNITS - package[name]) for name, points in zip(order, POINTS, strict=True))
