"""What a second worker gives a long sweep. Each time includes starting and closing its cluster."""

import time
from typing import Any

from townsfolk import lab

SEEDS, DAYS = 12, 2.0


def measure(seeds: int = SEEDS, days: float = DAYS) -> dict[str, Any]:
    experiment = {
        "world": "office",
        "scenario": {"minutes_per_tick": 2},
        "seeds": seeds,
        "days": days,
        "arms": {"usual": {}, "hungry": {"settings": {"decay_rate": 1.5}}},
        "metrics": ["processes.order.breach_rate", {"mean": "Mood.value"}],
    }
    # So that the kernels are compiled before anything is timed.
    lab.sweep(experiment | {"seeds": 1})
    seconds, tables = {}, []
    for workers in (1, 2):
        started = time.perf_counter()
        result = lab.sweep(experiment, workers=workers)
        seconds[workers] = time.perf_counter() - started
        tables.append(None if result.failures else result.rows())
    return {
        "cells": len(result.plan.cells),
        "seconds_by_workers": seconds,
        "speed_up": seconds[1] / seconds[2],
        "same_table": tables[0] is not None and tables[0] == tables[1],
    }


def problems(result: dict[str, Any]) -> list[str]:
    return (
        [] if result["same_table"] else ["sweeps: one worker and two did not give one whole table"]
    )
