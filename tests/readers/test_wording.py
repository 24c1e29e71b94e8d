"""A remedy names only what the caller has."""

import pytest

from recsql import readers
from recsql.errors import InputError, ResourceError
from recsql.messages.remedies import Wording, worded
from recsql.readers import ReadOptions, read_items, read_pairs
from tests.readers.reading import INPUTS, read, refusal

# Each stops with a remedy that names an option.
DOUBTFUL = [
    "user,item,rating\n1,2,x\n",
    "user,item,rating\n1,2,NA\n",
    "user,item,rating\n1,,2\n",
    "user,item,fun\n1,2,3\n",
    "user,item,vibe\n1,2,dislike\n1,3,meh\n",
    "user_id,customer_id,item\n1,2,3\n",
    "Year,Title,Rating\n1999,Heat,4\n",
    "who,Alien,Heat\nann,4,5\nbo,3,1\n",
    "user,item,rating,date\n1,2,3,01/02/2024\n",
    "1,2,1700000000,4\n",
    "1,2,3,4,5,1\n2,2,3,4,1,1\n",
    "1,4,100231\n1,5,100232\n2,3,100777\n",
    "item_1,user_1,4\n",
    "alone\nagain\n",
    "2 2 30\n1 1 4\n2 2 5\n1\n",
    b"\xef\xbb\xbfuser,item\n\xff,1\n",
    b"\xff\xfeu\0,\0i\0\n\0\0",
    b"SQLite format 3\0",
    "user,item,amount\n1,2,3\n",
]


@pytest.mark.parametrize("content", DOUBTFUL)
def test_options_are_named_as_the_caller_has_them(file, content):
    assert " --" in refusal(file(content))
    with worded(Wording()):
        message = refusal("r.csv")
    assert "=" in message and "--" not in message
    with pytest.raises(InputError) as caught:
        readers.read(["r.csv"], None)
    assert "--" not in str(caught.value)


@pytest.mark.parametrize("content", [DOUBTFUL[n] for n in (2, 5, 6, 12, 13, 15, 16, 17)])
def test_pairs_have_no_options(file, content):
    with pytest.raises(InputError) as caught:
        read_pairs(file(content), ReadOptions())
    assert "--" not in str(caught.value)


def test_a_python_caller_is_told_keywords_and_methods(file):
    with worded(Wording()):
        message = refusal(file("user,item,fun\n1,2,3\n"))
        assert "rating=3 if they are ratings, amount=3 if they are counts, or drop=[3]" in message
        assert "import_items()" in refusal(file("title,rating\nHeat,4\n"), as_user="me")
        assert "pass missing=0" in read(file("user,a,b\nann,0,0\n"), wide=True).notes[-1]
        with pytest.raises(InputError, match=r"use import_ratings\(\)"):
            read_items(INPUTS / "plain.csv", ReadOptions())


def test_a_missing_driver_is_not_the_input_at_fault():
    with pytest.raises(ResourceError, match="Install its driver"):
        read("nodriver://h/d", query="SELECT 1")
