"""Alliances form through conversation: one proposes, and the other accepts or refuses."""

from functools import partial

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.alliances import Alliance, Allied, Causes, Members
from townsfolk.components.conversation import Seats
from townsfolk.components.phrases import Phrases
from townsfolk.components.relationships import STRONGEST
from townsfolk.ecs import NONE, Int16, Int32, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.kernels import kernel
from townsfolk.systems.alliances import (
    alliance_for,
    alliance_of,
    ally,
    can_join,
    has_room_for_one,
    is_live,
)
from townsfolk.systems.moves import (
    MATTER,
    TOPIC,
    Floor,
    Jointly,
    Made,
    Move,
    Offer,
    Offers,
    allows,
    open_if,
    write_offer,
)
from townsfolk.systems.news import learn

FOR_A_FRIEND = 0.6
#: Accepting scores 0 at this feeling, and 1 at `STRONGEST` more.
WON_OVER_AT = 10.0


@Jointly
def _propose(world: World, floor: Floor, offers: Offers, move: int) -> None:
    for number, cause in enumerate(world[Causes]):
        purpose = world[Phrases].text(cause.purpose)
        if is_live(world, cause):
            _sound_out(
                offers,
                move,
                floor,
                number,
                purpose,
                cause.kind == "secret",
                cause.roles,
                float(cause.least_feeling),
                float(cause.appeal),
                cause.most_members,
                world[Agent].role,
                world[Seats].size,
                world[Allied],
                world[Members],
            )


@kernel
def _sound_out(
    offers: Offers,
    move: int,
    floor: Floor,
    cause: int,
    purpose: int,
    secret: bool,
    roles: int,
    least_feeling: float,
    appeal: float,
    most_members: int,
    role: Int16,
    seats: Int32,
    allied: Allied,
    members: Members,
) -> None:
    """Offer a cause wherever the speaker is keener on it than on those before."""
    for turn, speaker in enumerate(floor.speaker):
        listener, feeling = floor.listener[turn], floor.feeling[turn]
        if not allows(offers, turn, move) or feeling < least_feeling:
            continue
        fit = roles >> role[speaker] & roles >> role[listener] & 1
        discreet = not secret or seats[floor.conversation[turn]] == 2
        if not (
            fit and discreet and has_room_for_one(allied, members, speaker, cause, most_members)
        ):
            continue
        own = alliance_for(allied, speaker, cause)
        whim = (floor.luck[turn] >> 8 * (cause % 7) & 0xFF) / 0xFF / 10
        keenness = appeal + FOR_A_FRIEND * feeling / STRONGEST + whim
        if (own == NONE or own != alliance_for(allied, listener, cause)) and keenness > offers.urge[
            turn, move
        ]:
            write_offer(offers, turn, move, keenness, int(secret))
            offers.about[turn, move, TOPIC], offers.about[turn, move, MATTER] = purpose, cause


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
