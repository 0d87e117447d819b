"""A scenario, running. The caller owns the loop."""

import math
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, NoReturn, Self, Unpack

from numpy.typing import ArrayLike

from townsfolk.components.agents import Agent
from townsfolk.components.programs import WORLD
from townsfolk.ecs import (
    Clock,
    Problem,
    Schedule,
    Snapshot,
    TownsfolkError,
    World,
    digest,
    snapshot,
)
from townsfolk.ecs.clock import DAY, HOUR, MINUTE
from townsfolk.ecs.native.threads import Threads
from townsfolk.ecs.renumbering import Restored
from townsfolk.ecs.reprs import counted, short_repr
from townsfolk.ecs.world import SeedAndIds
from townsfolk.events import Event, Speech
from townsfolk.inputs.conversations import Talk
from townsfolk.inputs.governance import Intervene
from townsfolk.lookup import entity_of
from townsfolk.minds import Embedder, Mind
from townsfolk.minds.model import Exchange, ModelMind
from townsfolk.minds.model.session import ModelSession
from townsfolk.plotting.map import plot_map
from townsfolk.protocol import Dialect
from townsfolk.records.checkpoints import pack, unpack
from townsfolk.runs.recording import Recording, RecordingOptions, start_recording
from townsfolk.runtime.attach_minds import name_for, take_late_answers
from townsfolk.runtime.building import build_world
from townsfolk.runtime.dry_run import dry_run_parts
from townsfolk.runtime.hooks import Hooks, hook_into
from townsfolk.runtime.interrupts import HeldInterrupt
from townsfolk.runtime.progress import progress_of
from townsfolk.runtime.setup import Extension, Setup
from townsfolk.runtime.subscribers import Failure, Subscribers
from townsfolk.runtime.talk import talk
from townsfolk.runtime.time_limits import checked_clock, require_time_left
from townsfolk.runtime.turn import Turn
from townsfolk.runtime.user_code import UserCode
from townsfolk.runtime.warm_up import warm_up
from townsfolk.saves.restoring import restore_save
from townsfolk.systems.asking import MODEL
from townsfolk.systems.attribution import MindCounts
from townsfolk.systems.channels.own_posts import channel_named
from townsfolk.systems.cognition.tendency import Scorer
from townsfolk.systems.inputs import Input, LoggedInput, submit
from townsfolk.systems.things.values import Value, variables_of
from townsfolk.systems.tick import TICK
from townsfolk.views.agents import Agents, AgentView
from townsfolk.views.alliances import AllianceView, alliances_in
from townsfolk.views.assemblies import AssemblyView, assembly_of
from townsfolk.views.attribution import count_answers
from townsfolk.views.channels import ChannelView
from townsfolk.views.conversations import Conversations
from townsfolk.views.event_readers import read_events
from townsfolk.views.frame import frame_of
from townsfolk.views.governance import Curves, Intervention, audit_log
from townsfolk.views.intentions import Intentions, intentions_in
from townsfolk.views.interviews import Interview, Survey, interview, survey
from townsfolk.views.news import NewsView, news_of
from townsfolk.views.relationships import Relationships
from townsfolk.views.summary import summarise
from townsfolk.views.things import Holdings, PlaceView
from townsfolk.views.work import Work
from townsfolk.watchers import Watcher
from townsfolk.worlds.compile.scenario import compile_or_raise
from townsfolk.worlds.schema.scenario import Scenario


@short_repr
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
        self.parts = UserCode(
            extensions=list(extensions),
            minds=minds,
            embedder=embedder,
            alignment=alignment,
            consequence=consequence,
        )
        prepared = compile_or_raise(scenario)
        self.scenario = scenario
        self.world = world = World(
            seed, checked_clock(clock or Clock(scenario.start, scenario.minutes_per_tick * MINUTE))
        )
        world.threads = Threads(threads)
        self.schedule = Schedule(TICK)
        #: Every input that has reached its tick, but for those that a host sends in each.
        self.inputs: list[LoggedInput] = []
        self.conversations = Conversations(world)
        self.relationships = Relationships(world)
        self.work = Work(world)
        self._subscribers = Subscribers(self)
        self.watchers: list[Watcher] = []
        self._turn: Turn | None = None
        self._yet_to_see: list[Watcher] = []
        self._agent_ticks_timed = 0

        build_world(Setup(world, self.schedule), scenario, prepared, self.parts, mind)
        self.attach(hooks=hooks, plugins=plugins, installed_plugins=installed_plugins)

    def _summary(self) -> str:
        agents = counted(len(self.agents), "agent")
        return f"{self.scenario.name!r}, {agents}, tick {self.tick:,}, {self.now:%a %H:%M}, seed {self.seed}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __deepcopy__(self, memo: object) -> "Simulation":
        return self.fork()

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __reduce__(self) -> NoReturn:
        mend = (
            "Send the scenario and `sim.to_bytes()`. At the other end, make a Simulation "
            "of the scenario and call `restore`."
        )
        raise TownsfolkError(Problem("a simulation cannot be pickled", mend=mend))

    def close(self) -> None:
        """Tell subscribers that it is done, and take plugins down. It can still be read and stepped."""
        self._subscribers.close()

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
            self._subscribers.plug_in(plugin)
        if installed_plugins:
            self._subscribers.plug_in_installed()

    def warm_up(self, *, preflight: bool = True) -> None:
        """Compile, load and import now what a later tick would. The run is left as it is.

        With `preflight`, each model in use gets one small call, which opens the way to its server.
        """
        warm_up(self, lambda: dry_run_copy(self), preflight)

    def subscribe(
        self,
        callback: Callable[[Any], object],
        *kinds: str | type[Event],
        dialect: Dialect = "townsfolk",
    ) -> Callable[[], None]:
        """After each tick, call a function with messages of some types, or events of some classes.

        With no kinds it gets a snapshot now, and then every message. The result unsubscribes it.
        """
        return self._subscribers.subscribe(callback, kinds, dialect=dialect)

    @property
    def failures(self) -> list[Failure]:
        """The latest exceptions that subscribers and plugins raised."""
        return list(self._subscribers.failures)

    def intentions(self) -> Intentions:
        """Where each agent is, and where it wants to go."""
        return intentions_in(self.world)

    @property
    def seed(self) -> int:
        return self.world[SeedAndIds].seed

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
    def alliances(self) -> list[AllianceView]:
        """All of them, the secret ones too."""
        return alliances_in(self.world)

    @property
    def interventions(self) -> list[Intervention]:
        """The audit log."""
        return audit_log(self.world)

    @property
    def exchanges(self) -> list[Exchange]:
        """What passed with models in the last tick."""
        return list(self.world[ModelSession].latest)

    def interview(
        self, agent: str | int, question: str, mind: ModelMind | str | None = None
    ) -> Interview:
        """Unless `mind` names a model, an agent that has none answers by the rules."""
        return interview(self.world, agent, question, mind)

    def talk(
        self,
        player: str | int,
        agent: str | int,
        text: str,
        acts: Iterable[Mapping[str, Any] | str] = (),
        *,
        minutes: float = 15,
    ) -> Speech | None:
        """Say a line for `player`, and step until `agent` answers. None if it does not in time."""
        stated = [acts] if isinstance(acts, Mapping | str) else list(acts or ())
        return talk(self, Talk(player=player, agent=agent, text=text, acts=stated, minutes=minutes))

    def survey(
        self,
        question: str,
        answer: Any = bool,
        *,
        agents: Iterable[str | int] | None = None,
        mind: ModelMind | str = MODEL,
    ) -> Survey:
        """`answer` is `bool`, `int`, `float`, `str`, a range, or a list of choices."""
        return survey(self.world, question, answer, agents, mind)

    def news(self, id: str) -> NewsView:
        """Who has learned of a story event, from whom, and who believes it."""
        return news_of(self.world, id)

    def channel(self, name: str) -> ChannelView:
        return ChannelView(self.world, channel_named(self.world, name))

    def assembly(self, name: str) -> AssemblyView:
        return assembly_of(self.world, name)

    def events(self, *kinds: type[Event]) -> list[Event]:
        """What happened in the last tick, in order: all of it, or events of some kinds."""
        return read_events(self.world, kinds)

    def follow(self, *agents: str | int) -> Curves:
        """A list that from now on gains each tendency sample of some agents, or of all."""
        curves = Curves(self.world, {entity_of(self.world, who) for who in agents} or None)
        self.watchers.append(curves)
        return curves

    def agent(self, who: str | int) -> AgentView:
        """An agent, by name or entity id."""
        return AgentView(self.world, entity_of(self.world, who))

    def place(self, address: str) -> PlaceView:
        return PlaceView(world=self.world, address=address)

    @property
    def holds(self) -> dict[str, int]:
        """The things of the world itself."""
        return Holdings(self.world, WORLD, 0)

    @property
    def variables(self) -> dict[str, Value]:
        """Those of the world itself."""
        return variables_of(self.world, WORLD, 0)

    def frame(self) -> Any:
        """A pandas data frame with a row for each agent, in the order of `agents`. It is a copy."""
        return frame_of(self.world)

    def plot(self, color: str | ArrayLike | None = "activity", *, ax: Any = None) -> Any:
        """Draw the map and the agents, and return matplotlib's axes.

        `color` is a column of `frame()`, a value for each agent, or None for one colour.
        """
        return plot_map(self.world, color, ax)

    def step(self, ticks: int = 1, *, progress: bool | None = None) -> None:
        """Ctrl-C lets the tick finish, and then raises. A second Ctrl-C does not wait.

        Unless `progress` is given, a bar shows only in a notebook, and only if the call is slow.
        """
        shown = progress_of(self.world.clock, _counted(ticks), progress)
        with HeldInterrupt() as interrupt, shown as each_tick:
            for _ in each_tick:
                self._own_turn()._run()
                interrupt.deliver()

    async def astep(self, ticks: int = 1, *, progress: bool | None = None) -> None:
        """Like `step`, but other tasks run between ticks and while a mind thinks."""
        with progress_of(self.world.clock, _counted(ticks), progress) as each_tick:
            for _ in each_tick:
                with HeldInterrupt():
                    turn = self._own_turn()
                await turn.finish()

    def ticks_in(self, *, days: float = 0, hours: float = 0) -> int:
        """How many ticks it takes for so much time to pass."""
        return math.ceil(round((days * DAY + hours * HOUR) / self.world.clock.seconds_per_tick, 6))

    def turn(self) -> Turn:
        """The next tick, or the one under way, for a caller who answers questions itself."""
        with HeldInterrupt():
            return self._current_turn()

    def submit(self, change: Input) -> None:
        """Check an input now, and apply it at the start of the next tick."""
        submit(self.world, change)

    def intervene(
        self, agent: str | int, constraints: Mapping[str, float], note: str = "", operator: str = ""
    ) -> None:
        """Replace what is expected of an agent, from the next tick."""
        self.submit(Intervene(agents=agent, constraints=constraints, note=note, operator=operator))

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
        twin.world[ModelSession].take_after(self.world[ModelSession])
        twin.world[MindCounts].load(self.world[MindCounts].saved())
        return twin

    def record(
        self, folder: str | Path, *, ticks: int | None = None, **options: Unpack[RecordingOptions]
    ) -> Recording[Self]:
        """Record from now on into a new folder, until the recording is closed.

        `ticks` is how many more are planned, so that `resume` knows where to stop.
        """
        return start_recording(self, Path(folder), ticks, options)

    def restore(self, saved: Snapshot | bytes, *, migrate: bool = False) -> Restored:
        """Go to a snapshot. If the scenario was edited since, places and the rest match by name.

        It refuses to lose anything, or to make up a component of yours that the snapshot lacks.
        With `migrate` it does both, and the result says what was added and what was lost.
        """
        if any(isinstance(watcher, Recording) for watcher in self.watchers):
            raise TownsfolkError("a simulation cannot go back while it is recorded: fork the run")
        if isinstance(saved, str | Path):
            raise TownsfolkError("give the save itself, not its path: use `Path(...).read_bytes()`")
        saved = unpack(bytes(saved)) if isinstance(saved, bytes | bytearray | memoryview) else saved
        restored = restore_save(self.world, saved, migrate)
        self.world[ModelSession].forget_the_moment()
        if self._turn is not None:
            self._turn.abandon()
        self._turn, self._yet_to_see = None, []
        self.inputs = [logged for logged in self.inputs if logged.tick < self.tick]
        self._subscribers.start_over()
        return restored

    def _own_turn(self) -> Turn:
        turn = self._current_turn()
        turn._hosted = False
        return turn

    def _current_turn(self) -> Turn:
        if self._turn is None:
            self._show_last_tick()
            require_time_left(self.world.clock)
            take_late_answers(self.world)
            for watcher in self.watchers:
                watcher.before_tick()
            self._turn = Turn(
                self.schedule.tick(self.world), self.world, self.watchers, self._tick_over
            )
        if self._turn.failed:
            raise TownsfolkError(
                "a tick was stopped half done, by an error in a system or a second Ctrl-C: "
                "restore a snapshot or start again"
            )
        return self._turn

    def _tick_over(self) -> None:
        self._turn = None
        self._agent_ticks_timed += len(self.world[Agent])
        self.inputs += [each for each in self.world.events[LoggedInput] if each.is_kept]
        count_answers(self.world)
        self._yet_to_see = list(self.watchers)
        self._show_last_tick()
        self._subscribers.after_tick()

    def _show_last_tick(self) -> None:
        """If a watcher raises, it and those after it see the tick before the next one begins."""
        while self._yet_to_see:
            if self._yet_to_see[0] in self.watchers:
                self._yet_to_see[0].after_tick()
            del self._yet_to_see[0]


def dry_run_copy(sim: Simulation) -> Simulation:
    """A copy that shares no journal with `sim`, and asks no remote embedder."""
    twin = type(sim)(sim.scenario, **dry_run_parts(sim.parts))
    twin.restore(sim.snapshot())
    return twin


def quick_summary(sim: Simulation) -> dict[str, Any]:
    """All the numbers of a summary. It does not hash the world, and never calls an embedder."""
    return summarise(sim.world, sim.schedule, sim._agent_ticks_timed, quick=True)


def _counted(ticks: int) -> range:
    if not hasattr(ticks, "__index__") or ticks < 0:
        raise TownsfolkError(f"time runs forward by whole ticks: cannot step {ticks!r}")
    return range(ticks)
