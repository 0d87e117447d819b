"""A hard limit on what models may cost."""

import math
import threading
from typing import Literal, NamedTuple

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.reprs import short_repr

MILLION = 1_000_000


class Cost(NamedTuple):
    """A number of calls, with their tokens and money."""

    calls: int = 0
    tokens: int = 0
    money: float = 0.0

    def plus(self, other: "Cost", times: float = 1) -> "Cost":
        return Cost._make([own + times * more for own, more in zip(self, other, strict=True)])


class Prices(NamedTuple):
    """The prices of a million prompt tokens and a million reply tokens, in any currency."""

    prompt: float = 0.0
    reply: float = 0.0

    def of_call(self, prompt_tokens: int, reply_tokens: int) -> Cost:
        money = (prompt_tokens * self.prompt + reply_tokens * self.reply) / MILLION
        return Cost(1, prompt_tokens + reply_tokens, money)


class ModelError(TownsfolkError):
    """A model failure stopped the run. The question stays open, so the next step continues."""


class BudgetError(ModelError):
    """The budget cannot cover the next call."""


@short_repr
class Budget:
    """A limit on calls, tokens and money. Several minds and worlds may share one.

    Every call counts, including repairs and retries. The maximum cost of a call is reserved before
    it is made, so the limit is never exceeded. When the budget runs out, `then="stop"` raises
    `BudgetError`, and `then="rules"` lets the rules answer.
    """

    def __init__(
        self,
        calls: int | None = None,
        tokens: int | None = None,
        money: float | None = None,
        then: Literal["stop", "rules"] = "stop",
    ) -> None:
        self.calls, self.tokens, self.money, self.then = calls, tokens, money, then
        for name in Cost._fields:
            limit = getattr(self, name)
            if limit is not None and not (isinstance(limit, int | float) and limit >= 0):
                raise TownsfolkError(Problem(f"it must be 0 or more, not {limit!r}", name))
        if then not in ("stop", "rules"):
            raise TownsfolkError(Problem(f'it must be "stop" or "rules", not {then!r}', "then"))
        self.spent = self._reserved = Cost()
        self._lock = threading.Lock()

    def reserve(self, most: Cost) -> bool:
        """Reserve a cost if the budget covers it. Return whether it did."""
        limits = (self.calls, self.tokens, self.money)
        with self._lock:
            wanted = self.spent.plus(self._reserved).plus(most)
            fits = all(
                amount <= (math.inf if limit is None else limit)
                for amount, limit in zip(wanted, limits, strict=True)
            )
            if fits:
                self._reserved = self._reserved.plus(most)
            return fits

    def settle(self, reserved: Cost, actual: Cost) -> None:
        with self._lock:
            self._reserved, self.spent = self._reserved.plus(reserved, -1), self.spent.plus(actual)

    def exhausted(self) -> BudgetError:
        calls, tokens, money = self.spent
        spent = f"{calls:,} calls, {tokens:,} tokens" + (f", {money:.4g} in money" if money else "")
        mend = "Carry on with a larger budget, or with one that hands over to the rules."
        return BudgetError(Problem(f"the budget has no room for another call ({spent})", mend=mend))
