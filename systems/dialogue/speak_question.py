"""Whose turn it is, and what each speaker could say."""

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.conversation import Transcript
from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Rows, TownsfolkError, World
from townsfolk.ecs.arrays import NO_ROWS, where
from townsfolk.ecs.world import stream_seed
from townsfolk.minds import Speak
from townsfolk.systems.asking import QuestionHeader
from townsfolk.systems.dialogue.kernels.offers import Offers
from townsfolk.systems.dialogue.kernels.speak_question import (
    TurnParams,
    add_fallback_move,
    allowed_moves,
    copy_transcripts,
    fill_floor,
    line_ranges,
)
from townsfolk.systems.dialogue.moves import (
    Bargaining,
    EngineMove,
    Floor,
    JointOffer,
    Made,
    MoveTable,
)
from townsfolk.systems.dialogue.offer_checks import checked_offer

#: The types of the fields of `Floor`, from `speaker` on.
_FLOOR = tuple(map(np.dtype, ("i8", "i8", "f4", "?", "i4", "i8", "i2", "i4", "i4", "i4")))


def floor_of(world: World, talks: Rows, rounds: int) -> Floor:
    """The next turns of some conversations. `rounds` counts the earlier rounds of this tick."""
    floor = Floor(talks, *[np.empty(len(talks), dtype) for dtype in _FLOOR])
    part = world.threads.over(len(talks), grain=50)
    fill_floor(
        part,
        world[TurnParams],
        floor,
        stream_seed(world, "inclination"),
        rounds,
        world.clock.seconds,
    )
    return floor


def speak_question(world: World, header: QuestionHeader, floor: Floor) -> Speak:
    """Build the question: which moves each speaker may make, with their urges and lines."""
    table = world[MoveTable]
    params, grammar = world[TurnParams], table.grammar
    allowed, urge, voice, about, any_allowed = allowed_moves(params, floor, grammar)
    _add_offers(world, floor, offers := Offers(allowed, urge, voice, about), any_allowed)
    # The lowest bit is the first closing move, which is `leave`.
    leave = grammar.closes & -grammar.closes or 1
    if add_fallback_move(offers, leave):
        _add_offers(world, floor, offers, leave)
    first_line, line_count, voices_exist = line_ranges(offers, grammar)
    if not voices_exist:
        raise TownsfolkError("a move was offered in a voice that it does not have")
    transcript = Transcript.blank(sum(floor.lines_said.tolist()))
    first_said = copy_transcripts(floor, params.said, transcript)
    haggle, packages = world[Bargaining].state(world, floor) if Bargaining in world else (None, {})
    return Speak(
        *header,
        world[Agent].entities[floor.listener],
        floor.feeling,
        transcript,
        first_said,
        table.names,
        table.acts,
        urge,
        first_line,
        line_count,
        about.transpose(2, 0, 1),
        float(world[Settings].talk_temperature),
        haggle,
        packages,
    )


def _add_offers(world: World, floor: Floor, offers: Offers, any_allowed: int) -> None:
    """Call the offer function of each move, with the turns in which the move is allowed."""
    for move, number, bits in world[MoveTable].offers:
        if not bits & any_allowed:
            continue
        if isinstance(move.offer, JointOffer):
            move.offer.write(world, floor, offers, number)
            continue
        turns = where(offers.allowed & bits)
        offer = move.offer(world, floor if len(turns) == len(floor.speaker) else floor.take(turns))
        if not isinstance(move, EngineMove):
            offer = checked_offer(world, move, offer, len(turns))
        offers.urge[:, number][turns] = offer.urge
        offers.voice[:, number][turns] = offer.voice
        for argument, values in enumerate(offer[2:]):
            if values is not NONE:
                offers.about[:, number, argument][turns] = values


def no_turns() -> Made:
    floor = Floor(NO_ROWS, *[np.empty(0, dtype) for dtype in _FLOOR])
    return Made(floor, Transcript.blank(0), NO_ROWS, NO_ROWS)
