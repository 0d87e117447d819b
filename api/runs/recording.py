"""Writing a run to its folder as it goes."""

import time
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from types import TracebackType
from typing import Any, Generic, Self, SupportsIndex, TypedDict, TypeVar

import numpy as np

from townsfolk.components.agents import Agent, Roster
from townsfolk.components.tendency import Governance
from townsfolk.components.validation import validate
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Array, Int32, Problem, TownsfolkError, World
from townsfolk.ecs.clock import HOUR, MINUTE
from townsfolk.ecs.reprs import short_repr
from townsfolk.ecs.snapshots import arrays_of, digest_of, digests
from townsfolk.events import KINDS
from townsfolk.features import FEATURES
from townsfolk.lookup import entity_of
from townsfolk.minds import Question
from townsfolk.minds.embedding import Journalled, PhraseVectors
from townsfolk.minds.fingerprints import fingerprint
from townsfolk.minds.model.session import ModelSession
from townsfolk.records import journal
from townsfolk.records.calls import Calls, PastCalls
from townsfolk.records.checkpoints import pack
from townsfolk.records.event_fields import field_types
from townsfolk.records.folder import LOG, SCENARIO, Detail, Manifest, RunFolder, drafting
from townsfolk.records.log import OUTSIDE, Log
from townsfolk.runs.playback import Playback, checksum_of, receipt
from townsfolk.runs.totals import agent_row, recorded_columns, world_totals
from townsfolk.runtime.interface import SimulationLike
from townsfolk.runtime.interrupts import HeldInterrupt
from townsfolk.runtime.messages import sample_of
from townsfolk.runtime.user_code import names_of
from townsfolk.systems.asking import Minds
from townsfolk.systems.attribution import MindCounts, sourced
from townsfolk.systems.inputs import Inbox, InputKinds, LoggedInput
from townsfolk.views.agents import AgentView
from townsfolk.views.event_readers import EventKinds, event_id, read_events
from townsfolk.views.explanations import Explainer
from townsfolk.views.governance import audit_log, samples_taken
from townsfolk.watchers import Watcher
from townsfolk.worlds.standalone import standalone

S = TypeVar("S", bound=SimulationLike)
#: The most real time whose ticks a crash can cost. They are simply run again.
SECONDS_BETWEEN_COMMITS = 0.5


class RecordingOptions(TypedDict, total=False):
    follow: Sequence[str | int]
    columns: Sequence[str]
    every_minutes: float
    checkpoint_hours: float


def state_of(world: World, *, names: bool = True) -> Iterator[tuple[str, Array]]:
    """The state as a run keeps it. Inputs that wait are in the log instead, at their tick."""
    arrays, inbox = arrays_of(world, names=names), world[Inbox]
    while True:
        # They are put back before each yield, since a write that fails never comes back for more.
        waiting, inbox.pending = inbox.pending, []
        try:
            named = next(arrays, None)
        finally:
            inbox.pending = waiting
        if named is None:
            return
        yield named


@short_repr
class Recording(Watcher, Generic[S]):
    """Step `sim` as usual, and close this when done; it is also a context manager."""

    def __init__(self, sim: S, folder: RunFolder, log: Log, lock: Any) -> None:
        self.sim, self.path = sim, folder.path
        self._folder, self._log, self._lock, self._world = folder, log, lock, sim.world
        self._detail, self._followed = (
            folder.manifest.detail,
            _followed(sim.world, folder.manifest.detail),
        )
        self._explainer = Explainer(sim.world, self._followed)
        kinds = sim.world[EventKinds]
        self._events = tuple(kinds.by_id[name] for name in kinds.logged)
        self._answers: list[tuple[str, dict[str, Any]]] = []
        self._due: list[tuple[str, dict[str, Any]]] = []
        #: The tick before which every row has been handed to the log.
        self._logged = sim.tick
        #: Up to this tick, a fork's log holds what came to its parent from outside.
        self._inherited = max(-1 if (t := log.last_tick(name)) is None else t for name in OUTSIDE)
        self._audited = len(sim.world[Governance].audit)
        self._committed, self._closed = time.monotonic(), False
        self._explained = sim.tick
        #: The tick at which it began, and how many inputs that waited then are in the log.
        self._first_inputs = sim.tick, len(sim.world[Inbox].pending)
        log.begin_writing()
        self._calls = Calls(folder.path / LOG)
        sim.world[ModelSession].journal.attach(self._calls)
        sim.watchers.append(self)

    def _summary(self) -> str:
        return f"{str(self.path)!r}, {'closed' if self._closed else 'open'}"

    def before_tick(self) -> None:
        self._due = list(self._world[Inbox].pending)

    def answered(self, question: Question[Any], answer: Any, by_rules: bool) -> None:
        self._follow_newcomers()
        self._explainer.answered(question, answer, by_rules)
        # That a mind gave no answer is kept too: asked again, it might give one.
        if not by_rules or question.mind in self._world[Minds].others:
            entry = {
                "kind": type(question).__name__,
                "question": fingerprint(question),
                "answer": None if by_rules else journal.encode(answer),
                "sources": each.sources if (each := sourced(self._world, question)) else None,
            }
            self._answers.append((question.mind, entry))

    def after_tick(self) -> None:
        """If this is cut short, it is called again before the next tick."""
        clock, began = (
            self._world.clock,
            self._world.clock.elapsed - self._world.clock.seconds_per_tick,
        )
        from_outside = bool(self._answers or self._world.events[LoggedInput])
        self._follow_newcomers()
        self._log_tick(clock.tick - 1)
        if clock.tick - 1 <= self._inherited:
            from_outside = True
            for table in OUTSIDE:
                self._log.supersede(table, clock.tick - 1)
        if _crosses(began, clock.elapsed, self._detail.every_minutes * MINUTE):
            log_state(self._world, self._log, self._detail, self._followed)
        self._logged = clock.tick
        if _crosses(began, clock.elapsed, self._detail.checkpoint_hours * HOUR):
            self.checkpoint()
        # An answer from outside may have been paid for, and an input cannot be made again.
        elif from_outside or time.monotonic() - self._committed > SECONDS_BETWEEN_COMMITS:
            self._log.commit()
            self._committed = time.monotonic()

    def checkpoint(self) -> None:
        """Save now. A checkpoint is never ahead of the log."""
        if not self.sim.between_ticks:
            raise TownsfolkError("a tick is under way: finish it first")
        save_state(self._world, self._log, self._folder)
        self._folder.checkpoints.thin()

    def close(self) -> None:
        """Save and stop recording. A tick that is half done is left out, and can be run again."""
        if not self._closed:
            with HeldInterrupt():
                self._close()

    def _close(self) -> None:
        try:
            if self._logged != self.sim.tick:
                self.after_tick()
            if self.sim.between_ticks:
                first_tick, logged = self._first_inputs
                waiting = self._world[Inbox].pending[logged * (self.sim.tick == first_tick) :]
                log_inputs(self._log, self.sim.tick, waiting)
                self.checkpoint()
            else:
                self._log_half_tick()
                self._log.commit()
        finally:
            self._closed = True
            self.sim.watchers[:] = [
                w for w in self.sim.watchers if not isinstance(w, Recording | Playback)
            ]
            self._world[ModelSession].journal.attach(PastCalls(self.path / LOG))
            self._calls.close()
            self._log.close()
            self._lock.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self.close()

    def _follow_newcomers(self) -> None:
        """Agents are followed by name, and an input may have given a name to somebody new."""
        if self._world.events[LoggedInput]:
            self._followed = self._explainer.only = _followed(self._world, self._detail)

    def _log_half_tick(self) -> None:
        """Keep what came from outside, for when the tick is run again."""
        tick, pending = self.sim.tick, self._world[Inbox].pending
        for seq, (mind, entry) in enumerate(self._answers):
            self._log.add("journal", tick, seq, mind, entry)
        try:
            self.sim.turn()
        except TownsfolkError:
            return  # A system raised. Its inputs may be the cause, and would be on every resume.
        applied = any(each.tick == tick for each in self._world.events[LoggedInput])
        already = len(list(self._log.rows("inputs", tick, tick)))
        log_inputs(self._log, tick, self._due[already:])
        log_inputs(self._log, tick + 1, pending if applied else pending[len(self._due) :])

    def _log_tick(self, tick: int) -> None:
        world, only = self._world, self._followed
        if self._explained <= tick:
            self._explainer.after_tick()
            self._explained = tick + 1
        inputs = [_input_row(world, each) for each in world.events[LoggedInput]]
        sampled = samples_taken(world, None if only is None else set(only.tolist()))
        events = read_events(world, self._events, only)
        amendments = audit_log(world, self._audited)
        summary = {"until": world.clock.now, "checksum": checksum_of(world)}
        tables: dict[str, list[tuple[str, Any]]] = {
            "inputs": inputs,
            "journal": self._answers,
            "events": [(event_id(type(event)), event) for event in events],
            "decisions": [(decision.agent, decision) for decision in self._explainer.latest],
            "samples": [(sample.agent, sample) for sample in sampled],
            "exchanges": [(each.agent or "", receipt(each)) for each in world[ModelSession].latest],
            "interventions": [(line.agent, line) for line in amendments],
            "ticks": [("", summary | world[MindCounts].saved())],
        }
        for table, rows in tables.items():
            for seq, (name, data) in enumerate(rows):
                self._log.add(table, tick, seq, name, data)
        self._answers, self._audited = [], len(world[Governance].audit)


def _input_row(world: World, logged: LoggedInput) -> tuple[str, dict[str, Any]]:
    name, session = world[InputKinds].name_of(type(logged.input)), world[ModelSession]
    fields = logged.input.model_dump(mode="json", exclude_unset=True)
    asked = next((asked for late, asked in session.late if late == (name, fields)), None)
    return name, {"fields": fields, "refused": logged.refused} | ({"asked": asked} if asked else {})


def start_recording(
    sim: S, path: Path, ticks: int | None, options: RecordingOptions
) -> Recording[S]:
    world = sim.world
    if not sim.between_ticks or any(isinstance(watcher, Recording) for watcher in sim.watchers):
        raise TownsfolkError(
            "this simulation is in the middle of a tick, or is being recorded already"
        )
    if ticks is not None and (not isinstance(ticks, SupportsIndex) or ticks < 0):
        raise TownsfolkError(
            Problem(f"it must be a whole number from 0 up, not {ticks!r}", "ticks")
        )
    follow = options.get("follow", sample_of(world))
    names = (
        None if follow is None else [world[Glossary].name(entity_of(world, who)) for who in follow]
    )
    detail = validate(Detail, {**options, "follow": names})
    embedder = world[PhraseVectors].embedder
    manifest = Manifest(
        engine=version("townsfolk"),
        seed=sim.seed,
        first_tick=sim.tick,
        planned_ticks=None if ticks is None else sim.tick + ticks,
        needs=names_of(sim.parts),
        minds=sorted(sim.parts["minds"]),
        remote_embedder=embedder.name if isinstance(embedder, Journalled) else None,
        features=list(FEATURES),
        events=users_events(world),
        exports=world[EventKinds].exports,
        detail=detail,
    )
    with drafting(path, manifest) as draft:
        standalone(sim.scenario, world[Glossary].wording).save(draft.path / SCENARIO)
        log = Log(draft.path / LOG, create=True)
        try:
            log_state(world, log, detail, _followed(world, detail))
            # They are part of how the run begins, and its first tick may be a long one.
            log_inputs(log, sim.tick, world[Inbox].pending)
            save_state(world, log, draft)
        finally:
            log.close()
    folder = RunFolder(path)
    lock = folder.lock()
    return Recording(sim, folder, folder.open_log(), lock)


def users_events(world: World) -> dict[str, dict[str, str]]:
    kinds = world[EventKinds]
    return {name: field_types(kinds.by_id[name]) for name in kinds.logged if name not in KINDS}


def log_inputs(log: Log, tick: int, inputs: list[tuple[str, dict[str, Any]]]) -> None:
    """Put inputs in the log for a tick that is still to come, after those that are there."""
    for seq, (name, fields) in enumerate(inputs, len(list(log.rows("inputs", tick, tick)))):
        log.add("inputs", tick, seq, name, {"fields": fields, "refused": ""})


def log_state(world: World, log: Log, detail: Detail, followed: Int32 | None) -> None:
    tick = world.clock.tick
    entities = world[Agent].entities if followed is None else followed[world.has(Agent, followed)]
    log.add("totals", tick, 0, "", world_totals(world))
    for seq, entity in enumerate(entities.tolist()):
        agent = AgentView(world, entity)
        log.add("agents", tick, seq, agent.name, agent_row(agent))
    for seq, (name, arrays) in enumerate(recorded_columns(world, detail.columns)):
        log.add("columns", tick, seq, name, pack(arrays))


def save_state(world: World, log: Log, folder: RunFolder) -> None:
    tick, parts = world.clock.tick, digests(state_of(world, names=False))
    log.add("digests", tick, 0, digest_of(parts), parts)
    log.commit()
    folder.checkpoints.write(tick, state_of(world))


def _followed(world: World, detail: Detail) -> Int32 | None:
    if detail.follow is None:
        return None
    entities = np.unique(np.array([world[Roster].entity(name) for name in detail.follow], np.int32))
    present: Int32 = entities[entities != NONE]
    return present


def _crosses(before: float, after: float, interval: float) -> bool:
    # Rounded, since a sum of short ticks may miss the mark by a hair.
    return int(round(after / interval, 9)) > int(round(before / interval, 9))
