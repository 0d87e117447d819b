"""Small worlds in which one thing happens, and ways of watching them."""

import townsfolk as tf

EXACT = {"temperature": 0.001, "duration_spread": 0, "plan_looseness_minutes": 0}


def street(**settings):
    """Open ground, 41 by 5, with no standard activities and next to no luck in a choice."""
    return tf.WorldBuilder("Test", size=(41, 5), everyday=False).settings(**EXACT | settings)


def cafes(rules=None, **settings):
    """A cafe at each end of the street. `rules` are those of West; x = 20 is halfway."""
    return (
        street(**settings)
        .activity("eat", minutes=30, restores={"hunger": 60}, below={"hunger": 50})
        .place("West", area=(0, 2, 1, 1), activities=["eat"], **rules or {})
        .place("East", area=(40, 2, 1, 1), activities=["eat"])
    )


def hungry(x=15, **keys):
    """The keys of an agent who wants a meal and knows both cafes."""
    return {"at": (x, 2), "needs": {"hunger": 30}, "knows": ["West", "East"]} | keys


def start(builder, **keys):
    return tf.Simulation(builder.build(), **keys)


def step_until(sim, happened, ticks=300):
    """Step until something holds, and return the tick at which it does."""
    for _ in range(ticks):
        sim.step()
        if happened():
            return sim.tick
    raise AssertionError(f"it did not happen in {ticks} ticks")


def first_choice(builder, name="Ada"):
    sim = start(builder)
    sim.step()
    return sim.agent(name).destination


def refusal(attempt):
    """The message with which a call is refused."""
    try:
        attempt()
    except tf.TownsfolkError as error:
        return str(error)
    raise AssertionError("it was accepted")
