"""Links, gates and speeds as agents live them, and as inputs change them."""

import random

import networkx as nx
import numpy as np
import pytest

import townsfolk as tf
from townsfolk import lab

HOUSE = """
#########
#...#...#
#...+...#
#...#...#
#########
"""


def house(**gate):
    """A cell and a yard, with a door between. Only the yard has something to do."""
    builder = tf.WorldBuilder(everyday=False).map(HOUSE, ground=".+")
    builder.activity("play", minutes=600, restores={"fun": 50}).role("guard").role("prisoner")
    builder.thing("key")
    builder.place("Cell", area=(1, 1, 3, 3)).place("Yard", area=(5, 1, 3, 3), activities=["play"])
    common = {"at": (1, 2), "knows": ["Yard"], "needs": {"fun": 10}}
    builder.agent("Gil", role="guard", **common).agent("Pia", role="prisoner", **common)
    builder.agent("Kay", role="prisoner", holds={"key": 1}, **common)
    return builder.gate("door", tiles=[(4, 2)], **gate)


def in_yard(sim):
    return {agent.name for agent in sim.agents if agent.position[0] > 4}


@pytest.mark.parametrize(
    ("gate", "passing"),
    [
        ({}, {"Gil", "Pia", "Kay"}),
        ({"roles": "guard"}, {"Gil"}),
        ({"roles": ["guard", "Pia"]}, {"Gil", "Pia"}),
        ({"holds": "key"}, {"Kay"}),
        ({"holds": "key", "roles": "guard"}, set()),
        ({"when": "agent.role == 'guard' or agent.key > 0"}, {"Gil", "Kay"}),
        ({"hours": ("22:00", "08:30")}, {"Gil", "Pia", "Kay"}),
        ({"hours": ("12:00", "13:00")}, set()),
        ({"roles": "guard", "open": True}, {"Gil", "Pia", "Kay"}),
    ],
)
def test_only_those_pass_to_whom_a_gate_is_open(gate, passing):
    sim = tf.Simulation(house(**gate).build())
    sim.step(60)
    assert in_yard(sim) == passing


def test_somebody_shut_in_comes_out_once_the_gate_opens():
    sim = tf.Simulation(house(hours=("09:00", "17:00"), roles="guard").build())
    sim.step(59)
    assert not in_yard(sim)
    sim.step(60)
    assert in_yard(sim) == {"Gil"}
    sim.submit(tf.SetGate(gate="door", roles="all"))
    sim.step(60)
    assert len(in_yard(sim)) == 3


def cafes(seed=0, **scenario):
    """The near cafe is reached by a corner. The order of the nodes says where they are drawn."""
    nodes, graph = ["Home", "Corner", "Near", "Far", *(f"Lane {i}" for i in range(200))], nx.Graph()
    random.Random(seed).shuffle(nodes)
    graph.add_nodes_from(nodes)
    nx.add_path(graph, ["Home", *(f"Lane {i}" for i in range(200))], time=5)
    graph.add_weighted_edges_from(
        [("Home", "Corner", 1), ("Corner", "Near", 2), ("Home", "Far", 92)], "time"
    )
    for cafe in ("Near", "Far"):
        graph.nodes[cafe].update(activities=["lunch"], pos=(0, 0))
    builder = tf.WorldBuilder.from_graph(graph, minutes="time", everyday=False, **scenario)
    builder.activity("lunch", restores={"hunger": 80})
    return builder.population(count=20, home="Home", knows=["Near", "Far"], needs={"hunger": 10})


def bound_for(sim, cafe):
    goals = map(tuple, sim.intentions().goals.tolist())
    [tile] = [place.tiles[0] for place in sim.scenario.places if place.address == cafe]
    return sum(goal == tile for goal in goals)


@pytest.mark.parametrize("seed", range(4))
def test_people_choose_the_cafe_that_is_near_in_time(seed):
    sim = tf.Simulation(cafes(seed).build(), seed=seed)
    sim.step()
    assert bound_for(sim, "Near") >= 19


def test_a_changed_link_changes_the_choice():
    sim = tf.Simulation(cafes().build())
    sim.submit(tf.SetLink(between=("Near", "Corner")))
    sim.submit(tf.SetLink(between=("Home", "Far"), minutes=2, one_way=True))
    sim.step(4)
    assert all(agent.place.endswith("Far") for agent in sim.agents)


def ferry():
    builder = tf.WorldBuilder(everyday=False).map(["..#.."])
    builder.activity("sit", minutes=600, planned_only=True)
    builder.place("Quay", area=(0, 0, 2, 1), activities=["sit"])
    builder.place("Isle", area=(3, 0, 2, 1), activities=["sit"]).link("Quay", "Isle", minutes=20)
    builder.agent("Ann", at=(0, 0), knows=["Quay", "Isle"]).agent("Bo", at=(3, 0), knows=["Isle"])
    sim = tf.Simulation(builder.build())
    sim.submit(tf.Direct(agent="Ann", activity="sit", place="Isle"))
    sim.submit(tf.Direct(agent="Bo", activity="sit"))
    return sim


def has_seen(sim, name, other):
    return any(other in memory.text for memory in sim.agent(name).memories)


def test_somebody_on_a_link_is_at_neither_end():
    sim = ferry()
    sim.step(19)
    assert sim.agent("Ann").place == "World"
    assert not has_seen(sim, "Ann", "Bo")
    assert not has_seen(sim, "Bo", "Ann")
    sim.step(4)
    assert sim.agent("Ann").place.endswith("Isle")
    assert has_seen(sim, "Ann", "Bo")


def test_one_who_turns_back_on_a_link_first_rides_to_its_end():
    sim = ferry()
    sim.step(5)
    sim.submit(tf.Direct(agent="Ann", activity="sit", place="Quay"))
    sim.step(34)
    assert sim.agent("Ann").place == "World"
    sim.step(3)
    assert sim.agent("Ann").place.endswith("Quay")


def test_a_save_in_mid_crossing_goes_on_alike_with_its_changes():
    sim = ferry()
    sim.step(5)
    sim.submit(tf.SetSpeed(place="Isle", speed=0.01))
    sim.submit(tf.SetGate(gate="pier", place="Quay", open=False))
    sim.submit(tf.SetPace(agents="Ann", tiles_per_minute=1))
    sim.step()
    twin = ferry()
    twin.restore(sim.to_bytes())
    for each in (sim, twin):
        each.step(30)
        with pytest.raises(tf.TownsfolkError, match="no way"):
            each.submit(tf.Direct(agent="Ann", activity="sit", place="Quay"))
    assert sim.digest() == twin.digest()


@pytest.mark.parametrize(
    "change",
    [tf.SetSpeed(area=(0, 0, 41, 1), speed=0.25), tf.SetPace(agents="Ann", tiles_per_minute=2)],
)
def test_a_plain_world_can_be_slowed_in_mid_walk(change):
    builder = tf.WorldBuilder(size=(41, 1), everyday=False).activity("sit", planned_only=True)
    builder.place("End", tiles=[(40, 0)], activities=["sit"]).agent("Ann", at=(0, 0), knows=["End"])
    sim = tf.Simulation(builder.build())
    sim.submit(tf.Direct(agent="Ann", activity="sit"))
    sim.step()
    sim.submit(change)
    sim.step(3)
    assert sim.agent("Ann").position == (8 + 3 * 2, 0)


def test_people_leave_a_burning_floor_by_the_stairs():
    builder = tf.WorldBuilder(everyday=False).map(["...#...#..."])
    for index, floor in enumerate(["Roof", "Upper", "Ground"]):
        builder.place(f"Tower:{floor}", area=(4 * index, 0, 3, 1))
    builder.link("Tower:Upper", "Tower:Ground", minutes=1).agent("Ann", at=(4, 0))
    sim = tf.Simulation(builder.build())
    sim.submit(
        tf.Announce(text="Fire!", place="Tower:Upper", importance=10, urgent=True, valence=-1)
    )
    sim.step(6)
    assert sim.agent("Ann").place.endswith("Ground")


def test_flats_on_two_floors_are_homes_of_their_own():
    builder = tf.WorldBuilder(start="2000-01-03 21:00", minutes_per_tick=5)
    builder.map(["b.b#b.b", "...#..."], legend={"b": "bed"})
    for floor, left in (("Ground", 0), ("Upper", 4)):
        builder.place(f"Block:{floor}", area=(left, 0, 3, 2))
        for flat, x in (("A", left), ("B", left + 2)):
            builder.place(f"Block:{floor}:{flat}", area=(x, 0, 1, 2), dwelling=True)
            builder.agent(f"{floor} {flat}", home=f"Block:{floor}:{flat}", at=(1, 1))
    sim = tf.Simulation(builder.link("Block:Ground", "Block:Upper", minutes=1).build())
    sim.step(60)
    for agent in sim.agents:
        assert agent.activity == "sleep"
        assert agent.place.endswith(agent.name.replace(" ", ":") + ":bed")


def test_a_host_says_how_far_places_are_and_which_can_be_reached():
    def world_with(seconds):
        def times(world, journeys):
            assert set(journeys.origin) <= {"Home", "Near", "Far"}
            return [seconds.get(place, np.inf) for place in journeys.destination]

        scenario = cafes(without=["movement"]).build().model_copy(update={"links": []})
        sim = tf.Simulation(scenario, extensions=[lambda setup: setup.travel_times(times)])
        sim.step()
        return sim

    assert bound_for(world_with({"Near": 5520, "Far": 180}), "Far") >= 19
    assert bound_for(world_with({"Near": 5520}), "Far") == 0
    with pytest.raises(tf.TownsfolkError, match="from 0 to infinity"):
        world_with({"Near": -1})


def test_a_graph_of_ten_thousand_nodes_runs():
    graph = nx.grid_2d_graph(100, 100)
    graph.nodes[10, 20]["activities"] = ["sit"]
    builder = tf.WorldBuilder.from_graph(graph, minutes=0.5, everyday=False)
    builder.activity("sit", planned_only=True).agent("Ann", home="0,0", knows=["10,20"])
    sim = tf.Simulation(builder.build())
    sim.submit(tf.Direct(agent="Ann", activity="sit"))
    sim.step(14)
    assert not sim.agent("Ann").place.endswith(":10,20")
    sim.step()
    assert sim.agent("Ann").place.endswith(":10,20")


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: house().link("Cell", "Yrad", minutes=1), "Did you mean 'Yard'"),
        (lambda: house().link("Cell", (0, 0), minutes=1), "is a wall"),
        (lambda: house().link("Cell", (90, 0), minutes=1), "off the map"),
        (lambda: house().link("Cell", 3, minutes=1), "an address or a tile"),
        (lambda: house().link("Cell", "Yard", minutes=1, gate="dor"), "Did you mean 'door'"),
        (lambda: house(holds="kee"), "Did you mean 'key'"),
        (lambda: house(when="agent.rank > 1"), "gates.door.when"),
        (lambda: house(area=(8, 4, 2, 2)), "gates.door.area"),
        (lambda: tf.WorldBuilder.from_graph(nx.path_graph(2)), "has no 'weight'"),
    ],
)
def test_a_mistake_is_named(build, message):
    with pytest.raises(tf.TownsfolkError, match=message):
        tf.Simulation(build().build())


TILED = """
<map width="7" height="1" tilewidth="16" tileheight="16">
 <tileset firstgid="1" name="ground" tilewidth="16" tileheight="16" tilecount="2">
  <tile id="1"><properties><property name="Walk_Speed" value="0.125"/></properties></tile>
 </tileset>
 <layer name="Floor"><data encoding="csv">0,2,0,0,0,0,0</data></layer>
 <layer name="Walls"><data encoding="csv">0,0,0,1,0,0,0</data></layer>
 <objectgroup>
  <object x="32" y="0" width="16" height="16"><properties>
   <property name="link_to" value="Landing"/><property name="minutes" value="3"/>
  </properties></object>
  <object name="Landing" x="64" y="0" width="16" height="16"/>
  <object x="80" y="0" width="16" height="16"><properties>
   <property name="gate_name" value="Door"/>
  </properties></object>
  <object name="Study" x="96" y="0" width="16" height="16"/>
 </objectgroup>
</map>"""


def test_a_tiled_map_gives_speeds_links_and_gates_and_a_run_keeps_them(tmp_path):
    (file := tmp_path / "house.tmx").write_text(TILED)
    builder = tf.WorldBuilder(everyday=False, minutes_per_tick=0.125).map(file=str(file))
    builder.activity("sit", planned_only=True).place("Study", activities=["sit"])
    builder.gate("Door", roles="Ann").population(names=["Ann", "Bo"], at=(0, 0), knows=["Study"])
    sim = tf.Simulation(builder.build())
    sim.record(tmp_path / "run").close()
    file.unlink()
    for each in (tf.Simulation(tf.load(tmp_path / "run" / "scenario.json")), sim):
        with pytest.raises(tf.TownsfolkError, match="no way"):
            each.submit(tf.Direct(agent="Bo", activity="sit"))
        each.submit(tf.Direct(agent="Ann", activity="sit"))
        # In eighths of a minute: two steps of 4.5, the link, and two of 1.
        each.step(9 + 24 + 1)
        assert each.agent("Ann").position == (5, 0)


def test_a_place_that_is_added_to_a_graph_can_be_linked_and_saved():
    sim, twin = (tf.Simulation(cafes().build()) for _ in range(2))
    sim.submit(tf.AddPlace(address="Kiosk", activities=["lunch"], known_to="all"))
    sim.step()
    sim.submit(tf.SetLink(between=("Corner", "Kiosk"), minutes=1))
    sim.step()
    twin.restore(sim.to_bytes())
    for each in (sim, twin):
        each.submit(tf.Direct(agent=0, activity="lunch", place="Kiosk"))
        each.step(5)
        assert each.agent(0).place == "World:Kiosk"
    assert sim.digest() == twin.digest()


def test_a_ride_on_a_link_is_one_trip_and_no_contact():
    with lab.track(sim := ferry(), near=5) as crowd:
        sim.step(30)
    [trip] = [trip for trip in lab.rows(crowd, "trips") if trip["agent"] == "Ann"]
    assert trip["minutes"] == pytest.approx(20, abs=0.2)
    assert all(contact["minutes"] <= 10 for contact in lab.rows(crowd, "contacts"))


def test_one_who_turns_back_on_a_link_has_two_whole_trips():
    with lab.track(sim := ferry(), "trips") as crowd:
        sim.step(5)
        sim.submit(tf.Direct(agent="Ann", activity="sit", place="Quay"))
        sim.step(40)
    trips = [trip for trip in lab.rows(crowd, "trips") if trip["agent"] == "Ann"]
    assert [trip["to_place"] for trip in trips] == ["World:Isle", "World:Quay"]
    assert [trip["minutes"] for trip in trips] == pytest.approx([20, 20], abs=0.2)


def test_a_gate_inside_a_shut_gate_can_be_left():
    builder = house().gate("cell", place="Cell", open=False).gate("bunk", tiles=[(1, 2)])
    sim = tf.Simulation(builder.build())
    sim.step(60)
    assert len(in_yard(sim)) == 3


def test_of_two_gates_on_one_tile_both_must_be_open():
    sim = tf.Simulation(house(holds="key").gate("day", tiles=[(4, 2)]).build())
    sim.step(60)
    assert in_yard(sim) == {"Kay"}


@pytest.mark.parametrize("x", range(10, 17))
def test_one_slow_tile_counts_wherever_it_lies(x):
    builder = tf.WorldBuilder(everyday=False).map(["." * x + ":..."], speeds={":": 0.01})
    builder.activity("sit", planned_only=True).agent("Ann", at=(x - 1, 0), knows=["Near", "Far"])
    for name, tile in (("Near", (x + 1, 0)), ("Far", (x - 9, 0))):
        builder.place(name, tiles=[tile], activities=["sit"])
    sim = tf.Simulation(builder.build())
    sim.submit(tf.Direct(agent="Ann", activity="sit"))
    sim.step(2)
    assert sim.agent("Ann").place == "World:Far"
