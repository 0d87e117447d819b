"""Every problem of a scenario: the errors that stop it, and the warnings that make it dull."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from townsfolk.components.language import CHINESE, ENGLISH
from townsfolk.components.needs import NEEDS
from townsfolk.components.places import SEPARATOR
from townsfolk.ecs import NONE, Array, Problem
from townsfolk.ecs.arrays import offsets
from townsfolk.ecs.errors import NEEDS_EXTENSION, suggest
from townsfolk.minds import LexicalEmbedder
from townsfolk.systems.channels.ranking import BUILT_IN_RANKINGS
from townsfolk.systems.cognition.estimates import HOW_TO_SERVE, estimator, serves
from townsfolk.systems.effects.programs import compile_all
from townsfolk.systems.expressions.batch import Vocabulary
from townsfolk.systems.space.standing_tiles import standing_tiles
from townsfolk.worlds.compile.cohorts import Cohort, always_on
from townsfolk.worlds.compile.names import BUILT_IN_CONDITIONS
from townsfolk.worlds.compile.scenario import CompiledScenario, compile_scenario
from townsfolk.worlds.report import MOST_PER_COLUMN, Report
from townsfolk.worlds.schema.scenario import Scenario
from townsfolk.worlds.validation.work_checks import steps_shut_away


def check_scenario(scenario: Scenario) -> list[Problem]:
    report = Report(scenario.origin)
    with report.catching("map"):
        prepared = compile_scenario(scenario, report)
        [vocabulary] = (table for table in prepared.tables if isinstance(table, Vocabulary))
        names = prepared.names
        for problem in compile_all(replace(vocabulary, people=names.people), names.programs):
            report.add(problem)
        if not prepared.cohorts:
            report.warn("agents", "nobody lives here", "Add an agent or a population.")
            return report.problems
        _places_out_of_reach(prepared, report)
        _needs_held_steady(prepared, report)
        _goals_unserved(prepared, report)
        steps_shut_away(prepared, report)
        served = _Served(prepared)
        for cohort in prepared.cohorts:
            _homes_out_of_reach(prepared, cohort, report)
            _routine_impossible(prepared, served, cohort, report)
            _needs_shut_away(prepared, served, cohort, report)
        _conditions_unknown(scenario, report)
        _rankings_unknown(scenario, report)
        _minds_unknown(scenario, report)
        for name in scenario.extensions:
            report.warn(
                f"extensions.{name}", f"{NEEDS_EXTENSION} read this", "Pass it with --with."
            )
    return report.problems


def _conditions_unknown(scenario: Scenario, report: Report) -> None:
    for field, condition in scenario.conditions().items():
        if condition.type not in BUILT_IN_CONDITIONS:
            message = f"{condition.type!r} is not built in, so {NEEDS_EXTENSION} add it"
            report.warn(f"{field}.type", message, suggest(condition.type, BUILT_IN_CONDITIONS))


def _rankings_unknown(scenario: Scenario, report: Report) -> None:
    for name, spec in scenario.channels.items():
        if spec.ranking.casefold() not in BUILT_IN_RANKINGS:
            message = f"{spec.ranking!r} is not built in, so {NEEDS_EXTENSION} add it"
            report.warn(
                f"channels.{name}.ranking", message, suggest(spec.ranking, BUILT_IN_RANKINGS)
            )


def _minds_unknown(scenario: Scenario, report: Report) -> None:
    known = scenario.known_minds()
    named = {"mind": scenario.mind} | {f"roles.{n}.mind": r.mind for n, r in scenario.roles.items()}
    for table in ("agents", "populations"):
        named |= {f"{table}[{i}].mind": s.mind for i, s in enumerate(getattr(scenario, table))}
    for field, mind in named.items():
        if mind is not None and mind not in known:
            message = f"the rules answer for {mind!r}, unless a program passes in such a mind"
            report.warn(field, message, suggest(mind, known))
    for language in scenario.prompts.keys() - {ENGLISH, CHINESE, scenario.language}:
        report.warn(f"prompts.{language}", "they are never used", f'Set language = "{language}".')


def _needs_in(bits: int) -> str:
    return ", ".join(need for index, need in enumerate(NEEDS) if bits >> index & 1)


def _some(cohort: Cohort, which: Array) -> str:
    first, others = cohort.spec.names[int(which.argmax())], int(which.sum()) - 1
    return f"{first} and {others:,} more" if others else first


def _places_out_of_reach(prepared: CompiledScenario, report: Report) -> None:
    atlas, reachable = prepared.atlas, prepared.reachable
    outermost = np.flatnonzero(~reachable & np.append(reachable, True)[atlas.places.parent])
    for place in outermost[: MOST_PER_COLUMN * 5].tolist():
        address = SEPARATOR.join(atlas.path(place))
        report.warn(
            prepared.place_fields[place], f"nobody can reach {address!r}", "Open a way to it."
        )


def _needs_held_steady(prepared: CompiledScenario, report: Report) -> None:
    if steady := _needs_in(~prepared.restorable):
        mend = "Add an object or an activity that restores each."
        report.warn(
            "activities", f"nothing restores these needs, so they are held steady: {steady}", mend
        )


def _goals_unserved(prepared: CompiledScenario, report: Report) -> None:
    scenario, estimate = prepared.scenario, estimator(prepared.catalogue, LexicalEmbedder())
    fields: dict[str, str] = {}
    for cohort in prepared.cohorts:
        for goal in (*cohort.spec.goals, *cohort.common.constraints):
            fields.setdefault(
                goal, f"{cohort.field}.{'goals' if goal in cohort.spec.goals else 'constraints'}"
            )
    for index, intervention in enumerate(scenario.interventions):
        for goal in intervention.constraints:
            fields.setdefault(goal, f"interventions[{index}].constraints")
    if fields and "meaning" in scenario.without:
        message = "goals are compared with activities by spelling, so wrong ones may get feedback"
        report.warn("without", message, 'Leave "meaning" out of this list.')
    for goal, field in fields.items():
        if not serves(estimate(goal), scenario.settings.min_alignment):
            message = (
                f"no activity serves the goal {goal!r}, so under the rules it gets no feedback"
            )
            report.warn(field, message, HOW_TO_SERVE)


def _homes_out_of_reach(prepared: CompiledScenario, cohort: Cohort, report: Report) -> None:
    if not cohort.spec.at or (cohort.home == NONE).any():
        return
    regions = prepared.grid.regions
    region = regions[cohort.at[:, 1], cohort.at[:, 0]]
    found = standing_tiles(prepared.atlas.places, cohort.home, regions, region, cohort.keys)
    if (stranded := (found[:, 0] == NONE) & (region != 0)).any():
        report.warn(f"{cohort.field}.at", f"{_some(cohort, stranded)} cannot get home from there")


class _Served:
    """What the reachable offers of a world amount to."""

    def __init__(self, prepared: CompiledScenario) -> None:
        places, activities = prepared.atlas.places, prepared.catalogue.activities
        reachable = prepared.reachable[places.offer_place]
        self.activities = set(np.unique(places.offer_activity[reachable]).tolist())
        restores = activities.restores[places.offer_activity] * reachable
        public = (places.household[places.offer_place] == NONE) & (
            places.owner[places.offer_place] == NONE
        )
        self.to_all = _union([restores[public], activities.restores[activities.anywhere]])
        #: [need, offer]: how many of the offers before this one restore the need.
        self.running = [
            offsets(restores >> need & 1).astype(np.int32) for need in range(len(NEEDS))
        ]
        self.to_owner = {
            int(key): _union([restores[places.owner[places.offer_place] == key]])
            for key in np.unique(places.owner)
        }


def _union(bit_sets: Iterable[Array]) -> int:
    return int(np.bitwise_or.reduce(np.concatenate(list(bit_sets)), initial=0))


def _routine_impossible(
    prepared: CompiledScenario, served: _Served, cohort: Cohort, report: Report
) -> None:
    anywhere = prepared.catalogue.activities.anywhere
    for field, block, activity, _ in cohort.routine if cohort.common.routine else ():
        if activity != NONE and not (
            block.place or anywhere[activity] or activity in served.activities
        ):
            report.warn(
                f"{field}.activity",
                f"no place offers {block.activity!r}",
                "Name a place, or add an object for it.",
            )


def _needs_shut_away(
    prepared: CompiledScenario, served: _Served, cohort: Cohort, report: Report
) -> None:
    """Needs that only other people's homes could restore."""
    places, housed = prepared.atlas.places, cohort.home != NONE
    wanted = prepared.catalogue.findable_needs & ~served.to_all
    wanted *= not always_on(cohort.common)
    wanted &= ~served.to_owner.get(int(cohort.keys[0]), 0) if cohort.single else wanted
    dwelling = places.dwelling[cohort.home[housed]]
    for need, running in enumerate(served.running):
        if wanted >> need & 1:
            lacking = ~housed
            lacking[housed] = (
                running[places.first_offer[places.end[dwelling]]]
                == running[places.first_offer[dwelling]]
            )
            if lacking.any():
                message = f"{_some(cohort, lacking)} may use no place that restores {NEEDS[need]}"
                report.warn(
                    f"{cohort.field}.home", message, "Add an object to the home, or a public one."
                )
