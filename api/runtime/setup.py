"""The extension points. Built-in features use the same ones."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel

from townsfolk.components.activities import IDLE, Catalogue
from townsfolk.components.agents import Agent
from townsfolk.components.space import Grid
from townsfolk.components.validation import forbidding_extras, validate
from townsfolk.components.wording import Glossary
from townsfolk.ecs import Component, Rows, Schedule, TownsfolkError, World
from townsfolk.ecs.checked import checked
from townsfolk.ecs.component import Values
from townsfolk.ecs.errors import unknown
from townsfolk.ecs.ids import OURS, is_built_in, stored_id
from townsfolk.ecs.names import NameTable
from townsfolk.ecs.renumbering import Restored
from townsfolk.ecs.reprs import short_repr
from townsfolk.ecs.restoring import RestoreHooks
from townsfolk.ecs.schedule import Processor, System
from townsfolk.events import Event
from townsfolk.minds import Question
from townsfolk.minds.model import Form
from townsfolk.minds.model.session import ModelSession
from townsfolk.records.event_fields import field_types, require_declared_types
from townsfolk.systems.action.activity import Effect, Effects
from townsfolk.systems.action.decision import Condition, DecisionRules, Restriction, Term
from townsfolk.systems.asking import Minds, Section
from townsfolk.systems.channels.ranking import Ranking, Rankings
from townsfolk.systems.cognition.tendency import CustomFeedback, Feedback
from townsfolk.systems.conditions import ConditionTypes, WorldCondition
from townsfolk.systems.dialogue.moves import Move, MoveTable
from townsfolk.systems.effects.keys import EffectKind
from townsfolk.systems.expressions.batch import Batch, Vocabulary
from townsfolk.systems.inputs import Input, InputKinds
from townsfolk.systems.routing.host_times import HostTimes
from townsfolk.systems.routing.travel import Travel
from townsfolk.views.event_readers import (
    EventContext,
    EventKinds,
    EventReader,
    event_id,
    read_batches,
)
from townsfolk.views.summary import Figures
from townsfolk.worlds.schema.scenario import Scenario
from townsfolk.worlds.spawn.agents import SpawnHooks, WorldSource

M = TypeVar("M", bound=BaseModel)
Q = TypeVar("Q", bound=Question[Any])


class SectionsRead(set[str]):
    """The names of the scenario's `extensions` that some extension has asked for."""


class ReadyHooks(list[Callable[[World], object]]):
    """Called once, after every extension has run."""


@short_repr
class Setup:
    """What an extension is given: a world with its agents in it, before the first tick."""

    def __init__(self, world: World, schedule: Schedule) -> None:
        self.world = world
        self.schedule = schedule

    def _summary(self) -> str:
        return repr(self.world)

    @property
    def scenario(self) -> Scenario:
        return self.world[WorldSource].scenario

    def scenario_section(self, name: str, model: type[M]) -> M:
        """The scenario's `[extensions.NAME]` as a pydantic model. An unknown key is an error."""
        self.world[SectionsRead].add(name)
        sections, file = self.scenario.extensions, self.scenario.origin.file
        try:
            given = sections.get(name, {})
            return validate(forbidding_extras(model), given, file, f"extensions.{name}")
        except TownsfolkError:
            if name in sections:
                raise
            problem = replace(unknown("section", name, sections, "extensions"), file=file)
            raise TownsfolkError(problem) from None

    def component(self, component: type[Component] | Values) -> None:
        """Give a component to every agent, also those who come later. Its rows are theirs."""
        self.world.attach(component, to=Agent)

    def system(
        self,
        phase: str,
        system: System | Processor,
        name: str = "",
        *,
        before: str | None = None,
        after: str | None = None,
    ) -> None:
        """Run a function each tick: last in its phase, or right before or after a system there."""
        self.schedule.add(phase, system, name, before=before, after=after)

    def term(self, name: str, term: Term, weight: float = 1) -> None:
        """Add a named term to the score of every option, or replace the one of that name."""
        self.world[DecisionRules].terms[name] = (checked(term, f"the term {name!r}"), weight)

    def condition(self, activity: str, condition: Condition) -> None:
        """Let a function say which agents have an activity among their options."""
        if (index := self.activity(activity)) == IDLE:
            raise TownsfolkError(f"{activity!r} takes no condition: it is what is always left")
        condition = checked(condition, f"a condition of {activity!r}")
        self.world[DecisionRules].conditions.append((index, condition))

    def effect(self, activity: str, effect: Effect) -> None:
        """Call a function with the agents who have just stopped doing an activity."""
        effect = checked(effect, f"an effect of {activity!r}")
        self.world[Effects].by_activity.append((self.activity(activity), effect))

    def move(self, move: Move) -> None:
        """Add something that a speaker can do with a turn."""
        author, offer = f"the move {move.name!r}", move.offer
        move = replace(
            move,
            offer=checked(offer, author) if callable(offer) else offer,
            effect=move.effect and checked(move.effect, author),
        )
        self.world[MoveTable].add(move, self.world[Glossary])

    def circumstance(self, name: str, test: WorldCondition) -> None:
        """Add a type of condition, for story events to wait on and alliances to depend on."""
        self.world[ConditionTypes][name] = checked(test, f"the circumstance {name!r}")

    def feedback(self, feedback: Feedback) -> None:
        """Replace the feedback that shapes tendencies, for a batch of agents at a time."""
        self.world[CustomFeedback].feedback = checked(feedback, "the feedback")

    def rule(self, question: type[Q], rule: Callable[[Q], Any]) -> None:
        """Teach the rule mind to answer a kind of question."""
        self.world[Minds].rules.learn(question, rule)

    def form(self, question: type[Q], form: type[Form[Q, Any]]) -> None:
        """Teach model minds to answer a kind of question, or replace how they are asked one."""
        self.world[ModelSession].forms[question] = form

    def section(self, name: str, section: Section) -> None:
        """Add a line to every prompt of an agent. It must say only what that agent knows."""
        self.world[Minds].sections[name] = section

    def restriction(self, restriction: Restriction) -> None:
        """Let a function leave out or change options, whatever their activity."""
        self.world[DecisionRules].restrictions.append(checked(restriction, "a restriction"))

    def function(self, name: str, function: Callable[..., ArrayLike]) -> None:
        """Let expressions call a function. It takes an array for each argument, and gives one."""
        self.world[Vocabulary].functions[name] = function

    def ranking(self, name: str, ranking: Ranking) -> None:
        """Let channels be ranked by a function. It takes a `Feed`, and gives a score for each post."""
        self.world[Rankings][name] = checked(ranking, f"the ranking {name!r}")

    def effect_kind(
        self,
        name: str,
        function: Callable[[World, Batch, Any], None],
        keys: type[BaseModel] | None = None,
    ) -> None:
        """Add an effect, written `{name = ...}`. The function gets its keys as a dict, or as a model."""
        effect, model = checked(function, f"the effect {name!r}"), keys and forbidding_extras(keys)
        self.world[Vocabulary].effect_kinds[name] = EffectKind(
            model, lambda given, _: lambda batch: effect(batch.world, batch, given)
        )

    def figures(self, name: str, function: Callable[[World], Mapping[str, Any]]) -> None:
        """Add a table to the summary of a run, and to the totals that a recording keeps."""
        self.world[Figures][name] = function

    def input(self, kind: type[Input]) -> None:
        """Let the simulation take a class of input."""
        self.world[InputKinds].add(stored_id(kind), kind, built_in=is_built_in(kind))

    def event(
        self,
        kind: type[Event],
        *,
        batch: type | None = None,
        read: EventReader | None = None,
        logged: bool = True,
    ) -> None:
        """Let systems, subscribers and recordings see a class of event.

        Systems emit such events themselves. Or they emit objects of the class `batch`, and
        `read(context, batch)` makes the events when somebody asks for them.
        """
        if not (isinstance(kind, type) and issubclass(kind, Event)):
            raise TownsfolkError(f"{kind!r} must be a dataclass that extends tf.events.Event")
        if (batch is None) != (read is None):
            raise TownsfolkError("give both `batch` and `read`, or neither")
        kinds, name = self.world[EventKinds], event_id(kind)
        if logged:
            field_types(kind)
        if kinds.by_id.setdefault(name, kind) is not kind:
            raise TownsfolkError(f"another event is called {name}: set `__stored_as__` in one")
        if logged and name not in kinds.logged:
            kinds.logged.append(name)
        if logged and not is_built_in(kind):
            self.world.events.checks[kind] = require_declared_types
            read = read and partial(_checked_events, read)
        kinds.readers.setdefault(batch or kind, {})[kind] = read or _itself
        if batch:
            self.world.events.derived[kind] = partial(_from_batches, self.world, kind)

    def export(self, name: str, kind: type[Event]) -> None:
        """Let `townsfolk export RUN NAME` write a table with a row for each event of a class."""
        kinds = self.world[EventKinds]
        if event_id(kind) not in kinds.logged:
            raise TownsfolkError(f"{kind.__name__} is not logged: give it to `setup.event` first")
        if (taken := kinds.exports.get(name)) and is_built_in(kinds.by_id[taken]):
            kinds.exports[OURS + name] = taken
        kinds.exports[name] = event_id(kind)

    def on_spawn(self, hook: Callable[[World, Rows], None]) -> None:
        """Call a function with the rows of all agents now, and later with those of newcomers."""
        self.world[SpawnHooks].append(hook := checked(hook, "a function given to on_spawn"))
        hook(self.world, np.arange(len(self.world[Agent])))

    def on_ready(self, hook: Callable[[World], object]) -> None:
        """Call a function when every extension has run, before the first tick."""
        self.world[ReadyHooks].append(checked(hook, "a function given to on_ready"))

    def names(self, table: str, names: Callable[[], list[str]]) -> None:
        """Say what the numbers in columns with `refers_to=table` stand for. Saves keep the names."""
        if table in self.world.name_tables:
            raise TownsfolkError(f"there is already a name table {table!r}")
        self.world.name_tables[table] = NameTable(names)

    def travel_times(self, times: HostTimes) -> None:
        """Let a host that moves the agents say how long journeys take, and which can be made."""
        if "movement" not in self.scenario.without:
            raise TownsfolkError('travel_times is for a scenario with `without = ["movement"]`')
        self.world[Travel].host = checked(times, "the function given to travel_times")
        self.world[Grid].join(None, everywhere=True)

    def on_restore(self, hook: Callable[[World, Restored], None]) -> None:
        """Call a function after each restore, to renumber what you keep outside columns."""
        self.world[RestoreHooks].append(checked(hook, "a function given to on_restore"))

    def activity(self, name: str) -> int:
        """The number that stands for an activity in options and events."""
        return self.world[Catalogue].find(name)


Extension: TypeAlias = Callable[[Setup], None]


def _itself(_: EventContext, event: Event) -> list[Event]:
    return [event]


def _checked_events(read: EventReader, context: EventContext, batch: object) -> list[Event]:
    return [require_declared_types(event) for event in read(context, batch)]


def _from_batches(world: World, kind: type[Event]) -> list[Event]:
    batches = (each for each in world.events if not isinstance(each, kind))
    return read_batches(world, batches, (kind,))
