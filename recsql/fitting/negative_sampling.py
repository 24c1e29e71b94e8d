"""Negative sampling: draws unrated items, which ranking models learn to score below rated ones."""

import numpy as np
from numpy.typing import NDArray

from recsql.core.ratings import Ratings
from recsql.fitting.vector_math import inlined

Bits = NDArray[np.uint8]

_BITS_PER_RATING = 32


def rated_bits(ratings: Ratings) -> Bits:
    """A bitmap of the rated user-item pairs, for `is_rated`.

    It answers with one memory access, where a binary search would take about ten. If there are more
    possible user-item pairs than bits, several share a bit, as in a Bloom filter. Up to one unrated
    pair in 32 then looks rated, which only means that it is never drawn as a negative.
    """
    size = 1 << (_BITS_PER_RATING * len(ratings)).bit_length()
    positions = (ratings.users.astype(np.int64) * ratings.n_items + ratings.items) & (size - 1)
    bits = np.zeros(size // 8, np.uint8)
    np.bitwise_or.at(bits, positions >> 3, (1 << (positions & 7)).astype(np.uint8))
    return bits


@inlined
def is_rated(bits: Bits, n_items: int, user: int, item: int) -> bool:
    position = (user * n_items + item) & (len(bits) * 8 - 1)
    return bits[position >> 3] & (1 << (position & 7)) != 0


@inlined
def draw(counter: int, below: int) -> int:
    """A pseudorandom integer in `range(below)`, made by hashing `counter` with SplitMix64.

    It has no state, so threads get the same numbers in whatever order they run.
    """
    z = np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((z >> np.uint64(32)) * np.uint64(below) >> np.uint64(32))  # type: ignore[return-value]
