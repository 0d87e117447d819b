"""Compiling what has expressions or effects: activities, triggers, story events and steps."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import numpy as np

from townsfolk.components.activities import IDLE
from townsfolk.components.programs import (
    AGENT,
    AMOUNT,
    HOURS,
    OF_AGENT,
    OF_PAIR,
    OF_PLACE,
    OF_WORLD,
    SUCCESS,
    TARGET,
    Formula,
    Program,
    Scope,
    Type,
)
from townsfolk.components.time_of_day import seconds_of
from townsfolk.components.work import Processes
from townsfolk.ecs import Int32
from townsfolk.ecs.clock import MINUTE
from townsfolk.systems.effects.activities import ActivityRule, ActivityRules, AmountRule
from townsfolk.systems.effects.occurrences import Awaited, Cue
from townsfolk.systems.effects.story import StoryRule, StoryRules, scope_of_story
from townsfolk.systems.effects.triggers import ARRIVAL, Destinations, Trigger, Triggers
from townsfolk.systems.expressions.batch import Attribute, Vocabulary
from townsfolk.systems.institutions.effects import StepEffects
from townsfolk.worlds.compile.names import NameResolver
from townsfolk.worlds.schema.scenario import ActivitySpec, Scenario
from townsfolk.worlds.schema.society import StorySpec
from townsfolk.worlds.schema.things import TriggerSpec
from townsfolk.worlds.schema.times import weekday_bits
from townsfolk.worlds.spawn.attributes import attribute_for_expressions, attribute_types

_ENDED, _TRANSFER = OF_AGENT | {HOURS, AMOUNT}, OF_PAIR | {AMOUNT}
#: What the expressions of a trigger can name, by the kind of event that it is on.
_SCOPES = {
    "begun": OF_AGENT,
    "done": _ENDED,
    "interrupted": _ENDED,
    "attempt": OF_PAIR | {SUCCESS},
    "promise": OF_PAIR,
    ARRIVAL: OF_AGENT,
    "story": OF_PLACE,
    "step": OF_AGENT,
    "changed": OF_PAIR,
    **dict.fromkeys(("deal", "moved", "made", "used"), _TRANSFER),
}


@dataclass
class Uncompiled:
    """The scenario's expressions and effects, and the names that they may give agents."""

    programs: list[Formula | Program]
    people: Collection[str]


def vocabulary_of(scenario: Scenario, names: NameResolver) -> Vocabulary:
    goals = {goal for own in names.catalogue.goals for goal in own}
    goals |= {goal for spec in scenario.interventions for goal in spec.constraints}
    for spec in scenario.all_roles():
        goals |= {*spec.constraints, *getattr(spec, "goals", ())}
    attributes = {
        name: Attribute(type_, partial(attribute_for_expressions, name=name), labels)
        for name, (type_, labels) in attribute_types(scenario).items()
    }
    roles = ["", *scenario.roles]
    return Vocabulary(
        names.quantities,
        names.atlas,
        names.catalogue,
        roles,
        sorted(goals),
        attributes,
        list(scenario.topics),
        [event.id for event in scenario.story].copy,
    )


def activity_rules(specs: dict[str, ActivitySpec], names: NameResolver) -> ActivityRules:
    rules = ActivityRules()
    for number, (name, spec) in enumerate(specs.items()):
        if (
            spec.when is None
            and spec.score is None
            and not (spec.amount or spec.costs or spec.effects)
        ):
            continue
        if number == IDLE and (spec.when is not None or spec.costs):
            message = "it takes no `when` and no `costs`: it is what is always left"
            names.report.error(f"activities.{name}", message)
        rules[number] = _activity_rule(number, spec, f"activities.{name}", names)
    return rules


def story_rules(scenario: Scenario, names: NameResolver) -> StoryRules:
    rules = {s.id: story_rule(s, f"story[{i}]", names) for i, s in enumerate(scenario.story)}
    return StoryRules({id_: rule for id_, rule in rules.items() if rule})


def story_rule(spec: StorySpec, field: str, names: NameResolver) -> StoryRule | None:
    names.program(spec.effects, f"{field}.effects", scope_of_story(spec.about is not None))
    rule = StoryRule(spec.effects, spec.minutes * MINUTE * spec.urgent)
    return rule if spec.effects or spec.urgent else None


def effects_of_steps(scenario: Scenario, processes: Processes, names: NameResolver) -> StepEffects:
    return StepEffects(
        (
            first + index,
            names.program(step.effects, f"processes.{name}.steps[{index}].effects", OF_AGENT),
        )
        for name, first in zip(processes.names, processes.first_step, strict=True)
        for index, step in enumerate(scenario.processes[name].steps)
        if step.effects
    )


def triggers_of(
    scenario: Scenario, attempts: list[str], names: NameResolver
) -> tuple[Triggers, Awaited, Destinations]:
    things = list(names.quantities.things)
    known = {
        **dict.fromkeys(("begun", "done", "interrupted"), ("activity", names.catalogue.names)),
        **dict.fromkeys(("deal", "moved", "made", "used"), ("thing", things)),
        "attempt": ("attempt", attempts),
        "promise": ("end of a promise", ["kept", "broken"]),
        "story": ("story event", [event.id for event in scenario.story]),
        "step": ("step", [step.name for p in scenario.processes.values() for step in p.steps]),
        "changed": ("variable", list(scenario.variables)),
    }
    triggers, destinations = Triggers(), Destinations()
    for index, spec in enumerate(scenario.triggers):
        field, cues = f"triggers[{index}]", list[Cue]()
        for kind, named in spec.on.items():
            if kind == ARRIVAL:
                if not (named := named or spec.places or []):
                    names.report.error(
                        f"{field}.on", "say where", 'Write on = { arrival = "ADDRESS" }.'
                    )
                destinations |= {name: _outermost(names, [name], f"{field}.on") for name in named}
            for name in () if kind == ARRIVAL else set(named) - set(known[kind][1]):
                names.report.unknown(f"{field}.on", known[kind][0], name, known[kind][1])
            cues += [Cue(kind, name) for name in named or known.get(kind, ("", ()))[1]]
        triggers.append(_trigger(spec, cues, field, spec.name or str(index + 1), names))
    return triggers, Awaited(cue for trigger in triggers for cue in trigger.on), destinations


def _activity_rule(
    number: int, spec: ActivitySpec, field: str, names: NameResolver
) -> ActivityRule:
    def formula(key: str, text: str | float | None, type_: Type = Type.NUMBER) -> Formula | None:
        return None if text is None else names.formula(text, f"{field}.{key}", OF_AGENT, type_)

    amount, scope = None, OF_AGENT
    if spec.amount and (most := formula("amount.most", spec.amount.most)):
        usual = formula("amount.usual", spec.amount.usual) or most
        amount, scope = AmountRule(most, usual, spec.amount.question), scope | {AMOUNT}
    return ActivityRule(
        number,
        formula("when", spec.when, Type.FLAG),
        formula("score", spec.score),
        amount,
        names.program(spec.costs, f"{field}.costs", scope, costs=True) if spec.costs else None,
        names.program(spec.effects, f"{field}.effects", scope | {HOURS}) if spec.effects else None,
    )


def _trigger(
    spec: TriggerSpec, cues: list[Cue], field: str, name: str, names: NameResolver
) -> Trigger:
    scope: Scope = OF_AGENT if spec.agents is not None else OF_PLACE if spec.places else OF_WORLD
    scope = next((_SCOPES[kind] for kind in spec.on), scope)
    if spec.seen_by is not None:
        scope |= {TARGET}
    if AGENT not in scope and (spec.seen_by is not None or spec.agents is not None):
        names.report.error(field, "`agents` and `seen_by` need something that an agent does")
    agents, seen_by = (
        None if who is None else names.agents_or_roles(who, f"{field}.{key}")
        for key, who in (("agents", spec.agents), ("seen_by", spec.seen_by))
    )
    places = None
    if spec.places:
        # On its own a trigger is for each place. Otherwise they only say where it counts.
        find = _outermost if spec.on or agents else _all_named
        places = find(names, spec.places, f"{field}.places")
    return Trigger(
        name,
        names.program(spec.effects, f"{field}.effects", scope),
        at=tuple(map(seconds_of, spec.at)),
        every=(spec.every_minutes or 0) * MINUTE,
        on=tuple(cues),
        weekdays=weekday_bits(spec.days),
        agents=agents,
        places=places,
        seen_by=seen_by,
        when=None
        if spec.when is None
        else names.formula(spec.when, f"{field}.when", scope, Type.FLAG),
    )


def _all_named(names: NameResolver, wanted: list[str], field: str) -> Int32:
    return np.unique(np.concatenate([names.places(name, field) for name in wanted]))


def _outermost(names: NameResolver, wanted: list[str], field: str) -> Int32:
    places = _all_named(names, wanted, field)
    covered = np.maximum.accumulate(np.append(0, names.atlas.places.end[places]))
    outer: Int32 = places[places >= covered[:-1]]
    return outer
