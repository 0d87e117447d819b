"""Do time and memory stay flat? A town lives for weeks, under the rules and under a chatterbox."""

import itertools
import time
from typing import Any

import townsfolk as tf
from benchmarks.fresh import resident_bytes
from benchmarks.workload import SEED
from townsfolk.components.agents import Route
from townsfolk.components.news import News
from townsfolk.components.phrases import Phrases
from townsfolk.components.relationships import Ties
from townsfolk.minds import RuleMind, Thoughts, Utterance

MINUTES_PER_TICK, DAYS_IN_A_WEEK = 5, 7


class Chatterbox:
    """Does as the rules would, in words that nobody has used before."""

    def __init__(self) -> None:
        self._rules, self._count = RuleMind(), itertools.count()

    def answer(self, question: tf.Question[Any]) -> Any:
        if not isinstance(question, tf.Speak | tf.Reflect):
            return None
        answer: Utterance | Thoughts = self._rules.answer(question)
        return answer._replace(
            texts={i: f"Remark {next(self._count)}." for i in range(len(answer[0]))}
        )


def measure(agents: int, days: int, chatter: bool) -> list[dict[str, float]]:
    """A row for each week, and one for the days that are left."""
    town = tf.load("town", agents=agents).model_copy(update={"minutes_per_tick": MINUTES_PER_TICK})
    sim, rows = tf.Simulation(town, SEED, mind=Chatterbox() if chatter else None), []
    sim.warm_up()
    for first in range(0, days, DAYS_IN_A_WEEK):
        last, started = min(first + DAYS_IN_A_WEEK, days), time.process_time()
        sim.step(ticks := sim.ticks_in(days=last - first))
        rows.append(
            {
                "day": last,
                "seconds_per_tick": (time.process_time() - started) / ticks,
                "resident_bytes": resident_bytes(),
                "phrases": len(sim.world[Phrases]),
                "route_steps": len(sim.world[Route].move),
                "ties": int(sim.world[Ties].size.sum()),
                "news": len(sim.world[News]),
            }
        )
    return rows
