"""Putting a yes-or-no question to some agents."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Array, Bool, Rows, World
from townsfolk.minds import Verdict, Weigh
from townsfolk.systems.asking import by_mind


@dataclass(frozen=True)
class Weighed:
    """An event: a yes-or-no question, and its answer."""

    question: Weigh
    verdict: Verdict


def weigh(
    world: World,
    rows: Rows,
    matter: str,
    terms: Mapping[str, Array | float],
    phrase: Array | int,
    *,
    subject: Array | int = NONE,
    other: Array | int = NONE,
    place: Array | int = NONE,
    salt: Array | int = 0,
) -> Generator[Any, Any, Bool]:
    """Use with `yield from`. `salt` parts the luck of one agent who weighs several things."""
    yes, temperature = np.zeros(len(rows), bool), float(world[Settings].weighing_temperature)
    proposal = [np.full(len(rows), part, np.int32) for part in (phrase, subject, other, place)]
    scores = {name: np.full(len(rows), term, np.float32) for name, term in terms.items()}
    for heading, own in by_mind(world, rows, matter, salt):
        own_phrase, own_subject, own_other, own_place = (part[own] for part in proposal)
        own_terms = {name: score[own] for name, score in scores.items()}
        question = Weigh(
            *heading, matter, own_phrase, own_subject, own_other, own_place, own_terms, temperature
        )
        verdict: Verdict = yield question
        yes[own] = verdict.yes
        world.events.emit(Weighed(question, verdict))
    return yes
