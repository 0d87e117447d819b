from datetime import datetime

import esper
import pytest

from townsfolk import ecs


class Count(ecs.Component):
    n: ecs.Int32


@pytest.fixture
def world():
    world = ecs.World()
    world.spawn(Count, count=2)
    return world


def scheduled(**phases):
    schedule = ecs.Schedule(phases)
    for phase, systems in phases.items():
        for number, system in enumerate(systems):
            schedule.add(phase, system, f"{phase}{number}")
    return schedule


def says(word):
    return lambda world: world.events.emit(word)


def test_order_is_phases_then_declaration_and_events_last_one_tick(world):
    schedule = scheduled(early=[says("a"), says("x"), says("y")], late=[says("c")])
    schedule.add("early", says("b"), "added")
    schedule.replace("early1", says(1))
    schedule.remove("early2")
    schedule.run(world, 2)
    assert list(world.events) == ["a", 1, "b", "c"]
    assert world.events[str] == ("a", "b", "c")
    assert (world.events.latest(str), world.events.latest(float)) == ("c", None)
    assert set(schedule.seconds) == {"early0", "early1", "added", "late0"}


def test_structure_changes_at_the_end_of_the_phase(world):
    def change(world):
        world.commands.despawn(0)
        world.commands.despawn([0])
        world.commands.remove(1, Count)
        world.commands.add(world.commands.spawn(), Count.of(n=5))

    def look(world):
        world.events.emit(world[Count].entities.tolist())

    scheduled(first=[change, look], second=[look]).run(world)
    assert list(world.events) == [[0, 1], [2]]
    assert world[Count].n.tolist() == [5]


def test_a_system_cannot_change_structure_directly(world):
    with pytest.raises(ecs.TownsfolkError, match=r"use world\.commands"):
        scheduled(only=[lambda world: world.spawn(Count)]).run(world)
    assert not world[Count].n.flags.writeable


def test_an_esper_processor_is_a_system(world):
    class Counter(esper.Processor):
        def process(self, world):
            world[Count].n += 1

    schedule = ecs.Schedule(["only"])
    schedule.add("only", Counter())
    schedule.run(world, 3)
    assert schedule.phases == {"only": ["Counter"]}
    assert world[Count].n.tolist() == [3, 3]


def test_a_tick_pauses_read_only_at_a_question(world):
    def ask(world):
        world[Count].n = yield "how many?"

    schedule = scheduled(only=[ask])
    tick = schedule.tick(world)
    assert next(tick) == "how many?"
    assert not world[Count].n.flags.writeable
    with pytest.raises(StopIteration):
        tick.send(4)
    assert world[Count].n.tolist() == [4, 4]
    with pytest.raises(ecs.TownsfolkError, match="nobody can answer"):
        schedule.run(world)


def test_wrong_names_are_refused():
    schedule = scheduled(movement=[says("a")])
    with pytest.raises(ecs.TownsfolkError, match="Did you mean 'movement'"):
        schedule.add("movment", says("b"))
    with pytest.raises(ecs.TownsfolkError, match="already a system"):
        schedule.add("movement", says("b"), "movement0")
    with pytest.raises(ecs.TownsfolkError, match="no system 'flying'"):
        schedule.remove("flying")


def test_the_clock_follows_ticks_of_changing_length():
    world = ecs.World(clock=ecs.Clock(datetime(2030, 1, 1, 23, 59), 30))
    ecs.Schedule([]).run(world, 2)
    world.clock.seconds_per_tick = 600
    ecs.Schedule([]).run(world)
    assert (world.clock.tick, world.clock.now) == (3, datetime(2030, 1, 2, 0, 10))
    with pytest.raises(ecs.TownsfolkError, match="must last some time"):
        ecs.Clock(seconds_per_tick=0)
