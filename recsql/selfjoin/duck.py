"""The self-join on DuckDB, in blocks of items, computed ahead of whoever consumes them."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any

import numpy as np

from recsql.core.parallel import spans, thread_count
from recsql.core.ratings import Indices
from recsql.resources import sql
from recsql.selfjoin import Pairs, Triples

BLOCK_PAIRS = 200_000
MOST_BLOCKS = 512  # each scans all the ratings
AHEAD = 6  # blocks computed but not yet consumed


def connect() -> Any:
    import duckdb

    return duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "temp_directory": "",  # or it would spill into the working directory
            "threads": 1,  # blocks run side by side instead, which keeps each sum's order fixed
            # In the order written, the join hashes the block, which is 1.6 times as fast.
            "disabled_optimizers": "join_order,build_side_probe_side,join_filter_pushdown",
        }
    )


@contextmanager
def item_pairs(ratings: Triples, for_writer: bool = False) -> Iterator[Iterator[Pairs]]:
    """Every row of `item_pairs`, in key order. Work starts at once, on other threads.

    Only the rows whose first item is the higher are joined, which halves the work. The others are
    made by swapping the two items. `for_writer` says that the caller stores the rows as they come.
    """
    blocks, rows_a_cell = _plan(ratings)
    # Writing a pair takes as long as joining some dozens of rows. Unless the join is the slower,
    # the writer gets a core to itself.
    cores = thread_count() - (for_writer and rows_a_cell < 60)
    joiners = ThreadPoolExecutor(max(1, min(cores, 4)))
    sorter = ThreadPoolExecutor(1)  # one, so that blocks are completed in order
    loading = sorter.submit(_load, ratings, dense=rows_a_cell > 4)
    complete = _completer(blocks)

    def join(items: slice) -> Pairs:
        with closing(loading.result().cursor()) as cursor:
            # Bound parameters would make DuckDB import pandas, where it is installed.
            block = f"other_id >= {items.start} AND other_id < {items.stop}"
            cursor.execute(f"SELECT * FROM item_pairs WHERE {block} AND item_id > {items.start}")
            rows = Pairs.of(cursor.fetchnumpy())
        # This filter runs once for each pair here. In the join it would run once for each co-rater.
        return rows.take(np.flatnonzero(rows.items > rows.others))

    def start(number: int) -> Future[Pairs]:
        half = joiners.submit(join, blocks[number])
        return sorter.submit(lambda: complete(number, half.result()))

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


@contextmanager
def pairs_of(ratings: Triples, items: Indices) -> Iterator[Iterator[Pairs]]:
    """The rows of `item_pairs` for some items only, in key order."""
    listed = ", ".join(map(str, items.tolist()))
    with closing(_load(ratings, dense=False)) as database:
        # The join builds its hash table on `other_id`, so the query filters on that and swaps.
        database.execute(
            "SELECT other_id AS item_id, item_id AS other_id, co_raters, sum_sq_diff"
            f" FROM item_pairs WHERE item_pairs.other_id IN ({listed}) ORDER BY 1, 2"
        )
        yield iter([Pairs.of(database.fetchnumpy())])


def _load(ratings: Triples, dense: bool) -> Any:
    database = connect()
    # Where most pairs have many raters, summing in an array is 1.6 times as fast as hashing.
    database.execute(f"SET GLOBAL perfect_ht_threshold = {20 if dense else 0}")
    # In item order, so that a block skips the items before it. NumPy sorts in less memory.
    order = np.argsort(ratings.item_id, kind="stable")
    database.register("arrays", {name: column[order] for name, column in ratings._asdict().items()})
    database.execute("CREATE TABLE ratings AS SELECT * FROM arrays")
    database.unregister("arrays")
    database.execute(f"CREATE VIEW item_pairs AS {sql('views/item_pairs')}")
    return database


def _plan(ratings: Triples) -> tuple[list[slice], float]:
    """Ranges of items with about equal numbers of pairs, and the joined rows per possible pair."""
    joined = np.bincount(ratings.item_id, np.bincount(ratings.user_id)[ratings.user_id])
    most = np.minimum(joined, len(joined))
    blocks = spans(most, max(BLOCK_PAIRS, most.sum() / MOST_BLOCKS))
    return blocks, float(joined.sum()) / max(len(joined), 1) ** 2


def _completer(blocks: list[slice]) -> Callable[[int, Pairs], Pairs]:
    """A function from a block's joined half to all its rows. Call it for each block in order.

    The half pairs higher items with the block's own. Swapped, its rows belong to this block. As
    they are, they belong to this or a later block, and wait for it.
    """
    sizes = [block.stop - block.start for block in blocks]
    block_of = np.repeat(np.arange(len(blocks), dtype=np.int16), sizes)
    waiting: list[list[Pairs]] = [[] for _ in blocks]

    def whole(number: int, half: Pairs) -> Pairs:
        homes = block_of[half.items]
        ends = np.cumsum(np.bincount(homes, minlength=len(blocks)))
        for home, places in enumerate(np.split(np.argsort(homes, kind="stable"), ends[:-1])):
            if len(places):
                waiting[home].append(half.take(places))
        turned = half._replace(keys=half.others << 32 | half.items)
        parts, waiting[number] = [*waiting[number], turned], []
        pairs = Pairs.joined(parts)
        return pairs.take(np.argsort(pairs.keys))

    return whole
