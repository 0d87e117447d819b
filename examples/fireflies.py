"""The entity-component-system alone: fireflies that come to flash together.

Each has a timer, flashes when it runs out, and hurries when it sees others flash.
Run it with `python examples/fireflies.py`.
"""

from typing import NamedTuple

import numpy as np

from townsfolk import ecs

FIREFLIES, PERIOD_SECONDS, HURRY = 500, 20, 0.5


class Timer(ecs.Component):
    charge: ecs.Float32


class Flashed(NamedTuple):
    entities: ecs.Int32


def charge(world: ecs.World) -> None:
    timer = world[Timer]
    timer.charge += world.clock.seconds_per_tick / PERIOD_SECONDS
    full = timer.charge >= 1
    timer.charge[full] = 0
    world.events.emit(Flashed(timer.entities[full]))


def hurry(world: ecs.World) -> None:
    timer = world[Timer]
    for flashed in world.events[Flashed]:
        timer.charge *= 1 + HURRY * len(flashed.entities) / len(timer)
    # Those who are hurried to the end fall in with the ones that they saw.
    timer.charge[timer.charge >= 1] = 0


if __name__ == "__main__":
    world = ecs.World(seed=1, clock=ecs.Clock(seconds_per_tick=1))
    luck = world.random("charge").uniform(np.arange(FIREFLIES))
    world.spawn(Timer.of(charge=luck), count=FIREFLIES)
    schedule = ecs.Schedule(["flash", "watch"])
    schedule.add("flash", charge)
    schedule.add("watch", hurry)
    for minute in range(1, 6):
        most = 0
        for _ in range(60):
            schedule.run(world)
            most = max(most, *(len(flashed.entities) for flashed in world.events[Flashed]))
        print(f"minute {minute}: up to {most} of {FIREFLIES} flash together")
