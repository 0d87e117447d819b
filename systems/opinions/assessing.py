"""A mind other than the rules states its own stance, at an interval, once it has heard something."""

from collections.abc import Generator
from typing import Any

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.opinions import Opinions, Topics
from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Array, Asking, Float64, Rows, World
from townsfolk.ecs.arrays import firsts, where
from townsfolk.ecs.clock import MINUTE
from townsfolk.minds.public_life import OPINION, Assess, Assessment
from townsfolk.systems.asking import by_mind, not_on_rules
from townsfolk.systems.opinions.stances import set_stances


def assess_opinions(world: World) -> Asking:
    """Each agent is asked about one topic at a time, so that the calls have a bound."""
    if world.clock.tick and not world.clock.passes(world[Settings].rate_every_minutes * MINUTE):
        return
    opinions, topics, rows = world[Opinions], world[Topics], not_on_rules(world)
    # For those who have gone back to the rules since they heard something.
    slots = opinions.slots(where(world[Agent].mind == 0))
    opinions.stance[slots] = opinions.by_rules[slots]
    due = where(opinions.unassessed[opinions.slots(rows)])
    rows, slots = rows[opinions.owners(rows)[due]], opinions.slots(rows)[due]
    lot = world.random("topic to assess").bits(world[Agent].key[rows] ^ opinions.topic[slots])
    chosen = np.sort((order := lot.argsort())[firsts(rows[order])])
    rows, slots = rows[chosen], slots[chosen]
    about = {number: (topic.name, topic.text) for number, topic in enumerate(topics)}
    topic, held, usual = opinions.topic[slots], opinions.stance[slots], opinions.by_rules[slots]
    stances = yield from ask_to_assess(world, rows, OPINION, topic, about, held, usual)
    set_stances(world, rows, topic, stances)


def ask_to_assess(
    world: World,
    rows: Rows,
    matter: str,
    about: Array,
    names_and_texts: dict[int, tuple[str, str]],
    held: Array,
    usual: Array,
    teller: Array | int = NONE,
    channel: Array | int = NONE,
) -> Generator[Any, Any, Float64]:
    values = np.empty(len(rows))
    tellers, channels = (np.full(len(rows), each, np.int32) for each in (teller, channel))
    for header, own in by_mind(world, rows, f"assessing {matter}"):
        asked = {key: names_and_texts[key] for key in np.unique(about[own]).tolist()}
        answer: Assessment = yield Assess(
            *header,
            matter=matter,
            about=about[own].astype(np.int64),
            names={key: name for key, (name, _) in asked.items()},
            texts={key: text for key, (_, text) in asked.items()},
            held=held[own].astype(float),
            usual=usual[own].astype(float),
            teller=tellers[own],
            channel=channels[own],
        )
        values[own] = answer.value
    return values
