"""A reader who may not write to the file, beside an owner who may."""

import os
import shutil
import sqlite3
from contextlib import closing
from itertools import islice

import pytest

from recsql import BusyError, Recommender, ResourceError
from tests import oracle


@pytest.fixture
def reader(path, monkeypatch):
    def open_it():
        with monkeypatch.context() as patch:
            patch.setattr(os, "access", lambda *_: False)  # permissions do not bind root
            return Recommender(path)

    return open_it


def write(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as owner:
        owner.execute(statement)


def test_it_can_be_queried_and_nothing_appears_beside_it(example, path, reader):
    example.close()
    with reader() as own:
        assert (len(own.recommend(7)), len(own.recommend(ratings={1: 5}))) == (3, 5)
        assert [file.name for file in path.parent.iterdir()] == ["recsql.db"]
        for change in (lambda: own.rate(7, 1, 3), lambda: own.train("bias"), own.tune):
            with pytest.raises(ResourceError, match="read-only"):
                change()
        write(path, "DELETE FROM ratings WHERE user_id = 1")
        assert own.status().users == 6


@pytest.mark.parametrize("owner_has_it_open", [False, True])
def test_a_write_during_an_export_never_cuts_it_short_in_silence(
    empty, path, reader, owner_has_it_open
):
    empty.import_ratings(oracle.random_ratings(3000, 500, 10), max_pairs=0)
    if not owner_has_it_open:
        empty.close()
    rows = reader().export()
    first = [*islice(rows, 10)]
    write(path, "DELETE FROM ratings WHERE user_id > '85'")
    if owner_has_it_open:  # then there are locks to share
        assert len([*first, *rows]) == 30_000
    else:
        with pytest.raises(BusyError, match="changed while it was read"):
            list(rows)


def test_a_file_of_an_older_format_is_read_and_left_as_it_is(path, reader):
    released = oracle.ROOT / "tests" / "released" / "0001.db"
    shutil.copy(released, path)
    with reader() as own:
        assert round(own.recommend(7, model="distance")[0].score, 3) == 3.183
        assert path.read_bytes() == released.read_bytes()
        write(path, "DELETE FROM ratings WHERE user_id = 7")
        assert own.rating_count(7) == 0
