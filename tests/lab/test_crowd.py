"""The tables of a whole crowd, each against a plain loop over the agents."""

import json
import math
from collections import Counter
from datetime import timedelta
from itertools import combinations

import pytest
from scenes import cafes, hungry, refusal, start, street

import townsfolk as tf
from townsfolk import lab
from townsfolk.components.agents import Walk
from townsfolk.components.places import Atlas

TABLES = ["trips", "occupancy", "contacts"]
EARTH = {"west": 24.9, "north": 60.2, "metres_per_tile": 2, "attribution": "© Mappers"}


def with_keys(builder, **keys):
    return tf.Scenario.model_validate(builder.build().model_dump(exclude_unset=True) | keys)


def listed(source, what, *columns, **options):
    return [tuple(row[name] for name in columns) for row in lab.rows(source, what, **options)]


def area_of(agent):
    atlas, place = agent.world[Atlas], agent.place
    if ":" not in place:
        return None
    return place.rpartition(":")[0] if atlas.is_object[atlas.find(place)] else place


@pytest.fixture(scope="module")
def morning(tmp_path_factory):
    """The village, with one who comes and one who goes, and how everybody stood at each tick."""
    sim, looks, events = tf.Simulation(tf.load("village")), [], []
    path, crowd = tmp_path_factory.mktemp("crowd") / "run", lab.track(sim, most_near=50)
    with sim.record(path, follow=["Ada Finch"]):
        for tick in range(61):
            rooms = sim.world[tf.Position].room.tolist()
            stands = zip(sim.agents, rooms, strict=True)
            looks.append((sim.now, {a.name: (a.position, r, area_of(a)) for a, r in stands}))
            if tick == 10:
                sim.submit(tf.AddAgent(name="=New", at=sim.agent("Ada Finch").position))
                sim.submit(tf.RemoveAgent(agent="Bo Finch"))
            if tick < 60:
                sim.step()
                events += sim.events()
    return sim, crowd, looks, events, path


def test_occupancy_counts_everybody_once(morning):
    _, crowd, looks, *_ = morning
    expected = [
        (time, place, people)
        for time, stands in looks[::10]
        for place, people in Counter(area for *_, area in stands.values()).items()
    ]
    assert Counter(listed(crowd, "occupancy", "time", "place", "people")) == Counter(expected)


def test_spells_of_nearness_are_those_of_all_pairs(morning):
    _, crowd, looks, *_ = morning
    spells, since = [], {}
    for time, stands in [*looks[:-1], (looks[-1][0], {})]:
        near = {
            (one, other, stands[one][1])
            for one, other in combinations(stands, 2)
            if stands[one][1] == stands[other][1]
            and math.dist(stands[one][0], stands[other][0]) <= 1.5
        }
        spells += [("near", *key[:2], since[key], time) for key in since.keys() - near]
        since = {key: since.get(key, time) for key in near}
    found = listed(crowd, "contacts", "kind", "agent", "other", "start", "end")
    assert sorted(row for row in found if row[0] == "near") == sorted(spells) != []


def test_talks_are_the_pairs_of_each_conversation(morning):
    _, crowd, _, events, _ = morning
    expected = [
        ("talk", *sorted(pair), event.time)
        for event in events
        if isinstance(event, tf.events.ConversationStarted)
        for pair in combinations(event.agents, 2)
    ]
    talks = [row for row in lab.rows(crowd, "contacts") if row["kind"] == "talk"]
    found = [("talk", *sorted((row["agent"], row["other"])), row["start"]) for row in talks]
    assert sorted(found) == sorted(expected) != []
    assert all(row["minutes"] > 0 for row in talks)


def test_trips_add_up_to_all_that_was_walked(morning):
    sim, crowd, *_ = morning
    trips = lab.frame(crowd, "trips").groupby("agent").tiles.sum()
    walked = zip(sim.agents, sim.world[Walk].tiles_walked, strict=True)
    expected = {agent.name: tiles for agent, tiles in walked if tiles}
    assert trips.drop("Bo Finch", errors="ignore").to_dict() == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("what", TABLES)
def test_a_run_gives_what_tracking_gave_whoever_was_followed(morning, what, caplog):
    _, crowd, *_, path = morning
    assert list(lab.rows(path, what, most_near=50)) == list(lab.rows(crowd, what))
    assert not caplog.records


def test_what_covers_only_a_sample_says_so(morning, command, caplog):
    status, out, _ = command("export", morning[-1], "agents")
    assert (status, "follows" in out) == (0, False)
    assert "follows only 1 of" in caplog.text


@pytest.mark.parametrize("minutes", [0.25, 1, 30])
def test_a_trip_has_the_same_times_with_any_length_of_tick(minutes):
    builder = cafes(tiles_per_minute=4).agent("Ada", **hungry(15)).agent("Bo", **hungry(0))
    sim = tf.Simulation(with_keys(builder, minutes_per_tick=minutes))
    began, crowd = sim.now, lab.track(sim, "trips")
    sim.step(sim.ticks_in(hours=0.1))
    # Bo eats where he stands.
    assert list(lab.rows(crowd, "trips")) == [
        {"agent": "Ada", "activity": "eat", "destination": "Test:West", "outcome": "arrived"}
        | {"start": began, "end": began + timedelta(minutes=3.75), "minutes": 3.75, "tiles": 15}
        | {"from_place": None, "to_place": "Test:West"}
        | {"from_x": 15, "from_y": 2, "to_x": 0, "to_y": 2}
    ]


def test_a_trip_is_cut_short_by_a_change_of_mind_a_removal_or_the_end():
    sim = start(cafes(tiles_per_minute=2).agent("Ada", **hungry(15)).agent("Bo", **hungry(30)))
    sim.step()
    crowd = lab.track(sim, "trips")
    sim.step(2)
    sim.submit(tf.Direct(agent="Ada", activity="eat", place="East"))
    sim.submit(tf.RemoveAgent(agent="Bo"))
    sim.step(4)
    assert listed(crowd, "trips", "agent", "outcome", "from_x", "to_x", "minutes") == [
        ("Bo", "interrupted", 32, 36, 2),
        ("Ada", "interrupted", 13, 9, 2),
        ("Ada", "unfinished", 9, 17, 4),
    ]


def test_a_host_that_moves_its_agents_has_trips_too():
    sim = tf.Simulation(with_keys(cafes().agent("Ada", **hungry(8)), without=["movement"]))
    crowd = lab.track(sim, "trips")
    for tile in [(8, 2), (4, 2), (4, 0), (0, 2)]:
        sim.submit(tf.SetPositions(positions=[tile]))
        sim.step()
    assert listed(crowd, "trips", "outcome", "minutes", "tiles") == [("arrived", 3, 10.47)]


def test_a_packed_room_gives_few_contacts_for_each_and_says_so(caplog):
    builder = street().place("Hall", area=(0, 0, 1, 1))
    people = [{"names": [f"P{i}" for i in range(300)], "home": ["Hall"] * 300}]
    sim = tf.Simulation(with_keys(builder, populations=people, without=["conversation"]))
    crowd = lab.track(sim, "contacts", most_near=4)
    sim.step(3)
    pairs = listed(crowd, "contacts", "agent", "other")
    each = Counter(name for pair in pairs for name in pair)
    assert (len(each), min(each.values())) == (300, 4)
    assert max(each.values()) < 20
    assert caplog.text.count("most_near") == 1


def test_tracking_changes_nothing_and_ends_at_a_restore():
    builder = cafes(tiles_per_minute=2).agent("Ada", **hungry())
    sim, plain = start(builder), start(builder)
    saved, crowd = sim.to_bytes(), lab.track(sim)
    for each in (sim, plain):
        each.step(3)
    assert sim.digest() == plain.digest()
    before = list(lab.rows(crowd, "trips"))
    sim.restore(saved)
    sim.step(5)
    assert list(lab.rows(crowd, "trips")) == before
    assert sim.schedule.phases == plain.schedule.phases


def test_a_map_with_geography_gives_degrees_and_geojson(tmp_path, command):
    builder = cafes().agent("Ada", **hungry(15)).agent("Bo", **hungry(15))
    sim = tf.Simulation(with_keys(builder, map={"size": (41, 5), "geography": EARTH}))
    with sim.record(tmp_path / "run"):
        sim.step(10)
    shapes = {}
    for what in ("agents", *TABLES):
        assert command("export", "run", what, "--out", f"{what}.geojson")[0] == 0
        found = json.loads((tmp_path / f"{what}.geojson").read_bytes())
        assert (found["type"], found["attribution"]) == ("FeatureCollection", "© Mappers")
        assert len(found["features"]) == len(lab.frame(tmp_path / "run", what))
        shapes[what] = [feature["geometry"] for feature in found["features"]]
    # A tile is 2 m. At this latitude a degree is 55,261 m to the east, and 111,195 m to the south.
    street_, cafe = (
        pytest.approx([24.9 + east / 55_261, 60.2 - 5 / 111_195], abs=1e-6) for east in (31, 1)
    )
    assert shapes["trips"][0] == {"type": "LineString", "coordinates": [street_, cafe]}
    assert shapes["occupancy"] == [None, {"type": "Point", "coordinates": cafe}]
    assert shapes["agents"][0] == shapes["contacts"][0] == {"type": "Point", "coordinates": street_}


def test_what_makes_no_sense_is_refused(morning, tmp_path):
    sim, crowd, *_, path = morning
    for attempt, words in [
        (lambda: lab.export(path, "trips", tmp_path / "t.geojson"), "map.geography"),
        (lambda: lab.export(path, "events", tmp_path / "t.geojson"), "cannot be written"),
        (lambda: lab.rows(path, "contacts", near=-1), "near"),
        (lambda: lab.rows(path, "events", near=1), "Leave it out"),
        (lambda: lab.rows(crowd, "events"), "events"),
        (lambda: lab.track(sim, "trip"), "trips"),
    ]:
        assert words in refusal(attempt)
    assert not list(tmp_path.iterdir())
