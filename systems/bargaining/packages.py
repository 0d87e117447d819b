"""A bargain over issues has the moves of one over a price. Its offers are the numbers of packages."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.bargains import OFFER_MOVE, Stances
from townsfolk.components.conversation import Conversation, Genre, Seats, Talker, Transcript
from townsfolk.components.issues import Domain, PackageBargain, PackageTerms
from townsfolk.components.numerals import in_figures
from townsfolk.components.phrases import Phrases
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Rows, World
from townsfolk.ecs.arrays import where
from townsfolk.minds.packages import PackageTurn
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
    # Only a bargain with no buyer or seller can be one, so a market looks nothing up.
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
    return _turn(bargain, stances, int(stances.start[world.rows(Stances, entity)]), seat)


def choose_package(
    world: World, bargain: PackageBargain, talk: int, slot: int, conceded: float
) -> PackageChoice:
    """`slot` is that of the speaker's stance, and `conceded` goes from 0 to 1."""
    seat, said = int(world[Conversation].speaker[talk]), world[Transcript]
    turn = _turn(bargain, world[Stances], slot - seat, seat)
    # The two speak in turn, and a bargain goes on only while each package in it is an offer.
    theirs = said.price[said.span(talk)][1 - seat :: 2].tolist() if bargain.infers[seat] else []
    own, least = turn.own, aspiration(turn.own, conceded)
    ask = next_package(own, least, tuple(int(each) for each in theirs if each >= 0))
    accepts = turn.standing is not None and own.worth(turn.standing) >= least
    return PackageChoice(turn, ask, accepts, own.best >= own.reserve)


def _turn(bargain: PackageBargain, stances: Stances, first_slot: int, seat: int) -> PackageTurn:
    theirs = float(stances.offer[first_slot + 1 - seat])
    binding = bool(stances.binding[first_slot + seat])
    return PackageTurn(bargain.preferences[seat], binding, int(theirs) if theirs >= 0 else None)


def word_packages(world: World, floor: Floor, said: Transcript) -> dict[int, PackageTerms]:
    """Make each package that is offered or accepted the topic of its line, and give its terms."""
    terms = {}
    for turn, bargain in package_bargains(world, floor.conversation):
        if not np.isnan(said.price[turn]):
            package, seat = int(said.price[turn]), world[Conversation].speaker[floor.conversation]
            said.topic[turn] = package_phrase(world, bargain.domain, package, int(seat[turn]))
            terms[turn] = bargain.domain.terms(package)
    return terms


def package_phrase(world: World, domain: Domain, package: int, seat: int) -> int:
    return world[Phrases].text(package_in_words(world[Glossary], domain, package, seat))


def package_in_words(
    glossary: Glossary, domain: Domain, package: int, seat: int, to_other: bool = True
) -> str:
    """As the party in a seat would put it, to the other party or to itself."""
    words, counted = glossary.wording.packages, glossary.wording.counted
    shares, settled = (list[str](), list[str]()), []
    for issue, level in zip(domain.issues, domain.levels(package), strict=True):
        if issue.kind == "units":
            for share, owner in zip(shares, (seat, 1 - seat), strict=True):
                if units := issue.setting(level, owner):
                    share.append(counted.format(count=in_figures(float(units)), thing=issue.name))
        else:
            setting = issue.setting(level, seat)
            choice = setting if isinstance(setting, str) else in_figures(setting)
            settled.append(words.settled.format(issue=issue.name, choice=choice))
    clauses = [
        template.format(things=_joined(share, glossary.wording.listed, words.last), name=name)
        for template, share, name in zip(
            (words.mine, words.yours if to_other else words.theirs),
            shares,
            (domain.parties[seat], domain.parties[1 - seat]),
            strict=True,
        )
        if share
    ]
    return _joined(clauses + settled, words.clauses, words.last_clause)


def _joined(texts: list[str], template: str, last: str) -> str:
    *firsts, text = texts
    for count, first in enumerate(reversed(firsts)):
        text = (template if count else last).format(first=first, rest=text)
    return text


def agreed_package(world: World, talk: int) -> int | None:
    """Of a bargain over issues that has ended."""
    said = world[Transcript]
    last = said.start[talk] + said.size[talk] - 1 if said.size[talk] else NONE
    if last == NONE or said.move[last] == world[MoveTable].number(OFFER_MOVE):
        return None
    return None if np.isnan(said.price[last]) else int(said.price[last])
