"""Assertions and probes that several test modules share."""

import os
import sqlite3
import struct
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from recsql import Recommender
from tests import oracle


def needs(present, what):
    """Marks a test that is skipped for what this machine lacks, unless every test must run."""
    return pytest.mark.skipif(not (present or os.environ.get("RECSQL_TEST_ALL")), reason=what)


@cache
def blank_database():
    """The bytes of a file with no data, which spare each example the migrations."""
    with TemporaryDirectory() as folder:
        with Recommender(file := Path(folder, "x.db")) as recommender:
            recommender.write_items([])
        return file.read_bytes()


@contextmanager
def database_of(*sources, **options):
    """A recommender and a bare connection to its file, for tests that need one for each example."""
    with TemporaryDirectory() as folder, Recommender(Path(folder, "x.db")) as recommender:
        Path(folder, "x.db").write_bytes(blank_database())
        recommender.import_ratings(*sources, **options)
        with closing(sqlite3.connect(Path(folder, "x.db"), isolation_level=None)) as client:
            yield recommender, client


# The options of an import that stores every pair, each item's strongest, or none.
WHOLE, CUT, UNSTORED = {}, {"max_pairs": 1, "neighbors": 3}, {"max_pairs": 0}
TABLES = {"whole": WHOLE, "cut": CUT, "unstored": UNSTORED}
on_every_table = pytest.mark.parametrize("limits", TABLES.values(), ids=TABLES)


def stored_ratings(client):
    return client.execute("SELECT user_id, item_id, rating FROM ratings").fetchall()


def stored_pairs(client):
    return set(client.execute("SELECT item_id, other_id FROM similarity"))


def assert_pairs_are_true(client):
    """`item_pairs` is what the oracle makes of `ratings`. So is `similarity`, or part if cut."""
    (cut,) = client.execute("SELECT pairs_cut FROM state").fetchone()
    expected = oracle.pairs(stored_ratings(client))
    for view in ("similarity", "item_pairs"):
        query = f"SELECT item_id, other_id, co_raters, sum_sq_diff FROM {view}"
        found = {(i, j): (count, total) for i, j, count, total in client.execute(query)}
        assert found.keys() <= expected.keys()
        assert len(found) == len(expected) or (cut and view == "similarity")
        for pair in found:
            count, total = expected[pair]
            assert found[pair][0] == count
            assert abs(found[pair][1] - total) <= 1e-9 * max(1, total), (pair, found[pair], total)


def assert_totals_are_true(client):
    """What triggers count and sum, the mirror's times and the packs are those of `ratings`."""
    rows = stored_ratings(client)
    users, items, values = zip(*rows, strict=True) if rows else ((), (), ())
    *counts, total, squares, lowest, highest = client.execute("SELECT * FROM totals").fetchone()
    assert counts == [len(set(users)), len(set(items)), len(rows)]
    assert (lowest, highest) == (min(values, default=None), max(values, default=None))
    assert abs(total - sum(values)) <= 1e-9 * max(1, sum(map(abs, values)))
    assert squares == pytest.approx(sum(value * value for value in values), rel=1e-9, abs=1e-9)
    for item, found in client.execute("SELECT item_id, rating_sum FROM item_keys"):
        own = [value for _, other, value in rows if other == item]
        assert abs(found - sum(own)) <= 1e-9 * max(1, sum(map(abs, own)))
    mirrored = "SELECT user_id, item_id, rating, rated_at FROM keyed_ratings"
    mirrored += " JOIN user_keys USING (user_key) JOIN item_keys USING (item_key)"
    assert set(client.execute(mirrored)) == set(client.execute("SELECT * FROM timed_ratings"))
    for user, pack in client.execute("SELECT * FROM packed_ratings").fetchall():
        own = "SELECT item_key, rating, rated_at FROM keyed_ratings WHERE user_key = ?"
        layout = ("<ifd", pack[:-1]) if len(pack) % 2 else ("<idd", pack)
        packed = {(i, r, t if t == t else None) for i, r, t in struct.iter_unpack(*layout)}
        assert packed == set(client.execute(own, (user,)))


def assert_same_list(rows, expected):
    """`expected` holds (item, score, support)."""
    assert [(row.item_id, row.support) for row in rows] == [(i, n) for i, _, n in expected]
    assert [row.score for row in rows] == pytest.approx([score for _, score, _ in expected])


def entries(rows):
    return [(row.item_id, row.score, row.support) for row in rows]


def view_scores(client, user):
    query = "SELECT item_id, score FROM recommendations WHERE user_id = ?"
    return dict(client.execute(query, (user,)))


def steps(client, query, parameters=()):
    """How many instructions SQLite runs for a statement: a measure of work that no clock sways."""
    count = 0

    def tick():
        nonlocal count
        count += 10

    client.execute("SELECT count(*) FROM sqlite_master").fetchall()  # loads the schema
    client.set_progress_handler(tick, 10)
    client.execute(query, parameters).fetchall()
    client.set_progress_handler(None, 0)
    return count
