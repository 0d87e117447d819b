"""Speakers take turns. A long tick holds several, and a short one waits for the next."""

from dataclasses import dataclass

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Agent
from townsfolk.components.conversation import Conversation, Ending, Genre, Phase, Said, Seats
from townsfolk.components.needs import Drives, per_need
from townsfolk.components.phrases import Phrases
from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Array, Asking, Bool, Float64, Int32, Rows, World
from townsfolk.ecs.arrays import offsets, where
from townsfolk.minds import LATER, Speak, Utterance
from townsfolk.minds.social import ARGUMENTS
from townsfolk.systems.asking import Heading, by_mind
from townsfolk.systems.cues import have_cues, hold, keep_waiting, take_cues
from townsfolk.systems.meeting import ALL_BUT_SOCIAL
from townsfolk.systems.movement import detain
from townsfolk.systems.moves import Floor, Made, Repertoire
from townsfolk.systems.needs import move_mood, move_needs
from townsfolk.systems.parting import close, part, seated
from townsfolk.systems.relationships import feelings_of, move_feelings

MOOD_PER_FEELING = 0.015
#: Even somebody in a hurry stays for this many lines.
COURTESY = 2


@dataclass(frozen=True)
class Spoke:
    """An event: a line in each of some conversations."""

    conversation: Int32
    time: Float64
    said: Said


def conversation(world: World) -> Asking:
    talks = world[Conversation]
    keep_waiting(world)
    if not len(under_way := where(talks.phase != Phase.ENDED)):
        return
    _excuse_the_needy(world, under_way)
    rounds = 0
    while len(
        due := where((talks.next_turn < world.clock.tick_end) & (talks.phase != Phase.ENDED))
    ):
        floor = _floor(world, due, rounds)
        for heading, own in by_mind(world, floor.speaker, "speaking", rounds):
            if (cued := have_cues(world, heading.agents)).any():
                question = _pose(world, heading.take(cued), floor.take(own[cued]))
                _say(world, floor.take(own[cued]), question, take_cues(world, question))
                heading, own = heading.take(~cued), own[~cued]
            if len(own):
                yield from _ask(world, heading, floor.take(own))
        rounds += 1
    if len(over := under_way[talks.phase[under_way] == Phase.ENDED]):
        part(world, over)


def _ask(world: World, heading: Heading, floor: Floor) -> Asking:
    question = _pose(world, heading, floor)
    utterance: Utterance = yield question
    if (later := utterance.move == LATER).any():
        hold(world, floor.conversation[later])
        if later.all():
            return
        floor, utterance = floor.take(~later), utterance.keep(~later)
        question = _pose(world, heading.take(~later), floor)
    _say(world, floor, question, utterance)


def _excuse_the_needy(world: World, talks: Rows) -> None:
    talk, rows = seated(world, talks)
    needy = (world[Drives].critical[rows] & ALL_BUT_SOCIAL != 0) & (
        world[Said].size[talk] >= COURTESY
    )
    close(world, talk[needy | world[Action].asleep[rows]], Ending.CALLED_AWAY)


def _floor(world: World, due: Rows, rounds: int) -> Floor:
    talks, seats, said = world[Conversation], world[Seats], world[Said]
    speaker, listener = world.find(
        Agent, seats.agent[seats.start[due] + np.array([talks.speaker[due], talks.listener[due]])]
    )
    lines = said.size[due]
    last = said.start[due] + np.maximum(lines - 1, 0)
    luck = world.random("inclination").bits(world[Agent].key[speaker] ^ rounds)
    last_move = np.where(lines > 0, said.move[last], NONE)
    feeling, acquainted = feelings_of(world, speaker, listener)
    return Floor(
        due,
        speaker,
        listener,
        feeling,
        acquainted,
        lines,
        luck,
        last_move,
        said.topic[last],
        said.subject[last],
        said.matter[last],
    )


def _open_moves(world: World, floor: Floor) -> Bool:
    """[turn, move]: what the state of each conversation allows."""
    repertoire, talks, seats = world[Repertoire], world[Conversation], world[Seats]
    phase = talks.phase[floor.conversation, None]
    made = seats.moves_made[
        seats.start[floor.conversation] + talks.speaker[floor.conversation], None
    ]
    genre = talks.genre[floor.conversation, None]
    fresh = (
        ((made >> np.arange(len(repertoire.moves)) & 1 == 0) | (genre != Genre.CHAT))
        & (repertoire.genre == genre)
        & ~repertoire.is_reply
        & ~repertoire.opens
    )
    fresh &= (
        ~repertoire.needs_reply
        | ((floor.lines_said + 2 <= talks.most_lines[floor.conversation])[:, None])
    )
    allowed = repertoire.replies[floor.last_move] | (fresh & (phase == Phase.FREE))
    return np.where(phase == Phase.OPENING, repertoire.opens, allowed)


def _pose(world: World, heading: Heading, floor: Floor) -> Speak:
    repertoire, allowed = world[Repertoire], _open_moves(world, floor)
    urge, lines = (
        np.full(allowed.shape, -np.inf, np.float32),
        np.ones((*allowed.shape, 2), np.int32),
    )
    arguments = np.full((len(ARGUMENTS), *allowed.shape), NONE, np.int32)

    def add_offers(number: int, turns: Rows) -> None:
        offer = repertoire.moves[number].offer(
            world, floor if len(turns) == len(allowed) else floor.take(turns)
        )
        urge[turns, number], lines[turns, number] = (
            offer.urge,
            repertoire.voices[number][offer.voice],
        )
        for argument, values in zip(arguments, offer[2:], strict=True):
            if values is not NONE:
                argument[turns, number] = values

    for number in np.flatnonzero(allowed.any(axis=0)).tolist():
        add_offers(number, where(allowed[:, number]))
    if len(speechless := where(urge.max(axis=1) == -np.inf)):
        add_offers(int(repertoire.closes.argmax()), speechless)
    said = world[Said]
    return Speak(
        *heading,
        world[Agent].entities[floor.listener],
        floor.feeling,
        said.take(said.slots(floor.conversation)),
        offsets(floor.lines_said),
        repertoire.names,
        [move.act for move in repertoire.moves],
        urge,
        lines[..., 0],
        lines[..., 1],
        arguments,
        float(world[Settings].talk_temperature),
        repertoire.haggle(world, floor) if repertoire.haggle else None,
    )


def _say(world: World, floor: Floor, question: Speak, utterance: Utterance) -> None:
    talks, repertoire, settings, move = (
        world[Conversation],
        world[Repertoire],
        world[Settings],
        utterance.move,
    )
    said = question.lines(np.arange(len(move)), move, utterance.line, utterance.price)
    for index, text in sorted((utterance.texts or {}).items()):
        said.own_words[index] = world[Phrases].text(text)
    world.pool(Said).append(floor.conversation, np.ones(len(move), np.int64), **said._asdict())
    world.events.emit(
        Spoke(talks.entities[floor.conversation], talks.next_turn[floor.conversation], said)
    )
    talks.next_turn[floor.conversation] += settings.seconds_per_turn

    talk, rows = seated(world, floor.conversation)
    turn = floor.conversation.searchsorted(talk)
    detain(world, rows, talks.next_turn[talk])
    move_needs(world, rows, per_need(settings.talk_restores))
    if len(felt := where(feeling := repertoire.feeling[move])):
        talks.warmth[floor.conversation] += feeling
        move_feelings(world, floor.listener[felt], floor.speaker[felt], feeling[felt])
        move_mood(world, floor.listener[felt], feeling[felt] * np.float32(MOOD_PER_FEELING))
    hears = rows != floor.speaker[turn]
    for number in where(np.bincount(move)):
        if effect := repertoire.moves[number].effect:
            made, heard = where(move == number), hears & (move[turn] == number)
            effect(
                world,
                Made(
                    floor.take(made), said.take(made), made.searchsorted(turn[heard]), rows[heard]
                ),
            )
    _pass_the_floor(world, floor, move)
    _end_those_that_are_over(world, floor, question, said)


def _pass_the_floor(world: World, floor: Floor, move: Array) -> None:
    """To the one addressed, if there is a reply to make; or else to the next seat."""
    talks, seats, repertoire, talk = (
        world[Conversation],
        world[Seats],
        world[Repertoire],
        floor.conversation,
    )
    speaker, listener, size = talks.speaker[talk], talks.listener[talk], seats.size[talk]
    seats.moves_made[seats.start[talk] + speaker] |= 1 << move
    repliable = repertoire.replies[move].any(axis=1)
    # After a reply, the seat that follows both of them speaks, so that all get a turn.
    skips = (size > 2) & ((speaker + 1) % size == listener) & (talks.genre[talk] == Genre.CHAT)
    following = (speaker + 1 + skips) % size
    talks.speaker[talk] = np.where(repliable, listener, following)
    talks.listener[talk] = np.where(repliable | (size == 2), speaker, (following + 1) % size)
    phase = np.where(repertoire.needs_reply[move], Phase.ANSWERING, Phase.FREE)
    # A move's effect may have ended it.
    talks.phase[talk] = np.where(talks.phase[talk] == Phase.ENDED, Phase.ENDED, phase)


def _end_those_that_are_over(world: World, floor: Floor, question: Speak, said: Said) -> None:
    closes = world[Repertoire].closes
    closing, ending = closes[said.move], np.full(len(said.move), NONE)
    ending[floor.lines_said + 1 >= world[Conversation].most_lines[floor.conversation]] = (
        Ending.LIMIT
    )
    if closing.any():
        exhausted = (question.urge[:, ~closes] == -np.inf).all(axis=1)
        ending[closing] = np.where(exhausted, Ending.REPEATING, Ending.DONE)[closing]
    if (said.own_words != NONE).any():
        turn, before = np.arange(len(ending)).repeat(floor.lines_said), question.transcript
        again = (before.own_words == said.own_words[turn]) & (before.speaker == said.speaker[turn])
        ending[turn[again & (before.own_words != NONE)]] = Ending.REPEATING
    if len(over := where(ending != NONE)):
        close(world, floor.conversation[over], ending[over])
