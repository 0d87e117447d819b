"""Topics, and the stances that agents hold on them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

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
    #: Whether `initial` is the scenario's own, and not the default draw.
    has_initial: bool
    #: For each band, the phrases in which the rules state such a stance.
    sentences: tuple[tuple[int, ...], ...]
    #: The phrase that a talk about it is remembered by.
    gist: int


class Topics(list[Topic]):
    """By number. Each array has a field of every topic."""

    def __init__(self, topics: Iterable[Topic]) -> None:
        super().__init__(topics)
        self.names = [topic.name for topic in self]
        self.texts = {topic.name: topic.text for topic in self}
        self.confidence, self.rate, self.interest, self.gist = (
            np.array([getattr(topic, field) for topic in self])
            for field in ("confidence", "rate", "interest", "gist")
        )
        bands = [band for topic in self for band in topic.sentences]
        #: The sentences of one band after another, and where those of each begin.
        self.sentences = np.array([phrase for band in bands for phrase in band], np.int32)
        self.first_sentence = np.cumsum([0, *map(len, bands)])


class Opinions(Pool):
    """On agents: a record for each topic, in the order of `Topics`."""

    __stored_as__ = "townsfolk:Opinions"

    topic: Int16 = column(refers_to=TOPIC)
    stance: Float32
    #: Where the rules have moved it. Another mind's stance stays until that mind is asked.
    by_rules: Float32
    unassessed: Bool
