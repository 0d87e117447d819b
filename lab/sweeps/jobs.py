"""Jobs and their results. A job is one cell or one warm-up, and can run in any process."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from townsfolk.cost_estimate import Estimate
from townsfolk.ecs import TownsfolkError
from townsfolk.lab.sweeps.experiment import Treatment
from townsfolk.lab.sweeps.metrics import Values
from townsfolk.lab.sweeps.user_functions import UserFunctions
from townsfolk.minds import Mind
from townsfolk.minds.journal import Store
from townsfolk.minds.model import Budget, BudgetError, ModelMind
from townsfolk.minds.model.archetypes import with_model_mind
from townsfolk.minds.model.call import Call, Prompt
from townsfolk.minds.model.dispatcher import Dispatcher
from townsfolk.minds.model.mind import OptionOrder
from townsfolk.minds.model.options import SpeechMode
from townsfolk.minds.model.session import ModelSession
from townsfolk.minds.model.text_mind import TextMind
from townsfolk.minds.providers.protocol import Thinking
from townsfolk.records.calls import CallsInMemory, Entries, open_calls

#: The same seed gives the same run only with the same versions of these.
PINNED_LIBRARIES = ("townsfolk", "numpy", "numba")
MAX_ERROR_LENGTH = 2_000


class JobStatus(StrEnum):
    """How a job ended."""

    DONE = "done"
    FAILED = "failed"
    #: The budget ran out.
    STOPPED = "stopped"


@dataclass(frozen=True)
class Sample:
    """The metrics of a cell at one time."""

    #: Since the arm's start or fork.
    hours: float
    tick: int
    values: dict[str, Values]


@dataclass(frozen=True)
class JobResult:
    """The metrics of a finished job, or its error."""

    status: JobStatus = JobStatus.DONE
    error: str = ""
    values: dict[str, Values] = field(default_factory=dict)
    agents: list[dict[str, Any]] = field(default_factory=list)
    #: Model usage, as in a run's summary.
    model: dict[str, Any] = field(default_factory=dict)
    #: For a warm-up, the state at its end.
    snapshot: bytes = field(default=b"", repr=False)
    #: Of the lines and choices put to other minds, the share that the rules gave. None if unknown.
    stand_in_share: float | None = None
    #: The journal of a job that did not finish, if it had no file to keep it in.
    calls: Entries = field(default_factory=dict, repr=False)
    samples: list[Sample] = field(default_factory=list, repr=False)
    #: When its later inputs were given, in hours since its start or fork.
    input_hours: list[float] = field(default_factory=list)
    #: What else its recipe keeps, as JSON.
    details: dict[str, Any] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class ModelOptions:
    """How an arm calls its models. Each worker's environment gives their address."""

    option_order: OptionOrder
    temperature: float | None
    strict: bool
    prices: tuple[float, float] | None
    thinking: Thinking | None = None
    speech: SpeechMode | None = None

    @classmethod
    def of(cls, treatment: Treatment) -> "ModelOptions":
        return cls(**{each.name: getattr(treatment, each.name) for each in fields(cls)})


class _StoringMind(ModelMind):
    """Gives a store to the journal of each world that it serves."""

    store: Store | None = None

    def calls_for(self, prompts: Sequence[Prompt], session: ModelSession, tick: int) -> list[Call]:
        if self.store is not None and session.journal.store is None:
            session.journal.attach(self.store)
        return super().calls_for(prompts, session, tick)


@dataclass(frozen=True)
class ModelQuota:
    """The budget and the concurrency limit that all cells of a sweep share."""

    budget: Budget = field(default_factory=Budget)
    concurrency: int = 8
    #: For arms that have no prices of their own.
    prices: tuple[float, float] | None = None
    #: Held during each request, to limit the calls of cells that run in parallel.
    call_slots: AbstractContextManager[object] | None = None
    #: Keeps the replies of one job, so that they are not paid for again if it is run again.
    store: Store | None = None

    def mind(self, options: ModelOptions, model: str | None = None) -> ModelMind:
        mind = _StoringMind(
            model,
            budget=self.budget,
            concurrency=self.concurrency,
            prices=options.prices or self.prices,
            option_order=options.option_order,
            temperature=options.temperature,
            strict=options.strict,
            thinking=options.thinking,
            speech=options.speech or ModelMind.speech,
        )
        mind.dispatcher, mind.store = self._dispatcher(self.concurrency), self.store
        return mind

    def share_with(self, mind: Mind) -> Mind:
        """Put a user's model mind under the sweep's limits. Any other mind is left as it is."""
        return with_model_mind(mind, self._limited)

    def _limited(self, mind: ModelMind) -> ModelMind:
        # A function may not be safe in threads.
        most = (
            min(mind.concurrency, self.concurrency)
            if isinstance(mind, TextMind)
            else self.concurrency
        )
        limits = {"budget": self.budget, "concurrency": most, "dispatcher": self._dispatcher(most)}
        return mind.with_options(limits | {"prices": mind.prices or self.prices})

    def _dispatcher(self, concurrency: int) -> Dispatcher:
        dispatcher = Dispatcher(self.budget, concurrency)
        if self.call_slots is not None:
            dispatcher.lines = self.call_slots
        return dispatcher


class Runnable(Protocol):
    """All that determines a job's result, except its seed and user code."""

    @property
    def models(self) -> list[str]:
        """The names of the models that it calls."""

    def run(
        self, seed: int, start: bytes, functions: UserFunctions, quota: ModelQuota
    ) -> JobResult: ...


class Recipe(Runnable, Protocol):
    """What a cell of a sweep runs. It names no file.

    A recipe's fields are hashed into the keys of saved cells, so their names must not change.
    A new field needs a default, which is left out of the hash.
    """

    @property
    def minds(self) -> tuple[str, ...]:
        """The names of the user's minds that it may ask."""

    def estimate(self, seed: int, functions: UserFunctions, quota: ModelQuota) -> Estimate: ...


R = TypeVar("R", bound=Runnable, covariant=True)


@dataclass(frozen=True)
class PlannedJob(Generic[R]):
    """A recipe with a seed. Jobs with the same key give the same result."""

    key: str
    recipe: R
    seed: int
    #: The job at whose end it begins.
    warm_up: "PlannedJob[R] | None" = field(default=None, kw_only=True)


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in PINNED_LIBRARIES}


@dataclass(frozen=True)
class Job:
    """A recipe and a seed, ready to send to an executor."""

    recipe: Runnable
    seed: int
    #: The snapshot that it forks from, if it has a warm-up.
    start: bytes = b""
    versions: dict[str, str] = field(default_factory=versions)
    #: The replies of earlier tries: their file or, for a worker on another machine, its entries.
    paid: Path | Entries | None = None

    def run(self, functions: UserFunctions, quota: ModelQuota) -> JobResult:
        entries = CallsInMemory(self.paid) if isinstance(self.paid, dict) else None
        try:
            for name, wanted in self.versions.items():
                if (found := versions()[name]) != wanted:
                    raise TownsfolkError(f"a worker has {name} {found}, and the plan {wanted}")
            on_disk = open_calls(self.paid) if isinstance(self.paid, Path) else None
            with on_disk or nullcontext(entries) as store:
                return self.recipe.run(
                    self.seed, self.start, functions, replace(quota, store=store)
                )
        except Exception as error:
            return replace(failure(error), calls=dict(entries or {}))


def failure(error: BaseException) -> JobResult:
    if isinstance(error, BudgetError):
        return JobResult(JobStatus.STOPPED, "the budget had no room for another call")
    text = str(error) if isinstance(error, TownsfolkError) else f"{type(error).__name__}: {error}"
    return JobResult(JobStatus.FAILED, text[:MAX_ERROR_LENGTH].encode(errors="replace").decode())
