"""Paying beforehand for what a first use costs, by living through it all on a thinned-out copy."""

from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np

from townsfolk.changes import AddAgent, Direct, SetMind, SetTiles, Tell
from townsfolk.components.activities import IDLE, Catalogue
from townsfolk.components.agents import Agent
from townsfolk.components.alliances import Causes
from townsfolk.conversations import StartConversation, StopConversations
from townsfolk.ecs import TownsfolkError, World
from townsfolk.ecs.arrays import NO_ROWS
from townsfolk.ecs.clock import MINUTE
from townsfolk.ecs.threads import load_helper
from townsfolk.hooks import Inform
from townsfolk.minding import minds_in_use
from townsfolk.minds.model import ArchetypeMind, ModelMind
from townsfolk.news import AddStory, Announce
from townsfolk.rehearsal import StandIn, understudy
from townsfolk.space import SetPositions
from townsfolk.streaming import Stream
from townsfolk.systems.activity import release
from townsfolk.systems.alliances import alliance_of, can_join
from townsfolk.systems.asking import ARCHETYPE, MODEL, Minds
from townsfolk.systems.inputs import Input, apply_inputs
from townsfolk.systems.temptation import gain_from

if TYPE_CHECKING:
    from townsfolk.simulation import Simulation

#: So many neighbours are kept, and as many from all over the world.
KEPT = 40
#: How long a tick is, and how many there are: a day in all, of which an hour is lived closely.
PACES = ((MINUTE, 60), (10 * MINUTE, 138))
DEFERRED, LINE = "deferred", "A rehearsal is under way."
#: What systems import only when they come to need it.
LATE_IMPORTS = ("scipy.ndimage", "scipy.spatial")


def warm_up(sim: "Simulation", preflight: bool) -> None:
    for module in LATE_IMPORTS:
        import_module(module)
    load_helper()
    _rehearse(understudy(sim))
    for name in minds_in_use(sim.world) if preflight else ():
        mind = sim.world[Minds].others.get(name)
        if isinstance(model := mind.mind if isinstance(mind, ArchetypeMind) else mind, ModelMind):
            model.preflight()


def _rehearse(twin: "Simulation") -> None:
    world = twin.world
    at_once = ModelMind(StandIn(MODEL), tolerated_fallbacks=1)
    world[Minds].others = {
        MODEL: at_once,
        ARCHETYPE: ArchetypeMind(at_once),
        DEFERRED: ModelMind(StandIn(DEFERRED), tolerated_fallbacks=1, deferred=True),
    }
    with world.editing():
        apply_inputs(world)
        entities = world[Agent].entities.copy()
        kept = np.union1d(entities[:KEPT], entities[:: len(entities) // KEPT + 1])
        world.despawn(np.setdiff1d(entities, kept))
        world[Agent].mind[:] = 0
    stream = Stream(world, kept[:KEPT].tolist())
    for seconds, ticks in PACES:
        world.clock.seconds_per_tick = seconds
        for change in _meddling(twin):
            # What this world has no use for, it will not do in earnest either.
            with suppress(TownsfolkError):
                twin.submit(change)
        for _ in range(ticks):
            twin.step()
            stream.latest()
            if "movement" in twin.scenario.without:
                twin.submit(SetPositions(positions=twin.intentions().goals))
        stream.snapshot()
    _rarities(world)


def _rarities(world: World) -> None:
    """What a day among a few may never come to."""
    with world.editing():
        release(world, NO_ROWS)
        for number, cause in enumerate(world[Causes]):
            alliance_of(world, NO_ROWS, number)
            can_join(world, NO_ROWS, NO_ROWS, number)
            gain_from(world, NO_ROWS, cause.reward)


def _meddling(twin: "Simulation") -> Iterator[Input]:
    """What a host may do."""
    agents = list(twin.agents)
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
    yield StopConversations()
    yield StartConversation(topic=LINE)
