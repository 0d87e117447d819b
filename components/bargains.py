"""A bargain is a conversation with offers. Its entity has these beside its `Conversation`."""

import math
from dataclasses import dataclass
from enum import IntEnum

from townsfolk.components.phrases import Phrases
from townsfolk.components.work import Staff
from townsfolk.ecs import NONE, Bool, Component, Float64, Int8, Int32, Pool, column

HIGHEST_PRICE = 1e15


class Side(IntEnum):
    """The direction in which each would like the price to go."""

    BUYER = -1
    NEITHER = 0
    SELLER = 1


class Bargain(Component):
    good: Int32 = column(refers_to=Phrases)
    #: A line that holds these words ends it.
    stop_words: Int32 = column(NONE, refers_to=Phrases)
    #: The deal, once there is one.
    price: Float64 = column(math.nan)
    buyer: Int32 = column(NONE)
    seller: Int32 = column(NONE)


class Stances(Pool):
    """One for each seat. All but its offers are known only to that member."""

    side: Int8
    #: The worst price that it would take, and whether the engine holds it to that.
    limit: Float64
    binding: Bool
    #: The rules go from `opening` to `limit` as progress to this power: above 1 is stubborn.
    opening: Float64
    curve: Float64 = column(1)
    #: Its latest offer, and the one before: prices, or the numbers of packages.
    offer: Float64 = column(math.nan)
    earlier_offer: Float64 = column(math.nan)


@dataclass(frozen=True)
class Stall:
    """Whoever is at a place may haggle with a seller who is there too."""

    place: int
    sellers: Staff
    goods: list[str]
    prices: Float64
    per_hour: float
    most_lines: int


class Stalls(list[Stall]):
    pass


def price_or_none(price: float) -> float | None:
    return None if math.isnan(price) else float(price)


def price_in_words(price: float) -> str:
    return f"{price:,.2f}".removesuffix(".00")


OFFER_MOVE, ACCEPT_MOVE = "offer_price", "accept_price"
