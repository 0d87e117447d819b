"""Stalls: what a scenario says of them, and the table that the engine reads."""

from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from townsfolk.components.bargains import HIGHEST_PRICE, Stall, Stalls
from townsfolk.components.settings import NotNegative, Strict
from townsfolk.components.work import Staff
from townsfolk.ecs.chance import stable_key
from townsfolk.worlds.values import Address, Name, Names

if TYPE_CHECKING:
    from townsfolk.worlds.names import Names as Resolver

Price = Annotated[float, Field(gt=0, le=HIGHEST_PRICE)]


class StallSpec(Strict):
    place: Address
    #: Agents or roles.
    sellers: Annotated[Names, Field(min_length=1)]
    #: The list price of each thing, by the words for it, such as "a basket of plums".
    goods: Annotated[dict[Name, Price], Field(min_length=1)]
    #: How often somebody who is there comes up to a seller who is free.
    per_hour: NotNegative = 2
    max_messages: int = Field(10, ge=2, le=1000)


def stalls_of(specs: list[StallSpec], names: "Resolver") -> Stalls:
    stalls = Stalls()
    for index, spec in enumerate(specs):
        field, roles = f"stalls[{index}]", [name for name in spec.sellers if name in names.roles]
        people = [name for name in spec.sellers if name not in roles]
        for name in people:
            names.agent(name, f"{field}.sellers")
        sellers = Staff(names.role_set(roles, field), tuple(sorted(map(stable_key, people))))
        place, prices = names.place(spec.place, f"{field}.place"), np.array([*spec.goods.values()])
        stalls.append(
            Stall(place, sellers, list(spec.goods), prices, spec.per_hour, spec.max_messages)
        )
    return stalls
