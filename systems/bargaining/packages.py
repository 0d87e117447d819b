"""A bargain over issues has the moves of one over a price. Its offers are the numbers of packages."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.bargains import ACCEPT_MOVE, OFFER_MOVE, Stances
from townsfolk.components.conversation import Conversation, Genre, Seats, Talker, Transcript
from townsfolk.components.issues import Domain, PackageBargain, PackageTerms
from townsfolk.components.phrases import Phrases
from townsfolk.components.wording import Glossary
from townsfolk.ecs import Rows, World
from townsfolk.ecs.arrays import where
from townsfolk.minds.packages import PackageTurn
from townsfolk.systems.asking import LARGEST_BATCH
from townsfolk.systems.bargaining.package_words import package_in_words
from townsfolk.systems.bargaining.trade_offs import aspiration, next_package
from townsfolk.systems.dialogue.moves import Floor, MoveTable


class PackageChoice(NamedTuple):
    """What the rules make of a turn."""

    turn: PackageTurn
    #: The package that they would offer.
    ask: int
    accepts: bool
    #: Whether any package is worth the speaker's reserve.
    has_hope: bool


def package_bargains(world: World, talks: Rows) -> Iterator[tuple[int, PackageBargain]]:
    """Those of some conversations that are over issues, by position."""
    conversations, stances = world[Conversation], world[Stances]
    own = where(conversations.genre[talks] == int(Genre.BARGAIN))
    entities = conversations.entities[talks[own]]
    # Only a bargain with no buyer or seller can be one, so trade at stalls looks nothing up.
    unpriced = stances.side[stances.start[world.rows(Stances, entities)]] == 0
    for position, entity in zip(own[unpriced].tolist(), entities[unpriced].tolist(), strict=True):
        if bargain := world.objects.get(entity, PackageBargain):
            yield position, bargain


def package_turn_of(world: World, agent: int) -> PackageTurn | None:
    """None unless the agent is in a bargain over issues."""
    entity = int(world[Talker].conversation[world.rows(Agent, agent)])
    if (bargain := world.objects.get(entity, PackageBargain)) is None:
        return None
    seats, stances = world[Seats], world[Stances]
    seat = seats.agent[seats.span(int(world.rows(Seats, entity)))].tolist().index(agent)
    own = stances.take(stances.span(int(world.rows(Stances, entity))))
    standing = None if np.isnan(theirs := own.offer[1 - seat]) else int(theirs)
    return PackageTurn(bargain.preferences[seat], bool(own.binding[seat]), standing)


def choose_package(
    world: World, bargain: PackageBargain, talk: int, slot: int, conceded: float
) -> PackageChoice:
    """`slot` is that of the speaker's stance, and `conceded` goes from 0 to 1."""
    seat, said = int(world[Conversation].speaker[talk]), world[Transcript]
    span, offering = said.span(talk), world[MoveTable].number(OFFER_MOVE)
    # The two speak in turn, so every other line is the other's.
    lines = list(zip(said.move[span].tolist(), said.price[span].tolist(), strict=True))[
        1 - seat :: 2
    ]
    theirs = tuple(int(package) for move, package in lines if move == offering)
    return _choose(bargain, seat, bool(world[Stances].binding[slot]), theirs, conceded)


# Each move of a turn asks for it again.
@lru_cache(maxsize=LARGEST_BATCH)
def _choose(
    bargain: PackageBargain, seat: int, binding: bool, theirs: tuple[int, ...], conceded: float
) -> PackageChoice:
    own, standing = bargain.preferences[seat], theirs[-1] if theirs else None
    least = aspiration(own, conceded)
    return PackageChoice(
        PackageTurn(own, binding, standing),
        next_package(own, least, theirs if bargain.infers[seat] else ()),
        accepts=standing is not None and own.worth(standing) >= least,
        has_hope=own.best >= own.reserve,
    )


def word_packages(world: World, floor: Floor, said: Transcript) -> dict[int, PackageTerms]:
    """Make each package that is offered or accepted the topic of its line, and give its terms."""
    terms, seats = {}, world[Conversation].speaker[floor.conversation].tolist()
    for turn, bargain in package_bargains(world, floor.conversation):
        if not np.isnan(said.price[turn]):
            package = int(said.price[turn])
            said.topic[turn] = package_phrase(world, bargain.domain, package, seats[turn])
            terms[turn] = bargain.domain.terms(package)
    return terms


def package_phrase(world: World, domain: Domain, package: int, seat: int) -> int:
    return world[Phrases].text(
        package_in_words(world[Glossary].wording.packages, domain, package, seat)
    )


def agreed_package(world: World, talk: int) -> int | None:
    """Of a bargain over issues that has ended."""
    said = world[Transcript]
    last = said.start[talk] + said.size[talk] - 1
    accepted = said.size[talk] and said.move[last] == world[MoveTable].number(ACCEPT_MOVE)
    return int(said.price[last]) if accepted else None
