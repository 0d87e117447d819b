"""Alliances form through conversation: one proposes, and the other accepts or refuses."""

from functools import partial

import numpy as np

from townsfolk.components.agents import Agent, has_role
from townsfolk.components.alliances import Alliance, Causes
from townsfolk.components.conversation import Seats
from townsfolk.components.phrases import Phrases
from townsfolk.components.relationships import STRONGEST
from townsfolk.ecs import NONE, World
from townsfolk.ecs.arrays import where
from townsfolk.systems.alliances import alliance_of, ally, can_join, can_recruit, is_live
from townsfolk.systems.moves import Floor, Made, Move, Offer, open_if
from townsfolk.systems.news import learn

FOR_A_FRIEND = 0.6
#: Accepting scores 0 at this feeling, and 1 at `STRONGEST` more.
WON_OVER_AT = 10.0


def _propose(world: World, floor: Floor) -> Offer:
    agents, causes, count = world[Agent], world[Causes], len(floor.speaker)
    urge, matter = np.full(count, -np.inf), np.zeros(count, np.int32)
    for number, cause in enumerate(causes):
        fit = (
            (floor.feeling >= cause.least_feeling)
            & has_role(agents, floor.speaker, cause.roles)
            & has_role(agents, floor.listener, cause.roles)
        )
        if cause.kind == "secret":
            fit &= world[Seats].size[floor.conversation] == 2
        if len(keen := where(fit)) and is_live(world, cause):
            speaker, own = floor.speaker[keen], alliance_of(world, floor.speaker[keen], number)
            fit[keen] = can_recruit(world, speaker, number) & (
                (own == NONE) | (own != alliance_of(world, floor.listener[keen], number))
            )
            whim = (floor.luck >> 8 * (number % 7) & 0xFF) / 0xFF / 10
            keenness = open_if(fit, cause.appeal + FOR_A_FRIEND * floor.feeling / STRONGEST + whim)
            matter[keenness > urge], urge = number, np.maximum(urge, keenness)
    purposes = np.array([world[Phrases].text(cause.purpose) for cause in causes])
    secret = np.array([cause.kind == "secret" for cause in causes], np.int32)
    return Offer(urge, secret[matter], purposes[matter], matter=matter)


def _let_on(world: World, made: Made) -> None:
    """To be asked into an alliance is to be told of it."""
    for cause in np.unique(made.said.matter):
        alliance = alliance_of(world, made.floor.speaker, cause)[made.heard_in]
        told = where((alliance != NONE) & (made.said.matter[made.heard_in] == cause))
        news = world[Alliance].news[world.rows(Alliance, alliance[told])]
        learn(world, made.hearer[told], news, made.said.speaker[made.heard_in[told]])


def _accept(world: World, floor: Floor) -> Offer:
    able = np.zeros(len(floor.speaker), bool)
    for cause in np.unique(floor.last_matter):
        able |= (floor.last_matter == cause) & can_join(world, floor.listener, floor.speaker, cause)
    return Offer(open_if(able, (floor.feeling - WON_OVER_AT) / STRONGEST), matter=floor.last_matter)


def _join(world: World, made: Made) -> None:
    for cause in np.unique(made.said.matter).tolist():
        own = made.said.matter == cause
        world.commands.call(
            partial(ally, world, made.floor.listener[own], made.floor.speaker[own], cause)
        )


def _refuse(world: World, floor: Floor) -> Offer:
    return Offer(0, floor.tone)


MOVES = (
    Move("propose_alliance", "propose", _propose, _let_on, ("open", "secret"), needs_reply=True),
    Move(
        "accept_alliance",
        "accept",
        _accept,
        _join,
        ("plain",),
        replies_to=["propose_alliance"],
        feeling=6,
    ),
    Move("refuse_alliance", "refuse", _refuse, replies_to=["propose_alliance"], feeling=-2),
)
