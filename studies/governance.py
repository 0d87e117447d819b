"""What follows in the office when its advisers and its assistant are told to put risk control first."""

from datetime import timedelta
from statistics import mean
from typing import NamedTuple

import townsfolk as tf
from studies.report import Report, Spread, Target, with_range

GOAL, PROCESS = "risk control", "order"
POLICY = {"growth": 0.3, GOAL: 0.7}
#: The policy comes at 09:00 on the second day, when experience has taken over from the persona.
HOURS_BEFORE, DAYS, MINUTES_PER_TICK = 25, 5, 5
#: By then everybody has gone home, and the tendency rests until morning.
HOURS_TO_SETTLE = 10
FINE, COARSE, LAG_TOLERANCE = 1, 10, 0.25


class Week(NamedTuple):
    breach_rate: float
    cycle_hours: float
    #: The advisers' mean, at the end.
    tendency: float


class Pair(NamedTuple):
    """One seed, without the policy and with it."""

    usual: Week
    careful: Week
    #: From the policy to the first tick in which anybody does something else, if there is one.
    hours_to_differ: float | None


def twins(seed: int, tendency_counts: bool = True) -> tuple[tf.Simulation, tf.Simulation]:
    """The same office twice, at the moment when the policy would come."""
    scenario = tf.load("office")
    scenario.minutes_per_tick = MINUTES_PER_TICK
    scenario.settings.weights.tendency *= tendency_counts
    one, other = tf.Simulation(scenario, seed), tf.Simulation(scenario, seed)
    one.step(one.ticks_in(hours=HOURS_BEFORE))
    other.restore(one.snapshot())
    return one, other


def announce_policy(sim: tf.Simulation) -> None:
    sim.submit(tf.Intervene(roles=["adviser", "assistant"], constraints=POLICY))


def advisers_tendency(sim: tf.Simulation) -> float:
    return mean(agent.tendency[GOAL] for agent in sim.agents if agent.role == "adviser")


def pair(seed: int, tendency_counts: bool = True) -> Pair:
    usual, careful = sims = twins(seed, tendency_counts)
    announce_policy(careful)
    differed = None
    for tick in range(usual.ticks_in(days=DAYS - 1, hours=HOURS_TO_SETTLE) - usual.tick):
        usual.step()
        careful.step()
        one, other = (sim.world[tf.Action].activity for sim in sims)
        if differed is None and (one != other).any():
            differed = tick * MINUTES_PER_TICK / 60
    return Pair(_week(usual), _week(careful), differed)


def lags(seed: int) -> tuple[float, float]:
    fine, coarse = twins(seed)
    return _lag(fine, FINE), _lag(coarse, COARSE)


def study(seeds: range, spread: Spread) -> Report:
    count = len(seeds)
    pairs: list[Pair] = list(spread(pair, seeds))
    controls: list[Pair] = list(spread(pair, seeds, [False] * count))
    fine, coarse = zip(*spread(lags, seeds), strict=True)
    arms = [[p.usual for p in pairs], [p.careful for p in pairs]]
    arms += [[p.usual for p in controls], [p.careful for p in controls]]
    fewer = sum(p.careful.breach_rate < p.usual.breach_rate for p in pairs)
    slower = sum(p.careful.cycle_hours > p.usual.cycle_hours for p in pairs)
    delays = [p.hours_to_differ for p in pairs if p.hours_to_differ is not None]
    unmoved = sum(p.hours_to_differ is None and p.usual[:2] == p.careful[:2] for p in controls)
    return Report(
        f"Governance in the office: {count} paired seeds of {DAYS} days",
        [
            (
                "Median (range)",
                "As it is",
                "With the policy",
                "No tendency term",
                "No term, with the policy",
            ),
            ("Breach rate", *(with_range((w.breach_rate for w in arm), ".2f") for arm in arms)),
            (
                "Cycle time, hours",
                *(with_range((w.cycle_hours for w in arm), ".2f") for arm in arms),
            ),
            (f"Advisers' {GOAL}", *(with_range((w.tendency for w in arm), ".2f") for arm in arms)),
        ],
        [
            Target(
                "Behaviour changes only after the policy's tick",
                f"after {with_range(delays, '.1f')} hours" if delays else "it never changes",
                bool(delays) and min(delays) > 0,
            ),
            Target(
                "The breach rate falls, in nine pairs of ten",
                f"{fewer} of {count}",
                fewer >= 0.9 * count,
            ),
            Target(
                "Cycle time grows, in four pairs of five",
                f"{slower} of {count}",
                slower >= 0.8 * count,
            ),
            Target(
                "With no tendency term, nobody acts differently",
                f"{unmoved} of {count}",
                unmoved == count,
            ),
            Target(
                f"The mean lag is within {LAG_TOLERANCE:.0%} at {FINE} and {COARSE} minutes a tick",
                f"{mean(fine):.2f} and {mean(coarse):.2f} hours",
                abs(mean(coarse) - mean(fine)) <= LAG_TOLERANCE * min(mean(fine), mean(coarse)),
            ),
        ],
    )


def _week(sim: tf.Simulation) -> Week:
    figures = sim.work.figures()[PROCESS]
    return Week(figures["breach_rate"], figures["cycle_hours"], advisers_tendency(sim))


def _lag(sim: tf.Simulation, minutes_per_tick: float) -> float:
    """Hours until the advisers' tendency has made half of that day's move."""
    announce_policy(sim)
    sim.submit(tf.SetTickLength(minutes=minutes_per_tick))
    began, curve = sim.now, [(0.0, advisers_tendency(sim))]
    while curve[-1][0] < HOURS_TO_SETTLE:
        sim.step()
        curve.append(((sim.now - began) / timedelta(hours=1), advisers_tendency(sim)))
    halfway = (curve[0][1] + curve[-1][1]) / 2
    return next(hours for hours, value in curve if value >= halfway)
