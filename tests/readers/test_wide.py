import pandas as pd
import pytest

from tests.readers.reading import ratings, read, refusal

COUNTED = "2,-7.5,99,0\n1,99,4.25,99\n2,1,2,99\n"


def test_a_count_column_is_left_out_and_a_placeholder_must_be_named(file):
    assert "--missing 99" in refusal(file(COUNTED), wide=True)
    expected = {("1", "1"): -7.5, ("1", "3"): 0, ("2", "2"): 4.25, ("3", "1"): 1, ("3", "2"): 2}
    assert ratings("r.csv", wide=True, missing=("99",)) == expected
    assert ratings("r.csv", wide=True, missing=("99",), drop=(1,)) == expected
    assert "a count of ratings" in read("r.csv", wide=True, missing=("99",)).notes[1]


def test_numbered_rows_go_on_across_files(file):
    result = read(file(COUNTED), "r.csv", wide=True, missing=("99",))
    assert result.user_ids == list("123456")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (",tea,jam\nann,4,\nbo,NA,2.5\n", {"wide": True}),
        ("Taste test\nwho;tea;jam;\nann;4;;\nbo;;2,5;\n", {"wide": True}),
        (",user,tea,jam\n0,ann,4,\n1,bo,,2.5\n", {"wide": True}),
        (
            "age,tea,who,jam\n30,4,ann,\n31,,bo,2.5\n",
            {"wide": True, "user": "who", "drop": ("age",)},
        ),
        ("item,ann,bo\ntea,4,0\njam,0,2.5\n", {"items_in_rows": True, "missing": ("0",)}),
    ],
)
def test_layouts(file, text, options):
    assert ratings(file(text), **options) == {("ann", "tea"): 4, ("bo", "jam"): 2.5}


def test_ids_or_a_header_may_be_absent(file):
    assert ratings(file("ann,4,\nbo,,2\n"), wide=True) == {("ann", "1"): 4, ("bo", "2"): 2}
    assert ratings(file("tea,jam\n4,\n,\n,2\n"), wide=True) == {("1", "tea"): 4, ("3", "jam"): 2}


def test_a_first_column_that_could_be_either_needs_a_flag(file):
    assert "--user 0" in refusal(file("4,5,5\n2,,1\n"), wide=True)
    assert read("r.csv", wide=True, user=1).user_ids == ["2", "4"]
    assert read("r.csv", wide=True, user=0).item_ids == ["1", "2", "3"]


def test_a_first_row_that_could_be_either_needs_a_flag(file):
    assert "--no-header" in refusal(file("1,2,3\n4,,5\n4,1,1\n"), wide=True)
    assert len(ratings("r.csv", wide=True, header=True)) == 5
    assert len(ratings("r.csv", wide=True, header=False)) == 8


def test_faults_are_named(file):
    assert 'line 3: "x" is not' in refusal(file("user,a,b\nann,1,2\nbo,x,2\n"), wide=True)
    assert ratings("r.csv", wide=True, skip_bad_rows=True) == {("ann", "a"): 1, ("ann", "b"): 2}
    assert "heads two columns" in refusal(file("user,a,a\nann,1,2\n"), wide=True)


def test_ids_that_a_data_frame_made_floats(file):
    assert ratings(file("user,1.0,2.0\n7.0,3,\n"), wide=True) == {("7", "1"): 3}


def test_a_delimiter_may_end_each_line(file):
    assert ratings(file(",1,2,\nann,3,,\n"), wide=True) == {("ann", "1"): 3}


def test_totals_are_not_taken_for_ratings(file):
    assert "summary" in refusal(file("user,a\nann,3\nTotal,3\n"), wide=True)
    assert "--drop 3" in refusal(file("user,a,Average\nann,3,3\n"), wide=True)


def test_a_pivoted_data_frame():
    long = pd.DataFrame({"user": [7, 9], "item": [1, 5], "rating": [4, 2.5]})
    pivot = long.pivot(index="user", columns="item", values="rating")
    assert ratings(pivot, wide=True) == {("7", "1"): 4, ("9", "5"): 2.5}
