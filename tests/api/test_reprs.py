"""Nothing public prints pages, or an address in memory."""

import inspect
from contextlib import suppress
from importlib import import_module

import mesa
import numpy as np
import pytest
from IPython.lib.pretty import pretty
from public_names import MODULES, PLUMBING, is_ours

import townsfolk as tf
from townsfolk import lab
from townsfolk.adapters import mavis
from townsfolk.adapters.esper import TownsfolkProcessor
from townsfolk.adapters.mesa import Town
from townsfolk.adapters.pettingzoo import TextEnv, TownEnv
from townsfolk.llama import MemoryRetriever

LONGEST = 1100
#: Attributes that hold the engine's inner parts.
INNER = ("glossary", "briefing", "threads")
EXPERIMENT = {"world": "office", "seeds": 2, "ticks": 1, "metrics": [{"mean": "Needs.hunger"}]}


def reachable(roots, depth=3):
    """Our objects behind the public attributes of these, and the first in each list."""
    for path, thing in roots.items():
        if ours := is_ours(type(thing)) and not isinstance(thing, np.ndarray):
            yield path, thing
        inside = {}
        if isinstance(thing, dict | list | tuple) and thing:
            inside["[0]"] = next(iter(thing.values() if isinstance(thing, dict) else thing))
        for name in dir(thing) if ours else ():
            hidden = name.startswith(("_", "model_")) or name in PLUMBING.get(type(thing), ())
            if not hidden and name not in INNER:
                with suppress(AttributeError, tf.TownsfolkError):
                    inside[f".{name}"] = getattr(thing, name)
        if depth:
            yield from reachable({path + name: each for name, each in inside.items()}, depth - 1)


def unreadable(depth=3, **roots):
    shown = [
        (path, show(thing)) for path, thing in reachable(roots, depth) for show in (repr, pretty)
    ]
    assert shown
    return {path: text[:100] for path, text in shown if len(text) > LONGEST or " at 0x" in text}


def test_every_public_class_has_a_repr():
    modules = [import_module(f"townsfolk{name}".rstrip(".")) for name in MODULES]
    things = [getattr(module, name) for module in modules for name in module.__all__]
    kinds = [each for each in things if inspect.isclass(each) and is_ours(each)]
    bare = {
        kind.__name__
        for kind in kinds
        if kind.__repr__ is object.__repr__ and not getattr(kind, "_is_protocol", False)
    }
    assert bare == {"Resource"}  # It is only a base for a user's classes.


@pytest.mark.parametrize(
    ("world", "agents"), [("village", None), ("office", None), ("campus", None), ("town", 10_000)]
)
def test_a_simulation_and_its_views_are_short(world, agents):
    sim = tf.Simulation(tf.load(world, agents=agents))
    curves, crowd = sim.follow(), lab.track(sim, "trips")
    sim.submit(tf.Tell(agents=[agent.name for agent in sim.agents], text="It rains."))
    sim.step(6)
    for question in (turn := sim.turn()):
        assert unreadable(question=question, turn=turn) == {}
    views = {
        "agent": sim.agents[0],
        "place": sim.place(sim.agents[0].home),
        "needs": sim.world[tf.Needs],
        "query": sim.world.query(tf.Needs),
        "intentions": sim.intentions(),
        "talks": sim.conversations.active(),
        "events": sim.events(),
        "news": [sim.news(event.id) for event in sim.scenario.story],
        "channels": [*map(sim.channel, sim.scenario.channels)],
        "assemblies": [*map(sim.assembly, sim.scenario.assemblies)],
        "interview": sim.interview(sim.agents[0], "How are you?"),
        "restored": sim.restore(sim.snapshot()),
    }
    assert unreadable(sim=sim, curves=curves, crowd=crowd, **views) == {}
    assert len(str(sim.scenario)) < LONGEST


def test_minds_and_their_answers_are_short():
    mind = tf.TextMind(lambda prompt: {"answer": True, "reason": "Why not?"}, name="agreeable")
    survey = tf.Simulation(tf.load("campus")).survey("Is it warm?", mind=mind)
    minds = [mind, tf.ModelMind("small"), tf.ArchetypeMind(mind), tf.minds.RuleMind()]
    others = [tf.Hooks(on_step=lambda *_: None), tf.Choice(np.zeros(900, int)), tf.WorldBuilder()]
    assert unreadable(survey=survey, **{type(each).__name__: each for each in minds + others}) == {}
    assert "96 answers" in repr(survey)
    assert "'agreeable'" in repr(mind)


def test_runs_and_results_are_short(tmp_path):
    sim = tf.Simulation(tf.load("village"))
    with sim.record(tmp_path / "run") as recording:
        sim.step(3)
    run = tf.Run(tmp_path / "run")
    buyer = {"name": "Bea", "utility_class": "BuyerAgent", "strategy": {"max_price": 100}}
    seller = {"name": "Sam", "utility_class": "SellerAgent", "strategy": {"target_price": 90}}
    results = {
        "replay": run.replay(),
        "why": run.why("Ada Finch", 2),
        "comparison": lab.compare(run, run),
        "sweep": lab.sweep(EXPERIMENT | {"arms": {"usual": {}, "same": {}}}),
        "negotiation": lab.negotiate({"agents": [buyer, seller]}, episodes=30),
        "evaluation": lab.evaluate("rules", tasks="haggle", seeds=1),
    }
    assert unreadable(recording=recording, run=run, **results) == {}


def test_a_repr_says_what_it_is():
    sim = tf.Simulation(tf.load("village"), seed=7)
    sim.step(5)
    assert repr(sim) == "<Simulation: 'Millbrook', 25 agents, tick 5, Mon 08:05, seed 7>"
    assert "'Ada Finch'" in repr(sim.agents)
    assert "22 more" in repr(sim.agents)
    assert repr(tf.RemoveAgent(agent="Ada Finch")) == "RemoveAgent(agent='Ada Finch')"


def test_a_sweep_tells_apart_captured_values_whose_reprs_are_equal(tmp_path):
    def sweep_with(last):
        change = tf.Tell(agents=[*["Ada"] * 99, last], text="Hello.")

        def letters(sim):
            return len(change.agents[-1])

        return lab.sweep(EXPERIMENT, tmp_path / "sweep", metrics=[letters])

    assert [sweep_with(name).reused for name in ("Bo", "Bo", "Cyril")] == [0, 2, 0]


def test_adapters_are_short():
    sim = tf.Simulation(tf.load("office"))
    town, names = Town(mesa.Model(), sim), [sim.agents[0].name]
    adapters = [
        *(town, town.residents[sim.agents[0].id], TownsfolkProcessor(sim)),
        *(TownEnv(sim.scenario, names), TextEnv(sim.scenario, names)),
        *(MemoryRetriever(sim.agents[0]), mavis.Simulator(), mavis.Timer(), mavis.Governance()),
        *(mavis.Plugin(), mavis.PluginManager([object()])),
    ]
    assert unreadable(0, **{type(each).__name__: each for each in adapters}) == {}
