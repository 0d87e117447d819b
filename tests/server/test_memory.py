"""The server admits worlds, forks and inputs by the memory that they will take."""

import tracemalloc

import numpy as np
import pytest
from recorded import record
from served import refused, served, succeeded

import townsfolk as tf
from townsfolk.components.memory import Memories
from townsfolk.components.relationships import Ties
from townsfolk.server import Limits
from townsfolk.server.memory_estimate import MemoryEstimate
from townsfolk.server.sources import LiveSource
from townsfolk.worlds.loading import scenario_from

MIB = 2**20
LEAN = {"memory_capacity": 1, "known_places": 0, "most_ties": 0}


def goals(count, prefix="g"):
    return {f"{prefix}{number}": 1 for number in range(count)}


def crowd(count, settings=None, role=None, **keys):
    people = {"names": [f"p{n}" for n in range(count)], "role": "r", "at": [[1, 1]] * count}
    return {
        "map": {"size": [40, 40]},
        "settings": LEAN | (settings or {}),
        "roles": {"r": role or {}},
        "populations": [people],
    } | keys


def hall(objects, **keys):
    things = [
        {"address": f"Hall:room:toy {n}", "tiles": [[n % 40, 2 + n // 40]], **keys}
        for n in range(objects)
    ]
    return [{"address": "Hall", "area": [0, 0, 40, 40]}, *things]


def games(count, **keys):
    return {f"game {n}": {"restores": {"fun": 5}, **keys} for n in range(count)}


def orders(**arrival):
    steps = [{"name": "pack", "by": "r", "place": "Hall"}]
    return {"places": hall(0), "processes": {"orders": {"arrivals": [arrival], "steps": steps}}}


HUT = {"rows": ["abc"], "legend": {"a": "bed", "b": "sofa", "c": "stove"}}
CROWDS = {
    "agents": crowd(5000),
    "samples": crowd(300, {"tendency_window": 500}, {"constraints": goals(20)}),
    "memories": crowd(300, {"memory_capacity": 4000}),
    "ties and known places": crowd(300, {"known_places": 5000, "most_ties": 5000}),
    "recall": crowd(2000, {"memory_capacity": 100, "recalled_per_decision": 100, "bandwidth": 32}),
    "routine": crowd(2000, role={"routine": [{"at": "08:00", "activity": "idle"}] * 256}),
    "map": crowd(
        5, map={"size": [1200, 1200]}, places=[{"address": "All", "area": [0, 0, 1200, 1200]}]
    ),
    "drawing": crowd(
        5,
        map={"rows": ["b" * 600] * 600, "legend": {"b": "bed"}},
        places=[{"address": "All", "area": [0, 0, 600, 600]}],
    ),
    "buildings": crowd(
        5,
        map={"size": [300, 300]},
        buildings=[HUT | {"at": {f"Hut {n}": [n % 100 * 3, n // 100] for n in range(20_000)}}],
    ),
    "offers": crowd(
        600, role={"knows": ["Hall"]}, places=hall(30), activities=games(10, words=["toy"])
    ),
    "activities": crowd(1000, activities=games(150, anywhere=True)),
    "attempts": crowd(2000, attempts={f"try {n}": {} for n in range(40)}),
    "story": crowd(
        3000, story=[{"id": f"s{n}", "text": "News.", "targets": "all"} for n in range(60)]
    ),
    "interventions": crowd(
        1000,
        {"tendency_window": 100},
        interventions=[
            {"at": "08:00", "roles": "r", "constraints": goals(10, f"i{n} ")} for n in range(4)
        ],
    ),
    "work": crowd(5, **orders(at="08:00", until="08:06", every_minutes=1, count=10_000)),
}


def peak_and_estimate(scenario, ticks=6):
    """The peak of building it, running it as the server does, and taking a snapshot for a fork."""
    tracemalloc.start()
    sim = LiveSource(tf.Simulation(scenario)).sim
    with sim.world.editing():
        # In time they grow to this.
        for kind in (Memories, Ties):
            limits = sim.world[kind].capacity.copy()
            sim.world.pool(kind).reserve(np.arange(len(limits)), limits)
    sim.step(ticks)
    sim.summary(), sim.snapshot()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak, MemoryEstimate(scenario).parts().total()


@pytest.mark.slow
@pytest.mark.parametrize("name", CROWDS)
def test_the_estimate_is_above_the_real_peak_and_near_it(name, tmp_path):
    scenario = scenario_from(CROWDS[name], tmp_path / "document")
    tf.Simulation(scenario.only(["p0", "p1"])).step(6)  # Loading kernels is no cost of the run.
    peak, estimate = peak_and_estimate(scenario)
    assert peak < estimate < 10 * peak


def test_the_default_limit_has_room_for_the_largest_town_and_a_fork():
    estimate = MemoryEstimate(tf.load("town", agents=Limits().agents))
    assert 2 * estimate.parts().total() < Limits().memory_bytes


@pytest.fixture
def small(tmp_path):
    with served(tmp_path, limits=Limits(memory_bytes=100 * MIB)) as web:
        yield web


def test_a_small_request_for_many_samples_is_refused_by_default(web):
    document = crowd(300, {"tendency_window": 1000}, {"constraints": goals(256)})
    assert refused(web.post("/api/runs", json={"document": document})) == (422, "settings")


@pytest.mark.parametrize(
    ("document", "field"),
    [
        (crowd(300, {"memory_capacity": 5000}), "settings"),
        (crowd(2, map={"size": [2000, 2000]}), "map"),
        (crowd(2000, activities=games(500, anywhere=True)), "agents"),
        (crowd(2, **orders(at="08:00", until="18:00", every_minutes=1, count=10_000)), "processes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_world_that_is_too_large_is_refused_on_every_route(small, document, field):
    for path in ("/api/runs", "/api/preview"):
        assert refused(small.post(path, json={"document": document})) == (422, field)
    assert refused(small.put("/api/worlds/big.json", json={"document": document})) == (422, field)
    assert "MiB" in small.do("/api/check", document=document)["problems"][0]["message"]


def test_single_values_that_would_fill_columns_are_counted_first(small, tmp_path):
    (tmp_path / "people.csv").write_text("x,y\n" + "1,1\n" * 2000)
    document = crowd(1, populations=[{"table": "people.csv", "attributes": goals(1000)}])
    assert refused(small.post("/api/runs", json={"document": document})) == (422, "populations")


def test_runs_forks_recordings_and_checks_share_the_limit(small, tmp_path):
    document = crowd(100, {"memory_capacity": 6000})
    record(tmp_path / "old", 1, scenario_from(document, tmp_path / "document"))
    run = small.start(document=document)
    for path, body in [
        (f"{run}/fork", {}),
        ("/api/runs", {"document": document}),
        ("/api/runs", {"recording": "old"}),
        ("/api/check", {"document": crowd(1, map={"size": [1100, 1100]})}),
    ]:
        assert refused(small.post(path, json=body)) == (429, "memory")
    succeeded(small.delete(run))
    assert refused(small.post("/api/runs", json={"document": document, "mind": "x"}))[1] == "mind"
    small.start(recording="old")


def test_newcomers_and_interventions_count_and_refused_ones_do_not(small):
    run = small.start(document=crowd(300, {"tendency_window": 1000}))

    def add(name, **fields):
        fields |= {"name": name, "settings": {"memory_capacity": 100_000}}
        return small.post(f"{run}/inputs", json={"name": "AddAgent", "fields": fields})

    assert {refused(add("Nowhere"))[1] for _ in range(12)} == {"AddAgent"}
    order = {"roles": ["r"], "constraints": goals(20)}
    assert refused(small.post(f"{run}/interventions", json=order)) == (422, "interventions")
    small.do(f"{run}/interventions", agents=["p0"], constraints=goals(2))
    admitted = [add(f"New {n}", at=[0, 0]).ok for n in range(12)]
    assert admitted == sorted(admitted, reverse=True)
    assert 5 < sum(admitted) < 10
    assert small.do(f"{run}/step")["agents"] == 300 + sum(admitted)


@pytest.mark.slow
def test_a_run_whose_work_piles_up_pauses_at_the_limit(tmp_path):
    document = crowd(1, minutes_per_tick=60, **orders(at="08:00", count=10_000))
    with served(tmp_path, limits=Limits(memory_bytes=9 * MIB)) as web:
        status = web.do(f"{web.start(document=document)}/step", ticks=24 * 20)
    assert (status["state"], status["tick"] > 48) == ("paused", True)
    assert "memory: it needs up to" in status["error"]
