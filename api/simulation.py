"""A scenario, running. The caller owns the loop."""

import math
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, Self, Unpack

from townsfolk import conversations, governance, interviews, news, society, space, warming
from townsfolk.assembly import assemble, bring_back
from townsfolk.audience import Audience, Failure
from townsfolk.components.agents import Agent
from townsfolk.ecs import Clock, Schedule, Snapshot, TownsfolkError, World, digest, snapshot
from townsfolk.ecs.clock import DAY, HOUR, MINUTE
from townsfolk.ecs.threads import Threads
from townsfolk.ecs.world import Origin
from townsfolk.event_readers import read_events
from townsfolk.events import Event
from townsfolk.hooks import Hooks, hook_into
from townsfolk.minding import name_for, take_late_answers
from townsfolk.minds import Embedder, Mind
from townsfolk.minds.model import Exchange, ModelMind
from townsfolk.minds.model.desk import Desk
from townsfolk.naming import entity_of
from townsfolk.parts import Parts
from townsfolk.recording import Recording, RecordingOptions, start_recording
from townsfolk.records.checkpoints import pack, unpack
from townsfolk.summary import summarise
from townsfolk.systems.asking import MODEL
from townsfolk.systems.inputs import Input, Logged, submit
from townsfolk.systems.setup import Extension, Setup
from townsfolk.systems.tendency import Scorer
from townsfolk.systems.tick import TICK
from townsfolk.turn import Turn, Watcher
from townsfolk.views import Agents, AgentView
from townsfolk.work import Work
from townsfolk.worlds.prepare import prepare_or_raise
from townsfolk.worlds.schema import Scenario


class Simulation:
    """The same scenario, seed and inputs always give the same run.

    `mind` thinks for everybody, whatever the scenario says; `minds` are there to be named.
    `alignment(action, goal)` replaces the scorer of activities against goals, and
    `consequence(agent, action)` all feedback; an action is an activity's name.
    """

    def __init__(
        self,
        scenario: Scenario,
        seed: int = 0,
        *,
        extensions: Iterable[Extension] = (),
        mind: Mind | str | None = None,
        minds: Mapping[str, Mind] | None = None,
        embedder: Embedder | None = None,
        hooks: Hooks | None = None,
        plugins: Iterable[object] = (),
        installed_plugins: bool = False,
        threads: int | None = None,
        clock: Clock | None = None,
        alignment: Scorer | None = None,
        consequence: Callable[[AgentView, str], Mapping[str, float]] | None = None,
    ) -> None:
        if not isinstance(scenario, Scenario):
            raise TownsfolkError(
                f"give a scenario, not a {type(scenario).__name__}: use townsfolk.load"
            )
        minds = dict(minds or {})
        if mind is not None and not isinstance(mind, str):
            minds[name_for(mind)], mind = mind, name_for(mind)
        #: The caller's own code, which a fork shares and a recording names.
        self.parts = Parts(
            extensions=list(extensions),
            minds=minds,
            embedder=embedder,
            alignment=alignment,
            consequence=consequence,
        )
        prepared = prepare_or_raise(scenario)
        self.scenario = scenario
        self.world = world = World(
            seed, clock or Clock(scenario.start, scenario.minutes_per_tick * MINUTE)
        )
        world.threads = Threads(threads)
        self.schedule = Schedule(TICK)
        #: Every input that has reached its tick, but for those that a host sends in each.
        self.inputs: list[Logged] = []
        self.conversations = conversations.Conversations(world)
        self.relationships = society.Relationships(world)
        self.work = Work(world)
        self._audience = Audience(self)
        self.watchers: list[Watcher] = []
        self._turn: Turn | None = None
        self._agent_ticks_timed = 0

        assemble(Setup(world, self.schedule), scenario, prepared, self.parts, mind)
        self.attach(hooks=hooks, plugins=plugins, installed_plugins=installed_plugins)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Tell subscribers that it is done, and take plugins down. It can still be read and stepped."""
        self._audience.close()

    def attach(
        self,
        *,
        hooks: Hooks | None = None,
        plugins: Iterable[object] = (),
        installed_plugins: bool = False,
    ) -> None:
        """Add hooks and plugins later on: a fork or a resumed run begins with none."""
        if hooks:
            hook_into(self, hooks)
        for plugin in plugins:
            self._audience.plug_in(plugin)
        if installed_plugins:
            self._audience.plug_in_installed()

    def warm_up(self, *, preflight: bool = True) -> None:
        """Compile, load and import now what a later tick would. The run is left as it is.

        With `preflight`, each model in use gets one small call, which opens the way to its server.
        """
        warming.warm_up(self, preflight)

    def subscribe(
        self, callback: Callable[[Any], object], *kinds: str | type[Event]
    ) -> Callable[[], None]:
        """After each tick, call a function with messages of some types, or events of some classes.

        With no kinds it gets a snapshot now, and then every message. The result unsubscribes it.
        """
        return self._audience.subscribe(callback, kinds)

    @property
    def failures(self) -> list[Failure]:
        """The latest exceptions that subscribers and plugins raised."""
        return list(self._audience.failures)

    def intentions(self) -> space.Intentions:
        """Where each agent is, and where it wants to go."""
        return space.intentions_in(self.world)

    @property
    def seed(self) -> int:
        return self.world[Origin].seed

    @property
    def threads(self) -> int:
        """How many share the work of a crowd. The run is the same with any number."""
        return self.world.threads.count

    @threads.setter
    def threads(self, count: int) -> None:
        self.world.threads.count = count

    @property
    def between_ticks(self) -> bool:
        return self._turn is None

    @property
    def tick(self) -> int:
        return self.world.clock.tick

    @property
    def now(self) -> datetime:
        return self.world.clock.now

    @property
    def agents(self) -> Agents:
        return Agents(self.world)

    @property
    def alliances(self) -> list[society.AllianceView]:
        """All of them, the secret ones too."""
        return society.alliances_in(self.world)

    @property
    def interventions(self) -> list[governance.Intervention]:
        """The audit log."""
        return governance.audit_log(self.world)

    @property
    def exchanges(self) -> list[Exchange]:
        """What passed with models in the last tick."""
        return list(self.world[Desk].latest)

    def interview(
        self, agent: str | int, question: str, mind: ModelMind | str | None = None
    ) -> interviews.Interview:
        """Unless `mind` names a model, an agent that has none answers by reciting memories."""
        return interviews.interview(self.world, agent, question, mind)

    def survey(
        self,
        question: str,
        answer: Any = bool,
        *,
        agents: Iterable[str | int] | None = None,
        mind: ModelMind | str = MODEL,
    ) -> interviews.Survey:
        """`answer` is `bool`, `int`, `float`, `str`, a range, or a list of choices."""
        return interviews.survey(self.world, question, answer, agents, mind)

    def news(self, id: str) -> news.NewsView:
        """Who has learned of a story event, and from whom."""
        return news.news_of(self.world, id)

    def events(self, *kinds: type[Event]) -> list[Event]:
        """What happened in the last tick, in order: all of it, or events of some kinds."""
        return read_events(self.world, kinds)

    def follow(self, *agents: str | int) -> governance.Curves:
        """A list that from now on gains each tendency sample of some agents, or of all."""
        curves = governance.Curves(
            self.world, {entity_of(self.world, who) for who in agents} or None
        )
        self.watchers.append(curves)
        return curves

    def agent(self, who: str | int) -> AgentView:
        """An agent, by name or entity id."""
        return AgentView(self.world, entity_of(self.world, who))

    def step(self, ticks: int = 1) -> None:
        for _ in _counted(ticks):
            for _ in self.turn():
                pass

    async def astep(self, ticks: int = 1) -> None:
        """Like `step`, but other tasks run between ticks and while a mind thinks."""
        for _ in _counted(ticks):
            await self.turn().finish()

    def ticks_in(self, *, days: float = 0, hours: float = 0) -> int:
        """How many ticks it takes for so much time to pass."""
        return math.ceil(round((days * DAY + hours * HOUR) / self.world.clock.seconds_per_tick, 6))

    def turn(self) -> Turn:
        """The next tick, or the one under way, for a caller who answers questions itself."""
        if self._turn is None:
            take_late_answers(self.world)
            for watcher in self.watchers:
                watcher.before_tick()
            self._turn = Turn(
                self.schedule.tick(self.world), self.world, self.watchers, self._tick_over
            )
        if self._turn.failed:
            raise TownsfolkError(
                "a system raised and left a tick half done: restore a snapshot or start again"
            )
        return self._turn

    def submit(self, change: Input) -> None:
        """Check an input now, and apply it at the start of the next tick."""
        submit(self.world, change)

    def intervene(
        self, agent: str | int, constraints: Mapping[str, float], note: str = "", operator: str = ""
    ) -> None:
        """Replace what is expected of an agent, from the next tick."""
        self.submit(
            governance.Intervene(
                agents=agent, constraints=constraints, note=note, operator=operator
            )
        )

    def digest(self) -> str:
        return digest(self.world)

    def summary(self) -> dict[str, Any]:
        return summarise(self.world, self.schedule, self._agent_ticks_timed)

    def snapshot(self) -> Snapshot:
        """The whole state, as named arrays."""
        if self._turn is not None:
            raise TownsfolkError("a tick is under way: finish it first")
        return snapshot(self.world)

    def to_bytes(self) -> bytes:
        """A snapshot for a host's own save file. `restore` takes it."""
        return pack(self.snapshot())

    def fork(self) -> "Simulation":
        """An independent copy in memory, with the same luck ahead of it."""
        twin = Simulation(self.scenario, threads=self.threads, **self.parts)
        twin.restore(self.snapshot())
        twin.inputs = list(self.inputs)
        twin.world[Desk].take_after(self.world[Desk])
        return twin

    def record(
        self, folder: str | Path, *, ticks: int | None = None, **options: Unpack[RecordingOptions]
    ) -> Recording:
        """Record from now on into a new folder, until the recording is closed.

        `ticks` is how many more are planned, so that `resume` knows where to stop.
        """
        return start_recording(self, Path(folder), ticks, options)

    def restore(self, saved: Snapshot | bytes) -> None:
        """Go to a snapshot of a simulation with this scenario and these extensions."""
        if any(isinstance(watcher, Recording) for watcher in self.watchers):
            raise TownsfolkError("a simulation cannot go back while it is recorded: fork the run")
        bring_back(self.world, unpack(saved) if isinstance(saved, bytes) else saved)
        self.world[Desk].forget_the_moment()
        if self._turn is not None:
            self._turn.abandon()
        self._turn = None
        self.inputs = [logged for logged in self.inputs if logged.tick < self.tick]
        self._audience.start_over()

    def _tick_over(self) -> None:
        self._turn = None
        self._agent_ticks_timed += len(self.world[Agent])
        self.inputs += [each for each in self.world.events[Logged] if each.is_kept]
        for watcher in self.watchers:
            watcher.after_tick()
        self._audience.after_tick()


def _counted(ticks: int) -> range:
    if not hasattr(ticks, "__index__") or ticks < 0:
        raise TownsfolkError(f"time runs forward by whole ticks: cannot step {ticks!r}")
    return range(ticks)
