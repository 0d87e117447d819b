"""A binary heap in an array. An entry is one number, which sorts by cost and then by node."""

import numpy as np

from townsfolk.ecs import Int64
from townsfolk.ecs.native.compiler import inline


@inline
def push(heap: Int64, size: int, cost: float, node: int) -> int:
    """Return the new size. The bits of a float that is not negative sort as the float does."""
    entry = np.int64(np.float32(cost).view(np.int32)) << 32 | np.int64(node)
    at = size
    while at and heap[np.uint64((at - 1) >> 1)] > entry:
        heap[np.uint64(at)] = heap[np.uint64((at - 1) >> 1)]
        at = (at - 1) >> 1
    heap[np.uint64(at)] = entry
    return size + 1


@inline
def pop(heap: Int64, size: int) -> tuple[int, int]:
    """Return the cheapest node and the new size."""
    node, size = heap[0] & 0xFFFFFFFF, size - 1
    last, at, child = heap[np.uint64(size)], 0, 1
    while child < size:
        # The slot after the end still holds `last`, so it is safe to read.
        child += heap[np.uint64(child + 1)] < heap[np.uint64(child)]
        if heap[np.uint64(child)] >= last:
            break
        heap[np.uint64(at)] = heap[np.uint64(child)]
        at, child = child, 2 * child + 1
    heap[np.uint64(at)] = last
    return node, size
