"""The base class that turns a question into model tasks, and the replies into an answer."""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from townsfolk.components.memory import Memories
from townsfolk.ecs import Array, Int64
from townsfolk.ecs.reprs import short_repr
from townsfolk.ecs.rng import stable_key
from townsfolk.minds.model.deferred import Late
from townsfolk.minds.model.reply_schema import Record
from townsfolk.minds.model.templates import Words
from townsfolk.minds.questions import Question

Q = TypeVar("Q", bound=Question[Any])
A = TypeVar("A")


@short_repr
@dataclass(frozen=True)
class Sheet:
    """The task and reply schema of one call. The agent's description goes before `task`."""

    task: list[str]
    shape: Record
    #: The query for memories; "" for the most important ones, and None for no memories.
    cue: str | None = None
    people: Sequence[int] = ()
    #: Memories that are already retrieved, used instead of a cue.
    memories: Sequence[str] = ()
    #: A last line that says in words what the schema allows, and nothing else.
    legend: str = ""
    #: Memories that come before those found by the cue.
    recalled: Memories | None = None
    #: Lines before the task. They are the last to be cut.
    preface: Sequence[str] = ()


@dataclass(frozen=True)
class GroupMenu:
    """How a question is put to groups of like agents, as a choice among some labels."""

    #: With the role and the columns, it tells one group from another.
    name: str
    columns: tuple[Array, ...]
    #: Takes a group's value in each column.
    describe: Callable[..., str]
    labels: Sequence[str]
    #: Takes the position of each agent's label, or NONE where the rules answer.
    answer: Callable[[Int64], Any]
    #: [agent, label]
    legal: Array | bool = True


@dataclass(frozen=True)
class OptionDisplay:
    """How many options a prompt shows, and in which order."""

    most_options: int
    option_order: str
    #: With "menu", a model only picks among the engine's moves and options.
    speech: str = "free"

    def arrange(self, best_first: Sequence[int], luck: int) -> list[int]:
        """Pick and order the options. Models prefer some positions, so the default is to shuffle."""
        shown = sorted(best_first[: self.most_options])
        if self.option_order == "shuffled":
            shown.sort(key=lambda option: stable_key(f"{luck} {option}"))
        return shown[:: -1 if self.option_order == "reversed" else 1]

    def arrange_all(self, count: int, luck: int) -> list[int]:
        return replace(self, most_options=count).arrange(range(count), luck)


@short_repr
class Form(Generic[Q, A]):
    """Turns one question into tasks for a model, and the replies into an answer.

    `answer` starts as the rules' answer, and keeps that value where a call fails.
    """

    #: Whether a sheet is for one agent. If not, its prompt holds only the task.
    personal = True

    def __init__(self, question: Q, by_rules: A, manner: OptionDisplay) -> None:
        self.question, self.answer, self.manner = question, deepcopy(by_rules), manner

    def _summary(self) -> str:
        return repr(self.question)

    def asked(self) -> Iterable[int]:
        """The positions of the agents who need a call."""
        return range(len(self.question.agents))

    def sheet(self, index: int, words: Words) -> Sheet:
        raise NotImplementedError

    def write(self, index: int, reply: dict[str, Any]) -> None:
        """Write a reply into `answer`. The reply fits the schema of its sheet."""
        raise NotImplementedError

    def result(self) -> A:
        return self.answer

    def meanwhile(self, asked: list[int]) -> A | None:
        """In deferred mode, the answer until replies come. None makes the rules' answer final."""

    def late(self, index: int) -> list[Late]:
        """One agent's part of `answer`, as inputs to a later tick."""
        raise NotImplementedError

    def group_menu(self, words: Words) -> GroupMenu | None:
        """For an archetype mind. None leaves the question to the rules."""

    def agent(self, index: int) -> int:
        return int(self.question.agents[index])
