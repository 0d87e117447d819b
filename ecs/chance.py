"""Randomness with no state: a number is a hash of seed, stream, tick and key."""

import hashlib
from typing import NamedTuple, TypeAlias

import numpy as np

from townsfolk.ecs.arrays import Array, Float64, Int64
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


#: A stream as kernels take it: a plain tuple is passed sooner than a named one.
Luck: TypeAlias = tuple[int, int]


class Stream(NamedTuple):
    """The luck of one purpose at one tick. The same key always draws the same number."""

    name_key: int
    tick: int

    def bits(self, keys: Array) -> Int64:
        """63 random bits for each key, which can in turn key a kernel's draws."""
        return _bits(self[:], np.array(keys, np.int64))

    def uniform(self, keys: Array) -> Float64:
        """A number from 0 up to 1 for each key."""
        return (self.bits(keys) >> 10) * 2.0**-53

    def integers(self, keys: Array, low: int, high: int) -> Int64:
        """A whole number from `low` to `high`, both included, for each key."""
        return low + self.bits(keys) % (high - low + 1)


@inner
def bits_of(stream: Luck, key: int) -> int:
    """`stream.bits` for one key. For use in kernels."""
    return combine(combine(stream[0], stream[1]), key)


@inner
def uniform_of(stream: Luck, key: int) -> float:
    """`stream.uniform` for one key. For use in kernels."""
    return unit(combine(stream[0], stream[1]), key)


@kernel
def _bits(stream: Luck, keys: Int64) -> Int64:
    for index in range(len(keys)):
        keys[index] = bits_of(stream, keys[index])
    return keys


@kernel
def lucky(stream: Luck, keys: Int64, chance: float) -> Int64:
    """The positions of the keys whose `uniform` is below a chance."""
    # Apart, so that the draws are made several at a time.
    won, found, count = np.empty(len(keys), np.bool_), np.empty(len(keys), np.int64), 0
    moment, least = combine(stream[0], stream[1]), np.int64(np.ceil(min(chance, 1.0) * 2.0**53))
    for index in range(len(keys)):
        won[index] = combine(moment, keys[index]) >> 10 < least
    for index in range(len(keys)):
        found[count] = index
        count += won[index]
    return found[:count]
