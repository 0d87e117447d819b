"""Whether the lake lasts from a quota that is too high, with the evening assembly and without."""

from itertools import product

import townsfolk as tf
from studies.report import Report, Spread, Target, with_range
from townsfolk.worlds.loading import amend

DAYS, MINUTES_PER_TICK = 30, 10


def days_alive(case: tuple[bool, int]) -> tuple[int, int]:
    """How many days the stock lasts, and the fish that are caught."""
    meets, seed = case
    world = amend(
        tf.load("fishery"), minutes_per_tick=MINUTES_PER_TICK, assemblies=None if meets else {}
    )
    sim, days = tf.Simulation(world, seed, threads=1), 0
    for _ in range(DAYS):
        sim.step(sim.ticks_in(days=1))
        days += not sim.place("Lake").variables["dead"]
    lake = world.places[0].holds["fish"] + sim.summary()["things"]["fish"]["made"]
    return days, lake - sim.place("Lake").holds["fish"]


def study(seeds: range, spread: Spread) -> Report:
    results = list(spread(days_alive, product((True, False), seeds)))
    arms = {"With the assembly": results[: len(seeds)], "Without": results[len(seeds) :]}
    lasted = [sum(days == DAYS for days, _ in own) for own in arms.values()]
    return Report(
        f"The fishery over {DAYS} days: the median (range) of {len(seeds)} seeds",
        [
            ("", "Days that the stock lasts", "Fish caught"),
            *((arm, *map(with_range, zip(*own, strict=True))) for arm, own in arms.items()),
        ],
        [
            Target(
                "It lasts with the assembly",
                f"{lasted[0]} of {len(seeds)}",
                lasted[0] == len(seeds),
            ),
            Target(
                "It collapses without", f"{len(seeds) - lasted[1]} of {len(seeds)}", not lasted[1]
            ),
        ],
    )
