"""The self-join on DuckDB, in blocks of items, computed ahead of whoever consumes them."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any

import numpy as np

from recsql.core.parallel import spans, thread_count
from recsql.resources import sql
from recsql.selfjoin import Pairs, Triples

BLOCK_PAIRS = 400_000
MOST_BLOCKS = 512  # each scans all the ratings
AHEAD = 8  # blocks computed but not yet consumed


def connect() -> Any:
    import duckdb

    return duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "temp_directory": "",  # or it would spill into the working directory
            "threads": 1,  # blocks run side by side instead, which keeps each sum's order fixed
            "perfect_ht_threshold": 20,  # a dense block is summed in an array: 1.6 times as fast
        }
    )


@contextmanager
def item_pairs(ratings: Triples) -> Iterator[Iterator[Pairs]]:
    """Every row of `item_pairs`, in key order. Work starts at once, on other threads.

    Only pairs with item < other are joined, which halves the work; the rest are their mirror.
    """
    joiners = ThreadPoolExecutor(min(thread_count(), 4))
    sorter = ThreadPoolExecutor(1)  # one, so that blocks are mirrored in order
    loading = sorter.submit(_load, ratings)
    blocks = _blocks(ratings)
    mirror = _mirror(blocks)

    def join(items: slice) -> Pairs:
        with closing(loading.result().cursor()) as cursor:
            # Bound parameters would make DuckDB import pandas, where it is installed.
            block = f"item_id >= {items.start} AND item_id < {items.stop}"
            half = f"other_id > {items.start} AND other_id > item_id"
            cursor.execute(f"SELECT * FROM item_pairs WHERE {block} AND {half}")
            return Pairs.of(cursor.fetchnumpy())

    def start(number: int) -> Future[Pairs]:
        half = joiners.submit(join, blocks[number])
        return sorter.submit(lambda: mirror(number, half.result()))

    def results() -> Iterator[Pairs]:
        for number in range(AHEAD, AHEAD + len(blocks)):
            yield running.popleft().result()
            if number < len(blocks):
                running.append(start(number))

    running = deque(map(start, range(min(AHEAD, len(blocks)))))
    try:
        yield results()
    finally:
        joiners.shutdown(cancel_futures=True)
        sorter.shutdown(cancel_futures=True)


def _load(ratings: Triples) -> Any:
    database = connect()
    database.register("arrays", ratings._asdict())
    # In item order, so that a block skips the items before it.
    database.execute("CREATE TABLE ratings AS SELECT * FROM arrays ORDER BY item_id, user_id")
    database.execute(f"CREATE VIEW item_pairs AS {sql('views/item_pairs')}")
    return database


def _blocks(ratings: Triples) -> list[slice]:
    """Runs of items, cut by the most pairs that each item can have."""
    joined = np.bincount(ratings.item_id, np.bincount(ratings.user_id)[ratings.user_id])
    most = np.minimum(joined, len(joined))
    return spans(most, max(BLOCK_PAIRS, most.sum() / MOST_BLOCKS))


def _mirror(blocks: list[slice]) -> Callable[[int, Pairs], Pairs]:
    """Turns the half of each block, given in order, into the whole of it."""
    sizes = [block.stop - block.start for block in blocks]
    block_of = np.repeat(np.arange(len(blocks), dtype=np.int16), sizes)
    waiting: list[list[Pairs]] = [[] for _ in blocks]

    def whole(number: int, half: Pairs) -> Pairs:
        others = half.keys & 0xFFFFFFFF
        turned = half._replace(keys=others << 32 | half.keys >> 32)
        homes = block_of[others]
        ends = np.cumsum(np.bincount(homes, minlength=len(blocks)))
        for home, places in enumerate(np.split(np.argsort(homes, kind="stable"), ends[:-1])):
            if len(places):
                waiting[home].append(turned.take(places))
        parts, waiting[number] = [*waiting[number], half], []
        pairs = Pairs(*map(np.concatenate, zip(*parts, strict=True)))
        return pairs.take(np.argsort(pairs.keys))

    return whole
