"""Speakers take turns. A long tick holds several, and a short one waits for the next."""

from dataclasses import dataclass

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Walk
from townsfolk.components.conversation import Conversation, Ending, Genre, Phase, Said, Seats
from townsfolk.components.needs import Drives, Mood, Needs
from townsfolk.components.phrases import Phrases
from townsfolk.components.postponed import Postponed
from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Asking, Float32, Float64, Int16, Int32, Rows, UInt8, World
from townsfolk.ecs.arrays import position, slots_in, where
from townsfolk.ecs.copying import copy_record
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.ecs.kits import Kit, via
from townsfolk.minds import LATER, Speak, Utterance
from townsfolk.systems.asking import Heading, by_mind
from townsfolk.systems.cues import have_cues, hold, keep_waiting, take_cues
from townsfolk.systems.meeting import ALL_BUT_SOCIAL
from townsfolk.systems.moves import Floor, Grammar, Made, Repertoire
from townsfolk.systems.needs import Metabolism, shift_mood, shift_needs
from townsfolk.systems.offers import floor_of, pose
from townsfolk.systems.parting import close, part
from townsfolk.systems.relationships import move_feelings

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
    talks, tick_end = world[Conversation], world.clock.tick_end
    keep_waiting(world)
    if not len(talks):
        return
    under_way = _excuse_the_needy(
        talks, world[Seats], world[Said].size, world[Drives].critical, world[Action]
    )
    rounds = 0
    while len(due := _due(talks, tick_end)):
        floor = floor_of(world, due, rounds)
        for heading, own in by_mind(world, floor.speaker, "speaking", rounds):
            if world[Postponed].cues and (cued := have_cues(world, heading.agents)).any():
                question = pose(world, heading.take(cued), floor.take(own[cued]))
                _say(world, floor.take(own[cued]), question, take_cues(world, question))
                heading, own = heading.take(~cued), own[~cued]
            if len(own):
                yield from _ask(world, heading, floor if len(own) == len(due) else floor.take(own))
        rounds += 1
    if len(over := under_way[talks.phase[under_way] == int(Phase.ENDED)]):
        part(world, over)


def _ask(world: World, heading: Heading, floor: Floor) -> Asking:
    question = pose(world, heading, floor)
    utterance: Utterance = yield question
    if len(where(later := utterance.move == LATER)):
        hold(world, floor.conversation[later])
        if later.all():
            return
        floor, utterance = floor.take(~later), utterance.keep(~later)
        question = pose(world, heading.take(~later), floor)
    _say(world, floor, question, utterance)


def _say(world: World, floor: Floor, question: Speak, utterance: Utterance) -> None:
    talks, seats, repertoire = world[Conversation], world[Seats], world[Repertoire]
    rows, grammar = floor.conversation, repertoire.grammar
    said = question.lines(np.arange(len(rows)), utterance.move, utterance.line, utterance.price)
    for index, text in sorted((utterance.texts or {}).items()):
        said.own_words[index] = world[Phrases].text(text)
    while not _write_down(rows, said, world[Said]):
        world.pool(Said).reserve(rows, floor.lines_said + 1)
    world.events.emit(Spoke(talks.entities[rows], talks.next_turn[rows], said))
    heard_in, hearer, moves_made = _hear_out(world[_Listening], rows, said.move, talks, seats)
    listener, speaker, change = _take_to_heart(
        floor, said.move, talks.warmth, world[Mood].value, grammar.feeling
    )
    move_feelings(world, listener, speaker, change)
    for number, effect in repertoire.effects:
        if moves_made == 1 << number:
            effect(world, Made(floor, said, heard_in, hearer))
        elif moves_made >> number & 1:
            made, heard = where(said.move == number), said.move[heard_in] == number
            effect(
                world,
                Made(
                    floor.take(made),
                    said.take(made),
                    made.searchsorted(heard_in[heard]),
                    hearer[heard],
                ),
            )
    _pass_the_floor(floor, said.move, question.urge, talks, seats, grammar)
    if utterance.texts:
        _end_repetition(world, floor, question.transcript, said)


def _end_repetition(world: World, floor: Floor, before: Said, said: Said) -> None:
    turn = np.arange(len(floor.speaker)).repeat(floor.lines_said)
    again = (before.own_words == said.own_words[turn]) & (before.speaker == said.speaker[turn])
    # In a bargain, the same words may come with another price.
    again &= np.isnan(said.price[turn]) | (before.price == said.price[turn])
    close(world, floor.conversation[turn[again & (before.own_words != NONE)]], Ending.REPEATING)


@inner
def _end(talks: Conversation, talk: int, ending: Ending) -> None:
    talks.phase[talk], talks.ending[talk] = Phase.ENDED.value, ending.value


@kernel
def _excuse_the_needy(
    talks: Conversation, seats: Seats, lines_said: Int32, critical: UInt8, action: Action
) -> Rows:
    """Gives the conversations that were under way."""
    under_way, count = np.empty(len(lines_said), np.int64), 0
    for talk in range(len(lines_said)):
        if talks.phase[talk] == Phase.ENDED:
            continue
        under_way[count], count = talk, count + 1
        for seat in slots_in(seats, talk):
            row = position(action.entities, seats.agent[seat])
            if action.asleep[row] or (
                critical[row] & ALL_BUT_SOCIAL and lines_said[talk] >= COURTESY
            ):
                _end(talks, talk, Ending.CALLED_AWAY)
    return under_way[:count]


@kernel
def _due(talks: Conversation, tick_end: float) -> Rows:
    rows, count = np.empty(len(talks.phase), np.int64), 0
    for talk in range(len(rows)):
        rows[count] = talk
        count += (talks.next_turn[talk] < tick_end) & (talks.phase[talk] != Phase.ENDED)
    return rows[:count]


@kernel
def _write_down(rows: Rows, lines: Said, said: Said) -> bool:
    """Unless a transcript lacks the room, in which case it does nothing and says so."""
    for talk in rows:
        if said.size[talk] == said.capacity[talk]:
            return False
    for turn, talk in enumerate(rows):
        copy_record(lines, turn, said, said.start[talk] + said.size[talk])
        said.size[talk] += 1
    return True


class _Listening(Kit):
    needs: Needs
    felt: UInt8 = via(Drives)
    stepped_at: Float64 = via(Walk)
    restores: Float32 = via(Metabolism, "talk")
    seconds: float = via(Settings, "seconds_per_turn")


@kernel
def _hear_out(
    kit: _Listening, rows: Rows, moves: Int16, talks: Conversation, seats: Seats
) -> tuple[Rows, Rows, int]:
    """A line holds everybody there. Gives (turn, row) of the hearers, and the moves made, as bits."""
    count, made = 0, 0
    for talk in rows:
        count += seats.size[talk]
    heard_in, hearer, count = np.empty(count, np.int64), np.empty(count, np.int64), 0
    for turn, talk in enumerate(rows):
        talks.next_turn[talk] += kit.seconds
        made |= 1 << moves[turn]
        for seat in range(seats.size[talk]):
            row = position(kit.needs.entities, seats.agent[seats.start[talk] + seat])
            kit.stepped_at[row] = max(kit.stepped_at[row], talks.next_turn[talk])
            shift_needs(kit.needs, kit.felt, row, kit.restores)
            heard_in[count], hearer[count] = turn, row
            count += seat != talks.speaker[talk]
    return heard_in[:count], hearer[:count], made


@kernel
def _take_to_heart(
    floor: Floor, moves: Int16, warmth: Float32, mood: Float32, feeling: Float32
) -> tuple[Rows, Rows, Float32]:
    """Gives whose feeling is moved, for whom, and by how much."""
    listener, speaker = np.empty(len(moves), np.int64), np.empty(len(moves), np.int64)
    change, count = np.empty(len(moves), np.float32), 0
    for turn, move in enumerate(moves):
        if feeling[move]:
            warmth[floor.conversation[turn]] += feeling[move]
            shift_mood(mood, floor.listener[turn], feeling[move] * np.float32(MOOD_PER_FEELING))
            listener[count], speaker[count] = floor.listener[turn], floor.speaker[turn]
            change[count], count = feeling[move], count + 1
    return listener[:count], speaker[:count], change[:count]


@kernel
def _pass_the_floor(
    floor: Floor, moves: Int16, urge: Float32, talks: Conversation, seats: Seats, grammar: Grammar
) -> None:
    """To the one addressed, if there is a reply to make; or else to the next seat; or to nobody."""
    for turn, talk in enumerate(floor.conversation):
        speaker, listener, size = talks.speaker[talk], talks.listener[talk], seats.size[talk]
        move = 1 << moves[turn]
        seats.moves_made[seats.start[talk] + speaker] |= move
        if size == 2 or grammar.replies[moves[turn]]:
            talks.speaker[talk], talks.listener[talk] = listener, speaker
        else:
            # After a reply in a chat, the seat that follows both of them speaks, so that all get a turn.
            skips = (speaker + 1) % size == listener and talks.genre[talk] == Genre.CHAT
            talks.speaker[talk] = (speaker + 1 + skips) % size
            talks.listener[talk] = (talks.speaker[talk] + 1) % size
        if move & grammar.closes:
            exhausted = True
            for other in range(urge.shape[1]):
                exhausted &= urge[turn, other] == -np.inf or grammar.closes >> other & 1 == 1
            _end(talks, talk, Ending.REPEATING if exhausted else Ending.DONE)
        elif floor.lines_said[turn] + 1 >= talks.most_lines[talk]:
            _end(talks, talk, Ending.LIMIT)
        # A move's effect may have ended it.
        elif talks.phase[talk] != Phase.ENDED:
            talks.phase[talk] = (
                Phase.ANSWERING.value if move & grammar.needs_reply else Phase.FREE.value
            )
