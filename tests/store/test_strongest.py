"""A table of pairs that keeps only each item's strongest."""

import random
import shutil
import sqlite3
import subprocess
import sys
import time
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recsql import InputError, Recommender
from recsql.selfjoin import by_item
from recsql.store.pairs import pair_table as pairs
from recsql.store.ratings import derived
from recsql.store.stepwise import pair_choice
from recsql.store.writes import batch
from tests import oracle
from tests.checks import (
    CUT,
    assert_pairs_are_true,
    database_of,
    stored_pairs,
    stored_ratings,
)

ROWS = oracle.random_ratings(60, 30, 8)
LATER = [(f"late{user}", *rest) for user, *rest in oracle.random_ratings(40, 34, 8, seed=1)]
WRITE = "REPLACE INTO ratings VALUES (?, ?, ?, NULL)"


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """In place of each pause between two steps of a choice, this runs what is put in it."""
    between = []
    monkeypatch.setattr(pair_choice, "let_others_write", lambda: [each() for each in between])
    return between


@pytest.fixture
def cut(empty):
    empty.import_ratings(ROWS, **CUT)
    return empty


def assert_strongest_are_stored(client, neighbors=3, lifts=None):
    assert stored_pairs(client) == oracle.strongest(stored_ratings(client), neighbors, lifts)
    assert_pairs_are_true(client)


def test_each_side_keeps_its_own_choice(empty, client):
    rows = [(user, item, 1) for user in "abc" for item in ("hit", "match")]
    empty.import_ratings([*rows, ("d", "hit", 1), ("d", "rare", 1)], max_pairs=1, neighbors=1)
    assert stored_pairs(client) == {("hit", "match"), ("match", "hit"), ("rare", "hit")}
    any_pair = "SELECT co_raters FROM item_pairs WHERE item_id = 'hit' AND other_id = 'rare'"
    assert client.execute(any_pair).fetchall() == [(1,)]


@settings(max_examples=25)
@given(oracle.rating_sets, st.integers(1, 4))
def test_every_engine_keeps_the_oracles_rows_ties_included(rows, neighbors):
    with database_of(rows, max_pairs=1, neighbors=neighbors) as (recommender, client):
        for engine in ("sqlite", "duckdb", None):
            assert_strongest_are_stored(client, neighbors)
            recommender.rebuild(engine)


@pytest.mark.parametrize("shape", [(700, 20, 4), (60, 400, 6)], ids=["dense", "sparse"])
def test_many_blocks_keep_the_same_rows(empty, client, monkeypatch, shape):
    monkeypatch.setattr(by_item, "BLOCK_ROWS", 2000)
    crowd = [(str(user), "hit", 5) for user in range(1, shape[0])]
    empty.import_ratings(oracle.random_ratings(*shape) + crowd, max_pairs=1, neighbors=9)
    assert_strongest_are_stored(client, 9)


def test_on_a_log_with_times_the_choice_follows_the_lift(empty, client):
    def day(item):
        return 100 if int(item) % 3 == 0 else 0

    log = [{"user": u, "item": i, "time": 1.7e9 + 86400 * day(i)} for u, i, _ in ROWS]
    for events in log[:300], log:
        empty.import_ratings(events, events=True, **CUT)
        empty.use("affinity")
        lifts = dict(
            client.execute("SELECT item_id, lift FROM lifts JOIN item_keys USING (item_key)")
        )
        assert_strongest_are_stored(client, lifts=lifts)
        assert stored_pairs(client) != oracle.strongest(stored_ratings(client), 3)


def test_up_to_2000_items_every_pair_is_stored_by_default(example):
    assert (example.status().max_pairs, example.status().neighbors) == (2_000_000, None)


def test_a_new_item_is_reached_at_once_by_any_write(cut, client):
    client.executemany(WRITE, [("a", "1", 5), ("a", "new", 5), ("a", "2", 4)])
    cut.rate("b", "new", 3)
    cut.rate("b", "1", 4)
    linked = {pair for pair in stored_pairs(client) if "new" in pair}
    assert linked == {("new", "1"), ("1", "new"), ("new", "2"), ("2", "new")}
    assert "new" in {row.item_id for row in cut.recommend(ratings={1: 5}, n=99)}
    assert_pairs_are_true(client)


def test_a_batch_reaches_a_new_item_however_many_raters_it_brings(cut, client, monkeypatch):
    monkeypatch.setattr(pair_choice, "choose_pairs", lambda *_: False)
    cut.import_ratings([(str(user), "new", 4) for user in range(1, 61)])
    assert cut.similar("new") and any(other == "new" for _, other in stored_pairs(client))
    assert_pairs_are_true(client)


def test_an_item_that_lost_all_its_ratings_is_new_again(cut, client):
    client.execute("DELETE FROM ratings WHERE item_id = 1")
    client.executemany(WRITE, [("a", "2", 5), ("a", "1", 5)])
    assert {("1", "2"), ("2", "1")} <= stored_pairs(client)


def test_a_changed_rating_keeps_the_rows_that_rest_on_it_alone(empty, client):
    empty.import_ratings([("a", str(item), 3) for item in range(9)], **CUT)
    before = stored_pairs(client)
    for item in range(9):
        client.execute("UPDATE ratings SET rating = ? WHERE item_id = ?", (item, item))
        client.execute(WRITE, ("a", item, 1))
    assert stored_pairs(client) == before
    assert_pairs_are_true(client)


def test_a_crawler_adds_no_rows_for_full_items_and_few_for_new_ones(cut, client):
    before = stored_pairs(client)
    client.executemany(WRITE, [("crawler", item, 3) for item in range(1, 31)])
    assert stored_pairs(client) == before
    client.executemany(WRITE, [("crawler", f"new{item}", 3) for item in range(300)])
    assert len(stored_pairs(client) - before) < 25 * 300  # of 107,700


def test_a_new_item_stops_gaining_pairs_at_a_few_times_the_limit(cut, client):
    client.executemany(WRITE, [(user, "new", 3) for user in range(1, 61)])
    assert 4 * 3 < Counter(item for item, _ in stored_pairs(client))["new"] <= 4 * 3 + 8


CHANGES = st.lists(
    st.tuples(
        st.sampled_from("123ab"), st.integers(1, 33).map(str), st.sampled_from([0.1, 4, 1e9])
    ),
    min_size=1,
    max_size=30,
)


@settings(max_examples=25)
@given(CHANGES, st.integers(0, 40), st.sampled_from([{}, CUT, {"max_pairs": 1, "neighbors": 20}]))
def test_a_batch_in_place_leaves_every_stored_row_exact(changes, removed, limits):
    with (
        pytest.MonkeyPatch.context() as patch,
        database_of(ROWS, **limits) as (recommender, client),
    ):
        patch.setattr(pair_choice, "choose_pairs", lambda *_: False)
        patch.setattr(pairs.PairTable, "replace", None)
        before = stored_pairs(client)
        for rows in ROWS[removed:] + changes, ROWS:
            recommender.import_ratings(rows, replace=True)
            assert_pairs_are_true(client)
            before &= oracle.pairs(stored_ratings(client)).keys()
            assert before <= stored_pairs(client)
        recommender.forget(2)
        assert_pairs_are_true(client)


def test_a_small_batch_does_not_measure_the_file(cut, monkeypatch):
    monkeypatch.setattr(derived, "size", None)
    assert cut.forget(2) == 8
    with cut._database.writing() as store:
        assert not batch.Batch(store.connection).write(print)


def test_an_import_and_a_refresh_choose_again_but_only_after_a_change(cut, client, pauses):
    cut.import_ratings(LATER[:150])
    assert_strongest_are_stored(client)
    client.executemany(WRITE, LATER[150:])
    assert cut.refresh() == [("affinity", "trained", None)]
    assert_strongest_are_stored(client)
    pauses.append(pytest.fail)
    assert cut.refresh() == [] and cut.import_ratings(LATER, **CUT).added == 0


def test_the_limits_can_change_with_any_import(cut, client):
    for limits, rows in (
        ({"neighbors": 5}, 30 * 5),
        ({"max_pairs": 0}, None),
        ({"max_pairs": 9}, 30 * 5),
        ({"max_pairs": 450}, len(oracle.pairs(ROWS)) // 2),
        ({"max_pairs": 449, "neighbors": 2}, 30 * 2),
    ):
        cut.import_ratings(ROWS, **limits)
        assert cut.status().pairs == rows
        assert_pairs_are_true(client)
    with pytest.raises(InputError, match="neighbors= cannot be 0. Give 1 or more"):
        cut.rebuild(neighbors=0)


def test_a_file_that_grows_by_single_writes_is_cut_by_refresh(empty, client):
    empty.import_ratings(ROWS[:8], max_pairs=100, neighbors=3)
    client.executemany(WRITE, ROWS[8:])
    assert stored_pairs(client) == oracle.pairs(ROWS).keys()
    empty.refresh()
    assert_strongest_are_stored(client)


@pytest.mark.parametrize("seed", range(3))
def test_sums_are_exact_though_others_write_during_a_choice(cut, client, pauses, monkeypatch, seed):
    monkeypatch.setattr(pair_choice, "STEP_ROWS", 60)
    client.executemany(WRITE, [*LATER, ("odd", "1", 1e9), *(("odd", i, 1) for i in range(2, 35))])
    rng, users = random.Random(seed), [*oracle.by_user(ROWS + LATER), "odd", "newcomer"]

    def write():
        assert_pairs_are_true(client)
        for user in rng.sample(users, 3):
            client.execute(WRITE, (user, rng.randint(1, 40), rng.choice([0.1, 2, 5])))
        client.execute("DELETE FROM ratings WHERE user_id = ?", (rng.choice(users),))
        client.execute("DELETE FROM ratings WHERE rating = 1e9")
        client.execute(WRITE, (f"visitor{rng.random()}", 1, 3))

    before = stored_pairs(client)
    pauses.append(write)
    cut.refresh()
    assert_pairs_are_true(client)
    assert len(stored_pairs(client) - before) > 10
    pauses.clear()
    cut.refresh()
    assert_strongest_are_stored(client)


def test_a_choice_gives_way_to_a_rebuild(cut, client, pauses):
    client.executemany(WRITE, LATER)
    pauses.append(lambda: cut.rebuild(max_pairs=10**6))
    cut.refresh()
    assert stored_pairs(client) == oracle.pairs(ROWS + LATER).keys()


def test_a_choice_that_fails_loses_no_import_and_refresh_makes_it_up(cut, client, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pair_choice._Choice, "apply", lambda *_: [0] * 2**60)
        done = cut.import_ratings(LATER)
    assert done.added == len(LATER) and "Out of memory. Run refresh()." in done.notes[-2]
    cut.refresh()
    assert_strongest_are_stored(client)


WRITER = """
import random, sqlite3, sys
client = sqlite3.connect(sys.argv[1], isolation_level=None)
client.execute("PRAGMA synchronous = OFF")
print(flush=True)
for _ in range(10**5):
    row = random.randint(1, 70), random.randint(1, 40), random.randint(1, 5)
    client.execute("REPLACE INTO ratings VALUES (?, ?, ?, NULL)", row)
"""


def test_a_killed_writer_leaves_every_row_exact(cut, client, path):
    for delay in (0.01, 0.03, 0.05):
        with subprocess.Popen(
            [sys.executable, "-c", WRITER, path], stdout=subprocess.PIPE
        ) as writer:
            writer.stdout.readline()
            time.sleep(delay)
            writer.kill()
        assert_pairs_are_true(client)
    assert cut.check() == []


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE pairs SET sum_sq_diff = sum_sq_diff + 1e-6 WHERE item_key = 1",
        "UPDATE pairs SET co_raters = 99 WHERE item_key = 30",
        "INSERT INTO pairs VALUES (2, 2, 1, 0), (99, 1, 1, 0), (1, 99, 0, 0)",
    ],
)
def test_check_finds_wrong_rows_and_rebuild_mends_them(cut, client, damage):
    assert cut.check() == []
    client.execute(damage)
    assert cut.check()[0].endswith("`item_pairs`: 3. Run rebuild().")
    cut.rebuild()
    assert_strongest_are_stored(client)


def test_evaluate_cuts_its_training_part_as_a_file_of_it_would_be(cut):
    listed = [(row.user_id, row.item_id, 5) for row in cut.recommend_all(1, model="affinity")]
    assert cut.evaluate("affinity", test=listed, k=1)[0].ndcg == 1
    cut.rebuild(max_pairs=10**6)
    assert cut.evaluate("affinity", test=listed, k=1)[0].ndcg < 0.9


def test_the_commands_say_what_is_kept_and_how_to_keep_more(run):
    said = run("import", oracle.EXAMPLE, "--max-pairs", 5, "--neighbors", 2).stderr
    assert (
        "its 2 strongest pairs. For more, raise --neighbors; for all, raise --max-pairs to 18."
        in said
    )
    assert (
        "12, the 2 strongest of each item. `recsql rebuild --neighbors N`" in run("status").stdout
    )
    assert run("rebuild", "--neighbors", 3).stdout == "Stored 18 pairs, computed by numba.\n"
    assert run("check").stdout == "OK: every row of `similarity` is in `item_pairs`.\n"


@pytest.mark.parametrize("stored", [True, False])
def test_a_released_file_keeps_its_limit_and_its_lists(path, stored):
    shutil.copy(oracle.ROOT / "tests/released/0003.db", path)
    client = sqlite3.connect(path, isolation_level=None)
    if not stored:
        client.executescript("UPDATE state SET pairs_stored = 0, max_pairs = 1; DELETE FROM pairs")
    with Recommender(path) as recommender:
        recommender.stop_experiment()
        recommender.use("auto")
        recommender.import_ratings([(f"u{item // 2}", f"i{item}", 1) for item in range(2200)])
        serving = recommender.status().model
        recommender.refresh()
        found = recommender.status()
    assert (found.max_pairs, found.neighbors) == (100_000_000 if stored else 1, None)
    assert (found.pairs is not None, found.model) == (stored, serving)
    client.close()
