"""Putting agents in a world."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, groupby
from typing import Any, NamedTuple

import numpy as np

from townsfolk.components.activities import IDLE, Action, Catalogue, DayCycle, Likes, Plan, Routine
from townsfolk.components.agents import (
    ROUTE_ROOM,
    Agent,
    KnownPlaces,
    Persona,
    Position,
    Roster,
    Route,
    Walk,
)
from townsfolk.components.attempts import AttemptStats
from townsfolk.components.memory import (
    MOST_CITED,
    Cognition,
    Memories,
    MemoryKind,
    RecentlySeen,
    Senses,
)
from townsfolk.components.needs import DECAY_PER_HOUR, NEEDS, Drives, Mood, Needs, per_need
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import Atlas
from townsfolk.components.relationships import Ties
from townsfolk.components.settings import Settings
from townsfolk.components.tendency import Goals, Learning, Samples, SampleTimes, Tendency
from townsfolk.components.time_of_day import seconds_of
from townsfolk.components.work import Duty, Processes
from townsfolk.ecs import NONE, Array, Int32, Rows, World
from townsfolk.ecs.clock import DAY, HOUR, MINUTE
from townsfolk.ecs.component import Values
from townsfolk.ecs.pools import first_room
from townsfolk.systems.action.movement import place_at
from townsfolk.systems.asking import MindNames, NewcomersMind
from townsfolk.systems.cognition.memory import remember
from townsfolk.systems.space.known_places import learn_places
from townsfolk.worlds.compile.cohorts import Cohort, always_on
from townsfolk.worlds.schema.scenario import MemorySpec, PopulationSpec, Scenario
from townsfolk.worlds.schema.times import weekday_bits
from townsfolk.worlds.schema.work import DutySpec
from townsfolk.worlds.spawn.ties import introduce_housemates, introduce_neighbours

#: Something planned for once may be done this long after its time.
ONCE_WINDOW = 90 * MINUTE
#: So that a meal comes before work, and sleep before most else.
ONCE_WEIGHT, SLEEP_WEIGHT, USUAL_WEIGHT = 1.5, 1.25, 1.0
FIRST_MEMORY_IMPORTANCE, CONCERN_IMPORTANCE = 7, 5


@dataclass(frozen=True)
class WorldSource:
    """What a world keeps of its making, to take in agents later."""

    scenario: Scenario
    restorable: int

    @cached_property
    def described(self) -> dict[str, tuple[PopulationSpec, int]]:
        """By name, where to find those of a population who have attributes or a persona."""
        groups = [group for group in self.scenario.populations if group.attributes or group.persona]
        return {name: (group, index) for group in groups for index, name in enumerate(group.names)}


class Spawned(NamedTuple):
    """An event, for the functions in `SpawnHooks`: what was given for these entities."""

    cohort: Cohort
    entities: Int32


class SpawnHooks(list[Callable[[World, Rows], None]]):
    """Called with the rows of agents who have just been created."""


def spawn_agents(world: World, cohorts: list[Cohort]) -> Int32:
    """Create the agents of some cohorts, and return their entities."""
    sizes = np.array([cohort.present.sum() for cohort in cohorts], np.int64)
    memories = [min(cohort.settings.memory_capacity, first_room(Memories)) for cohort in cohorts]
    blocks = [len(cohort.routine) for cohort in cohorts]
    for pool, each in ((Memories, memories), (Routine, blocks), (Plan, blocks)):
        world.pool(pool).expect(int(sizes @ np.array(each, np.int64)))
    arrivals: list[tuple[Cohort, Int32]] = []
    present = (cohort for cohort in cohorts if cohort.present.any())
    for single, alike in groupby(present, lambda cohort: cohort.single is not None):
        # Thousands of single agents are much faster together.
        for group in [list(alike)] if single else [[cohort] for cohort in alike]:
            arrivals += zip(group, _spawn(world, group), strict=True)
    for cohort, entities in arrivals:
        world.events.emit(Spawned(cohort, entities))
        if cohort.single:
            _give_past(world, cohort, int(entities[0]))
    entities = np.concatenate([np.empty(0, np.int32), *(entities for _, entities in arrivals)])
    rows = world.rows(Agent, entities)
    if any(cohort.settings.neighbours for cohort, _ in arrivals):
        counts = [np.full(len(own), cohort.settings.neighbours) for cohort, own in arrivals]
        introduce_neighbours(world, rows, np.concatenate(counts))
    introduce_housemates(world, rows)
    for hook in world[SpawnHooks]:
        hook(world, rows)
    return entities


def give_memory(
    world: World, rows: Rows, memory: MemorySpec, kind: MemoryKind, evidence: Sequence[int] = ()
) -> None:
    """Give agents a memory in somebody's own words. They learn the place that it names."""
    place = NONE if memory.place is None else world[Atlas].find(memory.place)
    subject = NONE if memory.about is None else world[Roster].entity(memory.about)
    phrase = world[Phrases].text(memory.text)
    remember(
        world,
        rows,
        kind,
        phrase,
        subject=subject,
        place=place,
        importance=memory.importance,
        valence=memory.valence,
        source=world[Agent].entities[rows] if memory.secret else NONE,
        evidence=np.array([*evidence, *[NONE] * MOST_CITED][:MOST_CITED]),
    )
    learn_places(world, rows, np.full(len(rows), place))


def duty_of(spec: DutySpec) -> Duty:
    return Duty(spec.position, spec.organisation, spec.responsibilities, spec.authority, spec.rules)


def _spawn(world: World, cohorts: list[Cohort]) -> list[Int32]:
    """One cohort, or several of one agent each. The result has the entities of each."""
    values = zip(*(_first_values(world, cohort) for cohort in cohorts), strict=True)
    names = [name for cohort in cohorts for name in compress(cohort.spec.names, cohort.present)]
    entities = world.spawn(*map(_stacked, values), count=len(names))
    world[Roster].enrol(entities, names)
    rows = world.rows(Agent, entities)
    for cohort, own in zip(cohorts, np.split(rows, len(cohorts)), strict=True):
        _give_places(world, own, cohort)
        _give_routine(world, own, cohort)
        _give_goals(world, own, cohort)
        _fill(world, Likes, own, activity=list(cohort.likes), liking=list(cohort.likes.values()))
    return np.split(entities, len(cohorts))


def _stacked(each: Sequence[Values]) -> Values:
    """The first values of single agents, as those of one batch."""
    if len(each) == 1:
        return each[0]
    kind, fields = each[0].kind, {}
    for name in each[0].fields:
        fields[name] = np.empty((len(each), *kind.columns[name].shape), kind.columns[name].dtype)
        for row, values in enumerate(each):
            fields[name][row : row + 1] = values.fields[name]
    return Values(kind, fields)


def _first_values(world: World, cohort: Cohort) -> list[Values]:
    settings, own, spec, present = world[Settings], cohort.settings, cohort.spec, cohort.present
    count, now, places = int(present.sum()), world.clock.seconds, world[Atlas].places

    def column(values: list[Any] | None, default: float) -> Array | float:
        return np.array(values)[present] if values else default

    (x, y), home = cohort.at[present].T, cohort.home[present]
    place, room = place_at(places, x, y)
    usual_decay = per_need(DECAY_PER_HOUR | settings.decay_per_hour)
    decay = np.ones((count, len(NEEDS)), np.float32) * usual_decay
    for need, traits in spec.traits.items():
        decay[:, NEEDS.index(need)] *= column(traits, 1)
    felt = 0 if always_on(cohort.common) else world[WorldSource].restorable
    mood, goals = column(spec.mood, 0), _goals(cohort)
    return [
        Agent.of(
            key=cohort.keys[present],
            role=cohort.role,
            mind=world[MindNames].number(_mind_of(world, cohort)),
            home=home,
            always_on=always_on(cohort.common),
        ),
        Position.of(x=x, y=y, place=place, room=room),
        Walk.of(seconds_per_tile=MINUTE / own.tiles_per_minute, stepped_at=now),
        Route.of(capacity=ROUTE_ROOM),
        KnownPlaces.of(
            capacity=1 + len(cohort.known) + len(world[Processes].steps) + own.known_places
        ),
        Needs.of(**{need: column(spec.needs.get(need), settings.starting_need) for need in NEEDS}),
        Drives.of(decay_per_hour=decay, felt=felt),
        Mood.of(value=mood, baseline=mood),
        Action.of(since=now, until=now, appearance=world[Catalogue].activities.seen[IDLE]),
        Routine.of(capacity=len(cohort.routine)),
        Plan.of(capacity=len(cohort.routine)),
        DayCycle.of(),
        Likes.of(capacity=len(cohort.likes)),
        Memories.of(capacity=own.memory_capacity),
        Cognition.of(reflection_threshold=own.reflection_threshold),
        Senses.of(radius=own.radius, bandwidth=own.bandwidth),
        RecentlySeen.of(capacity=own.retention),
        Tendency.of(capacity=len(goals)),
        Samples.of(capacity=len(goals) * own.tendency_window),
        SampleTimes.of(),
        Learning.of(
            window=own.tendency_window,
            refresh=own.tendency_refresh_minutes * MINUTE,
            decay_per_hour=own.tendency_decay_per_hour,
            next_sample=np.inf,
        ),
        Ties.of(
            capacity=0 if "relationships" in world[WorldSource].scenario.without else own.most_ties
        ),
        AttemptStats.of(modifier=own.attempt_modifier),
    ]


def _mind_of(world: World, cohort: Cohort) -> str:
    own = cohort.single and cohort.single.mind
    return (
        own or world[NewcomersMind].name or cohort.common.mind or world[WorldSource].scenario.mind
    )


def _fill(world: World, pool: Any, rows: Rows, **fields: list[Any]) -> None:
    """Give every row the same number of records. Each entry is one value, or one for each row."""
    size = len(next(iter(fields.values())))
    columns = {name: np.empty((len(rows), size), pool.columns[name].dtype) for name in fields}
    for name, entries in fields.items():
        for index, entry in enumerate(entries):
            columns[name][:, index] = entry
    world.pool(pool).assign(
        rows, np.full(len(rows), size), **{n: c.ravel() for n, c in columns.items()}
    )


def _give_places(world: World, rows: Rows, cohort: Cohort) -> None:
    homes = [world[Atlas].places.dwelling[cohort.home]] if cohort.spec.home else []
    for places in (*homes, *cohort.known):
        learn_places(world, rows, places[cohort.present], for_good=True)


def _give_routine(world: World, rows: Rows, cohort: Cohort) -> None:
    routine, present, sleep = cohort.routine, cohort.present, world[Catalogue].activities.sleep
    shift = np.array(cohort.spec.shift)[present] if cohort.spec.shift else 0
    begins = [(seconds_of(block.spec.at) + shift * HOUR) % DAY for block in routine]
    spans = [
        0 if (s := b.spec).until is None else (seconds_of(s.until) - seconds_of(s.at)) % DAY
        for b in routine
    ]
    sleeps = [block.activity != NONE and bool(sleep[block.activity]) for block in routine]
    usual = [
        SLEEP_WEIGHT if asleep else USUAL_WEIGHT if span else ONCE_WEIGHT
        for asleep, span in zip(sleeps, spans, strict=True)
    ]
    _fill(
        world,
        Routine,
        rows,
        begins=begins,
        lasts=[span or ONCE_WINDOW for span in spans],
        activity=[block.activity for block in routine],
        place=[block.place[present] for block in routine],
        once=[not span for span in spans],
        chance=[block.spec.chance for block in routine],
        weight=[
            weight if b.spec.weight is None else b.spec.weight
            for b, weight in zip(routine, usual, strict=True)
        ],
        weekdays=[weekday_bits(block.spec.days) for block in routine],
    )
    if routine:
        # The day turns when the longest sleep ends or, with no sleep, the longest block.
        last = max(range(len(routine)), key=lambda index: (sleeps[index], spans[index]))
        world[DayCycle].day_begins[rows] = (begins[last] + spans[last]) % DAY


def _goals(cohort: Cohort) -> list[str]:
    return list(dict.fromkeys([*cohort.spec.goals, *cohort.common.constraints]))


def _give_goals(world: World, rows: Rows, cohort: Cohort) -> None:
    constraints, goals = cohort.common.constraints, _goals(cohort)
    persona: Mapping[str, Any] = {
        goal: np.array(weights)[cohort.present] for goal, weights in cohort.spec.goals.items()
    }
    if cohort.common.role_type == "ai_tool" and any(constraints.values()):
        persona = constraints
    persona = persona or dict.fromkeys(goals, 1.0)
    shares = [persona.get(goal, 0) / sum(persona.values()) for goal in goals]
    numbers = [world[Goals].number(goal) for goal in goals]
    _fill(
        world,
        Tendency,
        rows,
        goal=numbers,
        persona=shares,
        value=shares,
        constraint=[constraints.get(g, 0) for g in goals],
    )
    world.pool(Samples).assign(
        rows, np.full(len(rows), len(goals) * cohort.settings.tendency_window)
    )
    if cohort.settings.tendency_decay_per_hour < 1:
        world.pool(SampleTimes).assign(rows, np.full(len(rows), cohort.settings.tendency_window))


def _give_past(world: World, cohort: Cohort, entity: int) -> None:
    assert cohort.single
    agent, rows = cohort.single, world.rows(Agent, [entity])
    if "persona" in agent.model_fields_set:
        world.add(entity, Persona(**agent.persona.model_dump()))
    if duty := cohort.common.duty:
        world.add(entity, duty_of(duty))
    if currently := agent.persona.currently:
        give_memory(
            world,
            rows,
            MemorySpec(text=currently, about=agent.name, importance=FIRST_MEMORY_IMPORTANCE),
            MemoryKind.THOUGHT,
        )
    for text in agent.talks_of:
        phrase = world[Phrases].text(text)
        remember(
            world, rows, MemoryKind.THOUGHT, phrase, other=entity, importance=CONCERN_IMPORTANCE
        )
    for memory in agent.memories:
        give_memory(world, rows, memory, MemoryKind.OBSERVATION)
