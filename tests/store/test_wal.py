"""Checkpoints, and a file that is replaced or restored while it is open."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from recsql import BusyError, Recommender, ResourceError
from recsql.store.file import database, opening, wal
from tests import oracle


def ratings_without_wal(path):
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as connection:
        return connection.execute("SELECT count(*) FROM ratings").fetchone()[0]


@pytest.fixture
def other(path):
    """A larger database of 600 ratings, closed."""
    with Recommender(path.with_name("other.db")) as recommender:
        recommender.import_ratings(oracle.random_ratings(30, 60, 20))
    return path.with_name("other.db")


def test_commits_are_synced_and_start_no_checkpoint_of_their_own(example):
    assert example.sql("PRAGMA synchronous").rows == [(2,)]
    assert example.sql("PRAGMA wal_autocheckpoint").rows == [(0,)]


def test_no_checkpoint_runs_while_another_program_is_writing(example, path, client, monkeypatch):
    monkeypatch.setattr(database, "READER_WAIT", 0.05)
    example.rate(7, 3, 5)
    client.execute("BEGIN IMMEDIATE")
    example.checkpoint()
    example.close()
    assert ratings_without_wal(path) == 35


def test_nobody_can_write_while_a_checkpoint_runs(example, path, client):
    example.rate(7, 3, 5)
    client.execute("PRAGMA busy_timeout = 0")
    refusals = []

    def try_to_write(statement):
        try:
            client.executescript("BEGIN IMMEDIATE; ROLLBACK")
        except sqlite3.OperationalError as error:
            refusals.append((statement, str(error)))

    example._database._wal._copier.set_trace_callback(try_to_write)
    example.checkpoint()
    assert ("PRAGMA wal_checkpoint(PASSIVE)", "database is locked") in refusals
    assert ratings_without_wal(path) == 36


def test_the_wal_stays_small_with_no_call_to_checkpoint(example, path, monkeypatch):
    monkeypatch.setattr(wal, "LARGEST_WAL", 500_000)
    for user in range(100, 140):  # each write adds some 100 kB
        example.rate(user, 1, 3)
    assert path.with_name("recsql.db-wal").stat().st_size < 1_000_000


@pytest.mark.parametrize("then", ["write", "close"])
def test_a_file_moved_over_the_open_one_is_used_and_the_old_one_is_whole(
    example, path, other, then
):
    example.rate(7, 3, 5)
    old = path.rename(path.with_name("old.db"))
    other.rename(path)
    if then == "write":
        example.rate("late", 1, 5)
    example.close()
    for file, count in (old, 36), (path, 600 + (then == "write")):
        with Recommender(file) as after:
            assert (after.status().ratings, after.check()) == (count, [])


def test_the_second_program_to_notice_leaves_the_new_wal_alone(example, path, other):
    with Recommender(path) as second:
        second.rate(7, 3, 5)
        other.replace(path)
        example.rate("first", 1, 5)
        second.rate("second", 1, 5)
        assert (example.status().ratings, second.status().ratings, second.check()) == (602, 602, [])


def test_a_write_during_which_the_file_is_replaced_is_refused(example, path, other):
    with pytest.raises(BusyError, match="replaced during"), example._database.writing() as store:
        store.catalogue_writer.set_available({"1": False})
        other.replace(path)
    assert (example.status().ratings, example.status().hidden, example.check()) == (600, 0, [])


def test_no_new_connection_joins_the_new_file_to_the_old_wal(example, path, other, monkeypatch):
    example.hide(3)  # leaves pages in the WAL; `rate` will need a connection of another kind
    monkeypatch.setattr(opening, "delete_statistics", lambda _: other.replace(path))
    with pytest.raises(BusyError, match="replaced during"):
        example.rate(7, 3, 5)
    example._database._connections.close()  # closing such a connection would checkpoint
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as new:
        assert new.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert ratings_without_wal(path) == 600


def test_a_wal_that_a_reader_keeps_out_of_the_old_file_is_set_aside(
    example, path, other, client, monkeypatch
):
    monkeypatch.setattr(database, "READER_WAIT", 0.05)
    client.executescript("BEGIN; SELECT * FROM ratings")
    example.rate(7, 3, 5)
    old = path.rename(path.with_name("old.db"))
    other.rename(path)
    assert example.status().ratings == 600
    client.close()
    path.with_name("recsql.db-wal.old").rename(path.with_name("old.db-wal"))
    with Recommender(old) as after:
        assert (after.status().ratings, after.check()) == (36, [])


def test_a_deleted_file_is_not_created_again(example, path):
    path.unlink()
    with pytest.raises(ResourceError, match="moved or deleted while in use"):
        example.rate(7, 3, 5)
    assert not [*path.parent.iterdir()]


@pytest.mark.parametrize("how", ["restore", "move", "move under a read-only reader"])
def test_no_cache_outlives_its_file_though_the_counters_are_equal(example, path, monkeypatch, how):
    example.use(example.train("bias").name)
    example.close()
    backup = shutil.copy(path, path.with_name("backup.db"))
    for file, hidden, title in (path, 3, "Paper Planes"), (backup, 6, "Salt Flats"):
        with Recommender(file) as editor:
            editor.hide(hidden)
            editor.write_items([{"item_id": "new", "title": title}])
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda *_: "read-only" not in how)
        server = Recommender(path, in_memory=True)

    def served(title):
        return {row.item_id for row in server.recommend(7)}, server.similar(title)[0].title

    with server:
        assert served("Paper Planes") == ({"1", "6"}, "Paper Boats (1998)")
        if how == "restore":
            with closing(sqlite3.connect(backup)) as source, closing(sqlite3.connect(path)) as to:
                source.backup(to)
        else:
            backup.replace(path)
        assert served("Salt Flats") == ({"1", "3"}, "Salt and Stone (2011)")
