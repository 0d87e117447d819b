import pytest
from scenes import cafes, hungry, refusal, start

import townsfolk as tf


@pytest.fixture
def sim():
    return start(cafes(bandwidth=0).role("cook").agent("Ada", **hungry()).agent("Bo", at=(30, 0)))


def test_tell_gives_a_memory_and_its_place_at_the_next_tick(sim):
    sim.submit(tf.Tell(agents=["Bo", 1], text="Ada eats {here}.", about="Ada", place="west"))
    bo = sim.agent("Bo")
    assert bo.memories == []
    sim.step()
    [told] = [memory for memory in bo.memories if memory.text == "Ada eats {here}."]
    assert (told.about, told.place, bo.known_places) == ("Ada", "Test:West", ["Test:West"])


def test_agents_can_be_given_as_a_column_of_ids(sim):
    sim.submit(tf.Intervene(agents=sim.world[tf.Agent].entities, constraints={"thrift": 1}))
    sim.submit(tf.RemoveAgent(agent=sim.world[tf.Agent].entities[0]))
    sim.step()
    assert [agent.constraints for agent in sim.agents] == [{"thrift": 1}]


def test_direct_overrides_what_an_agent_was_doing(sim):
    sim.step(5)
    sim.submit(tf.Direct(agent="Ada", activity="eat", place="East"))
    sim.step(6)
    assert (sim.agent("Ada").activity, sim.agent("Ada").place) == ("eat", "Test:East")


def test_the_length_of_a_tick_can_change(sim):
    sim.step()
    sim.submit(tf.SetTickLength(minutes=10))
    sim.step(2)
    assert f"{sim.now:%H:%M}" == "08:21"


def test_a_newcomer_lives_like_the_others(sim):
    sim.step(3)
    lunch = {"at": "12:00", "activity": "eat"}
    keys = hungry(35, role="cook", goals={"art": 2}, persona={"age": 30.0}, routine=[lunch])
    sim.submit(tf.AddAgent(name="Cy", **keys))
    sim.step(2)
    cy = sim.agent("Cy")
    assert (cy.role, cy.persona.age, cy.tendency, cy.activity) == ("cook", "30", {"art": 1}, "eat")


def test_somebody_who_leaves_is_remembered_and_their_view_goes_stale(sim):
    ada, bo = sim.agents
    sim.submit(tf.Tell(agents="Bo", text="Farewell.", about="Ada"))
    sim.submit(tf.RemoveAgent(agent="Ada"))
    sim.step()
    assert (list(sim.agents), bo.position, bo.memories[0].about) == ([bo], (30, 0), "Ada")
    with pytest.raises(tf.StaleEntityError, match="Ada has left"):
        _ = ada.position
    sim.submit(tf.AddAgent(name="Ada", at=(0, 0)))
    sim.step()
    assert sim.agent("Ada").id != ada.id


def test_an_input_overtaken_by_another_is_logged_as_refused(sim):
    sim.submit(tf.RemoveAgent(agent="Ada"))
    sim.submit(tf.RemoveAgent(agent="Bo"))
    sim.submit(tf.Tell(agents="Ada", text="Too late."))
    sim.step(3)
    assert [logged.refused for logged in sim.inputs] == ["", "", "Ada has left the world"]
    assert sim.summary()["agents"] == 0


@pytest.mark.parametrize(
    ("kind", "fields", "message"),
    [
        (tf.Tell, {"agents": "Adda", "text": "x"}, "Did you mean 'Ada'"),
        (tf.Tell, {"agents": "Ada", "text": "x", "place": "Wes"}, "Did you mean 'West'"),
        (tf.Tell, {"agents": "Ada", "txt": "x"}, "Did you mean 'text'"),
        (tf.Intervene, {"agents": "Ada", "constraints": {"a": -1}}, "constraints.a"),
        (tf.SetMind, {"agents": [], "mind": "m"}, "SetMind.agents"),
        (tf.Direct, {"agent": "Ada", "activity": "eet"}, "Did you mean 'eat'"),
        (tf.Direct, {"agent": "Bo", "activity": "eat"}, "no way"),
        (tf.SetTickLength, {"minutes": 0}, "SetTickLength.minutes"),
        (tf.AddAgent, {"name": "Bo", "at": (0, 0)}, "already an agent"),
        (tf.AddAgent, {"name": "Cy", "at": (50, 0)}, "off the map"),
        (tf.RemoveAgent, {"agent": 99}, "nobody here has the number 99"),
    ],
)
def test_a_bad_input_is_refused_at_once_and_changes_nothing(sim, kind, fields, message):
    before = sim.digest()
    assert message in refusal(lambda: sim.submit(kind(**fields)))
    assert sim.digest() == before


def test_a_first_name_will_do_if_only_one_agent_has_it():
    builder = tf.WorldBuilder(size=(3, 1))
    for x, name in enumerate(("Ada Finch", "Bo Finch", "Bo Marsh")):
        builder.agent(name, at=(x, 0))
    sim = tf.Simulation(builder.build())
    assert sim.agent(" ada").name == "Ada Finch"
    assert sim.scenario.only(["Ada"]).cast == ["Ada Finch"]
    with pytest.raises(tf.TownsfolkError, match="no agent 'Bo'"):
        sim.agent("Bo")
