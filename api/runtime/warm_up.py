"""Paying beforehand for what a first use costs, by living through it all on a thinned-out copy."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module

import numpy as np

from townsfolk.components.activities import IDLE, Catalogue
from townsfolk.components.agents import Agent
from townsfolk.components.alliances import Causes
from townsfolk.ecs import Int32, TownsfolkError, World
from townsfolk.ecs.arrays import NO_ROWS
from townsfolk.ecs.clock import DAY, MINUTE
from townsfolk.ecs.native.ahead import compile_at_first_use
from townsfolk.ecs.native.threads import load_helper
from townsfolk.inputs.agents import AddAgent, Direct, SetMind, Tell
from townsfolk.inputs.conversations import StartConversation, StopConversations, Talk
from townsfolk.inputs.external_state import Inform
from townsfolk.inputs.news import AddStory, Announce
from townsfolk.inputs.space import SetPositions, SetTiles
from townsfolk.minds.model import ArchetypeMind, ModelMind
from townsfolk.runtime.attach_minds import minds_in_use
from townsfolk.runtime.dry_run import StandIn
from townsfolk.runtime.interface import SimulationLike
from townsfolk.runtime.messages import MessageStream
from townsfolk.systems.action.activity import release
from townsfolk.systems.action.needs import gain_from
from townsfolk.systems.alliances.membership import alliance_of, can_join
from townsfolk.systems.asking import ARCHETYPE, MODEL, Minds
from townsfolk.systems.dialogue.gossip import share_memory
from townsfolk.systems.dialogue.speak_question import no_turns
from townsfolk.systems.inputs import Input, apply_inputs
from townsfolk.systems.routing.travel import Travel, tiles_of
from townsfolk.views.agents import Agents
from townsfolk.views.intentions import intentions_in

#: So many neighbours are kept, and as many from all over the world.
KEPT, FEW_KEPT = 40, 8
LONG_TICK, LONGEST_TICK = 10 * MINUTE, 30 * MINUTE
#: How long a tick is, and how many there are: a day in all, of which an hour is lived closely.
PACES = ((MINUTE, 60), (LONG_TICK, 138))
DEFERRED, LINE = "deferred", "A rehearsal is under way."
#: What systems import only when they come to need it.
LATE_IMPORTS = ("scipy.ndimage", "scipy.spatial")


def warm_up(sim: SimulationLike, copy: Callable[[], SimulationLike], preflight: bool) -> None:
    """`copy` gives a copy of `sim`, to be used up."""
    for module in LATE_IMPORTS:
        import_module(module)
    compile_at_first_use(lambda: rehearse_day(copy()))
    rehearse_all(copy())
    for name in minds_in_use(sim.world) if preflight else ():
        mind = sim.world[Minds].others.get(name)
        if isinstance(model := mind.mind if isinstance(mind, ArchetypeMind) else mind, ModelMind):
            model.preflight()


def rehearse_day(twin: SimulationLike) -> None:
    """Call most kernels that a day under the rules needs. It is quick even as plain Python."""
    _thin_out(twin.world, FEW_KEPT)
    twin.world.clock.seconds_per_tick = LONGEST_TICK
    for _ in range(DAY // LONGEST_TICK):
        twin.step()


def rehearse_all(twin: SimulationLike) -> None:
    """Also call those that threads, models and a host's inputs need."""
    load_helper()
    world = twin.world
    at_once = ModelMind(StandIn(MODEL), tolerated_fallbacks=1)
    world[Minds].others = {
        MODEL: at_once,
        ARCHETYPE: ArchetypeMind(at_once),
        # With a deadline of a day, no warning says that a reply was late.
        DEFERRED: ModelMind(
            StandIn(DEFERRED), tolerated_fallbacks=1, deferred=True, deadline_minutes=DAY / MINUTE
        ),
    }
    kept = _thin_out(world, KEPT)
    stream = MessageStream(world, kept[:KEPT].tolist())
    for seconds, ticks in PACES:
        world.clock.seconds_per_tick = seconds
        for change in _sample_inputs(twin):
            # What this world has no use for, it will not do in earnest either.
            with suppress(TownsfolkError):
                twin.submit(change)
        for _ in range(ticks):
            twin.step()
            stream.latest()
            if "movement" in twin.scenario.without:
                twin.submit(SetPositions(positions=intentions_in(world).goals))
        stream.snapshot()
    _call_rare_kernels(world, talks="conversation" not in twin.scenario.without)


def _thin_out(world: World, few: int) -> Int32:
    """Keep a few agents, under the rules, and return them."""
    with world.editing():
        apply_inputs(world)
        entities = world[Agent].entities.copy()
        kept = np.union1d(entities[:few], entities[:: len(entities) // few + 1])
        world.despawn(np.setdiff1d(entities, kept))
        world[Agent].mind[:] = 0
    return kept


def _call_rare_kernels(world: World, talks: bool) -> None:
    """What a day among a few may never come to."""
    with world.editing():
        release(world, NO_ROWS)
        # For those who flee a danger.
        world[Travel].seconds_to(world, NO_ROWS, tiles_of(world, NO_ROWS))
        if talks:
            share_memory(world, no_turns())
        for number, cause in enumerate(world[Causes]):
            alliance_of(world, NO_ROWS, number)
            can_join(world, NO_ROWS, NO_ROWS, number)
            gain_from(world, NO_ROWS, cause.reward)


def _sample_inputs(twin: SimulationLike) -> Iterator[Input]:
    """What a host may do."""
    agents = list(Agents(twin.world))
    for agent, mind in zip(agents, [*twin.world[Minds].others] * 2, strict=False):
        yield SetMind(agents=agent.id, mind=mind)
    for agent in agents[-1:]:
        yield AddAgent(name=f"Understudy {twin.tick}", at=agent.position)
        yield Tell(agents=agent.id, text=LINE, place=agent.home)
        yield Direct(agent=agent.id, activity=twin.world[Catalogue].names[IDLE])
        yield Inform(states={agent.name: {"note": LINE}})
        yield Announce(text=LINE, at=agent.position)
        yield AddStory(id=f"rehearsal {twin.tick}", text=LINE, targets=agent.name)
        yield SetPositions(agents=[agent.id], positions=[agents[0].position])
        for blocked in (True, False):
            yield SetTiles(tiles=[agents[0].position], blocked=blocked)
        for place in agent.known_places[:1]:
            promise = [{"act": "promise", "place": place, "at": "12:00"}]
            yield Talk(player=agent.id, agent=agents[0].id, text=LINE, acts=promise, minutes=1)
    yield StopConversations()
    yield StartConversation(topic=LINE)
