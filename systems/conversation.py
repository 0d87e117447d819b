"""Speakers take turns. A long tick holds several, and a short one waits for the next."""

from dataclasses import dataclass

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Agent
from townsfolk.components.conversation import Conversation, Ending, Genre, Phase, Said, Seats
from townsfolk.components.needs import Drives, per_need
from townsfolk.components.phrases import Phrases
from townsfolk.components.settings import Settings
from townsfolk.ecs import (
    NONE,
    Array,
    Asking,
    Bool,
    Float64,
    Int32,
    Int64,
    Rows,
    TownsfolkError,
    World,
)
from townsfolk.ecs.arrays import offsets, where
from townsfolk.ecs.kernels import kernel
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
    """[move, turn]: what the state of each conversation allows."""
    repertoire, talks = world[Repertoire], world[Conversation]
    flags = repertoire.opens, repertoire.is_reply, repertoire.needs_reply, repertoire.genre
    return _allowed(
        floor.conversation,
        floor.lines_said,
        floor.last_move,
        talks,
        world[Seats],
        repertoire.replies,
        *flags,
    )


@kernel
def _allowed(
    rows: Rows,
    lines_said: Int32,
    last_move: Array,
    talks: Conversation,
    seats: Seats,
    replies: Bool,
    opens: Bool,
    is_reply: Bool,
    needs_reply: Bool,
    genre: Array,
) -> Bool:
    allowed = np.empty((len(opens), len(rows)), np.bool_)
    for turn, talk in enumerate(rows):
        made = seats.moves_made[seats.start[talk] + talks.speaker[talk]] * (
            talks.genre[talk] == Genre.CHAT
        )
        time_to_reply = lines_said[turn] + 2 <= talks.most_lines[talk]
        for move in range(len(opens)):
            fresh = (
                not (made >> move & 1 or is_reply[move] or opens[move])
                and genre[move] == talks.genre[talk]
            )
            fresh &= talks.phase[talk] == Phase.FREE and (time_to_reply or not needs_reply[move])
            opening = talks.phase[talk] == Phase.OPENING
            allowed[move, turn] = (
                opens[move] if opening else fresh or replies[last_move[turn], move]
            )
    return allowed


def _pose(world: World, heading: Heading, floor: Floor) -> Speak:
    repertoire, allowed = world[Repertoire], _open_moves(world, floor)
    # By move and then turn, so that each offer fills one row.
    urge, voice = np.full(allowed.shape, -np.inf, np.float32), np.zeros(allowed.shape, np.int64)
    arguments = np.full((len(ARGUMENTS), *allowed.shape), NONE, np.int32)
    floors: dict[bytes, Floor] = {}

    def add_offers(number: int, turns: Rows) -> None:
        # Many moves are open at just the same turns.
        if (own := floors.get(key := turns.tobytes())) is None:
            own = floors[key] = floor if len(turns) == len(floor.speaker) else floor.take(turns)
        offer = repertoire.moves[number].offer(world, own)
        urge[number][turns], voice[number][turns] = offer.urge, offer.voice
        for argument, values in enumerate(offer[2:]):
            if values is not NONE:
                arguments[argument, number][turns] = values

    for number in np.flatnonzero(allowed.any(axis=1)).tolist():
        add_offers(number, where(allowed[number]))
    if len(speechless := where(urge.max(axis=0) == -np.inf)):
        add_offers(int(repertoire.closes.argmax()), speechless)
    if (voice.max(axis=1) >= repertoire.voice_counts).any() or voice.min() < 0:
        raise TownsfolkError("a move was offered in a voice that it does not have")
    voice += repertoire.first_voice[:, None]
    said = world[Said]
    return Speak(
        *heading,
        world[Agent].entities[floor.listener],
        floor.feeling,
        said.take(said.slots(floor.conversation)),
        offsets(floor.lines_said),
        repertoire.names,
        repertoire.acts,
        urge.T,
        repertoire.first_line[voice].T,
        repertoire.line_count[voice].T,
        arguments.transpose(0, 2, 1),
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
    for number in where(np.bincount(move)).tolist():
        if effect := repertoire.moves[number].effect:
            made, heard = where(move == number), hears & (move[turn] == number)
            effect(
                world,
                Made(
                    floor.take(made), said.take(made), made.searchsorted(turn[heard]), rows[heard]
                ),
            )
    _pass_the_floor(
        floor.conversation,
        move.astype(np.int64),
        talks,
        world[Seats],
        repertoire.replies,
        repertoire.needs_reply,
    )
    _end_those_that_are_over(world, floor, question, said)


@kernel
def _pass_the_floor(
    rows: Rows, moves: Int64, talks: Conversation, seats: Seats, replies: Bool, needs_reply: Bool
) -> None:
    """To the one addressed, if there is a reply to make; or else to the next seat."""
    for talk, move in zip(rows, moves):  # noqa: B905
        speaker, listener, size = talks.speaker[talk], talks.listener[talk], seats.size[talk]
        seats.moves_made[seats.start[talk] + speaker] |= 1 << move
        if size == 2 or replies[move].any():
            talks.speaker[talk], talks.listener[talk] = listener, speaker
        else:
            # After a reply in a chat, the seat that follows both of them speaks, so that all get a turn.
            skips = (speaker + 1) % size == listener and talks.genre[talk] == Genre.CHAT
            talks.speaker[talk] = (speaker + 1 + skips) % size
            talks.listener[talk] = (talks.speaker[talk] + 1) % size
        # A move's effect may have ended it.
        if talks.phase[talk] != Phase.ENDED:
            talks.phase[talk] = Phase.ANSWERING.value if needs_reply[move] else Phase.FREE.value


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
        # In a bargain, the same words may come with another price.
        again &= np.isnan(said.price[turn]) | (before.price == said.price[turn])
        ending[turn[again & (before.own_words != NONE)]] = Ending.REPEATING
    if len(over := where(ending != NONE)):
        close(world, floor.conversation[over], ending[over])
