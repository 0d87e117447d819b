import random
from dataclasses import asdict, fields, is_dataclass

import numpy as np
import pytest

import townsfolk as tf
from benchmarks import contenders, tables
from benchmarks.baselines import deciding, minding, on_esper
from benchmarks.baselines.on_numpy import NumpyTown
from benchmarks.baselines.on_numpy.deciding import score
from benchmarks.baselines.on_numpy.neighbours import find_nearest
from benchmarks.baselines.on_numpy.options import list_options
from benchmarks.baselines.on_numpy.parts import Positions
from benchmarks.baselines.on_numpy.perceiving import perceive
from benchmarks.baselines.on_numpy.remembering import retrieve
from benchmarks.workload import OURS, build, go_to
from townsfolk.ecs import NONE
from townsfolk.ecs.clock import DAY, HOUR

pytestmark = pytest.mark.slow

AGENTS, DRAW = 40, 0.37


class SameForOne(random.Random):
    def random(self):
        return DRAW


class SameForAll:
    def random(self, size):
        return np.full(size, DRAW)

    def uniform(self, low, high, size=()):
        return low + (high - low) * self.random(size)


@pytest.fixture(scope="module")
def sim() -> tf.Simulation:
    sim = build(AGENTS)
    go_to(sim, DAY + 17 * HOUR)
    return sim


@pytest.fixture
def twins(sim: tf.Simulation):
    """The per-agent model and the arrays, with the same tastes and the same luck."""
    single, arrays = on_esper.EsperTown(sim), NumpyTown(sim)
    single.town.random, arrays.town.random = SameForOne(), SameForAll()
    arrays.people.tastes[:] = [person.life.tastes for person in single.people]
    return single, arrays


def test_options_and_scores_are_those_of_the_per_agent_model(twins) -> None:
    single, arrays = twins
    town, people = arrays.town, arrays.people
    on_esper.Perception().process(single.town)
    perceive(town, people)
    who = np.flatnonzero(~people.action.asleep)
    options = list_options(town, people, who)
    scores = score(town, people, who, options, retrieve(town, people, who))
    assert len(who) > AGENTS / 2
    for decider, row in enumerate(who):
        person, own = single.people[row], options.decider == decider
        expected = deciding._options(single.town, person)
        listed = zip(options.activity[own], options.place[own], strict=True)
        assert list(listed) == [(o.offer.activity.number, o.offer.place) for o in expected]
        recalled = minding.retrieve(single.town, person)
        theirs = deciding._scores(single.town, person, expected, recalled)
        assert scores[own] == pytest.approx(theirs, abs=1e-4)


def test_with_the_same_luck_it_lives_as_the_per_agent_model_does(twins) -> None:
    single, arrays = twins
    for _ in range(120):
        single.step()
        arrays.step()
    # The order of old sights can differ, so a few more or fewer are stored again.
    assert asdict(arrays.town.work) == pytest.approx(asdict(single.town.work), rel=0.01)
    assert arrays.town.work.decisions > AGENTS
    people = arrays.people
    for row, (position, body, action, _, _, values) in enumerate(single.people):
        assert (people.position.x[row], people.position.y[row]) == (position.x, position.y)
        assert people.action.activity[row] == action.activity.number
        assert people.body.needs[:, row] == pytest.approx(body.needs, abs=0.01)
        assert people.body.mood[row] == pytest.approx(body.mood, abs=0.001)
        assert people.values.tendency[row, values.goals] == pytest.approx(values.tendency, abs=1e-4)


def test_the_nearest_are_those_that_a_look_at_everybody_finds(sim: tf.Simulation) -> None:
    town, single = NumpyTown(sim).town, on_esper.EsperTown(sim).town
    luck, radius, most = np.random.default_rng(0), town.settings.radius, town.settings.bandwidth
    free = np.flatnonzero(~town.grid.blocked)
    # Half are spread over the map, and half crowd on a few tiles.
    tile = luck.permutation(np.append(luck.choice(free, 300), luck.choice(free[::40], 300)))
    (y, x), place = np.divmod(tile, town.width), town.place_at[tile]
    room = town.room[place]
    who, nearest = find_nearest(town, Positions(x, y, place, room), np.arange(len(tile)))
    assert sorted(who) == list(range(len(tile)))
    for row, found in zip(who, nearest.T, strict=True):
        distance = (x - x[row]) ** 2 + (y - y[row]) ** 2
        in_sight = [
            other
            for other in np.flatnonzero((distance <= radius**2) & (room == room[row]))
            if other != row
            and (room[row] != NONE or single.open_line(x[row], y[row], x[other], y[other]))
        ]
        assert list(found[found != NONE]) == sorted(in_sight, key=distance.__getitem__)[:most]


def test_it_walks_no_wall_and_leaves_the_engine_alone(sim: tf.Simulation) -> None:
    before, baseline = sim.digest(), NumpyTown(sim)
    for _ in range(120):
        baseline.step()
        here = baseline.people.position
        assert not baseline.town.grid.blocked[here.y, here.x].any()
    assert baseline.town.work.tiles_walked
    assert sim.digest() == before


def test_it_is_not_slowed_by_the_engines_guarded_columns(sim: tf.Simulation) -> None:
    def kinds(value):
        if is_dataclass(value):
            return {kind for field in fields(value) for kind in kinds(getattr(value, field.name))}
        return {type(value)} if isinstance(value, np.ndarray) else set()

    baseline = NumpyTown(sim)
    assert set().union(*map(kinds, [baseline.people, *vars(baseline.town).values()])) == {
        np.ndarray
    }


def test_it_alone_runs_in_a_town_too_large_for_the_others(monkeypatch) -> None:
    monkeypatch.setattr("benchmarks.speed.measure", lambda _, baselines: list(baselines))
    assert contenders.race(12, True) == ["Mesa", "esper", "numpy"]
    assert contenders.race(12, False) == ["numpy"]


def test_a_crowd_is_set_beside_numpy_at_its_own_size_and_mesa_at_its_largest() -> None:
    def run(agents, rates):
        return {"agents": agents, "memory_fill": 1, "agent_ticks_per_second": rates}

    runs = [run(10, {OURS: 50.0, "Mesa": 1.0, "numpy": 20.0}), run(99, {OURS: 80.0, "numpy": 40.0})]
    crowd = [cell.strip() for cell in tables._speed(runs).splitlines()[-1].split("|")[1:-1]]
    assert crowd[2:] == ["80", "1", "40", "80", "2"]
