import bz2
import gzip
import io
import lzma
import sqlite3
import zipfile
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from recsql import readers
from recsql.errors import RecsqlError
from recsql.readers import ReadOptions, id_text, read_items, read_pairs
from tests.readers.reading import events, ratings, read, refusal, times

CSV = b"user,item,rating\n7,007,4.5\n"
ONE = {("7", "007"): 4.5}


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_stdin_plain_or_compressed(monkeypatch, pack):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(pack(CSV))))
    assert ratings("-") == ONE


def test_files_that_cannot_be_read(file):
    assert "No such file" in refusal("absent.csv")
    assert "is a folder" in refusal(".")
    assert "cut short" in refusal(file(gzip.compress(CSV)[:-9]))
    assert "cut short" in refusal(file(zipped({"a.csv": CSV})[:-30]))
    assert "Parquet" in refusal(file(b"PAR1\x15\0\0\0"))
    assert "workbook" in refusal(file(b"\xd0\xcf\x11\xe0" + bytes(600)))
    assert "Download" in refusal("https://example.invalid/ratings.csv")


def test_a_zip_gives_its_ratings_or_its_items(file):
    members = {"ml/README.txt": "", "ml/tags.csv": "", "ml/ratings.csv": CSV}
    name = file(zipped({**members, "ml/movies.csv": "movieId,title\n1,Heat\n"}), "ml.zip")
    assert ratings(name) == ONE
    assert read_items(name, ReadOptions()).titles == {"1": "Heat"}


def test_a_zip_with_several_choices_lists_them(file):
    name = file(zipped({"a.csv": CSV, "b.csv": "1,2,3"}), "two.zip")
    assert '"a.csv", "b.csv"' in refusal(name)
    assert ratings("two.zip/a.csv") == ONE


def test_parquet_under_a_name_that_looks_like_a_pattern(file):
    Path("user=3").mkdir()
    for user, name in [(7, "user=3/r[1]*.parquet"), (8, "user=3/r1.parquet")]:
        duckdb.sql(
            f"SELECT {user} AS user, '007' AS item, 4.5 AS rating, [1] AS other, "
            "TIMESTAMPTZ '2001-09-09 02:46:40+01' AS time"
        ).write_parquet("new")
        Path("new").rename(name)
    assert ratings("user=3/r[1]*.parquet") == ONE
    assert times("user=3/r[1]*.parquet") == {("7", "007"): 1e9}


def test_sheets(file):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    for title, value in [("May", 4.5), ("June", 2)]:
        sheet = workbook.create_sheet(title)
        sheet.append([None, "User", "Item", "Rating", "Date"])
        sheet.append([None, 7, "007", value, datetime(1970, 1, 2, 1)])
    workbook.save("w.xlsx")
    assert '"May", "June". Choose one with --sheet' in refusal("w.xlsx")
    assert ratings("w.xlsx", sheet="may") == ratings("w.xlsx", sheet="2") == ONE
    assert times("w.xlsx", sheet="June") == {("7", "007"): 90000}
    assert "no sheet" in refusal("w.xlsx", sheet="July")


def test_a_query_reads_a_database_and_cannot_change_it(file):
    with closing(sqlite3.connect("shop #1%20.db")) as connection:
        connection.executescript("CREATE TABLE r (a, b, c); INSERT INTO r VALUES (7, '007', 4.5)")
    name, query = (
        "shop #1%20.db",
        "SELECT a AS user, b AS item, c AS rating FROM r WHERE b <> ':x%'",
    )
    assert "--query" in refusal(name)
    assert "readonly" in refusal(name, query="WITH x AS (SELECT 1) DELETE FROM r")
    for statement in "DELETE FROM r", "/* SELECT */ TRUNCATE r", "SELECT ';'; DROP TABLE r":
        assert "not a single query, so it was not run" in refusal(name, query=statement)
    assert ratings(name, query="-- it's;\nselect * FROM r WHERE ';' <> '--' ; /* ; */") == ONE
    assert "no such table" in refusal(name, query="SELECT * FROM absent")
    assert ratings(name, query=query) == ratings(name, query="SELECT * FROM r") == ONE
    Path(name).rename("shop.db")
    assert ratings("sqlite:///shop.db", query=query) == ONE
    assert "unable to open" in refusal("sqlite:///absent.db", query=query)


@pytest.mark.parametrize(
    "url",
    ["nodriver://u:s3cret@h/d", "nodriver://u:a@s3cret@h/d", "nodriver://h/d?password=s3cret",
     "nodriver://u:s3cret/d", "nodriver://u:s3/cret@h/d"],
)  # fmt: skip
def test_a_password_is_never_shown(url):
    assert "cret" not in refusal(url, query="SELECT 1")


@pytest.mark.parametrize(
    "text",
    [
        '{"user": 7.0, "item": "007", "rating": "4.5"}',
        '{"count": 1, "data": [{"user": {"id": 7}, "item": "007", "rating": 4.5, "tags": []}]}',
        '[\n[7, "007", 4.5]\n]',
        '\ufeff\n{"user": 7, "item": "007", "rating": 4.5}\r\n\r\n{"user": 8, "item": "007"}\r\n',
    ],
)
def test_json_layouts(file, text):
    assert ratings(file(text)) == ONE


def test_json_faults(file):
    good = '{"user": 7, "item": "007", "rating": 4.5}\n'
    assert "line 2: it is not valid JSON" in refusal(file(good + '{"user": \n' + good))
    assert ratings("r.csv", skip_bad_rows=True) == ONE
    assert "line 1: it is not valid JSON" in refusal(file('{"user": 1 2}\n' + good))
    assert "record 1" in refusal(file('[{"user": [1], "item": 1, "rating": 1}]'))
    assert "not valid JSON" in refusal(file('[{"user": 1'))
    assert "no ratings" in refusal(file('[{"user": null, "item": null}]'))
    assert "not supported" in refusal(file('{"ann": {"tea": 4}}'))


def test_tuples_and_dicts():
    assert ratings(iter([(7, "007", 4.5)])) == ONE
    assert ratings([{"stars": Decimal("4.5"), "item": "007", "user": np.int64(7)}]) == ONE
    assert ratings(np.array([[7, 8, 4.5]])) == {("7", "8"): 4.5}
    assert events([("user", "item"), (" a", "'=b")], header=False)[1] == (" a", "'=b")
    found = times([(1, 1, 3), (1, 2, 3), (1, 3, 3, date(1970, 1, 2))])
    assert found == {("1", "1"): None, ("1", "2"): None, ("1", "3"): 86400}


@pytest.mark.parametrize(
    "row",
    [(1, 2, float("nan")), (1, 2, float("inf")), (1, 2, 10**400), (None, 2, 3),
     (float("nan"), 2, 3),
     ("", 2, 3), ("a\0", 2, 3), ("\ud800", 2, 3), ([1], 2, 3), (1, 2, [3]), (1, 2),
     ("a", "b", "c"), "abc", 5],
)  # fmt: skip
def test_bad_tuples_wherever_they_stand(row):
    good = (7, "007", 4.5)
    assert refusal([good, row, good]).startswith("the rows, row 2: ")
    assert refusal([row, good, good]).startswith("the rows, row 1: ")


def test_a_pandas_frame():
    when = [datetime(1970, 1, 2, tzinfo=UTC), None, None]
    frame = pd.DataFrame({"userId": [7.0, 8, 9], "item": "007", "when": when})
    frame["rating"] = pd.array([4.5, 2, None], "Float64")
    assert ratings(frame) == {**ONE, ("8", "007"): 2}
    assert times(frame.set_index(["userId", "item"])) == {("7", "007"): 86400, ("8", "007"): None}
    assert ratings(pd.DataFrame([(7, "007", 4.5)])) == ONE


def test_a_frame_with_the_polars_interface():
    class Frame:
        columns = ["rating", "item", "user"]

        def iter_rows(self):
            return iter([(4.5, "007", 7)])

    assert ratings(Frame()) == ONE


def test_id_text():
    values = [7, 7.0, np.int8(7), np.float32(7), Decimal("7.00"), "007", 7.5, 2**53 + 1, None]
    assert list(map(id_text, values)) == [*"77777", "007", "7.5", "9007199254740993", ""]


def test_pairs_keep_their_order_and_repeats(file):
    expected = [("2", "b"), ("1", "a"), ("2", "b")]
    assert read_pairs(file("2 b\n1 a\n2 b\n"), ReadOptions()) == expected
    assert read_pairs(file("item,rating,user\nb,,2\na,x,1\nb,,2\n"), ReadOptions()) == expected
    with pytest.raises(RecsqlError, match="line 3: the item id is empty. Fix it and try again"):
        read_pairs(file("user,item\n1,2\n1,\n"), ReadOptions())


def test_each_source_is_reported_and_progress_ends_at_its_size(file):
    calls = []
    readers.read([file(CSV)], ReadOptions(), progress=lambda *call: calls.append(call))
    assert calls[-1] == ("Reading r.csv", len(CSV), len(CSV))
    assert read("r.csv", [(1, 2, 3)]).notes == [
        'r.csv: read 1 row; user from "user", item from "item", rating from "rating".',
        "the rows: read 1 row; user from column 1, item from column 2, rating from column 3.",
    ]


def test_parquet_with_unmarked_strings_and_odd_unused_columns(file):
    columns = {
        "user": pa.array([b"Zo\xc3\xab", b"\0\xff"]),
        "item": pa.array(["007", "8"]).dictionary_encode(),
        "rating": pa.array([Decimal("4.5"), Decimal("2.0")]),
        "time": pa.array([1_500_000_001, None], pa.timestamp("ns", "Asia/Tokyo")),
        "visits": pa.array([[1, 2**62], []], pa.list_(pa.timestamp("ns", "UTC"))),
        "expires": pa.array([2**62, 0], pa.timestamp("us")),
        "renewals": pa.array([[2**62], None], pa.list_(pa.timestamp("us"))),
        "address": pa.array([{"city": "Oslo"}, None]),
    }
    parquet.write_table(pa.table(columns), "r.parquet")
    assert ratings("r.parquet") == {("Zoë", "007"): 4.5, ("00ff", "8"): 2}
    assert times("r.parquet") == {("Zoë", "007"): 1.5, ("00ff", "8"): None}


def test_a_bad_row_deep_in_a_frame_or_a_parquet_file(file):
    frame = pd.DataFrame({"user": range(140_000), "item": "x", "rating": 3.0})
    frame.loc[135_000, "rating"] = np.inf
    frame.to_parquet("r.parquet")
    assert "row 135001: " in refusal(frame)
    assert "row 135001: " in refusal("r.parquet")
    frame.loc[135_000, "rating"] = np.nan
    assert 'row 135001: "nan" is not a number' in refusal(frame)


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_when_named(file, state):
    workbook = openpyxl.Workbook()
    workbook.active.append([7, "007", 4.5])
    hidden = workbook.create_sheet("Ratings")
    hidden.append(["user", "item", "rating"])
    hidden.append([1, 2, 3])
    hidden.sheet_state = state
    workbook.save("w.xlsx")
    assert ratings("w.xlsx") == ONE
    assert ratings("w.xlsx", sheet="Ratings") == {("1", "2"): 3}


def test_an_error_cell_is_no_id(file):
    workbook = openpyxl.Workbook()
    workbook.active["B3"], workbook.active["C3"] = "user", "item"
    workbook.active["B4"], workbook.active["C4"] = 7, "#N/A"
    workbook.save("w.xlsx")
    assert "row 4: the item id" in refusal("w.xlsx")


def test_a_late_key_counts_as_if_it_came_first():
    likes = [{"user": n, "item": 1} for n in range(6000)]
    assert ratings(iter([*likes, {"user": 7, "item": "007", "stars": 4.5}])) == ONE
    assert "--rating 3" in refusal([*likes, {"user": 7, "item": "007", "enjoyment": -5}])


def test_a_packed_database(file):
    with closing(sqlite3.connect("shop.db")) as connection:
        connection.executescript(
            "PRAGMA journal_mode = wal; CREATE TABLE r AS SELECT 7, '007', 4.5"
        )
    name = file(gzip.compress(Path("shop.db").read_bytes()))
    assert ratings(name, query="SELECT * FROM r", user=1, item=2, rating=3) == ONE
