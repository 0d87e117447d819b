"""Speeds, links and gates. The rules are in `systems/routing`."""

from townsfolk.components.activities import Action, Stage, in_stage
from townsfolk.components.agents import LINK_MARK, Route
from townsfolk.components.terrain import Landscape, TerrainEdits
from townsfolk.ecs import World
from townsfolk.ecs.arrays import spans
from townsfolk.ecs.renumbering import Restored
from townsfolk.inputs.terrain import SetGate, SetLink, SetPace, SetSpeed, apply_terrain_edits
from townsfolk.runtime.setup import Setup
from townsfolk.systems.action.movement import reroute
from townsfolk.systems.expressions.gates import open_gates
from townsfolk.systems.routing.travel import Travel


def with_terrain(setup: Setup) -> None:
    setup.world.provide(Travel(open_gates))
    setup.world.provide(TerrainEdits())
    for kind in (SetPace, SetSpeed, SetLink, SetGate):
        setup.input(kind)
    setup.on_restore(_restore)


def _restore(world: World, restored: Restored) -> None:
    problems = apply_terrain_edits(world)
    if any(vars(world[TerrainEdits]).values()):
        restored.lost += [f"a change of the terrain no longer fits: {each}" for each in problems]
    if world[Landscape].terrain:
        return
    # A scenario that was edited may have lost its links, and a plain map cannot follow one.
    route, walkers = world[Route], in_stage(world[Action], Stage.WALKING)
    moves = route.move[spans(route.start[walkers], route.size[walkers])]
    if (moves >= LINK_MARK).any():
        reroute(world)
