"""The whole tick, in order. `features.py` adds talk, news and the rest to these phases."""

from townsfolk.components.activities import Action
from townsfolk.components.agents import Agent
from townsfolk.components.postponed import Postponed
from townsfolk.components.settings import Settings
from townsfolk.components.tally import WAITED, Tally
from townsfolk.ecs import Rows, World
from townsfolk.ecs.schedule import System
from townsfolk.systems import circumstances, terms
from townsfolk.systems.activity import Begun, Done, Effects, arrivals, endings, release
from townsfolk.systems.asking import Asked, answers
from townsfolk.systems.circumstances import Circumstances
from townsfolk.systems.decision import Considerations, TermRow, decision
from townsfolk.systems.glances import Glances
from townsfolk.systems.governance import governance
from townsfolk.systems.inputs import Inbox, InputKinds, inputs
from townsfolk.systems.knowledge import sightseeing
from townsfolk.systems.memory import collect_phrases
from townsfolk.systems.movement import Walked, movement, pathfinding
from townsfolk.systems.moves import Repertoire
from townsfolk.systems.needs import Metabolism, needs, urges
from townsfolk.systems.options import Latitude
from townsfolk.systems.perception import Seen, perception
from townsfolk.systems.planning import planning
from townsfolk.systems.rating import Rated, rating
from townsfolk.systems.reflection import reflection
from townsfolk.systems.retrieval import Recalled, retrieval
from townsfolk.systems.setting_out import Decided
from townsfolk.systems.setup import Setup
from townsfolk.systems.spots import Footing
from townsfolk.systems.tendency import Consequence, Sampled, tendency
from townsfolk.systems.weighing import stale_doubts


def census(world: World) -> None:
    tally, agents = world[Tally], len(world[Agent])
    tally.agent_ticks += agents
    tally.agent_seconds += agents * world.clock.seconds_per_tick


TICK: dict[str, list[System]] = {
    "inputs": [collect_phrases, inputs, governance],
    "story": [],
    "needs": [needs, urges, endings],
    "perception": [perception, sightseeing],
    "planning": [planning],
    "retrieval": [retrieval],
    "reflection": [rating, reflection],
    "decision": [decision],
    "meeting": [],
    "talk": [],
    "interaction": [answers],
    "movement": [pathfinding, movement, arrivals],
    "consequence": [tendency],
    "publish": [stale_doubts, census],
}


def departure(world: World, rows: Rows) -> None:
    """Those who leave free their places, and have waited since their last stage ended."""
    release(world, rows)
    world[Tally].seconds[WAITED] += (world.clock.seconds - world[Action].since[rows]).sum()
    # These hold rows, which are about to shift.
    world[Glances].clear_cache()
    for kind in (Seen, Recalled, Asked, Decided, Begun, Done, Walked, Sampled):
        world.events.retract(kind)


def daily_life(setup: Setup) -> None:
    """The extension that every world has."""
    world, settings = setup.world, setup.world[Settings]
    for resource in (
        Inbox(),
        Glances(),
        Footing(),
        Latitude(),
        Postponed(),
        Rated(),
        InputKinds(),
        Considerations(),
        Effects(),
        Consequence(),
        Repertoire(),
        Circumstances(),
        Metabolism.of(settings),
    ):
        world.provide(resource)
    for phase, systems in TICK.items():
        for system in systems:
            setup.system(phase, system)
    for row, name in enumerate(terms.BUILT_IN):
        setup.term(name, TermRow(terms.built_in_terms, row), getattr(settings.weights, name))
    for test in circumstances.BUILT_IN:
        setup.circumstance(test.__name__, test)
    world.on_remove(Agent, departure)
