"""The alliances that exist, with their members."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from townsfolk.components.alliances import Alliance, Causes, Members
from townsfolk.components.wording import Glossary
from townsfolk.ecs import World
from townsfolk.ecs.reprs import short_repr
from townsfolk.systems.alliances.membership import purpose_of


@short_repr
@dataclass(frozen=True)
class AllianceView:
    id: int
    cause: str
    purpose: str
    kind: str
    formed: datetime
    #: From 0 to 100, by member.
    loyalty: dict[str, float]


def alliances_in(world: World, rows: Any = slice(None)) -> list[AllianceView]:
    held, members, name = world[Alliance], world[Members], world[Glossary].name
    views = []
    for row in np.arange(len(held))[rows]:
        cause, own = world[Causes][held.cause[row]], members.span(row)
        loyalty = dict(
            zip(map(name, members.agent[own]), members.loyalty[own].tolist(), strict=True)
        )
        views.append(
            AllianceView(
                int(held.entities[row]),
                purpose_of(world, row) if cause.is_own else cause.name,
                purpose_of(world, row),
                cause.kind,
                world.clock.at(held.formed[row]),
                loyalty,
            )
        )
    return views
