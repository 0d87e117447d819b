"""One tick, as an iterator that yields questions and takes answers."""

from collections.abc import Callable
from typing import Any, Self

from townsfolk.ecs import Asking, TownsfolkError
from townsfolk.minds import Question
from townsfolk.systems.asking import Minds

#: As a known answer: the mind was asked, and left it to the rules.
DECLINED = object()


class Watcher:
    """Follows the ticks of a simulation. Recording, replaying and explaining are done by these."""

    def before_tick(self) -> None:
        pass

    def known_answer(self, question: Question[Any]) -> Any:
        """An answer to use in place of asking a mind, or None."""

    def answered(self, question: Question[Any], answer: Any, by_rules: bool) -> None:
        pass

    def after_tick(self) -> None:
        pass


class Turn:
    """Iterate to run the tick. A question that is not answered goes to its agents' own mind."""

    def __init__(
        self, tick: Asking, minds: Minds, watchers: list[Watcher], when_over: Callable[[], None]
    ) -> None:
        self._tick, self._minds, self._watchers, self._when_over = tick, minds, watchers, when_over
        self._question: Question[Any] | None = None
        self._answer: Any = None
        self.over = False
        #: A system raised, which left the tick half done.
        self.failed = False

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Question[Any]:
        if self.over or self.failed:
            raise StopIteration
        # If a mind raises, the question stays open and the tick can be carried on.
        answer = None if self._question is None else self._settle(self._question)
        self._question = self._answer = None
        try:
            self._question = question = self._tick.send(answer)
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
        self._question.check(answer)
        self._answer = answer

    def abandon(self) -> None:
        self._tick.close()
        self.over = True

    def _settle(self, question: Question[Any]) -> Any:
        answer = self._answer
        for watcher in self._watchers:
            answer = watcher.known_answer(question) if answer is None else answer
        answer = self._minds.own_answer(question) if answer is None else answer
        if by_rules := answer is None or answer is DECLINED:
            answer = self._minds.rules.answer(question)
        for watcher in self._watchers:
            watcher.answered(question, answer, by_rules)
        return answer
