"""Any ratings, written in any dialect, read back the same on the plain and the fast path."""

import csv
import gzip
import io
import json
from contextlib import nullcontext, suppress
from unittest import mock

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from recsql.errors import RecsqlError
from recsql.readers import escape_cell
from recsql.readers.formats import delimited
from recsql.readers.values.text import unescape_cell
from tests.readers.reading import ratings, read, refusal, times

AWKWARD = "'\"=+-@# \t\r\n,;:|.07aé\\\ufeff\x85"
any_text = st.text(AWKWARD, min_size=1, max_size=6) | st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1, max_size=12
)
words = st.from_regex(r"[0-9]{1,10}|[xyzé][a-zé0-9_]{0,20}", fullmatch=True)
stars = st.integers(-20, 20).map(lambda halves: halves / 2)


def chunks(tiny):
    """Tiny chunks send every regular line down the fast path."""
    return mock.patch.multiple(delimited, _FIRST_CHUNK=40, _CHUNK=60) if tiny else nullcontext()


@given(any_text)
def test_unescape_undoes_escape_even_after_trimming(text):
    assert unescape_cell(escape_cell(text).strip()) == text
    assert escape_cell(text)[0] not in "=+-@\t\r"


@pytest.mark.parametrize("text", ["7", "007", "'tis", "#1", "O'Brien", "a=b", "kids'", "7.5"])
def test_ordinary_text_is_not_escaped(text):
    assert escape_cell(text) == text


@settings(max_examples=200)
@given(
    st.dictionaries(
        st.tuples(any_text, any_text),
        st.tuples(st.floats(-1e100, 1e100), st.none() | st.floats(-1e15, 1e15)),
        min_size=1,
    ),
    st.sampled_from([",", "\t", "json", "jsonl"]),
    st.booleans(),
)
@example({("7.0", "=1+1"): (1.125, -0.5), ("8.0", "'=1+1"): (1.7e9, None)}, ",", False)
@example({(" padded ", "#1"): (0, 1e12), ("-5", "'tis"): (2, 20240101)}, "\t", True)
def test_an_export_reads_back_exactly(stored, form, tiny):
    keys = ["user_id", "item_id", "rating", "rated_at"]
    records = [dict(zip(keys, (*pair, *rest), strict=True)) for pair, rest in stored.items()]
    out = io.StringIO(newline="")
    if form == "json":
        json.dump(records, out, ensure_ascii=False)
    elif form == "jsonl":
        out.writelines(json.dumps(record) + "\n" for record in records)
    else:
        rows = ([*map(escape_cell, pair), *rest] for pair, rest in stored.items())
        csv.writer(out, delimiter=form).writerows([keys, *rows])
    data = out.getvalue().encode()
    with chunks(tiny):
        assert ratings(io.BytesIO(data)) == {pair: value for pair, (value, _) in stored.items()}
        assert times(io.BytesIO(data)) == {pair: time for pair, (_, time) in stored.items()}


@settings(max_examples=300)
@given(
    stored=st.dictionaries(st.tuples(words, words), stars, min_size=1),
    delimiter=st.sampled_from([",", ";", "\t", "|", "::", " ", "   ", ", ", " | "]),
    ending=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]),
    header=st.booleans(),
    quotes=st.booleans(),
    compress=st.booleans(),
    tiny=st.booleans(),
)
def test_any_dialect_reads_back(
    stored, delimiter, ending, encoding, header, quotes, compress, tiny
):
    point = "," if delimiter == ";" else "."
    rows = [[*pair, str(value).replace(".", point)] for pair, value in stored.items()]
    quote = '"' if quotes and delimiter != "::" else ""
    lines = (
        delimiter.join(quote + cell + quote for cell in row) + ending
        for row in [["User", "Item", "Rating"]] * header + rows
    )
    data = "".join(lines).encode(encoding)
    with chunks(tiny):
        assert ratings(io.BytesIO(gzip.compress(data) if compress else data)) == stored


@given(
    st.lists(
        st.tuples(st.sampled_from("ab"), st.sampled_from("xy"), st.none() | st.integers(0, 3)),
        min_size=2,
    )
)
def test_the_later_time_wins_or_else_the_later_row(rows):
    expected, held_at = {}, {}
    for position, (user, item, time) in enumerate(rows):
        held = held_at.get((user, item))
        if held is None or time is None or time >= held:
            expected[user, item], held_at[user, item] = position, time
    records = [
        {"user": user, "item": item, "rating": position, "time": time}
        for position, (user, item, time) in enumerate(rows)
    ]
    assert ratings(records[:1], records[1:]) == expected
    assert read(records).repeated == len(rows) - len(expected)


PIECES = [*'\n\n\n,,,;\t "#1207[]{}:\0é', "user", "item", "rating", "title", "2024-01-01", "1e999"]


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(PIECES), max_size=60).map("".join),
    st.fixed_dictionaries(
        {},
        optional={
            "wide": st.booleans(),
            "header": st.booleans(),
            "skip_bad_rows": st.booleans(),
            "as_user": st.just("me"),
        },
    ),
    st.booleans(),
)
def test_any_text_gives_sound_ratings_or_a_message(text, options, tiny):
    with chunks(tiny), suppress(RecsqlError):
        result = read(io.BytesIO(text.encode()), **options)
        assert np.isfinite(result.values).all() and len(result.values)
        assert all(result.user_ids) and all(result.item_ids)


def large_file(count=20_000):
    generator = np.random.default_rng(0)
    users, items = generator.integers(0, 3000, (2, count)).tolist()
    rows = [
        (f"{user}", f"item-{'é' * (item % 9)}{item}", 1 + n % 5, 999_990_000 + n)
        for n, (user, item) in enumerate(zip(users, items, strict=True))
    ]
    return rows, ["user,item,rating,time", *(",".join(map(str, row)) for row in rows)]


def test_a_large_file_is_sorted_and_complete(file):
    rows, lines = large_file()
    result = read(file("\n".join(lines)))
    assert result.user_ids == sorted({row[0] for row in rows})
    assert result.item_ids == sorted({row[1] for row in rows})
    assert list(ratings("r.csv").items()) == sorted({row[:2]: row[2] for row in rows}.items())
    assert times("r.csv") == {row[:2]: row[3] for row in rows}


@pytest.mark.parametrize(
    "bad",
    [
        "1,2,four,5",
        "1,2,nan,5",
        ",2,3,5",
        "1,\u00a0,3,5",
        "1,2,3,soon",
        "1,2",
        "1,\0,3,4",
        '1,"2,3,4',
    ],
)
def test_a_bad_row_deep_in_a_file_has_its_true_line(file, bad):
    _, lines = large_file()
    lines[15_000] = bad
    assert refusal(file("\r\n".join(lines))).startswith("r.csv, line 15001: ")
    assert read("r.csv", skip_bad_rows=True).skipped == 1


def test_an_accent_late_in_a_file_sets_the_encoding(file):
    text = "user,item,rating\n" + "1,2,3\n" * 30_000 + "Zoë,2,3\n"
    assert read(file(text.encode("cp1252"))).user_ids == ["1", "Zoë"]


@pytest.mark.parametrize("written", ["2024-01-02 03:04:05", "2024-01-02T03:04:05.000Z"])
def test_dates_deep_in_a_file(file, written):
    text = "user,item,rating,date\n" + "".join(f"{n},2,3,{written}\n" for n in range(5000))
    assert set(times(file(text)).values()) == {1_704_164_645}


CELLS = ["7", "8.0", "é", "", " ", " 7 ", '"7"', '"a,b"', '"a""b"', '5"', '"a" b', ' "7"', "item"]
CELLS += ['"', '"a', '""', '"a,"', 'a "b" c']


@settings(max_examples=300)
@given(
    st.lists(st.lists(st.sampled_from(CELLS), min_size=2, max_size=2), min_size=1, max_size=30),
    st.sampled_from([",", "\t", " ", "::"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_the_fast_path_agrees_with_the_plain_one(rows, delimiter, ending):
    data = ending.join(map(delimiter.join, [["user", "item"], ["1", "1"], *rows])).encode()
    options = {"delimiter": delimiter, "skip_bad_rows": True}
    plain = ratings(io.BytesIO(data), **options), read(io.BytesIO(data), **options).notes
    with mock.patch.multiple(delimited, _FIRST_CHUNK=1, _CHUNK=12):
        assert ratings(io.BytesIO(data), **options) == plain[0]
        assert read(io.BytesIO(data), **options).notes == plain[1]


def test_a_header_deep_in_a_file_of_likes_is_passed_over(file):
    part = "user,item\n" + "".join(f"{n % 2},{n % 3}\n" for n in range(200_000))
    assert set(ratings(file(part * 2))) == {(user, item) for user in "01" for item in "012"}
