"""Building a world from a scenario's people, its features and the caller's own parts."""

from collections.abc import Callable, Mapping

from townsfolk.components.activities import Action, Catalogue
from townsfolk.components.agents import Agent
from townsfolk.ecs import Problem, Rows, TownsfolkError, World
from townsfolk.ecs.errors import suggest
from townsfolk.ecs.restoring import LoadHooks, RestoreHooks
from townsfolk.features import FEATURES, MECHANISMS
from townsfolk.features.daily_life import daily_life
from townsfolk.features.remote_embedding import remote_embedding
from townsfolk.inputs.agents import SetMind
from townsfolk.minds.embedding import Journalled, PhraseVectors
from townsfolk.runtime.attach_minds import attach_minds, journalled
from townsfolk.runtime.invariants import add_invariants, require_name_tables
from townsfolk.runtime.setup import ReadyHooks, SectionsRead, Setup
from townsfolk.runtime.user_code import UserCode, name_of
from townsfolk.saves.core import with_name_tables
from townsfolk.saves.restoring import SNAPSHOT_MIGRATIONS
from townsfolk.systems.cognition.estimates import estimator, text_scorer
from townsfolk.systems.cognition.tendency import Alignment, Feedback
from townsfolk.systems.conditions import ConditionTypes
from townsfolk.views.agents import AgentView
from townsfolk.views.event_readers import EventKinds
from townsfolk.views.summary import Figures
from townsfolk.worlds.compile.scenario import CompiledScenario
from townsfolk.worlds.schema.scenario import Scenario
from townsfolk.worlds.spawn.create_world import create_world


def build_world(
    setup: Setup, scenario: Scenario, prepared: CompiledScenario, parts: UserCode, mind: str | None
) -> None:
    """`mind` names one that thinks for everybody."""
    world = setup.world
    create_world(world, prepared)
    attach_minds(world, scenario, parts["minds"])
    embedder = journalled(parts["embedder"], world)
    world.provide(PhraseVectors(prepared.phrases, embedder))
    estimate = estimator(prepared.catalogue, embedder, by_spelling="meaning" in scenario.without)
    world.provide(Alignment(world, estimate, text_scorer(embedder), parts["alignment"]))
    for registry in (
        EventKinds(),
        LoadHooks(),
        RestoreHooks(),
        SectionsRead(),
        ReadyHooks(),
        Figures(),
        SNAPSHOT_MIGRATIONS,
    ):
        world.provide(registry)
    with world.editing():
        for feature in (with_name_tables, daily_life, *FEATURES.values(), *MECHANISMS):
            feature(setup)
        add_invariants(world)
        if consequence := parts["consequence"]:
            setup.feedback(_one_by_one(consequence))
        for extension in parts["extensions"]:
            with world.checking(f"the extension {name_of(extension)!r}"):
                extension(setup)
        if isinstance(embedder, Journalled):
            remote_embedding(setup, embedder)
        for hook in world[ReadyHooks]:
            hook(world)
        if mind is not None:
            SetMind(mind=mind, newcomers=True).apply(world)
    require_name_tables(world)
    _require_sections_read(scenario, world[SectionsRead])
    for field, condition in scenario.conditions().items():
        world[ConditionTypes].require(condition.type, field)


def _require_sections_read(scenario: Scenario, read: set[str]) -> None:
    for name in scenario.extensions.keys() - read:
        mend = (
            suggest(name, read) or "Pass it in: on the command line, with --with module:function."
        )
        message, file = "no extension reads this section", scenario.origin.file
        raise TownsfolkError(Problem(message, f"extensions.{name}", file=file, mend=mend))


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
