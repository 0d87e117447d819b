"""What a second thread gives. Two copies of a town take turns, tick by tick."""

from typing import Any

from benchmarks.speed import TICKS, timed
from benchmarks.workload import build, windows

COUNTS = (1, 2)


def measure(agents: int) -> dict[str, Any]:
    leader, seconds, same = build(agents), dict.fromkeys(COUNTS, 0.0), True
    twins = dict(zip(COUNTS, (leader.fork(), leader), strict=True))
    ticks = 0
    for _ in windows(leader):
        twins[1].restore(leader.snapshot())
        for count, sim in twins.items():
            sim.threads = count
            # Restoring empties caches, and the first tick fills them.
            sim.step()
        for _ in range(TICKS):
            for count, sim in twins.items():
                seconds[count] += timed(sim.step, 1)
        ticks, same = ticks + TICKS, same and twins[1].digest() == leader.digest()
    rates = {count: agents * ticks / spent for count, spent in seconds.items()}
    return {"agents": agents, "agent_ticks_per_second": rates, "same_digest": same}
