"""Compiling a scenario into the tables of a world, and reporting every error."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from townsfolk.components.activities import Catalogue
from townsfolk.components.needs import need_bits, per_need
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import Atlas
from townsfolk.components.space import Grid
from townsfolk.components.terrain import Landscape
from townsfolk.components.things import MOST_UNITS
from townsfolk.components.validation import validate
from townsfolk.components.wording import Wording
from townsfolk.ecs import NONE, Bool, TownsfolkError
from townsfolk.systems.space.standing_tiles import standing_tiles
from townsfolk.worlds import limits
from townsfolk.worlds.compile.activities import activities_of, build_catalogue
from townsfolk.worlds.compile.cohorts import Cohort, CohortBuilder
from townsfolk.worlds.compile.households import assign_households, reserve_for_staff
from townsfolk.worlds.compile.layout import lay_out, role_numbers
from townsfolk.worlds.compile.names import NameResolver
from townsfolk.worlds.compile.processes import processes_of, step_activities, with_step_offers
from townsfolk.worlds.compile.public_life import assemblies_of, channels_of, claims_of, topics_of
from townsfolk.worlds.compile.rules import (
    Uncompiled,
    activity_rules,
    effects_of_steps,
    story_rules,
    triggers_of,
    vocabulary_of,
)
from townsfolk.worlds.compile.society import (
    attempts_of,
    attitudes_of,
    causes_of,
    check_relationships,
)
from townsfolk.worlds.compile.stalls import stalls_of
from townsfolk.worlds.compile.story import interventions_of, story_of
from townsfolk.worlds.compile.terrain import TerrainSpecs, check_terrain, terrain_of
from townsfolk.worlds.compile.things import quantities_of
from townsfolk.worlds.library import wording_in
from townsfolk.worlds.report import MOST_PER_COLUMN, Report
from townsfolk.worlds.schema.scenario import Scenario


@dataclass(frozen=True)
class CompiledScenario:
    """A scenario with its names resolved and its tables built."""

    scenario: Scenario
    grid: Grid
    atlas: Atlas
    catalogue: Catalogue
    phrases: Phrases
    wording: Wording
    cohorts: list[Cohort]
    #: For each place: the field that gave it, and whether anybody can get there.
    place_fields: list[str]
    reachable: Bool
    #: One bit for each need that something restores. The others are held steady.
    restorable: int
    names: NameResolver
    #: The resources that features read.
    tables: tuple[object, ...]


def compile_scenario(scenario: Scenario, report: Report) -> CompiledScenario:
    """Compile a scenario. The result can run only if the report holds no errors."""
    wording = Wording.model_validate(wording_in(scenario.language, {}))
    with report.catching("wording"):
        given = wording_in(scenario.language, scenario.wording)
        wording = validate(Wording, given, field="wording")
    phrases, activities = Phrases(), activities_of(scenario) | step_activities(scenario)
    catalogue = build_catalogue(activities, wording, phrases)
    for template in wording.templates():
        phrases.template(template)
    phrases.pin()

    layout = lay_out(scenario, activities, report)
    grid, people = Grid(layout.blocked), Counter(scenario.agent_names())
    names = NameResolver(layout.atlas, catalogue, role_numbers(scenario), people, report)
    processes = processes_of(scenario, names)
    names.atlas = atlas = (
        with_step_offers(layout.atlas, processes) if processes.steps else layout.atlas
    )
    names.quantities = quantities_of(scenario, names)
    attempts = attempts_of(scenario, activities, wording, names)
    ways = TerrainSpecs(scenario.map, layout.speeds, scenario.links, scenario.gates)
    check_terrain(ways, grid.blocked, names)
    terrain = terrain_of(ways, grid.blocked, names)
    grid.join(terrain.links if terrain else None)
    tables = (
        Landscape(terrain, layout.speeds),
        processes,
        names.quantities,
        vocabulary_of(scenario, names),
        activity_rules(activities, names),
        story_rules(scenario, names),
        effects_of_steps(scenario, processes, names),
        *triggers_of(scenario, [kind.name for kind in attempts.kinds], names),
        topics_of(scenario, wording.public, phrases, names),
        claims_of(scenario, names),
        channels_of(scenario, names),
        assemblies_of(scenario, names),
        Uncompiled(names.programs, people),
        attitudes_of(scenario, names),
        causes_of(scenario, names),
        stalls_of(scenario.stalls, names),
        attempts,
    )
    # These need entities, so they are built again later. Here they are only checked.
    story_of(scenario, names, lambda name: NONE)
    interventions_of(scenario, names, lambda name: NONE)
    check_relationships(scenario, names)

    builder = CohortBuilder(scenario, grid, names)
    cohorts = [builder.cohort(agent, f"agents[{i}]") for i, agent in enumerate(scenario.agents)]
    cohorts += [
        builder.cohort(group, f"populations[{i}]") for i, group in enumerate(scenario.populations)
    ]
    _check_people(scenario, cohorts, people, report)
    _check_totals(scenario, cohorts, names)
    assign_households(
        atlas.places,
        np.concatenate([np.empty(0, np.int32), *(c.home for c in cohorts)]),
        catalogue.activities,
    )

    reserve_for_staff(atlas, activities)

    reachable = _reachable(grid, atlas, cohorts)
    findable, restorable = _restorable_needs(scenario, atlas, catalogue, reachable)
    catalogue = replace(catalogue, findable_needs=findable)
    return CompiledScenario(
        scenario,
        grid,
        atlas,
        catalogue,
        phrases,
        wording,
        cohorts,
        layout.fields,
        reachable,
        restorable,
        names,
        tables,
    )


def _check_people(
    scenario: Scenario, cohorts: list[Cohort], names: Counter[str], report: Report
) -> None:
    for name in [name for name, count in names.items() if count > 1][:MOST_PER_COLUMN]:
        last = next(cohort for cohort in reversed(cohorts) if name in cohort.spec.names)
        report.error(
            f"{last.field}.{'name' if last.single else 'names'}", f"two agents are called {name!r}"
        )
    cast = None if scenario.cast is None else set(scenario.cast)
    for name in sorted((cast or set()) - names.keys())[:MOST_PER_COLUMN]:
        report.unknown("cast", "agent", name, names)
    for cohort in cohorts:
        if cast is not None:
            cohort.present = np.array([name in cast for name in cohort.spec.names], bool)
    slots = sum(int(cohort.present.sum()) * cohort.settings.memory_capacity for cohort in cohorts)
    if slots > limits.MEMORY_SLOTS:
        message = f"{slots:,} memories in all are more than the limit of {limits.MEMORY_SLOTS:,}"
        report.error("settings.memory_capacity", message, "A crowd does well with 64 each.")


def _check_totals(scenario: Scenario, cohorts: list[Cohort], names: NameResolver) -> None:
    for thing in names.quantities.things:
        total = scenario.holds.get(thing, 0) + sum(
            names.quantities.declared.get(thing, {}).values()
        )
        total += sum(np.full(len(c), c.values[thing]).sum() for c in cohorts if thing in c.values)
        if total > MOST_UNITS:
            names.report.error(
                f"things.{thing}", f"a world holds at most {MOST_UNITS:,} of a thing"
            )


def _reachable(grid: Grid, atlas: Atlas, cohorts: list[Cohort]) -> Bool:
    inhabited = np.zeros(grid.regions.max() + 1, np.int32)
    for cohort in cohorts:
        inhabited[grid.regions[cohort.at[:, 1], cohort.at[:, 0]]] = 1
    inhabited[0] = 0
    every = np.arange(len(atlas.names), dtype=np.int32)
    found = standing_tiles(
        atlas.places,
        every,
        inhabited[grid.regions],
        np.ones_like(every),
        np.zeros(len(every), np.int64),
    )
    reachable: Bool = found[:, 0] != NONE
    return reachable


def _restorable_needs(
    scenario: Scenario, atlas: Atlas, catalogue: Catalogue, reachable: Bool
) -> tuple[int, int]:
    """Bits for the needs that an offered activity restores, and that anything restores."""
    places, activities = atlas.places, catalogue.activities
    offered = np.zeros(len(catalogue.names), bool)
    offered[places.offer_activity[reachable[places.offer_place]]] = True
    findable = np.bitwise_or.reduce(
        activities.restores[offered & ~activities.planned_only], initial=0
    )
    routines = [scenario.routine, *(role.routine for role in scenario.all_roles())]
    planned = {block.activity for routine in routines for block in routine or () if block.place}
    possible = (
        offered | activities.anywhere | np.array([name in planned for name in catalogue.names])
    )
    restorable = np.bitwise_or.reduce(activities.restores[possible], initial=0)
    restorable |= need_bits(
        (atlas.ambiences[np.unique(places.ambience[reachable])] > 0).any(axis=0)
    )
    if scenario.population > 1:
        restorable |= need_bits(per_need(scenario.settings.company_per_hour) > 0)
    return int(findable), int(restorable)


def compile_or_raise(scenario: Scenario) -> CompiledScenario:
    report = Report(scenario.origin)
    try:
        compiled = compile_scenario(scenario, report)
    except TownsfolkError as error:
        raise TownsfolkError(*report.errors, *error.problems) from None
    report.raise_errors()
    return compiled
