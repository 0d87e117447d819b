"""The compiled loops of `channels/reading.py`."""

import numpy as np

from townsfolk.components.channels import Accounts
from townsfolk.ecs import NONE, Float64, Int32, Int64, Rows
from townsfolk.ecs.arrays import position, run_of
from townsfolk.ecs.native.compiler import kernel


@kernel
def unread_posts(
    accounts: Accounts,
    channel: int,
    previous: Int64,
    oldest: int,
    first: Int64,
    sources: Int32,
    since: Int64,
    most: int,
) -> tuple[Rows, Int64]:
    """Pairs of a reader and a post: from each of the reader's sources, the newest from `since` on.

    Reader `i` has the sources from `first[i]` to `first[i + 1]`. `previous` begins at `oldest`.
    """
    latest = np.empty(len(sources), np.int64)
    # Apart, so that the loads do not wait for each other.
    for index, source in enumerate(sources):
        row = position(accounts.entities, source)
        latest[index] = NONE if row == NONE else accounts.latest[accounts.start[row] + channel]
    room = 0
    for reader in range(len(since)):
        for index in run_of(first, reader):
            room += most * (latest[index] >= since[reader])
    which, ids, count = np.empty(room, np.int64), np.empty(room, np.int64), 0
    for reader in range(len(since)):
        for index in run_of(first, reader):
            post, end = latest[index], count + most
            while post >= since[reader] and count < end:
                which[count], ids[count], count = reader, post, count + 1
                post = previous[post - oldest]
    return which[:count], ids[:count]


@kernel
def best_posts(first: Int64, ids: Int64, scores: Float64, most: int) -> Rows:
    """The positions of each reader's highest scores, in order. Among equals the newest wins."""
    best, count = np.empty(len(ids), np.int64), 0
    for reader in range(len(first) - 1):
        start = count
        for entry in run_of(first, reader):
            at = count
            while at > start and (scores[entry], ids[entry]) > (
                scores[best[at - 1]],
                ids[best[at - 1]],
            ):
                best[at] = best[at - 1]
                at -= 1
            best[at] = entry
            count = min(count + 1, start + most)
    return best[:count]
