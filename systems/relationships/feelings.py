"""Acts change feelings, which drift back slowly. A large change is remembered."""

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.memory import MemoryKind
from townsfolk.components.phrases import Phrases
from townsfolk.components.relationships import (
    CLOSE,
    FRIENDLY,
    STRONGEST,
    RoleAttitudes,
    Ties,
    current_feeling,
)
from townsfolk.components.settings import Settings
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Array, Bool, Float32, Rows, World
from townsfolk.ecs.arrays import each, offsets, where
from townsfolk.ecs.world import growing
from townsfolk.minds import Options
from townsfolk.systems.action.needs import move_mood
from townsfolk.systems.cognition.memory import remember, store_drafts
from townsfolk.systems.cognition.perception import people_seen
from townsfolk.systems.relationships.kernels.feelings import (
    FeelingChangeParams,
    FeelingParams,
    change_feelings,
    find_ties,
    read_feelings,
    score_company,
    write_ties,
)

#: The most that an enemy's leaving lifts the mood.
RELIEF = 0.2
LOSS_IMPORTANCE = 7


def feelings_of(world: World, rows: Rows, others: Rows) -> tuple[Float32, Bool]:
    """What each of some agents feels for another, and whether it knows them."""
    return read_feelings(world[FeelingParams], rows, others, world.clock.seconds)


def current_feelings(world: World, slots: Array | slice) -> Float32:
    """The current feelings in some slots of `Ties`."""
    feeling: Array = current_feeling(world[Ties], slots, world[RoleAttitudes], world.clock.seconds)
    return feeling.astype(np.float32)


def move_feelings(world: World, rows: Rows, others: Rows, change: Array | float) -> None:
    """Change what agents feel for others, weighted by role. Even a change of 0 creates a tie."""
    if not len(rows):
        return
    wording, phrases = world[Glossary].wording, world[Phrases]
    growing(world, Ties).make_room(rows)
    drafts = change_feelings(
        world[FeelingChangeParams],
        rows,
        others,
        each(rows, change, np.float32),
        world.clock.seconds,
        phrases.template(wording.warmed),
        phrases.template(wording.cooled),
    )
    store_drafts(world, drafts)


def move_feelings_if_known(world: World, rows: Rows, others: Rows, change: Array) -> None:
    """Like `move_feelings`, for what is heard or seen of somebody: a stranger stays a stranger."""
    if len(rows):
        _, known = feelings_of(world, rows, others)
        move_feelings(world, rows[known], others[known], change[known])


def trust_of(world: World, rows: Rows, others: Rows) -> Array:
    """From -100 to 100, and 0 for a stranger."""
    slots = find_ties(world.read(Ties), rows, world[Agent].entities[others])
    trust = np.zeros(len(rows))
    trust[slots != NONE] = world[Ties].trust[slots[slots != NONE]]
    return trust


def move_trust(world: World, rows: Rows, others: Rows, change: Array) -> None:
    """Only where there is a tie."""
    slots, trust = (
        find_ties(world.read(Ties), rows, world[Agent].entities[others]),
        world[Ties].trust,
    )
    slots, which = np.unique(slots, return_inverse=True)
    total, tied = np.bincount(which, change), slots != NONE
    trust[slots[tied]] = (trust[slots[tied]] + total[tied]).clip(-STRONGEST, STRONGEST)


def set_ties(
    world: World, rows: Rows, others: Rows, feeling: Array | float, seeking: Array | float = 0.0
) -> None:
    """Set feelings and their resting values, as when a world begins."""
    feelings, seekings = (np.full(len(rows), values, np.float32) for values in (feeling, seeking))
    growing(world, Ties).make_room(rows)
    write_ties(
        world[Ties],
        rows,
        world[Agent].entities[others],
        feelings,
        seekings,
        world[RoleAttitudes],
        world.clock.seconds,
    )


def miss_leavers(world: World, rows: Rows) -> None:
    """Those who had strong feelings for somebody who leaves remember it, and are sad or glad."""
    ties, entities = world[Ties], world[Agent].entities
    if not (scale := world[Settings].mood_from_events):
        return
    slots = ties.slots()
    tied = where(np.isin(ties.other[slots], entities[rows]))
    owners, feeling = (
        offsets(ties.size).searchsorted(tied, "right") - 1,
        current_feelings(world, slots[tied]),
    )
    strong = (abs(feeling) >= FRIENDLY) & ~np.isin(owners, rows)
    owners, valence = owners[strong], (-feeling[strong] / CLOSE).clip(-1, RELIEF)
    if len(owners):
        move_mood(world, owners, scale * valence)
        gone = world[Phrases].template(world[Glossary].wording.gone)
        subject = ties.other[slots[tied[strong]]]
        remember(
            world,
            owners,
            MemoryKind.RELATIONSHIP,
            gone,
            subject=subject,
            importance=LOSS_IMPORTANCE,
            valence=valence,
        )


def drop_ties_to_leavers(world: World, rows: Rows) -> None:
    ties, everyone = world[Ties], np.arange(len(world[Ties]))
    world.pool(Ties).keep(everyone, ~np.isin(ties.other[ties.slots()], world[Agent].entities[rows]))


def feelings(world: World, options: Options) -> Array:
    """A term: staying near those whom the agent likes, and getting away from those it does not."""
    scores = np.zeros(len(options.agent), np.float32)
    score_company(
        world.threads.over(len(options.rows), grain=16),
        world[FeelingParams],
        scores,
        options,
        people_seen(world),
        world.clock.seconds,
    )
    return scores
