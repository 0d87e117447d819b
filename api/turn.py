"""One tick, as an iterator that yields questions and takes answers."""

from collections.abc import Callable
from typing import Any, Self

from townsfolk.ecs import Asking, TownsfolkError
from townsfolk.minds import Question
from townsfolk.systems.asking import Minds


class Turn:
    """Iterate to run the tick. A question that is not answered goes to its agents' own mind."""

    def __init__(self, tick: Asking, minds: Minds, when_over: Callable[[], None]) -> None:
        self._tick, self._minds, self._when_over = tick, minds, when_over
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
        if self._question is not None and self._answer is None:
            # If the mind raises, the question stays open and the tick can be carried on.
            self._answer = self._minds.answer(self._question)
        answer, self._question, self._answer = self._answer, None, None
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
