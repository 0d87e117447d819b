"""Copy the agents of a running simulation into tables with one row for each."""

from dataclasses import fields
from typing import Any

import numpy as np

from benchmarks.baselines.copying import QUIRK
from benchmarks.baselines.on_numpy import parts
from benchmarks.baselines.on_numpy.arrays import Array, padded, ranges
from benchmarks.baselines.on_numpy.town import Town
from benchmarks.baselines.on_numpy.walking import set_routes
from townsfolk.components.activities import EXPLORE, Action, DayCycle, Likes, Plan, Routine
from townsfolk.components.agents import Agent, KnownPlaces, Position, Route, Walk
from townsfolk.components.memory import Memories, MemoryKind, Senses
from townsfolk.components.needs import Drives, Mood, Needs
from townsfolk.components.places import Atlas
from townsfolk.components.tendency import Learning, Samples, Tendency
from townsfolk.ecs import NONE, World
from townsfolk.systems.space.standing_tiles import standing_tiles


def copy_people(world: World, town: Town) -> parts.People:
    width = int(max(world[Plan].size.max(), world[Routine].size.max()))
    people = parts.People(
        world[Agent].entities.copy(),
        parts.Positions(*_columns(world[Position], parts.Positions)),
        _bodies(world),
        parts.Actions(*_columns(world[Action], parts.Actions)),
        _no_routes(world),
        _senses(world, town),
        _memories(world, town),
        _offers(world, town),
        _tastes(world, town),
        _routines(world, town, width),
        _blocks(world, town, world[Plan], _table(world[Plan], "ends", 0, width)),
        _values(world, town),
    )
    taken = np.minimum(world[Walk].steps_taken, world[Route].size)
    left = (world[Route].size - taken).astype(np.intp)
    moves = world[Route].move[ranges(world[Route].start + taken, left)]
    set_routes(town, people, np.arange(len(left)), moves, left)
    return people


def _columns(component: Any, part: Any) -> list[Array]:
    """Whole numbers are widened, or numpy would widen them each time that they index."""
    columns = [getattr(component, field.name) for field in fields(part)]
    return [np.array(c, np.intp if c.dtype == np.int32 else None) for c in columns]


def _pooled(pool: Any, name: str) -> Array:
    return np.asarray(getattr(pool, name))[ranges(pool.start, pool.size)]


def _owners(pool: Any) -> Array:
    return np.arange(len(pool.size)).repeat(pool.size)


def _table(pool: Any, name: str, fill: float, width: int = 1) -> Array:
    return padded(_pooled(pool, name), pool.size, fill, width)


def _bodies(world: World) -> parts.Bodies:
    drives, mood = world[Drives], world[Mood]
    needs, decay = np.array(world[Needs].levels, np.float32), drives.decay_per_hour.T.copy()
    return parts.Bodies(
        needs, decay, mood.value.copy(), mood.baseline.copy(), drives.calm_until.copy()
    )


def _no_routes(world: World) -> parts.Routes:
    pace = np.array(world[Walk].seconds_per_tile, float)
    first, end = np.zeros((2, len(pace)), np.intp)
    return parts.Routes(np.zeros(0, np.int32), 0, first, end, pace, np.zeros(len(pace)))


def _senses(world: World, town: Town) -> parts.Senses:
    # The engine keeps only hashes of what was last noticed, so the latest observations stand in.
    pool, retention = world[Memories], town.settings.retention
    observed = _pooled(pool, "kind") == MemoryKind.OBSERVATION
    sights = town.sight(*(_pooled(pool, name) for name in ("subject", "phrase", "place")))
    sights = padded(np.where(observed, sights, NONE), pool.size, NONE, retention)
    serials = padded(np.where(observed, _pooled(pool, "serial"), NONE), pool.size, NONE, retention)
    noticed = np.take_along_axis(sights, serials.argsort(axis=1)[:, -retention:], axis=1)
    nobody = np.full((town.settings.bandwidth, len(noticed)), NONE)
    return parts.Senses(
        stirred=np.ones(len(town.room), bool),
        nearest=nobody,
        sights=nobody.copy(),
        noticed=noticed,
        noticed_at=np.tile(np.arange(-retention, 0.0), (len(noticed), 1)),
        in_company=np.array(world[Senses].in_company, bool),
    )


def _memories(world: World, town: Town) -> parts.Memories:
    names = ("phrase", "subject", "place", "activity", "accessed", "importance", "valence")
    tables = {n: _table(world[Memories], n, 0, town.settings.memory_capacity) for n in names}
    tables["accessed"] = tables["accessed"].astype(np.float32)
    with np.errstate(divide="ignore"):
        return parts.Memories(**tables, fade_rate=1 / tables["importance"].astype(np.float32) ** 2)


def _offers(world: World, town: Town) -> parts.Offers:
    """Each row starts with what can be done anywhere."""
    places, known, agents = world[Atlas].places, world[KnownPlaces], len(world[Agent])
    outer = _pooled(known, "place")
    first = places.first_offer[outer]
    sizes = places.first_offer[places.end[outer]] - first
    who, offer = _owners(known).repeat(sizes), ranges(first, sizes)
    x, y = _spots(world, town, who, places.offer_place[offer])
    columns = (places.offer_activity[offer], places.offer_place[offer], x, y)
    counts = np.bincount(who[x != NONE], minlength=agents)
    anywhere = np.setdiff1d(np.flatnonzero(town.activities.anywhere), [EXPLORE])
    tables = [
        np.pad(
            padded(column[x != NONE].astype(np.int32), counts, NONE),
            [(0, 0), (len(anywhere), 0)],
            constant_values=NONE,
        )
        for column in columns
    ]
    tables[0][:, : len(anywhere)] = anywhere
    return parts.Offers(*tables)


def _spots(world: World, town: Town, who: Array, place: Array) -> Array:
    """The x and y at which each agent stands in its place, or NONE if it may not use it."""
    places, agent, here = world[Atlas].places, world[Agent], world[Position]
    household, owner, home = places.household[place], places.owner[place], agent.home[who]
    allowed = (
        (place != NONE)
        & ((household == NONE) | town.holds(household, home) | town.holds(home, household))
        & ((owner == NONE) | (owner == agent.key[who]))
        & (places.roles[place] >> agent.role[who].astype(places.roles.dtype) & 1 == 1)
    )
    spots, who, regions = np.full((2, len(who)), NONE, np.int32), who[allowed], town.grid.regions
    region = regions[here.y[who], here.x[who]]
    spots[:, allowed] = standing_tiles(places, place[allowed], regions, region, agent.key[who]).T
    return spots


def _tastes(world: World, town: Town) -> Array:
    pleasant, likes = town.activities.mood > 0, world[Likes]
    tastes = town.random.uniform(-QUIRK, QUIRK, (len(likes.size), len(pleasant))) * pleasant
    tastes[_owners(likes), _pooled(likes, "activity")] = _pooled(likes, "liking")
    return tastes


def _routines(world: World, town: Town, width: int) -> parts.Routines:
    pool, cycle = world[Routine], world[DayCycle]
    ends = _table(pool, "begins", 0, width) + _table(pool, "lasts", 0, width)
    return parts.Routines(
        _blocks(world, town, pool, ends),
        _table(pool, "chance", 0, width),
        _table(pool, "weekdays", 0, width),
        cycle.day_begins.copy(),
        np.array(cycle.planned_until, float),
    )


def _blocks(world: World, town: Town, pool: Any, ends: Array) -> parts.Blocks:
    width, spots = ends.shape[1], _spots(world, town, _owners(pool), _pooled(pool, "place"))
    x, y = (padded(column, pool.size, NONE, width) for column in spots)
    names = ("begins", "activity", "place", "once", "weight")
    return parts.Blocks(ends=ends, x=x, y=y, **{n: _table(pool, n, 0, width) for n in names})


def _values(world: World, town: Town) -> parts.Values:
    pool, learning = world[Tendency], world[Learning]
    shape, window = (len(pool.size), town.alignment.shape[1]), town.settings.tendency_window
    who, goal = _owners(pool), _pooled(pool, "goal")
    persona, constraints, tendency = tables = np.zeros((3, *shape))
    tables[:, who, goal] = [_pooled(pool, name) for name in ("persona", "constraint", "value")]
    samples = np.zeros((shape[0], window, shape[1]))
    samples[who, :, goal] = _pooled(world[Samples], "feedback").reshape(-1, window)
    weights = np.where(constraints.any(axis=1, keepdims=True), constraints, persona)
    return parts.Values(
        persona, weights, tendency, samples, learning.samples.copy(), learning.next_sample.copy()
    )
