"""Batches of 4-connected routes, from an array of walls to lengths, preparation included."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyastar2d
import tcod.path
from scipy import ndimage

import townsfolk as tf
from benchmarks.workload import OURS, SEED, build
from townsfolk.components.space import Grid
from townsfolk.ecs import Bool, Int32

REPEATS = 3


def _ours(blocked: Bool, starts: Int32, goals: Int32) -> list[float]:
    return tf.path_lengths(blocked, starts, goals).tolist()


def _tcod(blocked: Bool, starts: Int32, goals: Int32) -> list[float]:
    # AStar is faster at this than tcod's newer Pathfinder.
    search = tcod.path.AStar((~blocked).astype(np.int8), diagonal=0)
    return [len(search.get_path(*start, *goal)) for start, goal in _as_yx(starts, goals)]


def _pyastar2d(blocked: Bool, starts: Int32, goals: Int32) -> list[float]:
    weights = np.where(blocked, np.float32(np.inf), np.float32(1))
    return [len(pyastar2d.astar_path(weights, *ends)) - 1 for ends in _as_yx(starts, goals)]


SEARCHES: dict[str, Callable[[Bool, Int32, Int32], list[float]]] = {
    OURS: _ours,
    "tcod": _tcod,
    "pyastar2d": _pyastar2d,
}


def maps(corpus: Path | None) -> dict[str, Bool]:
    found = {"town of 10,000": build(10_000).world[Grid].blocked, "rooms": rooms(16)}
    if corpus:
        found["Smallville"] = tf.load_map(corpus / "smallville" / "maze.json").blocked
        for path in sorted(corpus.glob("movingai/*.map")):
            found[path.stem] = tf.load_map(path).blocked
    return found


def rooms(across: int, side: int = 16) -> Bool:
    """Square rooms, with a door somewhere in every inner wall."""
    luck = np.random.default_rng(SEED)
    blocked = np.zeros((across * side + 1,) * 2, bool)
    blocked[::side] = blocked[:, ::side] = True
    for wall in range(side, across * side, side):
        for view in (blocked, blocked.T):
            view[wall, np.arange(across) * side + luck.integers(1, side, across)] = False
    return blocked


def measure(blocked: Bool, count: int) -> dict[str, Any]:
    starts, goals = _pairs(blocked, count)
    seconds, lengths = dict.fromkeys(SEARCHES, np.inf), {}
    for _ in range(REPEATS):
        for name, search in SEARCHES.items():
            started = time.perf_counter()
            lengths[name] = search(blocked, starts, goals)
            seconds[name] = min(seconds[name], time.perf_counter() - started)
    return {
        "size": blocked.shape[::-1],
        "routes": count,
        "mean_length": float(np.mean(lengths[OURS])),
        "routes_per_second": {name: count / spent for name, spent in seconds.items()},
        "unequal_lengths": {
            name: int(np.not_equal(own, lengths[OURS]).sum())
            for name, own in lengths.items()
            if name != OURS
        },
    }


def _pairs(blocked: Bool, count: int) -> tuple[Int32, Int32]:
    """Ends in the largest region: we refuse other pairs at once, while a peer floods the map."""
    regions = ndimage.label(~blocked)[0]
    largest = np.bincount(regions[regions > 0]).argmax()
    tiles = np.argwhere(regions == largest)[:, ::-1].astype(np.int32)
    starts, goals = np.random.default_rng(SEED).choice(tiles, (2, count))
    return starts, goals


def _as_yx(starts: Int32, goals: Int32) -> list[tuple[Any, Any]]:
    pairs = zip(starts[:, ::-1].tolist(), goals[:, ::-1].tolist(), strict=True)
    return [(tuple(start), tuple(goal)) for start, goal in pairs]
