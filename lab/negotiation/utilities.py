"""What each party wants, and what a deal is worth to it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from townsfolk.components.bargains import HIGHEST_PRICE, Side

#: Files mix these keys across classes. The first that is there counts.
_CEILING, _FLOOR = ("max_price", "budget"), ("floor", "min_price")
_TARGET_FIRST, _ASKING_FIRST = ("target_price", "asking_price"), ("asking_price", "target_price")
#: A rule seller with no floor holds out for this share of its target.
HOLDS_OUT_FOR = 0.8
#: One with only a floor aims this many times as high.
AIM_OVER_FLOOR = 1.3
BUYERS_REACH, SELLERS_REACH = 0.35, 0.1
PLAIN = "UtilityAgent"


class Tactic(NamedTuple):
    """How the rules bargain."""

    #: Above 1 it concedes late, and below 1 early.
    curve: float
    #: How far beyond its aim it opens, as a share of that.
    reach: float


EVEN = Tactic(1.0, 0.0)


@dataclass(frozen=True)
class Terms:
    """One party's strategy, with the variables of one episode put in."""

    strategy: dict[str, Any]
    side: Side = Side.NEITHER
    #: For a buyer these two are the same.
    limit: float = 0.0
    aim: float = 0.0
    binding: bool = False
    tactic: Tactic = EVEN

    def opening(self, tactic: Tactic) -> float:
        return self.aim * (1 + self.side * tactic.reach)


def _buyer(terms: Terms, price: float) -> float:
    return 1 - price / terms.limit


def _seller(terms: Terms, price: float) -> float:
    return min(price / terms.aim, 1.0)


def _seller_over_floor(terms: Terms, price: float) -> float:
    return (price - terms.limit) / (terms.aim - terms.limit) if terms.aim > terms.limit else 1.0


class _Class(NamedTuple):
    side: Side
    utility: Callable[[Terms, float], float]
    #: One key of each group is required.
    needs: tuple[tuple[str, ...], ...]


BUILT_IN = {
    "BuyerAgent": _Class(Side.BUYER, _buyer, (_CEILING,)),
    "SellerAgent": _Class(Side.SELLER, _seller, (_TARGET_FIRST,)),
    "NegotiationCoachBuyerAgent": _Class(Side.BUYER, _buyer, (_CEILING[::-1],)),
    "NegotiationCoachSellerAgent": _Class(Side.SELLER, _seller_over_floor, (_ASKING_FIRST, _FLOOR)),
}


def built_in(utility_class: str) -> _Class | None:
    return next(
        (each for name, each in BUILT_IN.items() if name.lower() == utility_class.lower()), None
    )


def terms_of(utility_class: str, given: Mapping[str, Any], variables: Mapping[str, Any]) -> Terms:
    """Raise `ValueError` if the strategy does not suit the class."""
    strategy = {
        key: variables.get(value.strip(), value) if isinstance(value, str) else value
        for key, value in given.items()
    }
    folded, known = (
        {key.strip().lower(): value for key, value in strategy.items()},
        built_in(utility_class),
    )
    for keys in known.needs if known else ():
        if _number(folded, keys) is None:
            raise ValueError(f"a {utility_class} needs {' or '.join(keys)}")
    first = known.needs[0] if known else ()
    ceiling = _number(folded, first if known and known.side == Side.BUYER else _CEILING)
    floor = _number(folded, _FLOOR, least=0)
    aim = _number(folded, first if known and known.side == Side.SELLER else _ASKING_FIRST)
    if ceiling is not None and (not known or known.side == Side.BUYER):
        return Terms(
            strategy, Side.BUYER, ceiling, ceiling, bool(known), _tactic(folded, BUYERS_REACH)
        )
    if aim is None and not floor:
        return Terms(strategy)
    aim = aim or AIM_OVER_FLOOR * (floor or 0)
    limit = HOLDS_OUT_FOR * aim if floor is None else floor
    tactic = _tactic(folded, 0 if "asking_price" in folded else SELLERS_REACH)
    return Terms(strategy, Side.SELLER, limit, aim, bool(known) and floor is not None, tactic)


def _tactic(strategy: Mapping[str, Any], usual_reach: float) -> Tactic:
    curve, reach = _number(strategy, ("curve",), 0.01, 100), _number(strategy, ("reach",), 0, 0.99)
    return Tactic(curve or 1.0, usual_reach if reach is None else reach)


def _number(
    strategy: Mapping[str, Any],
    keys: tuple[str, ...],
    least: float = 1e-9,
    most: float = HIGHEST_PRICE,
) -> float | None:
    if (key := next((key for key in keys if strategy.get(key) is not None), None)) is None:
        return None
    try:
        number = math.nan if isinstance(strategy[key], bool) else float(strategy[key])
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if math.isnan(number):
        raise ValueError(
            f"{key} is {strategy[key]!r:.60}, which is neither a number nor a variable"
        )
    if not least <= number <= most:
        raise ValueError(f"{key} comes to {number:g}, and must be from {least:g} to {most:g}")
    return number
