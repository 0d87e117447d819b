"""A recorded run: reading it, going to any tick of it, and carrying it on."""

import logging
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from pydantic import TypeAdapter

from townsfolk.components.agents import Roster, full_name
from townsfolk.components.settings import Settings
from townsfolk.components.validation import validate
from townsfolk.ecs import NONE, Problem, Snapshot, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.ecs.renumbering import Restored
from townsfolk.ecs.reprs import short_repr
from townsfolk.ecs.snapshots import digests
from townsfolk.events import KINDS, Answer, Event
from townsfolk.features import FEATURES
from townsfolk.inputs.agents import SetMind
from townsfolk.minds.attribution import INPUT
from townsfolk.minds.embedding import Journalled
from townsfolk.minds.journal import Journal
from townsfolk.minds.model import Exchange
from townsfolk.protocol import Dialect, Done
from townsfolk.records.checkpoints import unpack
from townsfolk.records.folder import Parent, RunFolder, copy_history, drafting, require_free
from townsfolk.records.log import Log, Row
from townsfolk.runs.playback import Playback, checksum_of, exchanges_in, inputs_so_far
from townsfolk.runs.recording import Recording, log_inputs, save_state, state_of, users_events
from townsfolk.runtime.dialects import stream_in
from townsfolk.runtime.user_code import UserCode, names_of
from townsfolk.saves.format_1 import with_default_routine
from townsfolk.saves.restoring import restore_checkpoint
from townsfolk.simulation import Simulation
from townsfolk.systems.asking import MODEL, RULES, MindNames
from townsfolk.systems.inputs import Inbox, Input, InputKinds, apply
from townsfolk.views.event_readers import EventKinds, event_id
from townsfolk.views.explanations import Explainer, Explanation, choice_among
from townsfolk.views.news import NewsView
from townsfolk.worlds.schema.scenario import Scenario


@short_repr
@dataclass(frozen=True)
class Replay:
    #: Where the replay stopped: at the end, or at the first checkpoint after it went astray.
    sim: Simulation
    first_difference: int | None
    #: The components and resources that differ at `sim.tick`.
    differing: list[str]

    @property
    def matches(self) -> bool:
        return self.first_difference is None


@short_repr
class Run:
    """Opening a run executes nothing from it. To go to one of its ticks, pass in what it `needs`.

    It takes the keywords of `Simulation` that are code. It can be read while it is being written.
    """

    def __init__(self, path: str | Path, **parts: Unpack[UserCode]) -> None:
        self.path, self._parts = Path(path), parts
        self._folder = RunFolder(self.path)
        self.manifest = self._folder.manifest
        if (remote := self.manifest.remote_embedder) and parts.get("embedder") is None:
            self._parts["embedder"] = Journalled(None, Journal(), remote)

    def _summary(self) -> str:
        return (
            f"{str(self.path)!r}, seed {self.manifest.seed}, from tick {self.manifest.first_tick:,}"
        )

    @property
    def needs(self) -> list[str]:
        return self.manifest.needs

    @property
    def missing(self) -> list[str]:
        return [name for name in self.needs if name not in names_of(self._parts)]

    @cached_property
    def scenario(self) -> Scenario:
        """Features and settings that came after the run began are switched off in it."""
        scenario = with_default_routine(self._folder.scenario())
        if unknown_ones := [name for name in self.manifest.features if name not in FEATURES]:
            message = "%s was recorded with features that this version lacks: %s"
            logging.getLogger("townsfolk").warning(message, self.path, ", ".join(unknown_ones))
        later = [name for name in FEATURES if name not in self.manifest.features]
        changes: dict[str, Any] = {"without": [*scenario.without, *later]} if later else {}
        if added := self.manifest.settings:
            own = scenario.settings.model_dump(exclude_unset=True)
            changes["settings"] = validate(Settings, added | own, str(self.path))
        return scenario.model_copy(update=changes)

    @property
    def ticks(self) -> int:
        """How far it has got."""
        with closing(self._folder.open_log()) as log:
            return self._end(log)

    def rows(
        self, table: str, since: int = 0, until: int | None = None, name: str | None = None
    ) -> Iterator[Row]:
        """The rows of one of the log's tables, between two ticks that are both included."""
        with closing(self._folder.open_log()) as log:
            yield from log.rows(table, since, until, name)

    def events(self, *kinds: type[Event]) -> Iterator[Event]:
        """The logged events of some classes, or all built-in ones. Name your own to get them."""
        warn_of_sample(self, "Its events cover")
        readers = {
            name: TypeAdapter(kind)
            for name, kind in (KINDS | {event_id(kind): kind for kind in kinds}).items()
            if issubclass(kind, kinds or Event)
        }
        return (
            readers[row.name].validate_python(row.data)
            for row in self.rows("events")
            if row.name in readers
        )

    def exchanges(
        self, since: int = 0, until: int | None = None, agent: str | None = None
    ) -> Iterator[Exchange]:
        """What passed with models, between two ticks that are both included."""
        agent = agent and full_name(agent, self.scenario.agent_names())
        with closing(self._folder.open_log()) as log:
            yield from exchanges_in(log, since, until, agent)

    def column(self, name: str) -> Iterator[tuple[int, Snapshot]]:
        """A recorded "Kind.field" at each interval: the tick, and its `entities` and `values`."""
        if name not in self.manifest.detail.columns:
            raise TownsfolkError(unknown("recorded column", name, self.manifest.detail.columns))
        return ((row.tick, unpack(row.data)) for row in self.rows("columns", name=name))

    def at(self, tick: int | None = None) -> Simulation:
        """The simulation as a tick began, or at the end. It is no longer tied to the run."""
        with closing(self._folder.open_log()) as log:
            tick = self._within(log, tick)
            sim = self._from_checkpoint(tick)
            sim.inputs = inputs_so_far(sim.world, log)
            self._catch_up(sim, log, tick)
        sim.watchers.clear()
        return sim

    def live(
        self, since: int | None = None, until: int | None = None
    ) -> Generator[Simulation, None, None]:
        """One simulation again and again: as the tick `since` begins, and then after each tick."""
        with closing(self._folder.open_log()) as log:
            since = self._within(log, self.manifest.first_tick if since is None else since)
            until, sim = self._within(log, until), self._from_checkpoint(since)
            sim.inputs = inputs_so_far(sim.world, log)
            self._catch_up(sim, log, since)
            yield sim
            while sim.tick < until:
                self._step_to(sim, log, sim.tick + 1)
                yield sim

    def messages(
        self,
        since: int | None = None,
        until: int | None = None,
        follow: Iterable[str | int] | None = None,
        *,
        dialect: Dialect = "townsfolk",
    ) -> Iterator[dict[str, Any]]:
        """What a subscriber would have got from some tick on: a snapshot, each tick, and "done"."""
        with closing(self.live(since, until)) as ticks:
            stream = stream_in(dialect, next(ticks).world, follow)
            yield stream.snapshot()
            for _ in ticks:
                yield from stream.latest()
        yield Done().model_dump()

    def resume(self, ticks: int | None = None) -> Recording[Simulation]:
        """Carry on from the last tick that was logged: step the result's `sim`, and then close it.

        If `ticks` more would pass the planned end, that is where the plan now ends.
        """
        if (
            isinstance(embedder := self._parts.get("embedder"), Journalled)
            and not embedder.embedder
        ):
            raise self._lacks([f"embedder {embedder.name}"])
        with ExitStack() as on_failure:
            lock = on_failure.enter_context(closing(self._folder.lock()))
            log = on_failure.enter_context(closing(self._folder.open_log()))
            end = self._end(log)
            sim = self._from_checkpoint(end)
            if absent := self._absent_minds(sim, log):
                raise self._lacks([f"mind {name}" for name in absent])
            sim.inputs = inputs_so_far(sim.world, log)
            if self._same_engine:
                self._catch_up(sim, log, end)
            else:
                # Another version may not live the ticks after the checkpoint as this one did.
                log.cut(sim.tick)
                self._catch_up(sim, log, sim.tick)
            # After a power cut some may be ahead of the log, and the run may now go another way.
            self._folder.checkpoints.drop_after(sim.tick)
            if ticks and sim.tick + ticks > (self.manifest.planned_ticks or 0):
                self.manifest.planned_ticks = sim.tick + ticks
            self.manifest.events |= users_events(sim.world)
            self.manifest.exports |= sim.world[EventKinds].exports
            self._folder.save_manifest()
            on_failure.pop_all()
        return Recording(sim, self._folder, log, lock)

    def replay(self) -> Replay:
        """Run it again from its start, and compare each tick and each checkpoint with the record."""
        (sim, restored), astray = self._restore(self.manifest.first_tick), None
        # What has been added since, or has gained a field, cannot have the recorded hash.
        grown = {name.partition(".")[0] for name in restored.added}
        with closing(self._folder.open_log()) as log:
            # Fixed first, since a writer may be adding ticks.
            last = self._end(log) - 1
            states = {row.tick: row.data for row in log.rows("digests")}
            sim.watchers.append(Playback(sim.world, log))
            differing: list[str] = []
            for row in log.rows("ticks", until=last):
                sim.step()
                if astray is None and checksum_of(sim.world) != row.data["checksum"]:
                    astray = row.tick
                if recorded := states.get(sim.tick):
                    own = digests(state_of(sim.world, names=False))
                    differing = sorted(
                        kind
                        for kind in (own | recorded).keys() - grown
                        if own.get(kind) != recorded.get(kind)
                    )
                    astray = row.tick if differing and astray is None else astray
                    if astray is not None:
                        break
        sim.watchers.clear()
        return Replay(sim, astray, differing)

    def fork(self, out: str | Path, at: int, changes: Iterable[Input] = ()) -> "Run":
        """A new run with this one's past, its later inputs, and some changes as a tick begins."""
        require_free(Path(out))
        sim = self.at(at)
        planned = max(self.manifest.planned_ticks or 0, self.ticks)
        parent = Parent(name=self.path.resolve().name, tick=at)
        with drafting(
            Path(out), self.manifest.model_copy(update={"parent": parent, "planned_ticks": planned})
        ) as draft:
            with closing(self._folder.open_log()) as own:
                copy_history(self._folder, own, draft, at)
            with closing(draft.open_log()) as log:
                log.cut(at)
                save_state(sim.world, log, draft)
                # Each is tried out, so that a change may refer to what an earlier one brought.
                for change in changes:
                    sim.submit(change)
                    with sim.world.editing():
                        apply(sim.world, change)
                log_inputs(log, at, sim.world[Inbox].pending)
                log.commit()
        return Run(out, **self._parts)

    def why(self, agent: str, at: int | None = None) -> Explanation:
        """The latest decision that an agent had made by the end of a tick."""
        agent = full_name(agent, self.scenario.agent_names())
        with closing(self._folder.open_log()) as log:
            tick, follow = (
                min(self._within(log, at), self._end(log) - 1),
                self.manifest.detail.follow,
            )
            logged = log.rows("decisions", until=tick, name=agent, newest_first=True)
            with closing(logged):
                row = next(logged, None) if follow is None or agent in follow else None
            found = (
                TypeAdapter(Explanation).validate_python(row.data)
                if row
                else self._explain_afresh(log, agent, tick)
            )
            answers = {
                row.data["question"]: row.data
                for row in log.rows("events", until=tick, name=Answer.__name__)
                if row.data["agent"] == agent
            }
            exchange = choice_among(exchanges_in(log, found.tick, found.tick, agent))
            if exchange and exchange.fallback and found.mind not in (RULES, INPUT):
                # The log of 0.1.0 names the mind that was asked.
                found = replace(found, mind=RULES, stood_in_for=found.mind)
            return replace(
                found,
                exchange=exchange,
                answers=TypeAdapter(list[Answer]).validate_python(answers.values()),
            )

    def trace(self, news: str) -> NewsView:
        """Who told whom of a story event, when and where."""
        return self.at().news(news)

    @property
    def _same_engine(self) -> bool:
        return self.manifest.engine == version("townsfolk")

    def _end(self, log: Log) -> int:
        last = log.last_tick("ticks")
        return self.manifest.first_tick if last is None else last + 1

    def _within(self, log: Log, tick: int | None) -> int:
        first, end = self.manifest.first_tick, self._end(log)
        if tick is not None and not first <= tick <= end:
            raise TownsfolkError(
                Problem(
                    f"tick {tick} is outside this run, which goes from {first} to {end}",
                    file=str(self.path),
                )
            )
        return end if tick is None else tick

    def _absent_minds(self, sim: Simulation, log: Log) -> list[str]:
        """Every command passes in a model mind, which a run wholly on the rules does not need."""
        on_rules = sim.world[MindNames].names == [RULES] and not list(
            log.rows("inputs", sim.tick, name=sim.world[InputKinds].name_of(SetMind))
        )
        given = {*self._parts.get("minds", {}), *([MODEL] if on_rules else [])}
        return [name for name in self.manifest.minds if name not in given]

    def _lacks(self, names: list[str]) -> TownsfolkError:
        mend = (
            "Pass it in: on the command line, an extension is --with module:function, "
            "and an embedder --embedder."
        )
        return TownsfolkError(
            *(
                Problem(f"this run needs the {name}", file=str(self.path), mend=mend)
                for name in names
            )
        )

    def _from_checkpoint(self, until: int) -> Simulation:
        return self._restore(until)[0]

    def _restore(self, until: int) -> tuple[Simulation, Restored]:
        if self.missing:
            raise self._lacks(self.missing)
        for _, saved in self._folder.checkpoints.newest_first(until):
            sim = Simulation(self.scenario, **self._parts)
            return sim, restore_checkpoint(sim.world, saved)
        raise TownsfolkError(
            Problem(f"no checkpoint up to tick {until} can be read", file=str(self.path))
        )

    def _catch_up(self, sim: Simulation, log: Log, tick: int) -> None:
        sim.watchers.append(Playback(sim.world, log))
        self._step_to(sim, log, tick)

    def _step_to(self, sim: Simulation, log: Log, tick: int) -> None:
        for row in log.rows("ticks", sim.tick, tick - 1):
            sim.step()
            if checksum_of(sim.world) != row.data["checksum"]:
                cause = (
                    "Has an extension changed?"
                    if self._same_engine
                    else f"It was made by version {self.manifest.engine}."
                )
                raise TownsfolkError(
                    Problem(
                        f"tick {row.tick} did not go as it was recorded",
                        file=str(self.path),
                        mend=cause,
                    )
                )

    def _explain_afresh(self, log: Log, agent: str, tick: int) -> Explanation:
        """Live the stretch before a tick again, going back a checkpoint at a time."""
        end = tick + 1
        while end > self.manifest.first_tick:
            sim = self._from_checkpoint(end - 1)
            start, finder = sim.tick, _Finder(sim, agent)
            sim.watchers.append(finder)
            self._catch_up(sim, log, end)
            if finder.found:
                return finder.found
            if agent not in sim.world[Roster].entities:
                raise TownsfolkError(
                    unknown(f"agent, as of tick {tick}, called", agent, sim.world[Roster].entities)
                )
            end = start
        raise TownsfolkError(f"{agent} had made no decision in this run by tick {tick}")


def warn_of_sample(run: Run, what_covers: str) -> None:
    """Say so if the log has only some agents in detail. `what_covers` begins a sentence."""
    if (follow := run.manifest.detail.follow) is None:
        return
    agents = max(row.data["agents"] for row in run.rows("totals"))
    if (followed := len(set(follow))) < agents:
        logging.getLogger("townsfolk").warning(
            "%s follows only %s of %s agents. %s only those. The exports trips, occupancy and "
            "contacts cover everybody.",
            run.path,
            f"{followed:,}",
            f"{agents:,}",
            what_covers,
        )


class _Finder(Explainer):
    """Keeps the latest decision of one agent, who may arrive on the way."""

    def __init__(self, sim: Simulation, agent: str) -> None:
        super().__init__(sim.world, np.array([NONE], np.int32))
        self._roster, self._agent = sim.world[Roster], agent
        self.found: Explanation | None = None

    def answered(self, question: Any, answer: Any, by_rules: bool) -> None:
        self.only = np.array([self._roster.entity(self._agent)], np.int32)
        super().answered(question, answer, by_rules)

    def after_tick(self) -> None:
        self.only = np.array([self._roster.entity(self._agent)], np.int32)
        super().after_tick()
        self.found = self.latest[-1] if self.latest else self.found
