"""Speakers take turns. A long tick holds several turns, and a short tick may hold none."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.conversation import (
    Conversation,
    ConversationPhase,
    EndReason,
    Seats,
    Transcript,
)
from townsfolk.components.issues import PackageTerms
from townsfolk.components.needs import Drives, Mood
from townsfolk.components.pending import Pending
from townsfolk.components.phrases import Phrases
from townsfolk.ecs import NONE, Asking, Bool, Float64, Int32, World
from townsfolk.ecs.arrays import where
from townsfolk.minds import LATER, Speak, Utterance
from townsfolk.minds.attribution import BY_INPUT, Attribution
from townsfolk.minds.social import FreeUtterance
from townsfolk.systems.asking import QuestionHeader, by_mind
from townsfolk.systems.attribution import sourced
from townsfolk.systems.dialogue.ending import close_conversations, finish_conversations
from townsfolk.systems.dialogue.kernels.turns import (
    ListeningParams,
    append_lines,
    apply_feelings,
    end_on_critical_need,
    hear_lines,
    next_speaker,
    turns_due,
)
from townsfolk.systems.dialogue.moves import (
    Bargaining,
    Floor,
    FreeSpeech,
    Made,
    MoveTable,
    StatedLine,
)
from townsfolk.systems.dialogue.pending_lines import (
    have_pending_lines,
    hold_for_players,
    keep_waiting,
    take_pending_lines,
    wait_for_lines,
)
from townsfolk.systems.dialogue.speak_question import floor_of, speak_question
from townsfolk.systems.relationships.feelings import move_feelings


@dataclass(frozen=True)
class Spoke:
    """An event: a line in each of some conversations."""

    conversation: Int32
    time: Float64
    said: Transcript
    #: Who gave each line. None if they are all by the rules, for their own agents.
    given_by: list[Attribution] | None
    #: By position, the lines that stated their own acts.
    stated: dict[int, StatedLine]
    #: By position, the packages that were offered or accepted.
    terms: dict[int, PackageTerms]


def conversation(world: World) -> Asking:
    """Take every turn that is due in this tick, and finish the conversations that end."""
    conversations, tick_end = world[Conversation], world.clock.tick_end
    keep_waiting(world)
    if not len(conversations):
        return
    active = end_on_critical_need(
        conversations, world[Seats], world[Transcript].size, world[Drives].critical, world[Action]
    )
    rounds = 0
    while len(due := turns_due(conversations, tick_end)):
        yield from _take_turns(world, hold_for_players(world, floor_of(world, due, rounds)), rounds)
        rounds += 1
    if len(ended := active[conversations.phase[active] == int(ConversationPhase.ENDED)]):
        finish_conversations(world, ended)


def _take_turns(world: World, floor: Floor, rounds: int) -> Asking:
    """A speaker says the line that an input gave it, or else its mind is asked."""
    for header, turns in by_mind(world, floor.speaker, "speaking", rounds):
        if world[Pending].cues and (given := have_pending_lines(world, header.agents)).any():
            given_floor = floor.take(turns[given])
            question = speak_question(world, header.take(given), given_floor)
            _say(world, given_floor, question, *take_pending_lines(world, question))
            header, turns = header.take(~given), turns[~given]
        if len(turns):
            all_turns = len(turns) == len(floor.speaker)
            yield from _ask(world, header, floor if all_turns else floor.take(turns))


def _ask(world: World, header: QuestionHeader, floor: Floor) -> Asking:
    """Ask a mind what its speakers say. Those who answer LATER keep their conversations waiting."""
    question = speak_question(world, header, floor)
    utterance: Utterance | FreeUtterance = yield question
    given_by = sources.attributions() if (sources := sourced(world, question)) else None
    if len(where(later := utterance.move == LATER)):
        wait_for_lines(world, floor.conversation[later])
        if later.all():
            return
        floor, utterance = floor.take(~later), utterance.keep(~later)
        question = speak_question(world, header.take(~later), floor)
        given_by = given_by and list(compress(given_by, ~later))
    _say(world, floor, question, utterance, given_by)


def _say(
    world: World,
    floor: Floor,
    question: Speak,
    utterance: Utterance | FreeUtterance,
    given_by: list[Attribution] | None,
) -> None:
    """Record the lines, let the others hear them, apply the moves, and pass the turn on."""
    conversations, seats, talks = world[Conversation], world[Seats], floor.conversation
    said = question.lines(np.arange(len(talks)), utterance.move, utterance.line, utterance.price)
    stated = _resolve_acts(world, floor, question, said, utterance, given_by)
    terms = world[Bargaining].word(world, floor, said) if question.packages else {}
    _record_lines(world, floor, said, utterance.texts)
    times = conversations.next_turn[talks]
    world.events.emit(Spoke(conversations.entities[talks], times, said, given_by, stated, terms))
    heard_in, hearer, moves_made = hear_lines(
        world[ListeningParams], floor.conversation, said.move, conversations, seats
    )
    apply_moves(world, Made(floor, said, heard_in, hearer), moves_made)
    next_speaker(floor, said.move, question.urge, conversations, seats, world[MoveTable].grammar)
    for line in stated.values():
        line.finish()
    if utterance.texts:
        # A host may say what it likes, as often as it likes.
        by_minds = [i not in stated or not _is_input(given_by, i) for i in range(len(talks))]
        _end_on_repetition(world, floor, question.transcript, said, np.array(by_minds))


def apply_moves(world: World, made: Made, moves_made: int) -> None:
    """What some lines do to feelings, and their moves' effects. `moves_made` is bits."""
    warmth, feeling = world[Conversation].warmth, world[MoveTable].grammar.feeling
    move_feelings(
        world, *apply_feelings(made.floor, made.said.move, warmth, world[Mood].value, feeling)
    )
    _run_effects(world, made, moves_made)


def _resolve_acts(
    world: World,
    floor: Floor,
    question: Speak,
    said: Transcript,
    utterance: Utterance | FreeUtterance,
    given_by: list[Attribution] | None,
) -> dict[int, StatedLine]:
    if not isinstance(utterance, FreeUtterance) or FreeSpeech not in world:
        return {}
    resolve = world[FreeSpeech].resolve
    return {
        turn: resolve(world, floor, question, said, turn, acts, _is_input(given_by, turn))
        for turn, acts in sorted(utterance.acts.items())
    }


def _is_input(given_by: list[Attribution] | None, turn: int) -> bool:
    return given_by is not None and given_by[turn] == BY_INPUT


def _record_lines(
    world: World, floor: Floor, said: Transcript, texts: dict[int, str] | None
) -> None:
    for index, text in sorted((texts or {}).items()):
        said.own_words[index] = world[Phrases].text(text)
    while not append_lines(floor.conversation, said, world[Transcript]):
        world.pool(Transcript).reserve(floor.conversation, floor.lines_said + 1)


def _run_effects(world: World, made: Made, moves_made: int) -> None:
    """Call the effect of each move with the turns in which it was made. `moves_made` is bits."""
    for number, effect in world[MoveTable].effects:
        if moves_made == 1 << number:
            effect(world, made)
        elif moves_made >> number & 1:
            floor, said, heard_in, hearer = made
            turns, heard = where(said.move == number), said.move[heard_in] == number
            positions = turns.searchsorted(heard_in[heard])
            effect(world, Made(floor.take(turns), said.take(turns), positions, hearer[heard]))


def _end_on_repetition(
    world: World, floor: Floor, before: Transcript, said: Transcript, counted: Bool
) -> None:
    """End the conversations in which a speaker has said the same own words twice."""
    turn = np.arange(len(floor.speaker)).repeat(floor.lines_said)
    again = (before.own_words == said.own_words[turn]) & (before.speaker == said.speaker[turn])
    again &= counted[turn]
    # In a bargain, the same words may come with another price.
    again &= np.isnan(said.price[turn]) | (before.price == said.price[turn])
    close_conversations(
        world, floor.conversation[turn[again & (before.own_words != NONE)]], EndReason.REPEATING
    )
