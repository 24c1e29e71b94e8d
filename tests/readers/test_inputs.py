"""Each file in tests/inputs stands for a kind that people bring."""

import subprocess
import sys

import pytest

from recsql.readers import ReadOptions, read_items
from tests.readers.reading import INPUTS, example, ratings, read, refusal, times

SAME_RATINGS = """contest.txt plain.csv plain.csv.gz no-header.data double-colon.dat aligned.txt
semicolons.csv unicode-text.txt title-rows.csv index-column.csv float-ids.csv shop-export.csv
repeated.csv reviews.jsonl array.json workbook.xlsx"""


@pytest.mark.parametrize("name", SAME_RATINGS.split())
def test_reads_the_example_with_no_options(name):
    assert ratings(INPUTS / name) == example()


@pytest.mark.parametrize("name", ["no-header.data", "double-colon.dat", "reviews.jsonl"])
def test_keeps_unix_times(name):
    assert times(INPUTS / name)["1", "1"] == 1_700_000_000


def test_wide_needs_its_flag():
    assert "--wide" in refusal(INPUTS / "wide.csv")
    assert ratings(INPUTS / "wide.csv", wide=True) == example()


def test_ids_come_back_as_typed():
    result = read(INPUTS / "ids.csv")
    typed = "7 007 7.0 1e3 1000 NA null O'Brien #1 9007199254740993 9007199254740992 =1+1 Zoë 東京"
    assert result.user_ids == ["Ann", "ann"]
    assert result.item_ids == sorted(typed.split())
    assert len(result.values) == 28


def test_rows_with_no_rating_column_are_likes():
    result = read(INPUTS / "likes.csv")
    assert result.values.tolist() == [1] * 8
    assert "like" in result.notes[0]


def test_a_bad_rating_is_named_or_skipped():
    path = INPUTS / "bad-rating.csv"
    assert refusal(path) == (
        f'{path}, line 12: "four" is not a number. Nothing was imported. '
        "Fix it or pass --skip-bad-rows."
    )
    result = read(path, skip_bad_rows=True)
    assert (len(result.values), result.skipped) == (34, 1)
    assert '  line 12: "four" is not a number' in result.notes


def test_two_rating_columns_need_a_choice():
    message = refusal(INPUTS / "two-ratings.csv")
    assert all(word in message for word in ("food_rating", "service_rating", "--rating"))
    assert ratings(INPUTS / "two-ratings.csv", rating="service_rating")["1", "2"] == 2


def test_a_personal_export_finds_its_items():
    titles = read_items(INPUTS / "items.dat", ReadOptions()).titles
    found = ratings(INPUTS / "my-films.csv", as_user="me", titles=titles)
    assert found == {("me", "2"): 4.5, ("me", "4"): 4, ("me", "5"): 1}


def test_heavy_libraries_load_only_when_needed():
    script = f"""
import sys
from recsql.readers import ReadOptions, escape_cell, id_text
assert "numpy" not in sys.modules
from recsql.readers import read_ratings
read_ratings([{str(INPUTS / "plain.csv")!r}], ReadOptions())
assert not {{"duckdb", "sqlalchemy", "pandas", "pyarrow", "python_calamine"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_products_before_reviewers_are_not_taken_for_users():
    path = INPUTS / "item-first.csv"
    assert "Pass --user 2 and --item 1" in refusal(path)
    result = read(path, user=2, item=1)
    assert (len(result.user_ids), len(result.item_ids)) == (60, 4)


def test_a_legacy_encoding_is_recognised():
    result = read(INPUTS / "cyrillic.csv")
    assert result.user_ids == ["Анна", "Борис"]
    assert "read as windows-1251" in result.notes[1]


def test_dates_that_read_either_way_stop_the_import():
    assert "--day-first or --month-first" in refusal(INPUTS / "either-date.csv")
    assert times(INPUTS / "either-date.csv", day_first=True)["ann", "tea"] == 1_712_102_400


def test_a_key_may_first_appear_late():
    assert ratings(INPUTS / "late-key.jsonl.gz") == {("1", "999"): -5}


def test_an_error_cell_is_a_bad_row():
    assert 'row 3: "#DIV/0!" is not a number' in refusal(INPUTS / "error-cell.xlsx")
    assert read(INPUTS / "error-cell.xlsx", skip_bad_rows=True).skipped == 1


def test_an_id_that_repeats_with_different_values_has_tags():
    result = read_items(INPUTS / "cuisines.csv", ReadOptions())
    assert (result.titles, len(result.tags)) == ({}, 8)
    assert result.tags[:2] == [("1", "Bakery"), ("1", "Cafe")]
