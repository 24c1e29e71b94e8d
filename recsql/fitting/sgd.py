"""Stochastic gradient descent on all cores that gives one model for one seed.

Users and items are dealt into a grid of blocks. The cells on one diagonal share no user and no
item, so they train at the same time without locks (Gemulla et al., 2011). The grid depends on the
data alone, never on the number of threads.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from recsql.core import parallel
from recsql.core.ratings import Floats, Indices, Offsets, Ratings
from recsql.errors import InputError
from recsql.fitting.fold_in import Learned
from recsql.fitting.vector_math import Number, Singles, inlined
from recsql.messages.progress import Progress

LANE = 16  # float32s in a cache line
_CELL_RATINGS = 15_000  # enough work to be worth handing to a thread
_BLOCK_ITEMS = 25  # enough for a block to stand for the catalogue when items are sampled from it
_EPOCHS_A_DEAL = 20  # items are only compared within a block, so the blocks must change
_FIRST_LENGTH = 0.1
_DIVERGED = 1e3
_ONE = np.float32(1)  # a plain 1 would widen the arithmetic to 64 bits


class Schedule(Protocol):
    """The settings of an algorithm that say how long and how fast it descends."""

    @property
    def epochs(self) -> int: ...

    @property
    def learning_rate(self) -> float: ...


class Cell(NamedTuple):
    """The ratings of one block of users for one block of items, shuffled."""

    users: Indices
    items: Indices
    targets: Singles
    catalogue: Indices  # the block's items, the only ones that this cell may change


@dataclass(frozen=True, eq=False)
class Rows:
    """A row for each user and item: the factors, zeros up to a whole cache line, then the bias.

    No two rows share a cache line, which threads would otherwise fight over.
    """

    users: Singles
    items: Singles
    factors: int

    @classmethod
    def random(cls, ratings: Ratings, factors: int, rng: np.random.Generator) -> "Rows":
        """Small random factors and no biases. Rows with no rating stay at 0."""
        width = -(-factors // LANE) * LANE + LANE
        sides = []
        for counts in (ratings.user_counts, ratings.item_counts):
            memory = np.zeros((len(counts) + 1) * width, np.float32)
            first = -memory.ctypes.data // memory.itemsize % LANE
            rows = memory[first : first + len(counts) * width].reshape(-1, width)
            noise = rng.standard_normal((len(counts), factors), np.float32)
            rows[:, :factors] = noise * (counts > 0)[:, None] * (_FIRST_LENGTH / np.sqrt(factors))
            sides.append(rows)
        return cls(sides[0], sides[1], factors)

    def learned(self, mean: float = 0.0, unit: float = 1.0) -> Learned:
        """The model whose score is `mean` plus `unit` times that of these rows."""
        if not all(np.abs(side).max() < _DIVERGED for side in (self.users, self.items)):
            raise InputError("Training diverged. Set a lower learning_rate.")
        items = self.items.astype(np.float64) * unit
        return Learned(
            user_factors=self.users[:, : self.factors],
            item_factors=items[:, : self.factors],
            user_bias=self.users[:, -1].astype(np.float64) * unit,
            item_bias=items[:, -1],
            mean=mean,
        )


class Penalties(NamedTuple):
    """How hard each rating pulls its two rows toward 0."""

    factors: np.float32
    users: Singles  # on the whole row: its damping, shared among its ratings
    items: Singles

    @classmethod
    def of(cls, ratings: Ratings, regularization: float, damping: float) -> "Penalties":
        sides = ratings.user_counts, ratings.item_counts
        users, items = ((damping / np.maximum(counts, 1)).astype(np.float32) for counts in sides)
        return cls(np.float32(regularization), users, items)


@inlined
def score(user: Singles, item: Singles) -> np.float32:
    total = user[-1] + item[-1]
    for f in range(len(user) - LANE):
        total += user[f] * item[f]
    return total


@inlined
def nudge(user: Singles, item: Singles, step: float, user_decay: float, item_decay: float) -> None:
    """Move both rows' factors `step` times along the score's gradient, less a share of each."""
    keep_user, keep_item = _ONE - np.float32(user_decay), _ONE - np.float32(item_decay)
    for f in range(len(user) - LANE):
        p, q = user[f], item[f]
        user[f] = keep_user * p + np.float32(step) * q
        item[f] = keep_item * q + np.float32(step) * p


@inlined
def learn(
    users: Singles,
    user: int,
    items: Singles,
    item: int,
    error: float,
    rate: float,
    penalties: Penalties,
    biases: bool,
) -> None:
    """One step for a rating whose score is too low by `error`."""
    step, decay = rate * error, rate * penalties.factors
    user_decay, item_decay = rate * penalties.users[user], rate * penalties.items[item]
    nudge(users[user], items[item], step, decay + user_decay, decay + item_decay)
    if biases:
        users[user, -1] += step - user_decay * users[user, -1]
        items[item, -1] += step - item_decay * items[item, -1]


@inlined
def sigmoid(x: Number) -> float:
    return _ONE / (_ONE + np.exp(-x))


def descend(
    schedule: Schedule,
    ratings: Ratings,
    targets: Floats,
    train_cell: Callable[[np.float32, int, Cell], None],
    rng: np.random.Generator,
    progress: Progress,
    by_user: bool = False,
) -> None:
    """Call `train_cell(rate, seed, cell)` on every cell, once an epoch.

    The rate falls in a line from `learning_rate` toward 0, so that the last steps add no noise.
    With `by_user`, each user's ratings are next to each other in a cell.
    """

    def train_rows(rounds: list[tuple[list[Cell], int]], rate: np.float32, rows: slice) -> None:
        for cells, seed in rounds:
            for cell in cells[rows]:
                train_cell(rate, seed, cell)

    # One pool for the whole descent: an epoch is over too soon to pay for starting threads.
    threads = parallel.thread_count()
    with ThreadPoolExecutor(threads) as pool:
        for epoch in range(schedule.epochs):
            if epoch % _EPOCHS_A_DEAL == 0:
                diagonals = _deal(ratings, targets.astype(np.float32), rng, by_user)
            size, rate = len(diagonals), schedule.learning_rate * (1 - epoch / schedule.epochs)
            order, seeds = np.arange(size) ^ rng.integers(size), rng.integers(2**62, size=size)
            rounds = [(diagonals[index], int(seeds[index])) for index in order]
            # Over an aligned run of diagonals, an aligned run of rows keeps to the same columns.
            # So a thread can do that much alone, with the items staying in its own cache.
            run = max(size >> (threads - 1).bit_length(), 1)
            runs = [slice(first, first + run) for first in range(0, size, run)]
            for some in runs:
                list(pool.map(partial(train_rows, rounds[some], np.float32(rate)), runs))
            progress("Training", epoch + 1, schedule.epochs)


def _deal(
    ratings: Ratings, targets: Singles, rng: np.random.Generator, by_user: bool
) -> list[list[Cell]]:
    """The diagonals of a new grid, whose size is a power of two. Each has a cell for each row."""
    rated = np.flatnonzero(ratings.item_counts).astype(np.int32)
    most = min(np.sqrt(len(ratings) / _CELL_RATINGS), len(rated) / _BLOCK_ITEMS, 32)
    size = 2 ** int(np.log2(max(most, 1)))
    user_block = _blocks(ratings.user_counts, size, rng)
    item_block = _blocks(ratings.item_counts, size, rng)
    cell_of = user_block[ratings.users] * size + item_block[ratings.items]
    order = rng.permutation(len(ratings))
    if by_user:
        order = order[np.argsort(ratings.users[order], kind="stable")]
    order = order[np.argsort(cell_of[order], kind="stable")]
    members = np.split(order, np.cumsum(np.bincount(cell_of, minlength=size**2))[:-1])
    catalogues = [rated[item_block[rated] == block] for block in range(size)]

    def cell(row: int, column: int) -> Cell:
        picked = members[row * size + column]
        users, items = ratings.users[picked], ratings.items[picked]
        return Cell(users, items, targets[picked], catalogues[column])

    return [[cell(row, row ^ shift) for row in range(size)] for shift in range(size)]


def _blocks(counts: Offsets, size: int, rng: np.random.Generator) -> NDArray[np.uint16]:
    """Random blocks of even weight: each `size` rows of like count go one to a block."""
    rounds = np.tile(np.arange(size, dtype=np.uint16), (len(counts) // size + 1, 1))
    blocks = np.empty(len(counts), np.uint16)
    blocks[np.argsort(-counts, kind="stable")] = rng.permuted(rounds, axis=1).ravel()[: len(counts)]
    return blocks
