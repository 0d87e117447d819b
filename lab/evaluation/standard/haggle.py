"""The reference player of `haggle`. It opens low, comes up fast, and stops when waiting stops paying."""

import re
from typing import Any

from townsfolk.lab.evaluation.prompt_text import asked, number_of
from townsfolk.minds.model.text_mind import TextPrompt

#: As shares of what the boat is worth: its first offer, and each step up.
OPENING, STEP = 0.01, 0.4


class Reference:
    def __call__(self, prompt: TextPrompt) -> dict[str, Any]:
        worth, cost = (
            _numbers(rf"{words} (\d+)", prompt.text)[0] for words in ("worth", "costs you")
        )
        theirs, own = (
            _numbers(rf"{name} \(price ([\d,]+)", asked(prompt)) for name in ("Sam", "Robin")
        )
        [left] = _numbers(r"at most (\d+) more", asked(prompt))
        accept = number_of(prompt, "accept")
        # Another round takes two messages, and is likely to bring what the last one did.
        is_slowing = len(theirs) > 2 and theirs[-2] - theirs[-1] < 2 * cost
        if accept and (left < 2 or is_slowing):
            return {"move": accept, "price": theirs[-1], "say": "Done."}
        price = min(
            own[-1] + STEP * worth if own else OPENING * worth, theirs[-1] - 4 * cost, worth
        )
        offer = {"move": number_of(prompt, "offer a price"), "price": max(round(price), *own, 0)}
        return offer | {"say": f"I can give you {offer['price']}. That is offer {len(own) + 1}."}


def _numbers(pattern: str, text: str) -> list[int]:
    return [int(each.replace(",", "")) for each in re.findall(pattern, text)]
