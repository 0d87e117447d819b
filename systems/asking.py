"""Who answers for whom."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from townsfolk.components.agents import Agent
from townsfolk.components.wording import Glossary
from townsfolk.ecs import Array, Int32, Int64, Rows, State, World
from townsfolk.ecs.arrays import where
from townsfolk.minds import Mind, Question, RuleMind

RULES = "rules"
#: So that the memory a question takes stays small when a whole crowd must answer at once.
LARGEST_BATCH = 4096


@dataclass
class MindNames(State):
    """What the numbers in `Agent.mind` stand for."""

    names: list[str] = field(default_factory=lambda: [RULES])

    def number(self, name: str) -> int:
        if name not in self.names:
            self.names.append(name)
        return self.names.index(name)


@dataclass
class Minds:
    rules: RuleMind = field(default_factory=RuleMind)
    others: dict[str, Mind] = field(default_factory=dict)

    def own_answer(self, question: Question[Any]) -> Any:
        """The answer of the mind that was asked, or None if it is left to the rules."""
        mind = self.others.get(question.mind)
        if (answer := None if mind is None else mind.answer(question)) is not None:
            question.check(answer)
        return answer


class Heading(NamedTuple):
    """The fields that every question begins with."""

    mind: str
    agents: Int32
    luck: Int64
    glossary: Glossary


def by_mind(
    world: World, rows: Rows, topic: str, salt: Array | int = 0
) -> Iterator[tuple[Heading, Rows]]:
    """Split agents by mind, so that no mind is shown another's. Yields positions in `rows`."""
    if not len(rows):
        return
    agents, names = world[Agent], world[MindNames].names
    minds, luck = agents.mind[rows], world.random(topic).bits(agents.key[rows] ^ salt)
    for number, name in enumerate(names):
        everyone = where(minds == number)
        for start in range(0, len(everyone), LARGEST_BATCH):
            own = everyone[start : start + LARGEST_BATCH]
            yield Heading(name, agents.entities[rows[own]], luck[own], world[Glossary]), own
