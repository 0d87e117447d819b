"""The state of all agents. An array has one row for each agent, unless a comment says otherwise."""

from dataclasses import dataclass

from benchmarks.baselines.on_numpy.arrays import Array


@dataclass
class Positions:
    x: Array
    y: Array
    place: Array
    room: Array


@dataclass
class Bodies:
    #: [need, agent], since numpy reduces a short first axis much faster than a short last one.
    needs: Array
    decay_per_hour: Array
    mood: Array
    baseline: Array
    calm_until: Array


@dataclass
class Actions:
    activity: Array
    place: Array
    stage: Array
    asleep: Array
    until: Array
    length: Array
    latest: Array
    appearance: Array
    recent: Array


@dataclass
class Routes:
    #: All routes, one after another. An agent has `tiles[next:end]` still to walk.
    tiles: Array
    used: int
    next: Array
    end: Array
    seconds_per_tile: Array
    spare_seconds: Array


@dataclass
class Senses:
    #: [room]: somebody moved there since the last look.
    stirred: Array
    #: [rank, agent]: the rows of the nearest others, or NONE.
    nearest: Array
    #: [rank, agent]: what they were last seen to do.
    sights: Array
    noticed: Array
    noticed_at: Array
    in_company: Array


@dataclass
class Memories:
    """[agent, slot]. Slots fill from the left, and an empty one has no importance."""

    phrase: Array
    subject: Array
    place: Array
    activity: Array
    accessed: Array
    importance: Array
    valence: Array
    #: `1 / importance²`, so it is infinite in an empty slot.
    fade_rate: Array


@dataclass
class Offers:
    """[agent, offer]. A row ends in activities that are NONE."""

    activity: Array
    place: Array
    x: Array
    y: Array


@dataclass
class Blocks:
    """[agent, block]. One with no weight is unused or done. `x` is NONE with nowhere to stand."""

    begins: Array
    ends: Array
    activity: Array
    place: Array
    once: Array
    weight: Array
    x: Array
    y: Array


@dataclass
class Routines:
    #: Their times count from midnight.
    habits: Blocks
    chance: Array
    weekdays: Array
    day_begins: Array
    planned_until: Array


@dataclass
class Values:
    """The last axis of a table is the goal."""

    persona: Array
    weights: Array
    tendency: Array
    samples: Array
    count: Array
    next_sample: Array


@dataclass
class People:
    ids: Array
    position: Positions
    body: Bodies
    action: Actions
    route: Routes
    senses: Senses
    memories: Memories
    offers: Offers
    tastes: Array
    routine: Routines
    plan: Blocks
    values: Values
