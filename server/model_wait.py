"""Seeing that a run waits for its model, and giving the wait up."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager

from pydantic import BaseModel, Field

from townsfolk.minds import Mind
from townsfolk.minds.model import ModelMind
from townsfolk.minds.model.archetypes import with_model_mind
from townsfolk.minds.model.call import Call
from townsfolk.minds.model.dispatcher import Dispatcher
from townsfolk.minds.model.exchange import OVERDUE
from townsfolk.minds.model.session import ModelSession
from townsfolk.simulation import Simulation
from townsfolk.systems.asking import Minds

LOOK_SECONDS = 0.05


class Waiting(BaseModel):
    """What a run waits for."""

    model: str
    answers: int = Field(description="How many are still to come.")
    agents: list[str] = Field(description="Whose they are; of many, the first few.")
    seconds: float
    interview: bool = Field(description="Whether it is for an interview, and not for a tick.")


class ModelWait:
    """The calls that one run waits for. Any thread may look at them, or give them up."""

    MOST_NAMED = 3

    def __init__(self, sim: Simulation) -> None:
        self._session = sim.world[ModelSession]
        #: While it is set, calls are given up at once, and so the rules answer.
        self.cancelled = threading.Event()
        self._calls: Sequence[Call] = ()
        self._since = 0.0
        self._interview: list[Call] | None = None
        self._dispatchers: dict[Dispatcher, Dispatcher] = {}
        # Other runs share these minds, so this one gets copies.
        others = sim.world[Minds].others
        others.update({name: self._watched(mind) for name, mind in others.items()})

    def now(self) -> Waiting | None:
        if not (calls := [call.exchange for call in self._calls if not call.done]):
            return None
        agents = dict.fromkeys(each.agent for each in calls if each.agent)
        return Waiting(
            model=calls[0].model,
            answers=len(calls),
            agents=list(agents)[: self.MOST_NAMED],
            seconds=round(time.monotonic() - self._since, 1),
            interview=self._interview is not None,
        )

    @contextmanager
    def interviewing(self) -> Iterator[None]:
        """The engine keeps an interview out of a run's figures, but here somebody pays for it."""
        self._interview = calls = list[Call]()
        try:
            yield
        finally:
            self._interview, usage = None, self._session.usage
            for call in calls:
                usage.cost = usage.cost.plus(call.conclude().cost)

    def _wait_for(self, calls: Sequence[Call], send: Callable[[], Future[None]]) -> None:
        """Return when they are done or given up."""
        if self._interview is not None:
            self._interview += calls
        self._calls, self._since = calls, time.monotonic()
        sent = Future[None]() if self.cancelled.is_set() else send()
        while not (sent.done() or self.cancelled.is_set()):
            wait([sent], LOOK_SECONDS)
        self._calls = ()
        if sent.done():
            sent.result()
        for call in calls:
            call.give_up(OVERDUE)

    def _watched(self, mind: Mind) -> Mind:
        return with_model_mind(mind, self._watched_model)

    def _watched_model(self, mind: ModelMind) -> ModelMind:
        shared = mind.dispatcher
        own = self._dispatchers.setdefault(shared, shared.waiting_with(self._wait_for))
        return mind.with_options({"dispatcher": own})
