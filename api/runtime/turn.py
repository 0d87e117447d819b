"""One tick, as an iterator that yields questions and takes answers."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from difflib import get_close_matches
from typing import Any, Self

from townsfolk.ecs import Asking, TownsfolkError, World
from townsfolk.ecs.errors import unknown
from townsfolk.ecs.reprs import short_repr
from townsfolk.minds import Question
from townsfolk.minds.attribution import Source
from townsfolk.minds.model import FORMS
from townsfolk.minds.model.session import ModelSession
from townsfolk.minds.model.text_mind import WAITING_LOOP
from townsfolk.minds.questions import accepted
from townsfolk.runtime.interrupts import HeldInterrupt
from townsfolk.systems.asking import RULES, Minds, Preview
from townsfolk.systems.attribution import MindCounts, Sourced, sourced
from townsfolk.watchers import DECLINED, Answered, Watcher


@short_repr
class Turn:
    """Iterate to run the tick. A question that is not answered goes to its agents' own mind."""

    def __init__(
        self, tick: Asking, world: World, watchers: list[Watcher], when_over: Callable[[], None]
    ) -> None:
        self._tick, self._watchers, self._when_over = tick, watchers, when_over
        self._world, self._minds, self._events = world, world[Minds], world.events
        self._question: Question[Any] | None = None
        self._answer: Any = None
        self._thinking: Future[Any] | None = None
        #: Whether the caller looks at the questions, and so may be the mind that one names.
        self._hosted = True
        self.over = False
        #: A system raised, which left the tick half done.
        self.failed = False

    def _summary(self) -> str:
        return (
            "over" if self.over else "failed" if self.failed else f"tick {self._world.clock.tick:,}"
        )

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Question[Any]:
        with HeldInterrupt():
            return self._advance()

    def _run(self) -> None:
        """Run the rest of the tick. The caller holds interrupts back."""
        with suppress(StopIteration):
            while True:
                self._advance()

    def _advance(self) -> Question[Any]:
        if self.over or self.failed:
            raise StopIteration
        # If a mind raises, the question stays open and the tick can be carried on.
        answer = None if self._question is None else self._settle(self._question)
        self._question = self._answer = None
        try:
            while isinstance(question := self._tick.send(answer), Preview):
                answer = None
                self._forewarn(question.question)
            self._question = question
        except StopIteration:
            self.over = True
            self._when_over()
            raise
        except BaseException:
            self.failed = True
            raise
        return question  # type: ignore[no-any-return]

    def answer(self, answer: Any) -> None:
        """Answer the question that was last yielded. One that does not fit is refused."""
        if self._question is None:
            raise TownsfolkError("no question is open")
        self._answer = accepted(self._question, answer)

    async def finish(self) -> None:
        """Run the rest of the tick. Only a mind's thinking leaves the event loop's thread."""
        while (question := self._question or next(self, None)) is not None:
            if question.mind in self._minds.others and self._known(question) is None:
                if self._thinking is None:
                    thinker, context = ThreadPoolExecutor(1), copy_context()
                    context.run(WAITING_LOOP.set, asyncio.get_running_loop())
                    self._thinking = thinker.submit(context.run, self._minds.own_answer, question)
                    thinker.shutdown(wait=False)
                # Shielded, so that after a cancellation the answer is still there for the next step.
                with suppress(Exception):
                    await asyncio.shield(asyncio.wrap_future(self._thinking))
            next(self, None)
        await asyncio.sleep(0)

    def abandon(self) -> None:
        self._tick.close()
        self.over = True

    def _forewarn(self, question: Question[Any]) -> None:
        if all(watcher.known_answer(question) is None for watcher in self._watchers):
            # Whatever is wrong will be again when the question is put, and that can be carried on.
            with suppress(Exception):
                self._minds.forewarn(question)

    def _known(self, question: Question[Any]) -> Any:
        for watcher in self._watchers:
            if self._answer is None:
                self._answer = watcher.known_answer(question)
        return self._answer

    def _settle(self, question: Question[Any]) -> Any:
        thinking, self._thinking = self._thinking, None
        if (answer := self._known(question)) is None:
            answer = thinking.result() if thinking else self._minds.own_answer(question)
            if answer is None and question.mind != RULES:
                self._note_if_unknown(question)
        if by_rules := answer is None or answer is DECLINED:
            answer = self._minds.rules.answer(question)
        if question.mind != RULES or not by_rules:
            self._emit_sources(question, answer, by_rules)
        for watcher in self._watchers:
            watcher.answered(question, answer, by_rules)
        if type(question) not in FORMS:
            sources = sourced(self._world, question)
            given_by = sources.attributions() if sources else None
            self._events.emit(Answered(type(question).__name__, given_by, question.agents, answer))
        return answer

    def _emit_sources(self, question: Question[Any], answer: Any, by_rules: bool) -> None:
        noted = self._world[ModelSession].take_sources(question)
        # A mind that wraps a model mind may drop the model's answer.
        if noted is not None and (not by_rules or Source.MIND not in noted):
            sources = noted.tolist()
        else:
            sources = [int(Source.STAND_IN if by_rules else Source.MIND)] * len(question.agents)
        self._events.emit(Sourced(question, answer, sources))

    def _note_if_unknown(self, question: Question[Any]) -> None:
        """Count and warn when the rules answer because no mind has the name."""
        name, known, counts = question.mind, self._minds.others, self._world[MindCounts]
        if name in known:
            return
        counts.unknown_mind += len(question.agents)
        if name not in counts.warned_of and (not self._hosted or get_close_matches(name, known)):
            counts.warned_of.add(name)
            logging.getLogger("townsfolk").warning(
                "The rules are answering, because %s", unknown("mind", name, [RULES, *known])
            )
