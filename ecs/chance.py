"""Randomness with no state: a number is a hash of seed, stream, tick and key."""

import hashlib
from dataclasses import dataclass

import numpy as np

from townsfolk.ecs.arrays import Array, Float64, Int64, frozen
from townsfolk.ecs.kernels import inner, kernel


def stable_key(text: str) -> int:
    """A 63-bit number for a text, the same in every process."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


@inner
def _scramble(bits: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inner
def combine(first: int, second: int) -> int:
    """One well-mixed, non-negative key from two. For use in kernels."""
    stepped = _scramble(np.uint64(first)) + np.uint64(second) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(_scramble(stepped) >> np.uint64(1))  # type: ignore[return-value]


@inner
def unit(key: int, draw: int) -> float:
    """A number from 0 up to 1 that depends only on its arguments. For use in kernels."""
    return (combine(key, draw) >> 10) * 2.0**-53


@kernel
def _keys(stream: int, tick: int, keys: Int64) -> Int64:
    mixed = np.empty(len(keys), np.int64)
    moment = combine(stream, tick)
    for i in range(len(keys)):
        mixed[i] = combine(moment, keys[i])
    return mixed


@kernel
def _lucky(stream: int, tick: int, keys: Int64, chance: float) -> Int64:
    found, count, moment = np.empty(len(keys), np.int64), 0, combine(stream, tick)
    for i in range(len(keys)):
        found[count] = i
        count += (combine(moment, keys[i]) >> 10) * 2.0**-53 < chance
    return found[:count]


@dataclass(frozen=True)
class Stream:
    """The luck of one purpose at one tick. The same key always draws the same number."""

    name_key: int
    tick: int

    def bits(self, keys: Array) -> Int64:
        """63 random bits for each key, which can in turn key a kernel's draws."""
        return _keys(self.name_key, self.tick, np.array(keys, np.int64))

    def uniform(self, keys: Array) -> Float64:
        """A number from 0 up to 1 for each key."""
        return (self.bits(keys) >> 10) * 2.0**-53

    def lucky(self, keys: Int64, chance: float) -> Int64:
        """The positions of the keys whose `uniform` is below a chance."""
        return _lucky(self.name_key, self.tick, frozen(keys), float(chance))

    def integers(self, keys: Array, low: int, high: int) -> Int64:
        """A whole number from `low` to `high`, both included, for each key."""
        return low + self.bits(keys) % (high - low + 1)
