"""OpenStreetMap files as worlds. The small maps are given in metres east and south of a corner."""

import bz2
import math
import sys
from datetime import time
from itertools import count, pairwise
from xml.sax.saxutils import quoteattr

import networkx as nx
import numpy as np
import osmium
import pytest
from scipy.spatial import KDTree

import townsfolk as tf
from townsfolk.cli import main

METRES_PER_DEGREE = 111_195


def box(x, y, width, height):
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y)]


class Map:
    """Starts with one street, from west to east, and a house on its north side."""

    def __init__(self, folder, west=10.0, north=50.0, house="house"):
        self.folder, self.west, self.north = folder, west, north
        # Editors give new things ids below 0.
        self.ids, self.nodes, self.rest = count(-1, -1), {}, []
        self.way([(0, 50), (200, 50)], highway="residential", name="High Street")
        if house:
            self.way(box(10, 24, 20, 20), building=house)

    def degrees(self, x, y):
        east = x / METRES_PER_DEGREE / math.cos(math.radians(self.north))
        return (self.west + east + 180) % 360 - 180, self.north - y / METRES_PER_DEGREE

    def node(self, at, **tags):
        if at is None:
            return next(self.ids)
        if at not in self.nodes:
            (lon, lat), number = self.degrees(*at), next(self.ids)
            start = f'<node id="{number}" lon="{lon:.7f}" lat="{lat:.7f}">'
            self.nodes[at] = number, f"{start}{self.tags(tags)}</node>"
        return self.nodes[at][0]

    def way(self, points, **tags):
        nodes, number = "".join(f'<nd ref="{self.node(at)}"/>' for at in points), next(self.ids)
        self.rest.append(f'<way id="{number}">{nodes}{self.tags(tags)}</way>')
        return number

    def multipolygon(self, ways, **tags):
        members = "".join(f'<member type="way" ref="{way}" role=""/>' for way in ways)
        tags = self.tags(tags | {"type": "multipolygon"})
        self.rest.append(f'<relation id="{next(self.ids)}">{members}{tags}</relation>')

    def tags(self, tags):
        return "".join(f"<tag k={quoteattr(k)} v={quoteattr(v)}/>" for k, v in tags.items())

    def write(self, name="town.osm"):
        # Ways before nodes, as Overpass writes them.
        body = "".join([*self.rest, *(text for _, text in self.nodes.values())])
        data = f'<osm version="0.6">{body}</osm>'.encode()
        (path := self.folder / name).write_bytes(bz2.compress(data) if "BZ2" in name else data)
        return path

    def load(self, agents=6):
        self.scenario = tf.load(self.write(), agents=agents)
        self.places = {place.address: place for place in self.scenario.places}
        self.warnings = " ".join(warning.message for warning in self.scenario.origin.warnings)
        return self.scenario

    def tile(self, at):
        return tuple(map(int, self.scenario.map.geography.tiles(*self.degrees(*at))))

    def drawn(self, *at):
        x, y = self.tile(at)
        return self.scenario.map.rows[y][x]

    def metres(self, start, goal):
        return 2 * walks(self.scenario, [self.tile(start)], [self.tile(goal)])[0]


def walks(scenario, starts, goals):
    blocked = np.isin([list(row) for row in scenario.map.rows], list(scenario.map.walls))
    return tf.path_lengths(blocked, starts, goals, diagonal=True)


def errors(scenario):
    return [problem for problem in tf.check(scenario) if not problem.warning]


@pytest.fixture
def town(tmp_path):
    return Map(tmp_path)


@pytest.fixture
def two_streets(town):
    """They are 40 m apart, and join only at their west ends."""
    town.way([(0, 50), (0, 90), (200, 90)], highway="residential")
    return town


def test_a_street_and_a_house_make_a_world_that_warns_of_what_it_lacks(town):
    scenario = town.load()
    assert (scenario.population, errors(scenario)) == (6, [])
    assert scenario.start.weekday() == 0
    assert "© OpenStreetMap contributors" in scenario.map.geography.attribution
    assert "no place to work" in town.warnings
    assert "lunch, cafe, shop, pub, park" in town.warnings
    assert town.metres((2, 50), (198, 50)) == pytest.approx(196, abs=3)


def test_names_of_any_case_and_packing_give_the_same_world(town):
    plain, packed = tf.load(town.write()), tf.load(town.write("town.OSM.BZ2"))
    assert plain == packed
    assert plain.population in (19, 20)


def test_homes_are_shared_out_by_floor_area(town):
    tags = {"addr:street": "Way", "addr:housenumber": "2", "building:levels": "6"}
    town.way(box(60, 24, 20, 20), building="apartments", **tags)
    homes = [home for group in town.load(120).populations for home in group.home]
    assert sum(home.startswith("2 Way:flat") for home in homes) == pytest.approx(90, abs=4)


def test_jobs_are_shared_out_by_floor_area(town):
    town.way(box(60, 24, 45, 20), building="office")
    town.way(box(120, 24, 20, 20), building="industrial")
    sizes = {group.role: len(group.names) for group in town.load(1000).populations}
    assert sizes["maker"] / (sizes["clerk"] + sizes["maker"]) == pytest.approx(0.1, abs=0.03)


def test_without_homes_people_live_in_other_buildings(tmp_path):
    town = Map(tmp_path, house="warehouse")
    assert errors(town.load(500)) == []
    assert "no building is mapped as a home" in town.warnings
    assert "crowded" in town.warnings


def test_a_building_is_no_short_cut(two_streets):
    two_streets.way(box(100, 53, 60, 34), building="apartments")
    for x in range(104, 160, 6):
        for y in (55, 85):
            two_streets.node((x, y), shop="books")
    two_streets.load(400)
    assert two_streets.metres((130, 50), (130, 90)) > 280


@pytest.mark.parametrize(
    ("obstacle", "tags", "passes"),
    [
        ({"building": "yes"}, {"tunnel": "building_passage"}, True),
        ({"building": "yes"}, {}, False),
        ({"building": "yes"}, {"tunnel": "yes", "layer": "-1"}, False),
        ({"building": "roof"}, {}, True),
        ({"natural": "water"}, {"bridge": "yes"}, True),
        ({"natural": "water"}, {"bridge": "yes", "access": "private"}, False),
        ({"natural": "water"}, {"highway": "primary", "tunnel": "yes", "layer": "-1"}, False),
        ({"natural": "water"}, {"highway": "motorway", "bridge": "yes"}, False),
        ({"barrier": "fence"}, {}, True),
    ],
)
def test_which_ways_cross_an_obstacle(two_streets, obstacle, tags, passes):
    two_streets.way(box(100, 58, 60, 24), **obstacle)
    two_streets.way([(130, 50), (130, 90)], **{"highway": "footway"} | tags)
    two_streets.load()
    assert (two_streets.metres((130, 50), (130, 90)) < 50) == passes


def test_a_park_can_be_crossed_but_not_its_fence(two_streets):
    two_streets.way(box(100, 50, 60, 40), leisure="park")
    two_streets.load()
    assert two_streets.metres((130, 50), (130, 90)) < 50
    two_streets.way([(95, 60), (165, 80)], barrier="fence")
    two_streets.load()
    assert two_streets.metres((130, 50), (130, 90)) > 280


def test_a_park_near_a_street_is_joined_to_it_and_a_lone_way_is_closed(town):
    town.way(box(100, 64, 40, 40), leisure="park", name="Green")
    town.way([(10, 90), (60, 90)], highway="footway")
    town.load()
    assert town.metres((120, 50), (120, 84)) < 80
    assert town.places["Green"].outdoors
    assert town.drawn(30, 90) == ","
    assert "do not join" in town.warnings


def test_a_multipolygon_keeps_its_courtyard_and_its_entrance(town):
    town.node((160, 30), entrance="main")
    halves = [(100, 0), (160, 0), (160, 30), (160, 44)], [(100, 0), (100, 44), (160, 44)]
    ways = [*map(town.way, halves), town.way(box(120, 14, 20, 16))]
    town.way([(162, 50), (162, 0)], highway="footway")
    town.multipolygon(ways, building="office", name="Court")
    town.load()
    assert (town.drawn(130, 22), town.drawn(110, 22)) == (",", "#")
    assert math.dist(town.places["Court"].tiles[0], town.tile((160, 30))) < 2


@pytest.mark.parametrize("sea_is_south", [True, False])
def test_the_sea_is_on_the_right_of_a_coast_that_is_cut_short(town, sea_is_south):
    town.way([(0, 50), (0, 150)], highway="footway", bridge="yes")
    town.way(box(60, 40, 20, 20), building="house")
    coast = [(-900, 100), (100, 104), (190, 100)]
    town.way(coast if sea_is_south else coast[::-1], natural="coastline")
    town.load()
    assert (town.drawn(100, 130), town.drawn(100, 70)) == tuple("~," if sea_is_south else ",~")


def test_cut_ways_and_broken_outlines_give_warnings(town):
    town.way([(100, 50), (100, 70), None, (100, 120), (100, 140)], highway="footway")
    town.way([(50, 24), (70, 44), (70, 24), (50, 44), (50, 24)], building="yes")
    town.way([(150, 24), None, None, (150, 24)], building="yes")
    town.multipolygon([town.way([(120, 60), (150, 60), (150, 80)]), 999], natural="water")
    town.multipolygon([998], building="yes")
    town.way([(60, 50), (60, 50)], barrier="fence")
    assert errors(town.load()) == []
    assert town.drawn(100, 95) == ","
    assert "lack some of their nodes" in town.warnings
    assert "broken outlines" in town.warnings


def test_a_town_may_lie_across_180_degrees(tmp_path):
    town = Map(tmp_path, west=179.999, north=-16.8)
    town.load()
    assert town.metres((2, 50), (198, 50)) == pytest.approx(196, abs=3)


def test_opening_hours_are_those_of_monday(town):
    usual = (time(7, 30), time(20))
    cases = {
        "Mo-Fr 08:00-18:00; Sa 10:00-14:00; PH off": (time(8), time(18)),
        "Tu-Fr 09:00-17:00, Sa-Mo 11:00-02:00": (time(11), time(2)),
        "Mo,We 9:00-12:00, 13:00-24:00": (time(9), time(0)),
        "08:00-20:00; Mo 10:00-12:00; Dec 24 off": (time(10), time(12)),
        "24/7": None,
        "Tu-Su 10:00-18:00": "shut",
        "10:00-18:00; Mo off": "shut",
        "when the sun shines": usual,
    }
    for index, text in enumerate(cases):
        town.node((50 + 15 * index, 60), amenity="cafe", name=f"C{index}", opening_hours=text)
    town.load()
    cafes = [town.places[f"C{index}"] for index in range(len(cases))]
    assert [cafe.hours if cafe.activities else "shut" for cafe in cafes] == list(cases.values())
    assert "when the sun shines" in town.warnings
    lunches = {name for group in town.scenario.populations for name in group.places["lunch"]}
    assert lunches <= {"C0", "C1", "C2", "C4", "C7"}


def test_new_writes_the_same_world_whatever_its_names(town, tmp_path, monkeypatch):
    names = [
        "Joe's",
        "JOE'S",
        "Joe's (2)",
        "a:b",
        "咖啡馆",
        'قهوة "x",\n\\',
        "=1+1",
        "7",
        "x" * 250,
    ]
    for index, name in enumerate(names):
        town.node((50 + 15 * index, 60), amenity="cafe", name=name)
    scenario = town.load(40)
    assert {"Joe's", "a-b", "咖啡馆", "Cafe =1+1", "Cafe 7"} <= town.places.keys()
    folder = tmp_path / "mine"
    command = ["townsfolk", "new", str(folder), "--from", str(town.write()), "--agents", "40"]
    monkeypatch.setattr(sys, "argv", command)
    for status in ("0", "2"):
        with pytest.raises(SystemExit, match=status):
            main()
    assert tf.load(folder) == scenario
    assert errors(scenario) == []
    assert (folder / "pensioners.csv").read_text("utf-8").startswith("name,home,")


def test_a_file_that_makes_no_world_says_what_to_do(town, tmp_path):
    town.way(box(9_000, 9_000, 10, 10), building="house")
    with pytest.raises(tf.TownsfolkError, match="osmium extract"):
        town.load()
    with pytest.raises(tf.TownsfolkError, match="no building"):
        Map(tmp_path, house=None).load()
    with pytest.raises(tf.TownsfolkError, match="not 0"):
        Map(tmp_path).load(0)
    for name in ("bad.osm", "bad.osm.pbf", "bad.osm.bz2"):
        (tmp_path / name).write_text("<osm")
        with pytest.raises(tf.TownsfolkError, match="not a valid OpenStreetMap file"):
            tf.load(tmp_path / name)


def graph_of_ways(path, geography):
    """The ways that one may walk on, in tiles. It shares no code with the reader."""
    graph = nx.Graph()
    for way in osmium.FileProcessor(path).with_locations():
        if not way.is_way() or way.tags.get("highway") in (None, "motorway", "construction"):
            continue
        if way.tags.get("foot", way.tags.get("access")) not in ("no", "private"):
            for ends in pairwise(way.nodes):
                if all(node.location.valid() for node in ends):
                    a, b = (tuple(map(float, geography.tiles(n.lon, n.lat))) for n in ends)
                    # Points between the nodes, so that an entrance has one near it.
                    points = np.linspace(a, b, int(math.dist(a, b) / 5) + 2).tolist()
                    for p, q in pairwise(map(tuple, points)):
                        graph.add_edge(p, q, weight=math.dist(p, q))
    return graph.subgraph(max(nx.connected_components(graph), key=len)).copy()


@pytest.mark.corpus
@pytest.mark.parametrize("name", ["Helsinki.osm.pbf", "West-Oakland.osm.bz2"])
def test_walks_are_as_long_as_those_on_the_ways_of_the_map(corpus, name):
    scenario = tf.load(path := corpus / "osm" / name, agents=100)
    assert errors(scenario) == []
    graph = graph_of_ways(path, scenario.map.geography)
    doors = np.array([p.tiles[0] for p in scenario.places if not (p.dwelling or p.outdoors)])
    nodes = list(graph)
    gaps, nearest = KDTree(nodes).query(doors + 0.5)
    random, pairs, theirs = np.random.default_rng(0), [], []
    for start in random.choice(len(doors), 20, replace=False):
        lengths = nx.single_source_dijkstra_path_length(graph, nodes[nearest[start]])
        for goal in random.choice(np.delete(np.arange(len(doors)), start), 10, replace=False):
            pairs.append((doors[start], doors[goal]))
            theirs.append(gaps[start] + lengths[nodes[nearest[goal]]] + gaps[goal])
    ratios = walks(scenario, *np.swapaxes(pairs, 0, 1)) / theirs
    assert np.isfinite(ratios).all()
    assert np.median(ratios) == pytest.approx(1, abs=0.15)


@pytest.mark.corpus
def test_people_lunch_at_open_cafes_and_sleep_at_home(corpus):
    scenario = tf.load(corpus / "osm" / "Helsinki.osm.pbf", agents=40)
    places = {place.address: place for place in scenario.places}
    sim, lunched = tf.Simulation(scenario), set()
    sim.step(3 * 60)
    for _ in range(24):
        sim.step(10)
        for agent in sim.agents:
            if agent.doing.startswith("eating") and agent.place != agent.home:
                opens, closes = places[agent.place.split(":")[1]].hours or (time(0), time(0))
                assert opens <= sim.now.time() <= (closes if closes > opens else time.max)
                lunched.add(agent.name)
    assert len(lunched) > 30
    sim.step(12 * 60)
    assert all(agent.place == agent.home for agent in sim.agents)
    sim.step(5 * 60)
    assert sim.summary()["critical_share"] < 0.05
