"""Actions bring feedback, and feedback slowly becomes what an agent values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.components.activities import Action, Catalogue, Stage
from townsfolk.components.settings import Settings
from townsfolk.components.tendency import Goals, Learning, Samples, SampleTimes, Tendency
from townsfolk.ecs import Float64, Int32, Int64, Resource, Rows, TownsfolkError, World, own_part
from townsfolk.ecs.arrays import count_each, offsets, where
from townsfolk.ecs.clock import HOUR
from townsfolk.ecs.copying import fetch_record
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.ecs.kits import Kit, via
from townsfolk.ecs.machine import LOOKAHEAD, ahead, prefetch, prefetch_span
from townsfolk.ecs.sharing import Part
from townsfolk.minds import Embedder, LexicalEmbedder

#: How well an activity, by name, serves a goal: from -1 to 1.
Scorer: TypeAlias = Callable[[str, str], float]
#: For the agents in some rows, the feedback on each goal from what they are doing.
Feedback: TypeAlias = Callable[[World, Rows], Mapping[str, ArrayLike]]

#: Wide enough that unrelated words do not meet in a hash bucket and pass for alignment.
COLLISION_FREE = LexicalEmbedder(2**16)


def declared_or_cosine(catalogue: Catalogue, embedder: Embedder) -> Scorer:
    """Declared values win, since a cosine cannot tell honouring a goal from violating it."""
    embedder = COLLISION_FREE if isinstance(embedder, LexicalEmbedder) else embedder

    def score(activity: str, goal: str) -> float:
        index = catalogue.find(activity)
        if goal in catalogue.goals[index]:
            return catalogue.goals[index][goal]
        doing, aim = embedder.embed([catalogue.labels[index], goal])
        return float((doing * aim).sum())

    return score


class Alignment(Resource):
    """The scorer's answers, asked for once."""

    def __init__(self, catalogue: Catalogue, goals: Goals, scorer: Scorer) -> None:
        self._activities, self._goals, self._scorer = catalogue.names, goals, scorer
        self.clear_cache()

    def clear_cache(self) -> None:
        self._table = np.zeros((len(self._activities), 0))

    def table(self) -> Float64:
        """[activity, goal]"""
        if new := self._goals.names[self._table.shape[1] :]:
            scores = np.array(
                [[self._scorer(a, goal) for goal in new] for a in self._activities], float
            )
            if not np.isfinite(scores).all():
                raise TownsfolkError("an alignment must be a number from -1 to 1")
            self._table = np.hstack((self._table, scores.clip(-1, 1)))
        return self._table


@dataclass
class Consequence:
    """A replacement for the built-in feedback, if there is one."""

    feedback: Feedback | None = None


class Sampled(NamedTuple):
    """An event: these agents, by row, were due a sample of what they are doing."""

    agent: Rows


def tendency(world: World) -> None:
    """Sample when an action begins, and at each refresh while it lasts."""
    action, learning, tick_end = world[Action], world[Learning], world.clock.tick_end
    rows, first = _due(action, learning.next_sample, world[Tendency].size, tick_end)
    if not len(rows):
        return
    world.events.emit(Sampled(rows))
    part = world.threads.over(len(rows), grain=32)
    if custom := world[Consequence].feedback:
        feedback = _by_slot(world, rows, custom(world, rows))
        first = offsets(world[Tendency].size[rows])
    else:
        feedback, alignment = np.zeros(first[-1]), world[Alignment].table()
        _feed_back(part, world[_Sampling], feedback, first, rows, alignment)
    _learn(part, world[_Sampling], rows, feedback, first, tick_end)


def give_goal(world: World, rows: Rows, goal: int) -> Rows:
    """The slot of a goal in each of some distinct agents' tendencies. It is added where missing."""
    pool = world[Tendency]
    has_it = count_each(pool.goal[pool.slots(rows)] == goal, pool.size[rows]) > 0
    if len(lacking := rows[~has_it]):
        world.pool(Tendency).append(lacking, np.ones(len(lacking), np.int64), goal=goal)
        world.pool(Samples).append(lacking, world[Learning].window[lacking])
    slots = world[Tendency].slots(rows)
    return slots[where(world[Tendency].goal[slots] == goal)]


def _by_slot(world: World, rows: Rows, by_goal: Mapping[str, ArrayLike]) -> Float64:
    given = {}
    for name, values in by_goal.items():
        amounts = np.broadcast_to(np.asarray(values, float), rows.shape)
        if not np.isfinite(amounts).all():
            raise TownsfolkError(f"the feedback on {name!r} must be a finite number")
        give_goal(world, rows[amounts > 0], goal := world[Goals].number(name))
        given[goal] = amounts.clip(0)
    pool = world[Tendency]
    goals, feedback = pool.goal[pool.slots(rows)], np.zeros(pool.size[rows].sum())
    for goal, amounts in given.items():
        feedback += amounts.repeat(pool.size[rows]) * (goals == goal)
    return feedback


@kernel
def _due(action: Action, next_sample: Float64, goals: Int32, tick_end: float) -> tuple[Rows, Int64]:
    """Who is to be sampled, and where each one's goals begin among those of all of them."""
    rows, count, kept = np.empty(len(goals), np.int64), 0, 0
    for row in range(len(goals)):
        rows[count] = row
        count += next_sample[row] < tick_end
    first = np.zeros(count + 1, np.int64)
    for row in rows[:count]:
        busy = action.stage[row] == Stage.DOING and not action.asleep[row]
        if busy and goals[row] and next_sample[row] < action.until[row]:
            rows[kept], first[kept + 1], kept = row, first[kept] + goals[row], kept + 1
        else:
            next_sample[row] = np.inf
    return rows[:kept], first[: kept + 1]


class _Sampling(Kit):
    tendency: Tendency
    samples: Samples
    times: SampleTimes
    learning: Learning
    activity: Int32 = via(Action)
    until: Float64 = via(Action)
    min_alignment: float = via(Settings)
    min_persona: float = via(Settings)


@kernel
def _feed_back(
    part: Part, kit: _Sampling, feedback: Float64, first: Int64, rows: Rows, alignment: Float64
) -> None:
    """Weight times share of alignment, for each goal of each agent in turn."""
    low, high = own_part(part)
    tendency = kit.tendency
    for index in range(low, high):
        row, at = rows[index], first[index]
        prefetch(tendency.start, ahead(rows, index, 2 * LOOKAHEAD))
        fetch_record(tendency, tendency.start[ahead(rows, index)])
        start, size, constrained, total = tendency.start[row], tendency.size[row], False, 0.0
        for slot in range(start, start + size):
            constrained |= tendency.constraint[slot] > 0
        for goal in range(size):
            weight = (
                tendency.constraint[start + goal] if constrained else tendency.persona[start + goal]
            )
            aligned = alignment[kit.activity[row], tendency.goal[start + goal]]
            if weight > 0 and aligned >= kit.min_alignment:
                feedback[at + goal], total = weight * aligned, total + aligned
        for goal in range(size if total else 0):
            feedback[at + goal] /= total


@kernel
def _learn(
    part: Part, kit: _Sampling, rows: Rows, feedback: Float64, first: Int64, tick_end: float
) -> None:
    low, high = own_part(part)
    samples, times, learning = kit.samples, kit.times, kit.learning
    for index in range(low, high):
        row, at, coming = rows[index], first[index], ahead(rows, index)
        prefetch_span(samples.feedback, samples.start[coming], samples.size[coming])
        goals, window, total = kit.tendency.size[row], learning.window[row], 0.0
        for goal in range(goals):
            total += feedback[at + goal]
        while learning.next_sample[row] < min(tick_end, kit.until[row]):
            for goal in range(goals if total else 0):
                slot = samples.start[row] + goal * window + learning.samples[row] % window
                samples.feedback[slot] = feedback[at + goal]
            if total and times.size[row]:
                times.time[times.start[row] + learning.samples[row] % window] = (
                    learning.next_sample[row]
                )
            learning.samples[row] += total > 0
            learning.next_sample[row] += learning.refresh[row]
        if total:
            learning.alpha[row] = max(kit.min_persona, 1 - learning.samples[row] / window)
            _blend(row, kit.tendency, samples, times, learning)


@inner
def _blend(
    row: int, tendency: Tendency, samples: Samples, times: SampleTimes, learning: Learning
) -> None:
    """Set the tendency to alpha of the persona, and the rest from experience."""
    start, window = tendency.start[row], learning.window[row]
    alpha, total = learning.alpha[row], 0.0
    newest = times.start[row] + (learning.samples[row] - 1) % window
    for goal in range(tendency.size[row]):
        experience, first = 0.0, samples.start[row] + goal * window
        for slot in range(first, first + window):
            if not times.size[row]:
                experience += samples.feedback[slot]
            elif samples.feedback[slot]:
                experience += samples.feedback[slot] * learning.decay_per_hour[row] ** (
                    (times.time[newest] - times.time[times.start[row] + slot - first]) / HOUR
                )
        tendency.value[start + goal], total = experience, total + experience
    for slot in range(start, start + tendency.size[row]):
        tendency.value[slot] = (
            alpha * tendency.persona[slot] + (1 - alpha) * tendency.value[slot] / total
        )
