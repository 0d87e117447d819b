"""Walks over speeds, links and gates, against networkx."""

import math
import random

import networkx as nx
import pytest

import townsfolk as tf
from townsfolk.components.activities import Action, Stage
from townsfolk.components.agents import Walk

SIDE, TICK = 14, 0.25
SPEEDS = {".": 1, ",": 0.25, "=": 3}
ROLES = ["red", "blue", "grey"]


def random_map(dice):
    """Walls, mud and roads, a few links, and gates for two of the three roles."""
    rows = ["".join(dice.choices("#.,=", [2, 5, 2, 2], k=SIDE)) for _ in range(SIDE)]
    free = [(x, y) for y in range(SIDE) for x in range(SIDE) if rows[y][x] != "#"]
    doors = dice.sample(free, 24)
    gates = {"red": doors[:14], "blue": doors[10:]}
    links = [
        {
            "between": dice.sample(free, 2),
            "minutes": dice.uniform(0, 2),
            "one_way": dice.random() < 0.5,
            "gate": dice.choice([None, *gates]),
        }
        for _ in range(dice.choice([0, 6]))
    ]
    return rows, gates, links, [tile for tile in free if tile not in doors]


def reference(rows, gates, links, passes, pace, diagonal):
    """The graph of one class of access, with seconds on its edges."""
    shut = [tiles for name, tiles in gates.items() if name not in passes]

    def enters(tile, to):
        x, y = to
        is_free = 0 <= x < SIDE and 0 <= y < SIDE and rows[y][x] != "#"
        return is_free and all(tile in tiles for tiles in shut if to in tiles)

    graph = nx.MultiDiGraph()
    graph.add_nodes_from((x, y) for x in range(SIDE) for y in range(SIDE) if rows[y][x] != "#")
    steps = [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if diagonal or not (a and b)]
    for x, y in list(graph):
        for dx, dy in steps:
            if all(enters((x, y), to) for to in [(x + dx, y + dy), (x + dx, y), (x, y + dy)]):
                slowness = (1 / SPEEDS[rows[y][x]] + 1 / SPEEDS[rows[y + dy][x + dx]]) / 2
                seconds = math.hypot(dx, dy) * slowness * 60 / pace
                graph.add_edge((x, y), (x + dx, y + dy), weight=seconds)
    for link in links:
        for one, other in [link["between"], link["between"][::-1]][: 1 if link["one_way"] else 2]:
            if link["gate"] in (None, *passes) and enters(one, other):
                graph.add_edge(one, other, weight=link["minutes"] * 60)
    return graph


def seconds_between(graph, start, goal):
    return nx.single_source_dijkstra_path_length(graph, start).get(goal, math.inf)


def walkers_on(dice, rows, gates, links, free, diagonal, detour=None):
    """Each has a role, a pace and a goal of its own, and is told to go there."""
    builder = tf.WorldBuilder(everyday=False, minutes_per_tick=TICK, without=["conversation"])
    builder.map(rows, speeds={",": 0.25, "=": 3}, detour=detour).settings(diagonal=diagonal)
    builder.activity("stay", minutes=600, planned_only=True)
    for role in ROLES:
        builder.role(role)
    for role, tiles in gates.items():
        builder.gate(role, tiles=tiles, roles=role)
    for link in links:
        builder.link(*link["between"], **{k: v for k, v in link.items() if k != "between"})
    walkers, ends = {}, dice.sample(free, 24)
    for index, (start, goal) in enumerate(zip(ends[::2], ends[1::2], strict=True)):
        name, role, pace = f"w{index}", dice.choice(ROLES), dice.choice([2, 8, 20])
        builder.place(f"Goal {name}", tiles=[goal], activities=["stay"])
        builder.agent(
            name, role=role, at=start, knows=[f"Goal {name}"], settings={"tiles_per_minute": pace}
        )
        walkers[name] = role, pace, start, goal
    sim = tf.Simulation(builder.build())
    for name, (role, pace, start, goal) in walkers.items():
        going = tf.Direct(agent=name, activity="stay", place=f"Goal {name}")
        if nx.has_path(reference(rows, gates, links, [role], pace, diagonal), start, goal):
            sim.submit(going)
        else:
            with pytest.raises(tf.TownsfolkError):
                sim.submit(going)
    return sim, walkers


def column(sim, component, field, name):
    return getattr(sim.world[component], field)[sim.agent(name).row]


def arrival(sim, name):
    """The second at which it began to stay, or infinity."""
    agent = sim.agent(name)
    there = agent.activity == "stay" and agent.place and agent.place.endswith(f"Goal {name}")
    return column(sim, Action, "since", name) if there else math.inf


@pytest.mark.parametrize("seed", range(8))
def test_a_walk_takes_as_long_as_dijkstra_says(seed):
    dice, diagonal = random.Random(seed), seed % 2 == 0
    rows, gates, links, free = random_map(dice)
    sim, walkers = walkers_on(dice, rows, gates, links, free, diagonal)
    began = sim.world.clock.seconds
    for _ in range(160):
        sim.step()
        for name, (role, *_) in walkers.items():
            assert all(role == g for g, tiles in gates.items() if sim.agent(name).position in tiles)
    for name, (role, pace, start, goal) in walkers.items():
        graph = reference(rows, gates, links, [role], pace, diagonal)
        assert arrival(sim, name) - began == pytest.approx(
            seconds_between(graph, start, goal), abs=0.01
        )


@pytest.mark.parametrize("seed", range(8))
def test_after_a_gate_shuts_the_rest_of_a_walk_is_the_quickest_that_is_left(seed):
    dice, diagonal = random.Random(100 + seed), seed % 2 == 0
    rows, gates, links, free = random_map(dice)
    sim, walkers = walkers_on(dice, rows, gates, links, free, diagonal)
    sim.step(2)
    under_way = {
        name: (sim.agent(name).position, column(sim, Walk, "stepped_at", name))
        for name in walkers
        if column(sim, Action, "stage", name) == Stage.WALKING
    }
    for gate in gates:
        sim.submit(tf.SetGate(gate=gate, open=False))
    sim.step(200)
    assert under_way
    for name, (here, since) in under_way.items():
        _, pace, _, goal = walkers[name]
        left = seconds_between(reference(rows, gates, links, [], pace, diagonal), here, goal)
        assert arrival(sim, name) - since == pytest.approx(left, abs=0.01)


def test_a_detour_bounds_how_much_slower_a_route_may_be():
    dice = random.Random(3)
    rows, gates, links, free = random_map(dice)
    sim, walkers = walkers_on(dice, rows, gates, links, free, True, detour=0.5)
    began = sim.world.clock.seconds
    sim.step(200)
    for name, (role, pace, start, goal) in walkers.items():
        best = seconds_between(reference(rows, gates, links, [role], pace, True), start, goal)
        assert best - 0.01 <= arrival(sim, name) - began <= 1.5 * best + 0.01
