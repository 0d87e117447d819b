"""Needs fall with time and are restored by activities and surroundings. Mood follows them."""

from typing import NamedTuple

import numpy as np

from townsfolk.components.activities import Action, Activities, Catalogue, Stage
from townsfolk.components.agents import Position
from townsfolk.components.memory import Senses
from townsfolk.components.needs import (
    DECAY_ASLEEP,
    NEEDS,
    SATISFIED,
    Drives,
    Mood,
    Needs,
    need_bits,
    per_need,
)
from townsfolk.components.places import Atlas
from townsfolk.components.settings import Settings
from townsfolk.components.tally import Tally
from townsfolk.ecs import NONE, Array, Float32, Int16, Rows, World
from townsfolk.ecs.clock import MINUTE
from townsfolk.ecs.kernels import inner, kernel

#: How far the mood's resting point moves for each point of mean need above or below contentment.
MOOD_PER_POINT = 0.015
MOOD_WHEN_CRITICAL = -0.3


class Metabolism(NamedTuple):
    """The settings for needs, as arrays. Rates are for an hour."""

    #: The share of each need's decay that applies: [awake or asleep, need].
    decay_share: Float32
    #: [alone or in company, need]
    company: Float32
    critical_threshold: float
    content_at: float
    #: One bit for each need that wakes a sleeper.
    waking: int

    @classmethod
    def of(cls, settings: Settings) -> "Metabolism":
        asleep = per_need(DECAY_ASLEEP | settings.decay_asleep)
        return cls(
            decay_share=np.array([per_need({}, 1), asleep]) * np.float32(settings.decay_rate),
            company=np.array([per_need({}), per_need(settings.company_per_hour)]),
            critical_threshold=float(settings.critical_threshold),
            content_at=float(settings.content_at),
            waking=int(need_bits(asleep > 0)),
        )


def needs(world: World) -> None:
    """Bring needs and mood up to date with what each agent has been doing, and where."""
    clock, atlas, drives = world.clock, world[Atlas], world[Drives]
    half_lives = clock.seconds_per_tick / (world[Settings].mood_half_life_minutes * MINUTE)
    _live(
        world[Needs].levels,
        drives,
        world[Mood],
        world[Action],
        world[Position].place,
        world[Senses],
        world[Catalogue].activities,
        atlas.places.ambience,
        atlas.ambiences,
        world[Metabolism],
        clock.seconds,
        clock.hours_per_tick,
        1 - 0.5**half_lives,
    )
    world[Tally].critical_agent_ticks += int(np.count_nonzero(drives.critical))


def urges(world: World) -> None:
    """A critical need interrupts an activity that does nothing for it."""
    settings = world[Settings]
    if settings.urgent_behaviour:
        restores, grace = (
            world[Catalogue].activities.restores,
            settings.urgency_grace_minutes * MINUTE,
        )
        _interrupt(
            world[Drives],
            world[Action],
            restores,
            world[Metabolism].waking,
            world.clock.seconds,
            float(grace),
        )


def move_mood(world: World, rows: Rows, change: Array | float) -> None:
    """Let an event lift or lower some agents' mood. A row may be listed more than once."""
    mood = world[Mood].value
    np.add.at(mood, rows, change)
    mood[rows] = np.minimum(np.maximum(mood[rows], -1), 1)


def move_needs(world: World, rows: Rows, change: Float32) -> None:
    """Let an event change some agents' needs, by an amount for each need. Rows may repeat."""
    levels, felt = world[Needs].levels, world[Drives].felt[rows]
    for need in change.nonzero()[0]:
        np.add.at(levels[need], rows, change[need] * (felt >> need & 1))
        levels[need][rows] = np.minimum(np.maximum(levels[need][rows], 0), SATISFIED)


@inner
def urgency(level: float, critical_threshold: float) -> float:
    """Next to nothing for a need that is nearly met, and above all else for a critical one."""
    return (1 - level / SATISFIED) ** 3 + (level < critical_threshold)


@kernel
def _live(
    levels: tuple[Float32, ...],
    drives: Drives,
    mood: Mood,
    action: Action,
    place: Array,
    senses: Senses,
    activities: Activities,
    ambience: Int16,
    ambiences: Float32,
    metabolism: Metabolism,
    now: float,
    hours: float,
    mood_pull: float,
) -> None:
    for row in range(len(place)):
        activity, share_done = action.activity[row], 0.0
        if action.stage[row] == Stage.DOING:
            settled = min(now, action.until[row])
            share_done = (settled - action.settled[row]) / activities.seconds[activity]
            action.settled[row] = settled
        around = 0 if place[row] == NONE else ambience[place[row]]
        asleep, company = int(action.asleep[row]), int(senses.in_company[row])
        felt, critical, total = drives.felt[row], 0, 0.0
        for need in range(len(NEEDS)):
            level = levels[need][row]
            if felt >> need & 1:
                rate = ambiences[around, need] + metabolism.company[company, need]
                rate -= drives.decay_per_hour[row, need] * metabolism.decay_share[asleep, need]
                level += activities.gain[activity, need] * share_done + rate * hours
                levels[need][row] = level = min(max(level, 0.0), SATISFIED)
                critical |= int(level < metabolism.critical_threshold) << need
                total += level - metabolism.content_at
        drives.critical[row] = critical
        resting = mood.baseline[row] + total / len(NEEDS) * MOOD_PER_POINT
        resting += MOOD_WHEN_CRITICAL * (critical != 0)
        mood.value[row] += (min(max(resting, -1.0), 1.0) - mood.value[row]) * mood_pull


@kernel
def _interrupt(
    drives: Drives, action: Action, restores: Array, waking: int, now: float, grace: float
) -> None:
    for row in range(len(drives.critical)):
        critical = drives.critical[row] & waking if action.asleep[row] else drives.critical[row]
        if (
            critical
            and now >= drives.calm_until[row]
            and not critical & restores[action.activity[row]]
        ):
            action.until[row] = min(action.until[row], now)
            # The agent may find nothing better to do, and must not be asked again every tick.
            drives.calm_until[row] = now + grace
