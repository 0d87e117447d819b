"""The state of one server, and the FastAPI dependencies that give it to routes."""

import secrets
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends
from starlette.requests import HTTPConnection

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.inputs.agents import SetMind
from townsfolk.minds.model import ModelMind
from townsfolk.runtime.user_code import UserCode
from townsfolk.server.chronicle import Chronicle, chronicle_of
from townsfolk.server.errors import FullError, NotFoundError
from townsfolk.server.hosting import HostedRun, ParentRun
from townsfolk.server.jobs import Jobs
from townsfolk.server.limits import Limits
from townsfolk.server.memory_budget import MemoryBudget, RunMemory
from townsfolk.server.memory_estimate import COMPILING, MemoryEstimate
from townsfolk.server.player import Player, player_of
from townsfolk.server.sources import LiveSource, Source
from townsfolk.server.streams import Streams
from townsfolk.server.workspace import Workspace
from townsfolk.simulation import Simulation
from townsfolk.systems.asking import MODEL, RULES
from townsfolk.worlds.schema.scenario import Scenario

ID_BYTES = 4


class ServerState:
    """The runs, jobs, streams and workspace of one server."""

    def __init__(self, root: Path, limits: Limits, mind: str | None, parts: UserCode) -> None:
        self.limits, self.mind, self.workspace = limits, mind, Workspace(root, limits)
        # One model mind for all runs and negotiations, so that they share a budget.
        given = parts.get("minds", {}).get(MODEL)
        self._model = given if isinstance(given, ModelMind) else ModelMind()
        self.parts = parts.copy()
        self.parts["minds"] = {MODEL: self._model, **parts.get("minds", {})}
        self.streams, self.jobs = Streams(limits), Jobs(self.workspace.root, limits, self.model)
        self.runs: dict[str, HostedRun] = {}
        self.memory = MemoryBudget(limits.memory_bytes)
        #: Worlds are built and checked one at a time, to limit memory use.
        self.build_lock = threading.RLock()
        #: So that two runs cannot take one name.
        self.save_lock = threading.Lock()

    def model(self, name: str | None = None) -> ModelMind | None:
        """Return the configured model. `name` is used only if the environment names no model."""
        if self.mind != RULES:
            for mind in (self._model, *([self._model.using(name)] if name else [])):
                with suppress(TownsfolkError):
                    return mind if mind.provider else None
        return None

    def simulation(
        self, scenario: Scenario, seed: int, mind: str | None, options: Mapping[str, Any]
    ) -> Simulation:
        """`options` replace those of the server's model mind, for this run."""
        known = [*scenario.known_minds(), *self.parts["minds"]]
        if (mind := mind or self.mind) and mind not in known:
            raise TownsfolkError(unknown("mind", mind, known, "mind"))
        parts = self.parts.copy()
        if options and parts["minds"][MODEL] is self._model:
            parts["minds"] = {**parts["minds"], MODEL: self._model.with_options(options)}
        sim = Simulation(scenario, seed, **parts)
        if mind:
            sim.submit(SetMind(mind=mind))
        return sim

    @contextmanager
    def new_run_memory(self) -> Iterator[RunMemory]:
        """A share of the budget for a run that is being made. It is given back if that fails."""
        memory = RunMemory(self.memory)
        try:
            yield memory
        except BaseException:
            memory.release()
            raise

    def host(
        self, open_source: Callable[[], Source], memory: RunMemory, parent: ParentRun | None = None
    ) -> HostedRun:
        """`memory` must admit the run before its world is built.

        A live run gets a chronicle and room for a player. A fork's go on from its parent's.
        """
        earlier = self.runs[parent.id].source if parent and parent.id in self.runs else None

        def open_watched() -> Source:
            if isinstance(source := open_source(), LiveSource):
                Chronicle(source.sim).watch(chronicle_of(earlier) if earlier else None)
                Player(source.sim, player_of(earlier.sim) if earlier else None).watch()
            return source

        with self.build_lock:
            self.require_free_run_slot()
            run = HostedRun(secrets.token_hex(ID_BYTES), open_watched, self.limits, memory, parent)
            self.runs[run.id] = run
            return run

    @contextmanager
    def trial(self, document: dict[str, Any]) -> Iterator[Scenario]:
        """A document's scenario, with room to compile it."""
        with self.build_lock:
            scenario = self.workspace.scenario_of(document)
            parts = MemoryEstimate(scenario).parts()
            with self.memory.holding(sum(parts[part] for part in COMPILING)):
                yield scenario

    def require_free_run_slot(self) -> None:
        if len(self.runs) >= self.limits.runs:
            message = f"the limit of {self.limits.runs:,} is reached"
            raise FullError(Problem(message, "runs", mend="Delete one."))

    def delete(self, runs: Sequence[HostedRun]) -> None:
        for run in runs:
            if self.runs.pop(run.id, None):
                run.close()

    def end_streams(self) -> None:
        self.streams.closing = True
        self.delete(list(self.runs.values()))


async def _get_state(connection: HTTPConnection) -> ServerState:
    state: ServerState = connection.app.state.server_state
    return state


StateDep = Annotated[ServerState, Depends(_get_state)]


async def _get_run(state: StateDep, run: str) -> HostedRun:
    if run not in state.runs:
        raise NotFoundError(unknown("run", run, list(state.runs), "run"))
    return state.runs[run]


RunDep = Annotated[HostedRun, Depends(_get_run)]
