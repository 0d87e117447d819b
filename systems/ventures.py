"""Minds other than the rules may propose attempts of their own, and say how any attempt went."""

from typing import NamedTuple

import numpy as np

from townsfolk.components.activities import Action, Stage
from townsfolk.components.agents import Agent
from townsfolk.components.attempts import MOOD_FROM_AN_OUTCOME, AttemptKind, Outcome
from townsfolk.components.conversation import Talker
from townsfolk.components.memory import MemoryKind
from townsfolk.components.phrases import Phrases
from townsfolk.components.settings import Settings
from townsfolk.components.wording import Glossary, fill
from townsfolk.ecs import NONE, Asking, World
from townsfolk.ecs.arrays import offsets, where
from townsfolk.ecs.clock import HOUR, MINUTE
from townsfolk.minds.ventures import FEELING_FROM_A_VENTURE, Narrate, Narration, Proposal, Propose
from townsfolk.systems.asking import by_mind, not_on_rules, time_to_think
from townsfolk.systems.dice import Rolled, roll
from townsfolk.systems.memory import remember
from townsfolk.systems.perception import onlookers


class Narrated(NamedTuple):
    """An event: an actor's own account of the attempt at a position in a batch."""

    rolled: Rolled
    index_in_batch: int
    text: str


def ventures(world: World) -> Asking:
    if not time_to_think(world) or not len(rows := not_on_rules(world)):
        return
    action, settings = world[Action], world[Settings]
    interval = max(settings.think_every_minutes * MINUTE, world.clock.seconds_per_tick)
    rows = rows[
        (action.stage[rows] == Stage.DOING)
        & ~action.asleep[rows]
        & (world[Talker].conversation[rows] == NONE)
    ]
    luck = world.random("venturing").uniform(world[Agent].key[rows])
    rows = rows[luck < settings.ventures_per_hour * interval / HOUR]
    for heading, own in by_mind(world, rows, "proposing"):
        which, others = onlookers(world, rows[own])
        first = offsets(np.bincount(which, minlength=len(own)))
        proposal: Proposal = yield Propose(*heading, first, world[Agent].entities[others])
        for index in sorted(proposal.texts):
            target = proposal.target[index]
            targets = None if target == NONE else others[[first[index] + target]]
            roll(world, _kind(world, proposal, index), rows[own[[index]]], targets)


def narration(world: World) -> Asking:
    if not world.events[Rolled] or not len(minded := not_on_rules(world)):
        return
    words, entities = world[Glossary], world[Agent].entities[minded]
    made = [
        (batch, int(index))
        for batch in world.events[Rolled]
        for index in where(np.isin(batch.actor, entities))
    ]
    rows = world.rows(Agent, np.array([batch.actor[index] for batch, index in made], np.int32))
    for heading, own in by_mind(world, rows, "narrating"):
        attempts = [made[position] for position in own]
        told: Narration = yield Narrate(
            *heading,
            [batch.sentence(words, index) for batch, index in attempts],
            np.array([batch.kind.difficulty for batch, _ in attempts]),
            np.array([batch.roll[index] + batch.modifier[index] for batch, index in attempts]),
            np.array([batch.success[index] for batch, index in attempts]),
        )
        for position, text in sorted(told.texts.items()):
            batch, index = attempts[position]
            remember(
                world,
                rows[own[[position]]],
                MemoryKind.ACTION,
                world[Phrases].text(text),
                subject=batch.actor[index],
                other=batch.target[index],
                importance=batch.outcome(index).importance,
            )
            world.events.emit(Narrated(batch, index, text))


def _kind(world: World, proposal: Proposal, index: int) -> AttemptKind:
    wording, what = world[Glossary].wording, proposal.texts[index]
    feeling = FEELING_FROM_A_VENTURE * float(proposal.kindness[index])
    return AttemptKind(
        what,
        proposal.emoji.get(index, ""),
        what,
        int(proposal.difficulty[index]),
        Outcome(fill(wording.succeeded, topic=what), MOOD_FROM_AN_OUTCOME, feeling=feeling),
        # An injury is resented even if it fails.
        Outcome(fill(wording.failed, topic=what), -MOOD_FROM_AN_OUTCOME, feeling=min(feeling, 0)),
    )
