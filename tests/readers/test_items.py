import pytest

from recsql.errors import RecsqlError
from recsql.readers import ReadOptions, read_items
from tests.readers.reading import INPUTS, ratings, read, refusal

TITLES = {
    "1": "Matrix, The (1999)",
    "2": "Dune (1984)",
    "3": "Dune (2021)",
    "4": "Seven (a.k.a. Se7en) (1995)",
    "5": "1917 (2019)",
    "6": "Beautiful Mind, A (2001)",
}


def items(source, **options):
    result = read_items(source, ReadOptions(**options))
    return result.titles, result.tags


def test_latin_1_titles_keep_their_accents():
    titles, tags = items(INPUTS / "items.dat")
    assert (titles["1"], titles["6"]) == ("Café Société (1994)", "L'Été à Zürich (2016)")
    assert len(tags) == 8


@pytest.mark.parametrize(
    ("text", "titles", "tags"),
    [
        (
            'movieId,title,genres\n1,"Heat, Too",A|B\n2,Up,(no genres listed)\n',
            {"1": "Heat, Too", "2": "Up"},
            [("1", "A"), ("1", "B")],
        ),
        (
            'userId,movieId,tag,timestamp\n5,1,"slow, sad",9\n6,1,"slow, sad",9\n',
            {},
            [("1", "slow, sad")],
        ),
        (
            'id\tname\turl\n1\t"Weird Al" Y\thttp://a\n2\tRoyce 5\'9"\thttp://b\n',
            {"1": '"Weird Al" Y', "2": "Royce 5'9\""},
            [],
        ),
        (
            "1|Heat, Too (1995)|01-Jan-1995||http://a|0|1\n2|Up|01-Jan-1995||http://b|1|0\n",
            {"1": "Heat, Too (1995)", "2": "Up"},
            [],
        ),
        (
            "1,Heat,A|B|C\n2,Up,A\n",
            {"1": "Heat", "2": "Up"},
            [("1", t) for t in "ABC"] + [("2", "A")],
        ),
        ("1::1917::\n2::Up::A\n", {"1": "1917", "2": "Up"}, [("2", "A")]),
        ('id,artist,title,tags\n1,Bo,Up,"a, b"\n', {"1": "Up"}, [("1", "a"), ("1", "b")]),
        ('[{"sku": "x", "name": "Tea", "categories": ["hot"]}]', {"x": "Tea"}, [("x", "hot")]),
    ],
)
def test_layouts(file, text, titles, tags):
    assert items(file(text)) == (titles, tags)


def test_faults(file):
    with pytest.raises(RecsqlError, match="no titles or tags"):
        items(INPUTS / "plain.csv")
    with pytest.raises(RecsqlError, match="no titles or tags"):
        items(INPUTS / "double-colon.dat")
    with pytest.raises(RecsqlError, match="line 3: the item id is empty"):
        items(file("id,title\n1,Up\n,Heat\n"))
    assert items("r.csv", skip_bad_rows=True) == ({"1": "Up"}, [])


def test_as_user_settles_remakes_by_year_and_lists_the_rest(file):
    name = file("Name,Year,Rating\nDune,2021,4\nThe Matrix,1999,5\nDune,,1\nHeat,1995,2\n")
    assert ratings(name, as_user="me", titles=TITLES) == {("me", "3"): 4, ("me", "1"): 5}
    notes = read(name, as_user="me", titles=TITLES).notes
    assert notes[1] == 'r.csv: 1 title not found: "Heat (1995)".'
    assert '"Dune"' in notes[2]


def test_as_user_takes_ids_too(file):
    assert ratings(file("movieId,rating\n99,4\n"), as_user="7", titles=TITLES) == {("7", "99"): 4}


def test_as_user_refusals(file):
    assert "import-items" in refusal(file("title,rating\nHeat,4\n"), as_user="me")
    assert '"Heat"' in refusal("r.csv", as_user="me", titles=TITLES)
    assert "several users" in refusal(INPUTS / "plain.csv", as_user="me")
