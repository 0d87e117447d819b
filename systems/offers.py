"""Whose turn it is, and what each speaker could say."""

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.conversation import Conversation, Genre, Phase, Said, Seats
from townsfolk.components.relationships import Regard, Ties, fetch_ties, tie_to
from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Float32, Int32, Int64, Rows, TownsfolkError, World, own_part
from townsfolk.ecs.arrays import position, where
from townsfolk.ecs.chance import Luck, bits_of
from townsfolk.ecs.copying import copy_record
from townsfolk.ecs.kernels import kernel
from townsfolk.ecs.kits import Kit
from townsfolk.ecs.machine import ahead
from townsfolk.ecs.sharing import Part
from townsfolk.ecs.world import luck_of
from townsfolk.minds import Speak
from townsfolk.minds.social import ARGUMENTS
from townsfolk.systems.asking import Heading
from townsfolk.systems.moves import Floor, Grammar, Jointly, Offers, Repertoire
from townsfolk.systems.relationships import feeling_for

#: The types of the fields of `Floor`, from `speaker` on.
_FLOOR = tuple(map(np.dtype, ("i8", "i8", "f4", "?", "i4", "i8", "i2", "i4", "i4", "i4")))


def floor_of(world: World, talks: Rows, rounds: int) -> Floor:
    """The next turns of some conversations. `rounds` have gone before in this tick."""
    floor = Floor(talks, *[np.empty(len(talks), dtype) for dtype in _FLOOR])
    part = world.threads.over(len(talks), grain=50)
    _take_turns(
        part, world[_Turns], floor, luck_of(world, "inclination"), rounds, world.clock.seconds
    )
    return floor


def pose(world: World, heading: Heading, floor: Floor) -> Speak:
    repertoire = world[Repertoire]
    kit, grammar = world[_Turns], repertoire.grammar
    allowed, urge, voice, about, any_allowed = _blank(kit, floor, grammar)
    _add_offers(world, floor, offers := Offers(allowed, urge, voice, about), any_allowed)
    if _allow_the_speechless(offers, leave := grammar.closes & -grammar.closes or 1):
        _add_offers(world, floor, offers, leave)
    first_line, line_count, voiced = _lines_for(offers, grammar)
    if not voiced:
        raise TownsfolkError("a move was offered in a voice that it does not have")
    transcript = Said.blank(sum(floor.lines_said.tolist()))
    first_said = _transcribe(floor, kit.said, transcript)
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


def _add_offers(world: World, floor: Floor, offers: Offers, any_allowed: int) -> None:
    for offering, number, moves in world[Repertoire].offers:
        if not moves & any_allowed:
            continue
        if isinstance(offering, Jointly):
            offering.write(world, floor, offers, number)
            continue
        turns = where(offers.allowed & moves)
        offered = offering(world, floor if len(turns) == len(floor.speaker) else floor.take(turns))
        offers.urge[:, number][turns] = offered.urge
        offers.voice[:, number][turns] = offered.voice
        for argument, values in enumerate(offered[2:]):
            if values is not NONE:
                offers.about[:, number, argument][turns] = values


class _Turns(Kit):
    talks: Conversation
    seats: Seats
    said: Said
    agent: Agent
    ties: Ties
    regard: Regard


@kernel
def _take_turns(
    part: Part, kit: _Turns, floor: Floor, inclination: Luck, rounds: int, now: float
) -> None:
    low, high = own_part(part)
    talks, seats, said, entities = kit.talks, kit.seats, kit.said, kit.agent.entities
    for turn in range(low, high):
        talk = floor.conversation[turn]
        seated, last = seats.agent[seats.start[talk] :], said.start[talk] + said.size[talk] - 1
        floor.speaker[turn] = position(entities, seated[talks.speaker[talk]])
        floor.listener[turn] = position(entities, seated[talks.listener[talk]])
        floor.luck[turn] = bits_of(inclination, kit.agent.key[floor.speaker[turn]] ^ rounds)
        lines = floor.lines_said[turn] = said.size[talk]
        floor.last_move[turn] = said.move[last] if lines else NONE
        floor.last_topic[turn] = said.topic[last] if lines else NONE
        floor.last_subject[turn] = said.subject[last] if lines else NONE
        floor.last_matter[turn] = said.matter[last] if lines else NONE
    for turn in range(low, high):
        fetch_ties(kit.ties, ahead(floor.speaker[:high], turn))
        row, other = floor.speaker[turn], floor.listener[turn]
        floor.feeling[turn] = feeling_for(
            kit.ties, row, other, entities, kit.agent.role, kit.regard, now
        )
        floor.acquainted[turn] = tie_to(kit.ties, row, entities[other]) != NONE


@kernel
def _blank(kit: _Turns, floor: Floor, grammar: Grammar) -> tuple[Int64, Float32, Int32, Int32, int]:
    """The fields of `Offers` before any is made, and the moves that any turn allows."""
    rows, talks, seats = floor.conversation, kit.talks, kit.seats
    allowed, any_allowed = np.empty(len(rows), np.int64), 0
    shape = len(rows), len(grammar.feeling)
    for turn, talk in enumerate(rows):
        fresh = grammar.fresh[talks.genre[talk]] * (talks.phase[talk] == Phase.FREE)
        if talks.genre[talk] == Genre.CHAT:
            fresh &= ~seats.moves_made[seats.start[talk] + talks.speaker[talk]]
        if floor.lines_said[turn] + 2 > talks.most_lines[talk]:
            fresh &= ~grammar.needs_reply
        opening = talks.phase[talk] == Phase.OPENING
        allowed[turn] = grammar.opens if opening else fresh | grammar.replies[floor.last_move[turn]]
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
def _allow_the_speechless(offers: Offers, moves: int) -> bool:
    """Allow some moves to those who have none open, and nothing to the rest. Says if there are any."""
    allowed, urge, found = offers.allowed, offers.urge, False
    for turn in range(len(allowed)):
        speechless = True
        for move in range(urge.shape[1]):
            speechless &= urge[turn, move] == -np.inf
        allowed[turn], found = moves * speechless, found | speechless
    return found


@kernel
def _lines_for(offers: Offers, grammar: Grammar) -> tuple[Int32, Int32, bool]:
    """The first line of each offer and how many it has, and whether every voice exists."""
    voice = offers.voice
    first, count = np.empty_like(voice), np.empty_like(voice)
    for turn in range(len(voice)):
        for move in range(voice.shape[1]):
            number = grammar.first_voice[move] + voice[turn, move]
            if not grammar.first_voice[move] <= number < grammar.first_voice[move + 1]:
                return first, count, False
            first[turn, move] = grammar.first_line[number]
            count[turn, move] = grammar.line_count[number]
    return first, count, True


@kernel
def _transcribe(floor: Floor, said: Said, transcript: Said) -> Int64:
    """Gives where each conversation's lines begin."""
    first = np.zeros(len(floor.conversation) + 1, np.int64)
    for turn, talk in enumerate(floor.conversation):
        for line in range(floor.lines_said[turn]):
            copy_record(said, said.start[talk] + line, transcript, first[turn] + line)
        first[turn + 1] = first[turn] + floor.lines_said[turn]
    return first
