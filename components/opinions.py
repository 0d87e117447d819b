"""Topics, and the stances that agents hold on them."""

from dataclasses import dataclass

from townsfolk.components.programs import Formula
from townsfolk.ecs import Bool, Float32, Int16, Pool, column
from townsfolk.ecs.ids import OURS

TOPIC = OURS + "topic"
#: Stances are put in words in five bands, from strongly against to strongly for.
STANCE_EDGES = (-0.6, -0.2, 0.2, 0.6)


@dataclass(frozen=True)
class Topic:
    name: str
    text: str
    confidence: float
    rate: float
    #: The urge to bring it up in talk.
    interest: float
    initial: Formula
    #: For each band, the sentences in which the rules state such a stance.
    sentences: tuple[tuple[str, ...], ...]


class Topics(list[Topic]):
    """By number."""

    @property
    def names(self) -> list[str]:
        return [topic.name for topic in self]


class Opinions(Pool):
    """On agents: a record for each topic, in the order of `Topics`."""

    __stored_as__ = "townsfolk:Opinions"

    topic: Int16 = column(refers_to=TOPIC)
    stance: Float32
    #: Where the rules have moved it. Another mind's stance stays until that mind is asked.
    by_rules: Float32
    unassessed: Bool
