"""Cohorts: agents and populations with names resolved to numbers. One agent is a cohort of one."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from pydantic import BaseModel

from townsfolk.components.programs import AGENT
from townsfolk.components.settings import Personal
from townsfolk.components.space import Grid
from townsfolk.ecs import NONE, Array, Bool, Int32, Int64, TownsfolkError
from townsfolk.ecs.rng import stable_key
from townsfolk.systems.space.standing_tiles import ANY_REGION, standing_tiles
from townsfolk.worlds.compile.names import NameResolver
from townsfolk.worlds.compile.things import first_values, labels_in
from townsfolk.worlds.library import everyday
from townsfolk.worlds.report import MOST_PER_COLUMN
from townsfolk.worlds.schema.scenario import (
    AgentSpec,
    BlockSpec,
    PopulationSpec,
    RoleSpec,
    Scenario,
)

HOME = "home"
M = TypeVar("M", bound=BaseModel)
_BLANKS: dict[type, BaseModel] = {}


class RoutineBlock(NamedTuple):
    """One block of a cohort's routine, with a place for each agent."""

    field: str
    spec: BlockSpec
    activity: int
    place: Int32


@dataclass
class Cohort:
    """A group of agents who share a role, settings and a routine."""

    field: str
    #: Its columns as given, and its role with its own overrides.
    spec: PopulationSpec
    common: RoleSpec
    settings: Personal
    single: AgentSpec | None
    role: int
    keys: Int64
    home: Int32
    at: Int32
    known: list[Int32]
    routine: list[RoutineBlock]
    likes: dict[int, float]
    #: Which of them are in the scenario's cast.
    present: Bool
    #: The first values of things and variables: one for all, or one for each.
    values: dict[str, Array] = dataclasses.field(default_factory=dict)
    labels: list[str] = dataclasses.field(default_factory=list)
    #: The first stances, likewise, by topic.
    opinions: dict[str, Array] = dataclasses.field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.keys)

    def field_of(self, name: str, index: int) -> str:
        return f"{self.field}.{name}" if self.single else f"{self.field}.{name}[{index}]"


@dataclass
class CohortBuilder:
    """Builds cohorts from specs, and reports their errors."""

    scenario: Scenario
    grid: Grid
    names: NameResolver

    def cohort(self, given: AgentSpec | PopulationSpec, field: str) -> Cohort:
        single = given if isinstance(given, AgentSpec) else None
        spec = _as_population(given) if isinstance(given, AgentSpec) else given
        number, count = (
            0 if spec.role is None else self.names.role(spec.role, f"{field}.role"),
            len(spec.names),
        )
        role = self.scenario.roles.get(spec.role or "") or _blank(RoleSpec)
        sources = ((role, f"roles.{spec.role}"), (given, field))
        common = common_to(given, self.scenario)
        cohort = Cohort(
            field,
            spec,
            common,
            personal_settings(given, self.scenario),
            single,
            number,
            keys=np.fromiter(map(stable_key, spec.names), np.int64, count),
            home=np.full(count, NONE, np.int32),
            at=np.zeros((count, 2), np.int32),
            known=[],
            routine=[],
            likes={},
            present=np.ones(count, bool),
        )
        named = {
            name: self._place_column(cohort, f"places.{name}", column)
            for name, column in spec.places.items()
        }
        if spec.home:
            cohort.home = named[HOME] = self._place_column(cohort, HOME, spec.home)
        cohort.known = list(named.values())
        for source, prefix in sources:
            for index, address in enumerate(source.knows):
                cohort.known.append(self._shared_place(address, f"{prefix}.knows[{index}]", count))
            if source.holds or source.variables:
                cohort.values |= first_values(source, prefix, AGENT, self.names)
                cohort.labels += labels_in(source)
            for name, stances in source.opinions.items():
                if name not in self.scenario.topics:
                    self.names.report.unknown(
                        f"{prefix}.opinions", "topic", name, self.scenario.topics
                    )
                cohort.opinions[name] = np.array(stances)
            for name, liking in source.likes.items():
                cohort.likes[self.names.activity(name, f"{prefix}.likes")] = liking
        self._resolve_routine(
            cohort, named, field if given.routine is not None else f"roles.{spec.role}"
        )
        self._resolve_start(cohort)
        self._check_values(cohort)
        self._check_memories(cohort)
        return cohort

    def _check_memories(self, cohort: Cohort) -> None:
        for index, memory in enumerate(cohort.single.memories if cohort.single else ()):
            field = f"{cohort.field}.memories[{index}]"
            if memory.about not in cohort.spec.names:
                self.names.agent(memory.about, f"{field}.about")
            self.names.place(memory.place, f"{field}.place")

    def _shared_place(self, address: str, field: str, count: int) -> Int32:
        return np.full(count, self.names.place(address, field), np.int32)

    def _place_column(self, cohort: Cohort, name: str, addresses: Sequence[str]) -> Int32:
        found, errors = dict.fromkeys(addresses, NONE), 0
        for address in found:
            try:
                found[address] = self.names.atlas.find(address)
            except TownsfolkError:
                self.names.place(address, cohort.field_of(name, addresses.index(address)))
                if (errors := errors + 1) == MOST_PER_COLUMN:
                    break
        return np.fromiter(map(found.__getitem__, addresses), np.int32, len(addresses))

    def _resolve_routine(self, cohort: Cohort, named: dict[str, Int32], prefix: str) -> None:
        blocks, field = cohort.common.routine, f"{prefix}.routine"
        if blocks is None:
            blocks = [] if always_on(cohort.common) else default_routine(self.scenario)
            field = "routine"
        fields = [f"{field}[{index}]" for index in range(len(blocks))]
        if (duty := cohort.common.duty) and duty.hours:
            at, until = duty.hours
            blocks = [
                *blocks,
                BlockSpec(
                    at=at, until=until, activity=duty.activity, place=duty.place, days=duty.days
                ),
            ]
            inherited = duty is self.scenario.roles.get(cohort.spec.role or "", RoleSpec()).duty
            fields.append(f"roles.{cohort.spec.role}.duty" if inherited else f"{cohort.field}.duty")
        for field, block in zip(fields, blocks, strict=True):
            activity = self.names.activity(block.activity, f"{field}.activity")
            if block.place is None:
                place = np.full(len(cohort), NONE, np.int32)
            elif (own := named.get(block.place)) is not None:
                place = own
            else:
                cohort.known.append(
                    place := self._shared_place(block.place, f"{field}.place", len(cohort))
                )
            cohort.routine.append(RoutineBlock(field, block, activity, place))

    def _resolve_start(self, cohort: Cohort) -> None:
        spec, places = cohort.spec, self.names.atlas.places
        if spec.at:
            cohort.at = np.array(spec.at, np.int32)
            x, y = cohort.at.T
            height, width = self.grid.blocked.shape
            off_map = (x >= width) | (y >= height)
            self._report_errors(
                cohort,
                "at",
                off_map,
                f"starts off the map, which is {width} wide and {height} high",
            )
            cohort.at[off_map] = 0
            self._report_errors(
                cohort,
                "at",
                self.grid.blocked[y, x] & ~off_map,
                "starts in a wall",
                "A tile is [x, y].",
            )
        elif not spec.home and len(cohort):
            self.names.report.error(
                cohort.field, f"{spec.names[0]} has nowhere to start", "Give `home` or `at`."
            )
        elif (cohort.home != NONE).all():
            # Start next to a usable object, since other tiles of a home may be a yard or walled off.
            first = places.first_offer[cohort.home]
            has_offers = first < places.first_offer[places.end[cohort.home]]
            start = np.where(
                has_offers, np.append(places.offer_place, np.int32(NONE))[first], cohort.home
            )
            anywhere = np.full(len(cohort), ANY_REGION, np.int32)
            cohort.at = standing_tiles(places, start, self.grid.regions, anywhere, cohort.keys)
            self._report_errors(
                cohort, HOME, cohort.at[:, 0] == NONE, "has a home with no tile to stand on"
            )

    def _check_values(self, cohort: Cohort) -> None:
        if cohort.spec.goals:
            all_zero = np.sum(list(cohort.spec.goals.values()), axis=0) <= 0
            self._report_errors(cohort, "goals", all_zero, "has goals whose weights are all 0")

    def _report_errors(
        self, cohort: Cohort, name: str, wrong: Bool, fault: str, mend: str = ""
    ) -> None:
        for index in np.flatnonzero(wrong)[:MOST_PER_COLUMN].tolist():
            self.names.report.error(
                cohort.field_of(name, index), f"{cohort.spec.names[index]} {fault}", mend
            )


def common_to(spec: AgentSpec | PopulationSpec, scenario: Scenario) -> RoleSpec:
    """The spec's role, with the spec's own fields as overrides."""
    role = scenario.roles.get(spec.role or "") or _blank(RoleSpec)
    return role.model_copy(update=_fields_set(spec, RoleSpec))


def personal_settings(spec: AgentSpec | PopulationSpec, scenario: Scenario) -> Personal:
    """The world's settings, then those of the spec's role, then its own."""
    given = _fields_set(scenario.settings, Personal)
    if spec.role in scenario.roles:
        given |= _fields_set(scenario.roles[spec.role].settings, Personal)
    return _blank(Personal).model_copy(update=given | _fields_set(spec.settings, Personal))


def default_routine(scenario: Scenario) -> list[BlockSpec]:
    if scenario.routine is not None:
        return scenario.routine
    return everyday().routine if scenario.everyday else []


def always_on(common: RoleSpec) -> bool:
    return common.no_sleep or common.role_type == "ai_tool"


def _fields_set(spec: Any, part: type[Any]) -> dict[str, Any]:
    """The fields of one part of a spec that were set explicitly."""
    return {name: getattr(spec, name) for name in spec.model_fields_set & part.model_fields.keys()}


def _as_population(agent: AgentSpec) -> PopulationSpec:
    groups: dict[str, Any] = {
        g: {key: [value] for key, value in getattr(agent, g).items()}
        for g in ("places", "goals", "traits", "needs")
    }
    columns: dict[str, Any] = {
        name: [value]
        for name in ("home", "at", "mood")
        if (value := getattr(agent, name)) is not None
    }
    own = {"names": [agent.name], "role": agent.role}
    return _blank(PopulationSpec).model_copy(update=own | columns | groups)


def _blank(model: type[M]) -> M:
    """A model with its defaults. Copying one is many times faster than making one."""
    if model not in _BLANKS:
        _BLANKS[model] = model.model_construct()
    return cast(M, _BLANKS[model])
