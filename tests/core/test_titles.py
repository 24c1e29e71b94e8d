import pytest

from recsql.core.titles import TitleIndex

TITLES = {
    "1": "Matrix, The (1999)",
    "2": "Dune (1984)",
    "3": "Dune (2021)",
    "4": "Seven (a.k.a. Se7en) (1995)",
    "5": "1917 (2019)",
    "6": "Beautiful Mind, A (2001)",
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Matrix, The (1999)", "1"),
        ("the MATRIX", "1"),
        ("matrix", "1"),
        ("Dune", "23"),
        ("dune (2021)", "3"),
        ("Seven", "4"),
        ("1917", "5"),
        ("A Beautiful Mind", "6"),
        ("Matri", ""),
    ],
)
def test_find_title(text, expected):
    assert TitleIndex(TITLES).find(text) == list(expected)


def test_an_exact_title_beats_a_loose_one():
    assert TitleIndex({"1": "UP (2009)", "2": "Up"}).find("Up") == ["2"]


def test_suggestions():
    assert TitleIndex(TITLES).suggest("Matrx") == ["Matrix, The (1999)"]
    assert TitleIndex(TITLES).suggest("dun") == ["Dune (1984)", "Dune (2021)"]
    assert TitleIndex(TITLES).suggest("zzz") == []
