import pytest

import townsfolk as tf
from benchmarks import speed, work
from benchmarks.baselines.minding import retrieve
from benchmarks.contenders import BASELINES, PER_AGENT
from benchmarks.workload import OURS, WINDOWS, build
from townsfolk.components.agents import Position
from townsfolk.components.memory import Senses
from townsfolk.components.needs import Needs
from townsfolk.systems.space.neighbours import nearest, points

pytestmark = pytest.mark.slow

AGENTS = 20
each_baseline = pytest.mark.parametrize("name", PER_AGENT)


@pytest.fixture
def sim() -> tf.Simulation:
    sim = build(AGENTS)
    sim.step(40)
    return sim


def test_contenders_do_comparable_work_in_a_day() -> None:
    measured = work.measure(AGENTS)
    assert list(measured) == [OURS, *BASELINES]
    assert work.disagreements(measured) == []


@pytest.mark.parametrize(
    ("ours", "mesa", "esper", "agree"),
    [(10, 20, 15, True), (10, 21, 15, False), (10, 6, 19, False), (0, 0, 0, False)],
)
def test_any_two_contenders_must_agree(ours: int, mesa: int, esper: int, agree: bool) -> None:
    figures = {OURS: ours, "Mesa": mesa, "esper": esper}
    problems = work.disagreements({name: {"decisions": n} for name, n in figures.items()})
    assert (problems == []) == agree


@each_baseline
def test_a_copy_carries_on_as_the_engine_does(sim: tf.Simulation, name: str) -> None:
    baseline = BASELINES[name](sim)
    here, senses = points(sim.world[Position]), sim.world[Senses]
    here = type(here)(*(column.copy() for column in here))
    radius, most = senses.radius.copy(), senses.bandwidth.copy()
    seen = nearest(here, radius, most, here, baseline.town.grid.blocked, True)
    entities = sim.world[Position].entities
    baseline.step()
    sim.step()
    assert seen.size.any()
    for row, person in enumerate(baseline.people):
        expected = [] if person.action.asleep else entities[seen.target[row, : seen.size[row]]]
        assert [action.agent for _, action in person.mind.seen] == list(expected)
        assert person.body.needs[0] == pytest.approx(sim.world[Needs].energy[row], abs=0.05)


@each_baseline
def test_a_baseline_walks_no_wall_and_leaves_the_engine_alone(
    sim: tf.Simulation, name: str
) -> None:
    before, baseline = sim.digest(), BASELINES[name](sim)
    for _ in range(120):
        baseline.step()
        assert not any(baseline.town.blocked[p.position.y][p.position.x] for p in baseline.people)
    assert baseline.town.work.tiles_walked
    assert sim.digest() == before


def test_retrieval_refreshes_what_it_finds(sim: tf.Simulation) -> None:
    baseline = BASELINES["esper"](sim)
    town, person = baseline.town, max(baseline.people, key=lambda p: len(p.mind.memories))
    recalled = retrieve(town, person)
    assert len(recalled) == town.settings.recalled_per_decision < len(person.mind.memories)
    assert sum(memory.accessed == town.now for memory in person.mind.memories) == len(recalled)


def test_every_window_is_run_by_all_from_full_memories() -> None:
    run = speed.measure(AGENTS, BASELINES)
    assert list(run["windows"]) == list(WINDOWS)
    assert run["memory_fill"] > 0.9
    totals = {
        name: {
            figure: sum(window[name][figure] for window in run["windows"].values())
            for figure in ("decisions", "memories", "tiles_walked")
        }
        for name in (OURS, *BASELINES)
    }
    assert work.disagreements(totals) == []
