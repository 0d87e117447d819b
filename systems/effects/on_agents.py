"""The effects on what agents feel, know and do, and on where they may go."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from townsfolk.components.agents import Agent
from townsfolk.components.attempts import AttemptStats
from townsfolk.components.commitments import CommitmentOrigin
from townsfolk.components.memory import MemoryKind
from townsfolk.components.phrases import Phrases
from townsfolk.components.programs import AGENT, PLACE, TARGET
from townsfolk.components.relationships import STRONGEST
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Array, Int32, Rows, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.clock import HOUR, MINUTE
from townsfolk.systems.action.commitments import commit
from townsfolk.systems.action.place_overrides import close_places, open_places
from townsfolk.systems.cognition.memory import remember
from townsfolk.systems.cognition.witnesses import (
    occupants,
    require_few_pairs,
    witnesses_at,
    witnesses_of,
)
from townsfolk.systems.dialogue.moves import MoveTable
from townsfolk.systems.dialogue.starting import free_to_talk, open_conversations
from townsfolk.systems.effects.keys import (
    EffectKind,
    Expression,
    KeyCompiler,
    Keys,
    Sentence,
    Step,
    Words,
)
from townsfolk.systems.expressions.batch import Batch
from townsfolk.systems.expressions.compiler import values
from townsfolk.systems.expressions.fields import Holder
from townsfolk.systems.news.spreading import create_news, learn_news, news_travels
from townsfolk.systems.reacting.emergencies import start_emergency
from townsfolk.systems.reacting.reactions import interrupt
from townsfolk.systems.relationships.feelings import move_feelings
from townsfolk.systems.space.known_places import learn_places
from townsfolk.systems.things.stocks import count_invalid

#: The appointment of one who is sent somewhere: above every plan, but below a critical need.
SENT_WEIGHT = 3.5


class FeelingKeys(Keys):
    feeling: Expression
    source: str = Field(AGENT, alias="from")
    to: str = TARGET


class RememberKeys(Keys):
    remember: Words
    who: str | None = None
    importance: Annotated[int, Field(ge=1, le=10)] = 5
    valence: Annotated[float, Field(ge=-1, le=1)] = 0


class NewsKeys(Keys):
    news: Words
    who: str | None = None
    importance: Annotated[int, Field(ge=1, le=10)] = 7
    valence: Annotated[float, Field(ge=-1, le=1)] = 0
    urgent: bool = False
    minutes: Annotated[float, Field(gt=0, le=1e6)] = 30


class InterruptKeys(Keys):
    interrupt: str
    wake: bool = False


class SendKeys(Keys):
    send: str
    to: str
    hours: Annotated[float, Field(gt=0, le=1e6)] = 1


class TalkKeys(Keys):
    talk: str
    to: str = TARGET
    topic: Words | None = None


class OpenKeys(Keys):
    open: str


class CloseKeys(Keys):
    close: str


class LeaveKeys(Keys):
    leave: str


def people(holder: Holder, batch: Batch, awake: bool = False) -> tuple[Rows, Rows]:
    """Pairs of an entry and an agent. A place stands for those in it, and the world for all."""
    numbers = holder.of(batch).number
    if holder.kind == AGENT:
        return where(numbers != NONE), numbers[numbers != NONE]
    if holder.kind == PLACE:
        return (witnesses_at if awake else occupants)(batch.world, numbers)
    count = len(batch.world[Agent])
    require_few_pairs(batch.world, count * len(batch))
    return np.arange(len(batch)).repeat(count), np.tile(np.arange(count), len(batch))


def _feeling(keys: FeelingKeys, compiler: KeyCompiler) -> Step:
    one, other = compiler.holder("from", keys.source), compiler.holder("to", keys.to, AGENT)
    change = compiler.expression("feeling", keys.feeling)

    def step(batch: Batch) -> None:
        which, rows = people(one, batch)
        others, given = other.of(batch).number[which], values(change, batch)[which]
        count_invalid(batch.world, ~np.isfinite(given) & (others != NONE))
        own = where((others != NONE) & np.isfinite(given))
        move_feelings(
            batch.world, rows[own], others[own], given[own].clip(-2 * STRONGEST, 2 * STRONGEST)
        )

    return step


def _remember(keys: RememberKeys, compiler: KeyCompiler) -> Step:
    who, sentence = compiler.holder("who", keys.who), compiler.sentence("remember", keys.remember)

    def step(batch: Batch) -> None:
        which, rows = people(who, batch, awake=True)
        _give_memories(batch, keys, sentence(batch), which, rows)

    return step


def _give_memories(
    batch: Batch, keys: RememberKeys | NewsKeys, said: Sentence, which: Rows, rows: Rows
) -> None:
    remember(
        batch.world,
        rows,
        MemoryKind.OBSERVATION,
        said.phrase[which],
        subject=said.subject[which],
        other=said.object[which],
        place=batch.place[which],
        importance=keys.importance,
        valence=keys.valence,
    )


def _news(keys: NewsKeys, compiler: KeyCompiler) -> Step:
    """It is first known to `who`. An agent brings those who see it."""
    who, sentence = compiler.holder("who", keys.who), compiler.sentence("news", keys.news)

    def step(batch: Batch) -> None:
        world, said, (which, rows) = batch.world, sentence(batch), people(who, batch, awake=True)
        if who.kind == AGENT:
            seen, witnesses = witnesses_of(world, rows)
            which, rows = np.concatenate([which, which[seen]]), np.concatenate([rows, witnesses])
        if not news_travels(world) and not keys.urgent:
            _give_memories(batch, keys, said, which, rows)
        place = who.of(batch).number if who.kind == PLACE else batch.place
        first = which, world[Agent].entities[rows]
        luck = batch._luck(compiler.field)
        world.structurally(partial(_start_news, world, keys, said, place, luck, *first))

    return step


def _start_news(
    world: World,
    keys: NewsKeys,
    said: Sentence,
    place: Array,
    luck: Array,
    which: Rows,
    agents: Int32,
) -> None:
    gist = world[Phrases].template(world[Glossary].wording.somebody_else)
    felt = {"importance": keys.importance, "valence": keys.valence}
    if keys.urgent:
        felt["stale_at"] = world.clock.seconds + keys.minutes * MINUTE
    gists = np.where(said.subject == NONE, NONE, gist)
    news = create_news(
        world, len(place), key=luck, place=place, gist=gists, **said._asdict(), **felt
    )
    for index in range(len(place)) if keys.urgent else ():
        about = int(said.phrase[index]), int(place[index]), keys.minutes * MINUTE
        start_emergency(world, *about, keys.importance, keys.valence, news=int(news[index]))
    there = world.has(Agent, agents)
    learn_news(world, world.rows(Agent, agents[there]), news[which[there]])


def _interrupt(keys: InterruptKeys, compiler: KeyCompiler) -> Step:
    who = compiler.holder("interrupt", keys.interrupt)
    return lambda batch: interrupt(batch.world, people(who, batch)[1], keys.wake)


def _send(keys: SendKeys, compiler: KeyCompiler) -> Step:
    who, to = compiler.holder("send", keys.send), compiler.holder("to", keys.to, PLACE)

    def step(batch: Batch) -> None:
        world, (which, rows) = batch.world, people(who, batch)
        places, now = to.of(batch).number[which], batch.world.clock.seconds
        which, rows, places = (column[places != NONE] for column in (which, rows, places))
        sender = np.where(batch.agent[which] == rows, NONE, batch.agent[which])
        learn_places(world, rows, places)
        commit(
            world,
            rows,
            now,
            now + keys.hours * HOUR,
            weight=SENT_WEIGHT,
            place=places,
            origin=CommitmentOrigin.SUMMONS,
            creditor=np.where(sender == NONE, NONE, world[Agent].entities[sender]),
        )

    return step


def _talk(keys: TalkKeys, compiler: KeyCompiler) -> Step:
    """One who is in several pairs talks only in the first."""
    one, other = compiler.holder("talk", keys.talk, AGENT), compiler.holder("to", keys.to, AGENT)

    def step(batch: Batch) -> None:
        world = batch.world
        pairs = np.column_stack([one.of(batch).number, other.of(batch).number])
        pairs = pairs[(pairs != NONE).all(axis=1)]
        # By their names' keys, so that the order of rows decides nothing.
        pairs = pairs[np.argsort(world[Agent].key[pairs[:, 0]], kind="stable")]
        world.structurally(partial(_start_talks, world, world[Agent].entities[pairs], keys.topic))

    return step


def _start_talks(world: World, pairs: Int32, topic: str | None) -> None:
    rows = world.rows(
        Agent, pairs[world.has(Agent, pairs.ravel()).reshape(-1, 2).all(axis=1)].ravel()
    )
    rows = rows[free_to_talk(world)[rows].reshape(-1, 2).all(axis=1).repeat(2)]
    is_first = np.zeros(len(rows), bool)
    is_first[np.unique(rows, return_index=True)[1]] = True
    rows = rows[is_first.reshape(-1, 2).all(axis=1).repeat(2)]
    if len(rows) and world[MoveTable].grammar.opens:
        agenda = world[Phrases].text(topic) if topic else NONE
        open_conversations(world, np.full(len(rows) // 2, 2), rows, agenda)


def _on_places(
    verb: str, change: Callable[[World, list[int]], None], keys: Keys, compiler: KeyCompiler
) -> Step:
    places = compiler.holder(verb, getattr(keys, verb), PLACE).numbers
    return lambda batch: change(batch.world, np.setdiff1d(places(batch), NONE).tolist())


def _leave(keys: LeaveKeys, compiler: KeyCompiler) -> Step:
    who = compiler.holder("leave", keys.leave)

    def step(batch: Batch) -> None:
        batch.world[AttemptStats].leaving[people(who, batch)[1]] = True

    return step


def departures(world: World) -> None:
    """Remove the agents whom an effect made leave the world."""
    if np.count_nonzero(world[AttemptStats].leaving):
        # After the inputs, which may have removed some of them.
        world.commands.call(partial(_remove_leavers, world))


def _remove_leavers(world: World) -> None:
    world.commands.despawn(world[AttemptStats].entities[world[AttemptStats].leaving])


ON_AGENTS = {
    "feeling": EffectKind(FeelingKeys, _feeling),
    "remember": EffectKind(RememberKeys, _remember),
    "news": EffectKind(NewsKeys, _news),
    "interrupt": EffectKind(InterruptKeys, _interrupt),
    "send": EffectKind(SendKeys, _send),
    "talk": EffectKind(TalkKeys, _talk),
    "open": EffectKind(OpenKeys, partial(_on_places, "open", open_places)),
    "close": EffectKind(CloseKeys, partial(_on_places, "close", close_places)),
    "leave": EffectKind(LeaveKeys, _leave),
}
