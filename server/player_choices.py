"""Where a new character begins, and what a character could do and speak of."""

import numpy as np
from pydantic import BaseModel, Field

from townsfolk.components.activities import IDLE, Catalogue
from townsfolk.components.agents import Position
from townsfolk.components.places import Atlas
from townsfolk.components.settings import Settings
from townsfolk.components.space import Grid
from townsfolk.components.things import Quantities
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, World
from townsfolk.ecs.clock import MINUTE
from townsfolk.inputs.agents import AddAgent
from townsfolk.server.player_mind import PLAYER
from townsfolk.server.player_walk import Tile
from townsfolk.systems.action.decision import legal_options

#: Of the world's currency, if it has one.
FIRST_MONEY = 10


class Choice(BaseModel):
    """An activity that the character could begin, at the nearest place for it."""

    activity: str
    emoji: str
    text: str
    place: str | None
    minutes_away: int = Field(description="How long the walk there takes.")


def choices_of(world: World, row: int) -> list[Choice]:
    options, words = legal_options(world, np.array([row]), wishes_aside=True), world[Glossary]
    nearest_first = options.seconds_away.argsort(kind="stable")
    activities, first = np.unique(options.activity[nearest_first], return_index=True)
    return [
        Choice(
            activity=world[Catalogue].names[activity],
            emoji=world[Catalogue].emoji[activity],
            text=words.doing(activity, options.place[i]),
            place=None if options.place[i] == NONE else words.atlas.address(options.place[i]),
            minutes_away=round(float(options.seconds_away[i]) / MINUTE),
        )
        for activity, i in zip(activities.tolist(), nearest_first[first], strict=True)
        if activity != IDLE
    ]


def newcomer(world: World, name: str) -> AddAgent:
    """It stands in the street amid the others, and knows the public places round it."""
    at, currency = _street_amid_people(world), world[Quantities].currency
    return AddAgent(
        name=name,
        mind=PLAYER,
        at=at,
        knows=_public_places_near(world, at),
        holds={currency: FIRST_MONEY} if currency else {},
    )


def _street_amid_people(world: World) -> Tile:
    position, grid = world[Position], world[Grid]
    fit, middle = ~grid.blocked, (0.0, 0.0)
    if len(position.x):
        middle = float(np.median(position.x)), float(np.median(position.y))
        regions = grid.regions[position.y, position.x]
        fit = fit & (grid.regions == np.sort(regions)[len(regions) // 2])
    street = fit & (world[Atlas].places.at == NONE)
    y, x = np.nonzero(street if street.any() else fit)
    nearest = np.hypot(x - middle[0], y - middle[1]).argmin()
    return int(x[nearest]), int(y[nearest])


def _public_places_near(world: World, tile: Tile) -> list[str]:
    atlas = world[Atlas]
    places = atlas.places
    public = places.offer_place[places.household[places.offer_place] == NONE]
    y, x = np.nonzero(np.isin(places.at, public))
    by_distance = places.at[y, x][np.hypot(x - tile[0], y - tile[1]).argsort(kind="stable")]
    sectors = dict.fromkeys(atlas.path(place)[0] for place in dict.fromkeys(by_distance.tolist()))
    # Room is left for the places that it comes to know.
    return list(sectors)[: world[Settings].known_places // 2]
