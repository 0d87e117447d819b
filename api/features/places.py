"""Places that are added in mid-run. The rules are in `worlds/spawn/places.py`."""

from townsfolk.ecs import World
from townsfolk.ecs.renumbering import Restored
from townsfolk.ecs.restoring import LoadHooks
from townsfolk.inputs.places import AddPlace
from townsfolk.runtime.setup import Setup
from townsfolk.saves.map import WALLS
from townsfolk.worlds.spawn.places import AddedPlaces, open_added_tiles, rebuild_places


def with_added_places(setup: Setup) -> None:
    setup.input(AddPlace)
    setup.world.provide(AddedPlaces())
    setup.world[LoadHooks].append(rebuild_places)
    setup.on_restore(_open_again)


def _open_again(world: World, restored: Restored) -> None:
    """A restore onto an edited map takes the scenario's walls, which lack what was opened."""
    if restored.changed(WALLS):
        open_added_tiles(world)
