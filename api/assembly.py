"""Fitting a world out: with a scenario's people, its features and the caller's own parts."""

from collections.abc import Callable, Mapping

from townsfolk import changes, space, tuning
from townsfolk.components.activities import Action, Catalogue, Occupancy
from townsfolk.components.agents import Agent
from townsfolk.components.space import Grid
from townsfolk.components.tally import Tally
from townsfolk.components.tendency import Goals
from townsfolk.ecs import Rows, Snapshot, TownsfolkError, World, restore
from townsfolk.inputs import INPUTS
from townsfolk.minding import journalled, seat_minds
from townsfolk.minds.embedding import Journalled, PhraseVectors
from townsfolk.parts import Parts
from townsfolk.systems.circumstances import Circumstances
from townsfolk.systems.embedding import remote_embedding
from townsfolk.systems.features import FEATURES, without_movement
from townsfolk.systems.setup import Setup
from townsfolk.systems.tendency import Alignment, Feedback, declared_or_cosine
from townsfolk.systems.tick import daily_life
from townsfolk.views import AgentView
from townsfolk.worlds.founding import found
from townsfolk.worlds.prepare import Prepared
from townsfolk.worlds.schema import Scenario


def assemble(
    setup: Setup, scenario: Scenario, prepared: Prepared, parts: Parts, mind: str | None
) -> None:
    """`mind` names one that thinks for everybody."""
    world = setup.world
    found(world, prepared)
    embedder = journalled(parts["embedder"], seat_minds(world, scenario, parts["minds"]).journal)
    world.provide(PhraseVectors(prepared.phrases, embedder))
    scorer = parts["alignment"] or declared_or_cosine(prepared.catalogue, embedder)
    world.provide(Alignment(prepared.catalogue, world[Goals], scorer))
    with world.editing():
        daily_life(setup)
        for name, feature in FEATURES.items():
            if name not in scenario.without:
                feature(setup)
        if "movement" in scenario.without:
            without_movement(setup)
        world.provide(tuning.Tuning())
        world.provide(space.Refits())
        for kind in INPUTS:
            setup.input(kind)
        if consequence := parts["consequence"]:
            setup.feedback(_one_by_one(consequence))
        for extension in parts["extensions"]:
            extension(setup)
        if isinstance(embedder, Journalled):
            remote_embedding(setup)
        if mind is not None:
            changes.SetMind(mind=mind).apply(world)
    for field, condition in scenario.conditions().items():
        world[Circumstances].require(condition.type, field)


def bring_back(world: World, saved: Snapshot) -> None:
    """Restore a snapshot, and what is worked out from the settings and places that it holds."""
    # Kernels do not check bounds, so another world's tiles and numbers must not reach them.
    sized = {
        "Grid.blocked": world[Grid].blocked,
        "Occupancy.users": world[Occupancy].users,
        "Tally.begun": world[Tally].begun,
    }
    if any(saved.get(name, own).shape != own.shape for name, own in sized.items()):
        raise TownsfolkError("this snapshot is of another map, or other places or activities")
    restore(world, saved)
    tuning.retune(world)
    space.refit(world)


def _one_by_one(consequence: Callable[[AgentView, str], Mapping[str, float]]) -> Feedback:
    def feedback(world: World, rows: Rows) -> dict[str, list[float]]:
        names, pairs = (
            world[Catalogue].names,
            zip(world[Agent].entities[rows], world[Action].activity[rows], strict=True),
        )
        each = [
            consequence(AgentView(world, int(entity)), names[activity])
            for entity, activity in pairs
        ]
        goals = dict.fromkeys(goal for given in each for goal in given)
        return {goal: [given.get(goal, 0.0) for given in each] for goal in goals}

    return feedback
