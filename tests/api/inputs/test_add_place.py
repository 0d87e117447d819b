from scenes import EXACT, refusal, start, step_until, street

import townsfolk as tf

CAFE = {"address": "Cafe", "area": (30, 1, 3, 3), "activities": ["eat"]}


def town(*places):
    builder = street().activity("eat", minutes=30, restores={"hunger": 60}, below={"hunger": 50})
    for address, x in (*places, ("Shed", 0)):
        builder.place(address, area=(x, 0, 2, 2))
    builder.role("cook").agent("Ada", at=(15, 0), needs={"hunger": 30}, role="cook")
    return builder.agent("Bo", at=(10, 4), needs={"hunger": 30})


def edited(builder, **keys):
    return tf.Scenario.model_validate(builder.build().model_dump(exclude_unset=True) | keys)


def added(sim, **keys):
    sim.submit(tf.AddPlace(**CAFE | keys))
    sim.step()
    return sim


def test_those_who_know_of_it_go_there_for_a_need_that_nothing_restored_before():
    sim = added(start(town()), known_to="cook", capacity=1)
    assert [agent.known_places for agent in sim.agents] == [["Test:Cafe"], []]
    ada = sim.agent("Ada")
    step_until(sim, lambda: ada.needs["hunger"] > 50)
    assert (ada.activity, ada.place) == ("eat", "Test:Cafe")


def test_it_lives_as_the_same_place_of_a_scenario_does():
    rules = {"area": (30, 1, 3, 3), "hours": ("08:20", "12:00"), "appeal": 0.5, "roles": ["cook"]}
    table = {"tiles": [(32, 2)], "activities": ["eat"]}
    given = start(town().place("Cafe", **rules).place("Cafe:table", object=True, **table))
    later = start(town())
    later.submit(tf.AddPlace(address="Test:Cafe", objects=[{"name": "table", **table}], **rules))
    days = []
    for sim in (given, later):
        sim.step()
        sim.submit(tf.Tell(agents=["Ada", "Bo"], text="It is new.", place="Cafe"))
        sim.step(19)
        sim.submit(tf.SetPositions(positions=[(15, 0), (10, 4)]))
        sim.submit(tf.Direct(agent="Ada", activity="eat"))
        step_until(sim, lambda sim=sim: sim.agent("Ada").needs["hunger"] > 40)
        days.append((sim.tick, sim.agent("Ada").position, sim.agent("Ada").place))
        assert refusal(lambda sim=sim: sim.submit(tf.Direct(agent="Bo", activity="eat")))
    assert days[0] == days[1]


def test_whoever_stands_on_its_tiles_is_in_it_and_earlier_changes_of_places_stay():
    sim = start(town().place("West", area=(3, 2, 1, 1), activities=["eat"]))
    sim.submit(tf.Tell(agents="Ada", text="It is good.", place="West"))
    sim.submit(tf.SetPlace(address="West", roles=[]))
    sim.submit(tf.SetTickLength(minutes=0.001))
    added(sim, area=(9, 3, 3, 2), known_to="all")
    assert sim.agent("Bo").place == "Test:Cafe"
    assert refusal(lambda: sim.submit(tf.Direct(agent="Ada", activity="eat", place="West")))
    sim.submit(tf.SetPlace(address="Cafe", roles=["cook"]))
    sim.step()
    sim.submit(tf.Direct(agent="Ada", activity="eat", place="Cafe"))
    assert refusal(lambda: sim.submit(tf.Direct(agent="Bo", activity="eat", place="Cafe")))


def test_it_has_things_and_variables_and_expressions_know_it():
    scenario = edited(
        town(("Old cafe", 4)),
        things={"bun": {}},
        variables={"sign": {"per": "place", "initial": "off"}},
        triggers=[
            {
                "every_minutes": 1,
                "agents": "all",
                "when": "inside(agent, 'cafe')",
                "effects": [{"make": "bun"}],
            }
        ],
    )
    sim = tf.Simulation(scenario)
    counter = {"name": "counter", "tiles": [(30, 1)]}
    added(sim, holds={"bun": 5}, variables={"sign": "lit"}, objects=[counter], known_to="Ada")
    view = sim.place("Cafe:counter")
    assert (view.holds, view.variables) == ({"bun": 5}, {"sign": "lit"})
    assert sim.place("Shed").variables == {"sign": "off"}
    assert sim.summary()["things"]["bun"]["made"] == 5
    sim.submit(tf.Apply(effects={"make": "bun", "amount": 'places["Cafe"].bun'}, agents="Bo"))
    sim.step()
    assert sim.agent("Bo").holds == {"bun": 5}
    step_until(sim, lambda: sim.agent("Ada").holds)
    assert sim.agent("Ada").place.startswith("Test:Cafe")
    assert sim.fork().place("Cafe:counter").holds == {"bun": 5}


def test_with_no_tiles_it_takes_spare_wall_and_opens_it():
    rows = ["..#####", "..#####", "..#####"]
    builder = tf.WorldBuilder("Test", map={"rows": rows}, everyday=False).settings(**EXACT)
    sim = start(builder.agent("Ada", at=(0, 0)))
    for name in ("One", "Two"):
        sim.submit(tf.AddPlace(address=name))
    sim.step()
    for x, name in ((3, "One"), (5, "Two")):
        sim.submit(tf.SetPositions(positions=[(x, 1)]))
        sim.step()
        assert sim.agent("Ada").place == f"Test:{name}"
    assert "no spare wall" in refusal(lambda: sim.submit(tf.AddPlace(address="Three")))


def test_what_does_not_fit_is_refused_and_changes_nothing():
    sim = start(town())
    before = sim.digest()
    for keys, words in [
        ({"address": "shed"}, "already a place"),
        ({"address": "Test"}, "name of the world"),
        ({"address": "Shed:loft"}, "inside another"),
        ({"area": (1, 1, 3, 3)}, "(1, 1) is a tile of 'Shed'"),
        ({"area": (40, 0, 2, 1)}, "off the map"),
        ({"activities": ["eet"]}, "activities: "),
        ({"roles": ["cock"]}, "roles: "),
        ({"owner": "Cy"}, "owner: "),
        ({"holds": {"bun": 1}}, "holds: "),
        ({"known_to": "Cy"}, "Cy"),
        ({"speed": 2}, "speed"),
        ({"objects": [{"name": "pot", "tiles": [(5, 4)]}]}, "outside the new place"),
        ({"objects": [{"name": "pot", "tiles": [(30, 1)], "roles": "x"}]}, "objects[0].roles: "),
    ]:
        assert words in refusal(lambda keys=keys: sim.submit(tf.AddPlace(**CAFE | keys)))
    assert sim.digest() == before


def test_a_restore_brings_it_and_takes_it_away():
    sim = start(town())
    without = sim.to_bytes()
    added(sim, known_to="all").submit(tf.SetPlace(address="Cafe", roles=["cook"]))
    sim.step(3)
    saved, fresh = sim.to_bytes(), start(town())
    assert fresh.restore(saved).added == []
    for each in (sim, fresh):
        each.step(20)
    assert sim.digest() == fresh.digest()
    sim.restore(without)
    assert "Cafe" in refusal(lambda: sim.place("Cafe"))
    plain = start(town())
    for each in (sim, plain):
        each.step(5)
    assert sim.digest() == plain.digest()


def test_it_goes_into_an_edited_scenario_if_it_still_fits():
    saved = added(start(town()), known_to="Ada").to_bytes()
    wider = start(town(("Inn", 5)))
    assert wider.restore(saved).added == ["place 'Inn'"]
    assert wider.agent("Ada").destination == "Test:Cafe"
    taken = added(start(town(("Inn", 30))), address="Stall", area=(20, 0, 1, 1))
    before = taken.digest()
    assert "'Cafe' no longer fits" in refusal(lambda: taken.restore(saved))
    assert (taken.digest(), taken.place("Stall").address) == (before, "Test:Stall")
    taken.restore(saved, migrate=True)
    assert taken.agent("Ada").known_places == []


def test_a_run_replays_forks_and_resumes_with_it(tmp_path):
    sim = start(town())
    with sim.record(tmp_path / "run"):
        sim.step(2)
        added(sim, known_to="all").step(3)
    run = tf.Run(tmp_path / "run")
    assert run.replay().matches
    sim.step(2)
    for each in (run.fork(tmp_path / "fork", 1), run):
        with each.resume() as recording:
            recording.sim.step(sim.tick - recording.sim.tick)
        assert recording.sim.digest() == sim.digest()
