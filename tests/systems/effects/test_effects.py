import pytest
from minded import exchanges_of, mind_at, prompt_of, serving
from scenes import refusal, start, step_until
from shop import applied, errors_of, shop

import townsfolk as tf


def texts(agent):
    return [memory.text for memory in agent.memories]


def test_each_effect_sees_what_the_one_before_left():
    sim = applied(
        start(shop()),
        {"move": "coin", "amount": 9.9, "to": "target"},
        {"set": "agent.debt", "value": "9 - amount"},
        {"add": "world.price", "value": "target.coin"},
        {"set": "agent.mood", "value": -0.7},
        {"feeling": -20, "from": "target", "to": "agent", "when": "agent.debt > 0"},
        {
            "remember": "{agent} still owes {target} {agent.debt} at {place}. {{ok}}",
            "who": "target",
        },
        agents="Ada",
        target="Bo",
    )
    ada, bo = sim.agents
    assert (ada.variables, sim.variables) == ({"debt": 4}, {"price": 12})
    assert (10 * ada.mood.value, bo.feeling_toward("Ada")) == pytest.approx((-7, -20), abs=0.5)
    assert "Ada still owes Bo 4 at Shop (counter). {ok}" in texts(bo)


def test_news_witnesses_sending_and_leaving():
    sim = start(shop("Ada", "Bo", "Cy").agent("Far", at=(40, 2)))
    sim.step()
    fined = {"news": "{agent} was caught."}
    applied(
        sim,
        fined,
        {"feeling": -9, "each": "witnesses"},
        {"send": "agent", "to": "Yard"},
        agents="Ada",
    )
    assert ["Ada was caught." in texts(agent) for agent in sim.agents] == [True, True, True, False]
    assert sim.agent("Cy").feeling_toward("Ada") < -8
    step_until(sim, lambda: sim.agent("Ada").place == "Test:Yard", 15)
    applied(sim, {"leave": "place"}, places="Yard").step()
    assert [agent.name for agent in sim.agents] == ["Bo", "Cy", "Far"]


def working(**rule):
    builder = shop().activity("work", minutes=30, score=3, **rule)
    return builder.place("Shop:counter", activities=["work"])


def test_a_closed_place_is_left_until_it_is_opened():
    (sim := start(working())).step(2)
    assert applied(sim, {"close": "Shop"}).agent("Ada").activity != "work"
    applied(sim, {"open": "Shop"}, {"interrupt": "world"}).step()
    assert sim.agent("Ada").activity == "work"


def test_effects_are_for_what_is_completed_and_costs_for_what_is_begun():
    sim = start(working(costs={"coin": 2}, effects={"make": "bread", "amount": "6 * hours"}))
    sim.step(10)
    assert sim.agent("Bo").holds == {"coin": 3}
    sim.submit(tf.Interrupt(agents="Bo"))
    sim.step(22)
    assert [agent.holds for agent in sim.agents] == [{"coin": 1, "bread": 3}, {"coin": 1}]
    sim.step(40)
    assert [agent.holds["bread"] for agent in sim.agents] == [6, 3]
    assert sim.agent("Ada").activity == "idle"


def test_when_is_checked_again_as_it_begins():
    builder = working(when="world.price < 3").agent("Cy", role="customer", at=(30, 2))
    (sim := start(builder)).step()
    assert sim.agent("Cy").destination == "Test:Shop:counter"
    applied(sim, {"set": "world.price", "value": 3}).step(8)
    assert "I had to give up on work at Shop (counter)." in texts(sim.agent("Cy"))


def test_one_who_waits_for_room_pays_only_when_it_begins():
    sim = start(
        working(costs={"coin": 5}).place("Shop:counter", capacity=1).settings(patience_minutes=99)
    )
    sim.step(5)
    assert sorted(agent.holds["coin"] for agent in sim.agents) == [0, 5]
    sim.step(30)
    assert [agent.holds for agent in sim.agents] == [{}, {}]


def buying():
    amount = {"most": "place.bread / 2", "usual": 1, "question": "How many loaves?"}
    take = {"move": "bread", "amount": "amount", "from": "place", "to": "agent"}
    return working(amount=amount, effects=take, when="agent.bread == 0")


def test_the_mind_says_how_much(tmp_path):
    class Greedy:
        def answer(self, question):
            return tf.Amounts(question.most) if isinstance(question, tf.HowMuch) else None

    sim = start(buying(), minds={"greedy": Greedy()})
    with sim.record(tmp_path / "run"):
        sim.submit(tf.SetMind(agents="Bo", mind="greedy"))
        sim.step(33)
    assert [agent.holds["bread"] for agent in sim.agents] == [1, 5]
    run = tf.Run(tmp_path / "run")
    assert run.replay().matches
    assert [answer.values for answer in run.why("Bo").answers] == [{"amount": 5}]
    assert run.why("Bo").holds == {"coin": 5, "bread": 5}
    assert [row["amount"] for row in tf.lab.rows(run, "transfers")] == [1, 5]


@pytest.mark.parametrize("deferred", [False, True])
def test_a_model_is_asked_how_much(deferred):
    with serving() as server:
        server.reply = lambda request: (
            '{"reason": "r", "amount": 4}' if "loaves?" in str(request) else None
        )
        sim = start(buying(), mind=mind_at(server, deferred=deferred))
        sim.submit(tf.Direct(agent="Ada", activity="work"))
        passed = exchanges_of(sim, 1)
        while not (asked := [each for each in passed if each.question == "HowMuch"]):
            sim.submit(tf.SetTickLength(minutes=0.0001))
            passed += exchanges_of(sim, 1)
        sim.submit(tf.SetTickLength(minutes=1))
        sim.step(32)
    assert sim.agent("Ada").holds["bread"] == 4
    assert all(
        part in prompt_of(asked[0]) for part in ("0 to 5", "You have: 5 coins.", "10 loaves")
    )


def test_story_events_and_conditions_use_the_same_words():
    builder = shop().story(
        "rich",
        "Bo is rich.",
        condition="agents['Bo'].coin > 5",
        place="Shop",
        effects=[{"make": "bread", "each": "witnesses"}, {"add": "world.price"}],
    )
    (sim := start(builder)).step(3)
    assert sim.variables == {"price": 2}
    applied(sim, {"make": "coin"}, agents="Bo")
    assert (sim.variables, sim.agent("Ada").holds["bread"]) == ({"price": 3}, 1)
    sim.submit(
        tf.AddStory(id="tax", text="A tax.", about="Bo", at="08:10", effects={"use": "coin"})
    )
    sim.step()
    (twin := sim.fork()).step(10)
    assert twin.agent("Bo").holds["coin"] == 5


def test_a_step_of_a_process_has_effects():
    step = {
        "name": "count",
        "by": "Ada",
        "place": "Shop",
        "minutes": 2,
        "effects": {"make": "coin"},
    }
    builder = shop().process("audit", steps=[step], arrivals=[{"at": "08:00", "count": 2}])
    (sim := start(builder.trigger(on={"step": "count"}, effects={"add": "world.price"}))).step(40)
    assert (sim.agent("Ada").holds, sim.variables) == ({"coin": 7}, {"price": 4})


def test_items_are_things():
    outcome = {"gains": ["key", "coin"], "target_loses": "coin"}
    sim = start(shop().attempt("rob", difficulty=1, per_hour=0, target="all", success=outcome))
    sim.submit(tf.Attempt(agent="Ada", description="rob", target="Bo"))
    sim.step()
    assert [agent.holds for agent in sim.agents] == [{"key": 1, "coin": 5}, {}]
    assert sim.snapshot()["Chancer.items"].tolist() == [3, 0]


@pytest.mark.parametrize(
    ("effect", "message"),
    [
        (
            {"mvoe": "coin"},
            "effects[0]: there is no effect 'mvoe', so an extension must add it. Did you",
        ),
        ({"move": "coin"}, "effects[0].to: this is required"),
        ({"move": "coin", "to": "Shpo"}, "Did you mean 'Shop'"),
        ({"make": "coins"}, "effects[0].make: there is no thing 'coins'"),
        ({"make": "coin", "amout": 2}, "Did you mean 'amount'"),
        ({"set": "agent.coin", "value": 1}, "Use make, use or move"),
        ({"set": "agent.debt", "value": "'big'"}, "where a number is needed"),
        ({"set": "agent.role", "value": "'customer'"}, "cannot be changed"),
        ({"remember": "{agent.__class__}"}, "has no '__class__'"),
        ({"close": "agent"}, "this takes the place"),
    ],
)
def test_a_wrong_effect_is_named(effect, message):
    assert message in errors_of(working(effects=effect))
    assert message in refusal(lambda: start(shop()).submit(tf.Apply(agents="Ada", effects=effect)))


def test_any_label_is_written_and_stored_as_its_text():
    builder = shop().variable("last", initial="").variable("rank", labels=["none", "boss"])
    builder.population(names=["Cy"], at=(1, 1), role="customer", attributes={"town": ["Ely"]})
    words = "{agent.name}, {agent.town}, {agent.activity}, {weekday}, {'hi' if hour > 1 else 'lo'}"
    sets = [
        {"set": "world.last", "value": "agent.name"},
        {"set": "world.rank", "value": "agent.role"},
    ]
    sim = applied(start(builder), {"remember": words}, *sets, agents="Cy").fork()
    assert "Cy, Ely, idle, monday, hi" in texts(sim.agent("Cy"))
    assert sim.variables == {"price": 2, "last": "Cy", "rank": "none"}
    assert tf.toolkit.evaluate(sim.world, "agent.role", [0]).tolist() == ["customer"]


def test_nobody_can_pay_a_price_that_is_no_number():
    (sim := start(working(costs={"coin": "1 / agent.debt"}))).step(3)
    assert sim.agent("Ada").activity == "idle"


def test_an_effect_of_everybody_on_everybody_is_refused_in_a_crowd():
    sim = start(shop().settings(memory_capacity=1).population(count=1500, at=(1, 1)))
    assert "Run it once" in refusal(lambda: applied(sim, {"interrupt": "world"}, agents="all"))


def test_talk_begins_one_conversation_for_each_who_is_free():
    sim = start(shop("Ada", "Bo", "Cy").agent("Far", at=(40, 2)).settings(approaches_per_hour=0))
    applied(sim, {"talk": "agent", "to": "Far", "topic": "the well"}, agents="all").step()
    [talk] = sim.conversations.active()
    assert (talk.topic, talk.agents[1], talk.lines[0][0]) == ("the well", "Far", talk.agents[0])
    applied(sim, {"talk": "agent", "to": "Far"}, agents="all")
    assert len(sim.conversations.active()) == 1
