"""Parallel stochastic gradient descent that gives the same model for the same seed.

Users and items are each split at random into blocks, which cuts the ratings into a grid of cells.
A "diagonal" is a set of cells with one from each block of users and one from each block of items.
Its cells share no user and no item, so they can train at the same time without locks (Gemulla et
al., 2011). The grid never depends on the number of threads, so neither does the model.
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
_MIN_CELL_RATINGS = 15_000  # on average; less work is not worth handing to a thread
# Negative items are sampled within a block, so a block must be a fair sample of the catalogue, and
# the blocks must be drawn again now and then for every item to be compared with every other.
_MIN_BLOCK_ITEMS = 25
_EPOCHS_PER_GRID = 20
_INITIAL_NORM = 0.1  # of each random factor vector
_DIVERGED = 1e3  # a parameter this large means that training has diverged
_ONE = np.float32(1)  # a plain 1 would widen the arithmetic to 64 bits


class Schedule(Protocol):
    """The settings of an algorithm that `descend` reads."""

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
    """The parameters being trained, with a row for each user and each item.

    A row is the factors, zero-padded to whole cache lines, and then one more cache line whose last
    value is the bias. Rows are aligned to cache lines to avoid false sharing between threads.
    """

    users: Singles
    items: Singles
    factors: int

    @classmethod
    def random(cls, ratings: Ratings, factors: int, rng: np.random.Generator) -> "Rows":
        """Small random factors and zero biases. Users and items with no ratings get all zeros."""
        width = -(-factors // LANE) * LANE + LANE
        sides = []
        for counts in (ratings.user_counts, ratings.item_counts):
            memory = np.zeros((len(counts) + 1) * width, np.float32)
            first = -memory.ctypes.data // memory.itemsize % LANE
            rows = memory[first : first + len(counts) * width].reshape(-1, width)
            noise = rng.standard_normal((len(counts), factors), np.float32)
            rows[:, :factors] = noise * (counts > 0)[:, None] * (_INITIAL_NORM / np.sqrt(factors))
            sides.append(rows)
        return cls(sides[0], sides[1], factors)

    def learned(self, mean: float = 0.0, unit: float = 1.0) -> Learned:
        """The result on the ratings' own scale: score = mean + unit * the score of these rows."""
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
    """The L2 regularization that is applied at each rating's gradient step."""

    factors: np.float32  # applies to the factors only, and is the same for every rating
    # For each user and each item, damping / its number of ratings, so that an epoch applies the
    # damping once in all. These apply to both the factors and the bias.
    users: Singles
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
    """Add `step` times the score's gradient to both rows' factors, with weight decay.

    Each decay is the fraction by which that row's factors shrink toward 0.
    """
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
    """One SGD step for one rating, where `error` is the target minus the score."""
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

    The rate decays linearly from `learning_rate` toward 0, so that the last steps add little noise.
    With `by_user`, each user's ratings are next to each other in a cell.
    """

    def train_rows(rounds: list[tuple[list[Cell], int]], rate: np.float32, rows: slice) -> None:
        for cells, seed in rounds:
            for cell in cells[rows]:
                train_cell(rate, seed, cell)

    # One pool serves all epochs, because an epoch is too short to be worth starting threads for.
    threads = parallel.thread_count()
    with ThreadPoolExecutor(threads) as pool:
        for epoch in range(schedule.epochs):
            if epoch % _EPOCHS_PER_GRID == 0:
                diagonals = _random_grid(ratings, targets.astype(np.float32), rng, by_user)
            size, rate = len(diagonals), schedule.learning_rate * (1 - epoch / schedule.epochs)
            order, seeds = np.arange(size) ^ rng.integers(size), rng.integers(2**62, size=size)
            rounds = [(diagonals[index], int(seeds[index])) for index in order]
            # Diagonal d holds the cells (row, row ^ d). So for a power of two `run`, an aligned
            # group of `run` grid rows uses the same `run` columns throughout an aligned group of
            # `run` diagonals. One thread trains all those cells without waiting for the others,
            # and their items stay in its CPU cache.
            run = max(size >> (threads - 1).bit_length(), 1)
            runs = [slice(first, first + run) for first in range(0, size, run)]
            for diagonal_run in runs:
                list(pool.map(partial(train_rows, rounds[diagonal_run], np.float32(rate)), runs))
            progress("Training", epoch + 1, schedule.epochs)


def _random_grid(
    ratings: Ratings, targets: Singles, rng: np.random.Generator, by_user: bool
) -> list[list[Cell]]:
    """Split the ratings into a new random grid, whose side is a power of two.

    Returns its diagonals. Each is a list with one cell for each block of users.
    """
    rated = np.flatnonzero(ratings.item_counts).astype(np.int32)
    most = min(np.sqrt(len(ratings) / _MIN_CELL_RATINGS), len(rated) / _MIN_BLOCK_ITEMS, 32)
    size = 2 ** int(np.log2(max(most, 1)))
    user_block = _assign_blocks(ratings.user_counts, size, rng)
    item_block = _assign_blocks(ratings.item_counts, size, rng)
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


def _assign_blocks(counts: Offsets, size: int, rng: np.random.Generator) -> NDArray[np.uint16]:
    """Assign each user or item to one of `size` blocks with about equal numbers of ratings.

    They are sorted by their `counts` of ratings, and each consecutive group of `size` is spread at
    random over the blocks, one to each.
    """
    rounds = np.tile(np.arange(size, dtype=np.uint16), (len(counts) // size + 1, 1))
    blocks = np.empty(len(counts), np.uint16)
    blocks[np.argsort(-counts, kind="stable")] = rng.permuted(rounds, axis=1).ravel()[: len(counts)]
    return blocks
