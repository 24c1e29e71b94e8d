"""Draws the unrated items that ranking models learn to put last."""

import numpy as np
from numpy.typing import NDArray

from recsql.core.ratings import Ratings
from recsql.fitting.vector_math import inlined

Bits = NDArray[np.uint8]

_BITS_A_RATING = 32


def rated_bits(ratings: Ratings) -> Bits:
    """A table of the rated pairs that answers in one look-up, where a search would take ten.

    When there are more pairs than bits they share them, and at most one unrated pair in 32 then
    passes for rated. Such a pair is merely never drawn.
    """
    size = 1 << (_BITS_A_RATING * len(ratings)).bit_length()
    places = (ratings.users.astype(np.int64) * ratings.n_items + ratings.items) & (size - 1)
    bits = np.zeros(size // 8, np.uint8)
    np.bitwise_or.at(bits, places >> 3, (1 << (places & 7)).astype(np.uint8))
    return bits


@inlined
def is_rated(bits: Bits, n_items: int, user: int, item: int) -> bool:
    place = (user * n_items + item) & (len(bits) * 8 - 1)
    return bits[place >> 3] & (1 << (place & 7)) != 0


@inlined
def draw(counter: int, below: int) -> int:
    """A random number from 0 up to `below` for each value of a counter, by SplitMix64's mixer."""
    z = np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((z >> np.uint64(32)) * np.uint64(below) >> np.uint64(32))  # type: ignore[return-value]
