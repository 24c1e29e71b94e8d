import pytest

from recsql.errors import RecsqlError
from recsql.readers import read_contest
from tests.readers.reading import INPUTS, example, ratings, refusal

CONTEST = (INPUTS / "contest.txt").read_text()


def test_reads_ratings_and_requests():
    result, requests = read_contest(INPUTS / "contest.txt")
    assert result.values.tolist() == [value for _, value in sorted(example().items())]
    assert requests == ["7", "7"]


def test_requests_may_be_absent(file):
    assert ratings(file(CONTEST.removesuffix("7\n7\n"))) == example()


@pytest.mark.parametrize(
    "text",
    [
        "1 1 2\n1 2 4\n1 3 3.5\n",
        "1 1 1\n2 3 4\n",
        "3 3 2\n1 1 4\n2 2 5\n",
        "9 9 8\n1 1 4\n",
        "1 1 2",
    ],
)
def test_a_first_rating_is_never_taken_for_counts(file, text):
    rows = map(str.split, text.splitlines())
    assert ratings(file(text)) == {(user, item): float(value) for user, item, value in rows}


@pytest.mark.parametrize("count", [34, 36, 3500])
@pytest.mark.parametrize("requests", ["", "7\n"])
def test_a_wrong_count_is_refused(file, count, requests):
    name = file(CONTEST.replace("35", str(count), 1).removesuffix("7\n7\n") + requests)
    assert f"announces {count:,} ratings, but the file has 35" in refusal(name, skip_bad_rows=True)
    with pytest.raises(RecsqlError, match="announces"):
        read_contest(name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "three counts"),
        ("user,item,rating\n1,1,1\n", "line 1: a contest file starts"),
        ("2 2 2\n1 1 x\n2 2 2\n1\n", 'line 2: "x" is not a number. Fix it and'),
        ("2 2 2\n1 1 1\n1\n2 2 2\n", "line 3: .* Put requests last"),
    ],
)
def test_a_broken_contest_file_is_refused(file, text, message):
    with pytest.raises(RecsqlError, match=message):
        read_contest(file(text))
