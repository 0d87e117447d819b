"""Strategies and the built-in utility functions."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from townsfolk.components.bargains import HIGHEST_PRICE, Side
from townsfolk.components.numerals import as_number

#: Configs mix these keys across classes. The first key that is present is used.
_CEILING, _FLOOR = ("max_price", "budget"), ("floor", "min_price")
_TARGET_FIRST, _ASKING_FIRST = ("target_price", "asking_price"), ("asking_price", "target_price")
STRATEGY_KEYS = (*_CEILING, *_FLOOR, *_TARGET_FIRST, "curve", "reach")
PACKAGE_STRATEGY_KEYS = ("curve", "infer")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
#: Under the rules, a seller with no floor accepts no less than this share of its target.
DEFAULT_FLOOR_SHARE = 0.8
#: A seller with only a floor aims at the floor times this.
AIM_OVER_FLOOR = 1.3
BUYERS_REACH, SELLERS_REACH = 0.35, 0.1
DEFAULT_UTILITY_CLASS = "UtilityAgent"


class Tactic(NamedTuple):
    """How the rules bargain."""

    #: Above 1 it concedes late, and below 1 early.
    curve: float
    #: How far its first offer is from its aim, as a share of the aim.
    reach: float


DEFAULT_TACTIC = Tactic(1.0, 0.0)


@dataclass(frozen=True)
class Terms:
    """One party's strategy, with the variables of one episode filled in."""

    strategy: dict[str, Any]
    side: Side = Side.NEITHER
    #: For a buyer these two are the same.
    limit: float = 0.0
    aim: float = 0.0
    binding: bool = False
    tactic: Tactic = DEFAULT_TACTIC
    #: Whether the rules learn from the other's offers, in a negotiation over issues.
    infers: bool = True

    @property
    def floor_too_high(self) -> bool:
        """Whether a seller has no room between its floor and what it asks."""
        return self.side == Side.SELLER and self.limit >= self.aim

    def opening(self, tactic: Tactic) -> float:
        return self.aim * (1 + self.side * tactic.reach)


def _buyer_utility(terms: Terms, price: float) -> float:
    return 1 - price / terms.limit


def _seller_utility(terms: Terms, price: float) -> float:
    return min(price / terms.aim, 1.0)


def _seller_utility_over_floor(terms: Terms, price: float) -> float:
    return (price - terms.limit) / (terms.aim - terms.limit) if terms.aim > terms.limit else 1.0


class _UtilityClass(NamedTuple):
    side: Side
    utility: Callable[[Terms, float], float]
    #: One key of each group is required.
    required_keys: tuple[tuple[str, ...], ...]


BUILT_IN = {
    "BuyerAgent": _UtilityClass(Side.BUYER, _buyer_utility, (_CEILING,)),
    "SellerAgent": _UtilityClass(Side.SELLER, _seller_utility, (_TARGET_FIRST,)),
    "NegotiationCoachBuyerAgent": _UtilityClass(Side.BUYER, _buyer_utility, (_CEILING[::-1],)),
    "NegotiationCoachSellerAgent": _UtilityClass(
        Side.SELLER, _seller_utility_over_floor, (_ASKING_FIRST, _FLOOR)
    ),
}


def built_in(utility_class: str) -> _UtilityClass | None:
    return next(
        (each for name, each in BUILT_IN.items() if name.lower() == utility_class.lower()), None
    )


def terms_of(utility_class: str, given: Mapping[str, Any], variables: Mapping[str, Any]) -> Terms:
    """Raise `ValueError` if the strategy does not suit the class."""
    strategy = _filled(given, variables)
    lowercase, builtin = (
        {key.strip().lower(): value for key, value in strategy.items()},
        built_in(utility_class),
    )
    for keys in builtin.required_keys if builtin else ():
        if _number(lowercase, keys) is None:
            raise ValueError(f"a {utility_class} needs {' or '.join(keys)}")
    first = builtin.required_keys[0] if builtin else ()
    ceiling = _number(lowercase, first if builtin and builtin.side == Side.BUYER else _CEILING)
    floor = _number(lowercase, _FLOOR, low=0)
    aim = _number(lowercase, first if builtin and builtin.side == Side.SELLER else _ASKING_FIRST)
    if ceiling is not None and (not builtin or builtin.side == Side.BUYER):
        return Terms(
            strategy, Side.BUYER, ceiling, ceiling, bool(builtin), _tactic(lowercase, BUYERS_REACH)
        )
    if aim is None and not floor:
        return Terms(strategy)
    aim = aim or AIM_OVER_FLOOR * (floor or 0)
    limit = DEFAULT_FLOOR_SHARE * aim if floor is None else floor
    tactic = _tactic(lowercase, 0 if "asking_price" in lowercase else SELLERS_REACH)
    return Terms(strategy, Side.SELLER, limit, aim, bool(builtin) and floor is not None, tactic)


def package_terms(given: Mapping[str, Any], variables: Mapping[str, Any]) -> Terms:
    """Over issues, a strategy has only a curve and `infer`. Raises `ValueError`."""
    strategy = _filled(given, variables)
    lowercase = {key.strip().lower(): value for key, value in strategy.items()}
    infer = lowercase.get("infer")
    if (infers := _TRUTH.get(str(infer).strip().lower())) is None and infer is not None:
        raise ValueError(f"infer is {infer!r:.60}, and must be true or false")
    curve = _tactic(lowercase, 0).curve
    return Terms(strategy, tactic=Tactic(curve, 0.0), infers=infers is not False)


def _filled(given: Mapping[str, Any], variables: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: variables.get(value.strip(), value) if isinstance(value, str) else value
        for key, value in given.items()
    }


def _tactic(strategy: Mapping[str, Any], default_reach: float) -> Tactic:
    curve, reach = _number(strategy, ("curve",), 0.01, 100), _number(strategy, ("reach",), 0, 0.99)
    return Tactic(curve or 1.0, default_reach if reach is None else reach)


def _number(
    strategy: Mapping[str, Any],
    keys: tuple[str, ...],
    low: float = 1e-9,
    high: float = HIGHEST_PRICE,
) -> float | None:
    if (key := next((key for key in keys if strategy.get(key) is not None), None)) is None:
        return None
    try:
        number = math.nan if isinstance(strategy[key], bool) else float(as_number(strategy[key]))
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if math.isnan(number):
        raise ValueError(
            f"{key} is {strategy[key]!r:.60}, which is neither a number nor a variable"
        )
    if not low <= number <= high:
        raise ValueError(f"{key} comes to {number:g}, and must be from {low:g} to {high:g}")
    return number
