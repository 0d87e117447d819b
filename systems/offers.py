"""Whose turn it is, and what each speaker could say."""

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.conversation import Conversation, Genre, Phase, Said, Seats
from townsfolk.components.relationships import Regard, Ties, fetch_ties, tie_to
from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Bool, Float32, Int16, Int32, Int64, Rows, TownsfolkError, World
from townsfolk.ecs.arrays import offsets, position, where
from townsfolk.ecs.chance import Luck, bits_of
from townsfolk.ecs.copying import copy_record
from townsfolk.ecs.kernels import kernel
from townsfolk.ecs.kits import Kit
from townsfolk.ecs.machine import ahead
from townsfolk.minds import Speak
from townsfolk.minds.social import ARGUMENTS
from townsfolk.systems.asking import Heading
from townsfolk.systems.moves import Floor, Grammar, Jointly, Repertoire, Sheet
from townsfolk.systems.relationships import feeling_for


def floor_of(world: World, talks: Rows, rounds: int) -> Floor:
    """The next turns of some conversations. `rounds` have gone before in this tick."""
    return Floor(
        talks, *_turns(world[_Turns], talks, world.luck("inclination"), rounds, world.clock.seconds)
    )


def pose(world: World, heading: Heading, floor: Floor) -> Speak:
    repertoire, said = world[Repertoire], world[Said]
    grammar = repertoire.grammar
    allowed, urge, voice, about, any_allowed = _blank(
        floor.conversation, floor.last_move, world[Conversation], world[Seats], said.size, grammar
    )
    _add_offers(world, floor, Sheet(allowed, urge, voice, about), any_allowed)
    leave = grammar.closes & -grammar.closes or 1
    if _allow_the_speechless(allowed, urge, leave):
        _add_offers(world, floor, Sheet(allowed, urge, voice, about), leave)
    first_line, line_count, voiced = _lines_for(voice, grammar)
    if not voiced:
        raise TownsfolkError("a move was offered in a voice that it does not have")
    first_said = offsets(floor.lines_said)
    transcript = Said.blank(first_said[-1])
    _transcribe(floor.conversation, said, transcript)
    return Speak(
        *heading,
        world[Agent].entities[floor.listener],
        floor.feeling,
        transcript,
        first_said,
        repertoire.names,
        repertoire.acts,
        urge,
        first_line,
        line_count,
        about.transpose(2, 0, 1),
        float(world[Settings].talk_temperature),
        repertoire.haggle(world, floor) if repertoire.haggle else None,
    )


def _add_offers(world: World, floor: Floor, sheet: Sheet, any_allowed: int) -> None:
    for offering, number, moves in world[Repertoire].offers:
        if not moves & any_allowed:
            continue
        if isinstance(offering, Jointly):
            offering.write(world, floor, sheet, number)
            continue
        turns = where(sheet.allowed & moves)
        offered = offering(world, floor if len(turns) == len(floor.speaker) else floor.take(turns))
        sheet.urge[:, number][turns], sheet.voice[:, number][turns] = offered.urge, offered.voice
        for argument, values in enumerate(offered[2:]):
            if values is not NONE:
                sheet.about[:, number, argument][turns] = values


class _Turns(Kit):
    talks: Conversation
    seats: Seats
    said: Said
    agent: Agent
    ties: Ties
    regard: Regard


@kernel
def _turns(
    kit: _Turns, rows: Rows, inclination: Luck, rounds: int, now: float
) -> tuple[Rows, Rows, Float32, Bool, Int32, Int64, Int16, Int32, Int32, Int32]:
    """The fields of `Floor` from `speaker` on."""
    seats, said, agent, ties = kit.seats, kit.said, kit.agent, kit.ties
    count, entities = len(rows), agent.entities
    speaker, listener, luck = (
        np.empty(count, np.int64),
        np.empty(count, np.int64),
        np.empty(count, np.int64),
    )
    feeling, acquainted, lines = (
        np.empty(count, np.float32),
        np.empty(count, np.bool_),
        np.empty(count, np.int32),
    )
    move, last = np.full(count, NONE, np.int16), np.full((3, count), NONE, np.int32)
    for turn, talk in enumerate(rows):
        speaker[turn] = position(entities, seats.agent[seats.start[talk] + kit.talks.speaker[talk]])
        listener[turn] = position(
            entities, seats.agent[seats.start[talk] + kit.talks.listener[talk]]
        )
        luck[turn], lines[turn] = (
            bits_of(inclination, agent.key[speaker[turn]] ^ rounds),
            said.size[talk],
        )
        if lines[turn]:
            slot = said.start[talk] + lines[turn] - 1
            move[turn], last[0, turn] = said.move[slot], said.topic[slot]
            last[1, turn], last[2, turn] = said.subject[slot], said.matter[slot]
    for turn, row in enumerate(speaker):
        fetch_ties(ties, ahead(speaker, turn))
        feeling[turn] = feeling_for(
            ties, row, listener[turn], entities, agent.role, kit.regard, now
        )
        acquainted[turn] = tie_to(ties, row, entities[listener[turn]]) != NONE
    return speaker, listener, feeling, acquainted, lines, luck, move, last[0], last[1], last[2]


@kernel
def _blank(
    rows: Rows,
    last_move: Int16,
    talks: Conversation,
    seats: Seats,
    lines_said: Int32,
    grammar: Grammar,
) -> tuple[Int64, Float32, Int32, Int32, int]:
    """The fields of a `Sheet` with no offers, and the moves that any turn allows."""
    allowed, any_allowed, shape = (
        np.empty(len(rows), np.int64),
        0,
        (len(rows), len(grammar.feeling)),
    )
    for turn, talk in enumerate(rows):
        fresh = grammar.fresh[talks.genre[talk]] * (talks.phase[talk] == Phase.FREE)
        if talks.genre[talk] == Genre.CHAT:
            fresh &= ~seats.moves_made[seats.start[talk] + talks.speaker[talk]]
        if lines_said[talk] + 2 > talks.most_lines[talk]:
            fresh &= ~grammar.needs_reply
        opening = talks.phase[talk] == Phase.OPENING
        allowed[turn] = grammar.opens if opening else fresh | grammar.replies[last_move[turn]]
        any_allowed |= allowed[turn]
    about = np.full((*shape, len(ARGUMENTS)), NONE, np.int32)
    return (
        allowed,
        np.full(shape, -np.inf, np.float32),
        np.zeros(shape, np.int32),
        about,
        any_allowed,
    )


@kernel
def _allow_the_speechless(allowed: Int64, urge: Float32, moves: int) -> bool:
    """Allow some moves to those who have none open, and nothing to the rest. Says if there are any."""
    found = False
    for turn in range(len(allowed)):
        speechless = True
        for move in range(urge.shape[1]):
            speechless &= urge[turn, move] == -np.inf
        allowed[turn], found = moves * speechless, found | speechless
    return found


@kernel
def _lines_for(voice: Int32, grammar: Grammar) -> tuple[Int32, Int32, bool]:
    """The first line of each offer and how many it has, and whether every voice exists."""
    first, count = np.empty_like(voice), np.empty_like(voice)
    for turn in range(len(voice)):
        for move in range(voice.shape[1]):
            number = grammar.first_voice[move] + voice[turn, move]
            if not grammar.first_voice[move] <= number < grammar.first_voice[move + 1]:
                return first, count, False
            first[turn, move], count[turn, move] = (
                grammar.first_line[number],
                grammar.line_count[number],
            )
    return first, count, True


@kernel
def _transcribe(rows: Rows, said: Said, transcript: Said) -> None:
    at = 0
    for talk in rows:
        for slot in range(said.start[talk], said.start[talk] + said.size[talk]):
            copy_record(said, slot, transcript, at)
            at += 1
