import pytest

from recsql.errors import RecsqlError
from recsql.readers import ReadOptions, read_items
from tests.core.test_titles import TITLES
from tests.readers.reading import INPUTS, ratings, read, refusal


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


def available(source, **options):
    return read_items(source, ReadOptions(available="stock", **options)).available


def test_options_name_the_columns_of_a_shops_export():
    options = ReadOptions(title="label", tags=("department", "product_type"), available="in_stock")
    result = read_items(INPUTS / "products.csv", options)
    assert (len(result.titles), result.titles["POT"]) == (4, "Glass tea pot")
    assert (len(result.tags), result.tags[:2]) == (8, [("TEA", "Drinks"), ("TEA", "Tea")])
    assert result.available == {"TEA": True, "JAM": False, "OAT": True, "POT": True}


def test_availability_is_never_guessed(file):
    assert read_items(file("id,title,available\n1,Up,no\n"), ReadOptions()).available == {}


def test_named_columns_replace_the_guess_for_their_role_only(file):
    name = file("id,name,label,tags,shelf\n1,Up,Upward,a,top\n")
    assert items(name, title="label") == ({"1": "Upward"}, [("1", "a")])
    assert items(name, tags=(5,)) == ({"1": "Up"}, [("1", "top")])
    assert items(name, item="id", title="id", tags=("id",)) == ({"1": "1"}, [("1", "1")])


def test_a_named_title_stays_one_where_ids_repeat(file):
    assert items(file("id,wording\n1,Small\n1,Large\n"), title="wording") == ({"1": "Large"}, [])


def test_named_columns_show_that_the_first_row_is_a_header(file):
    name = file("ref,shelf,stock\nTEA,top,yes\nJAM,low,no\n")
    result = read_items(name, ReadOptions(tags=("shelf",), available="stock"))
    assert result.tags == [("TEA", "top"), ("JAM", "low")]


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("Yes", "NO"),
        ("TRUE", "false"),
        ("y", "N"),
        ("1", "0"),
        ("12", "-3"),
        ('"1,200"', "0.0"),
        ('"12,345,678"', "0"),
        ("In Stock", "out of stock"),
        ("in_stock", "Sold out"),
        ("active", "Archived"),
        ("published", "draft"),
        ("https://schema.org/InStock", "http://schema.org/OutOfStock"),
    ],
)
def test_ways_to_say_what_is_available(file, yes, no):
    assert available(file(f"id,stock\na,{yes}\nb,{no}\nc,\n")) == {"a": True, "b": False}


def test_typed_availability():
    cells = [True, False, 3, 0, None, float("nan")]
    rows = [{"id": number, "stock": cell} for number, cell in enumerate(cells)]
    assert available(rows) == {"0": True, "1": False, "2": True, "3": False}


def test_an_item_is_available_if_any_of_its_variants_is(file):
    name = file("id,size,stock\na,S,0\na,M,4\na,L,0\nb,S,0\nb,M,\n")
    assert available(name) == {"a": True, "b": False}
    assert items(name, available="stock") == ({}, [])


def test_availability_faults(file):
    with pytest.raises(RecsqlError, match='line 3: "soon" is not yes, no'):
        available(file("id,stock\na,no\nb,soon\n"))
    assert available("r.csv", skip_bad_rows=True) == {"a": False}
    with pytest.raises(RecsqlError, match="a column of its own"):
        available("r.csv", title="stock")
    with pytest.raises(RecsqlError, match='no column "shelf". Give --tags a number'):
        available("r.csv", tags=("shelf",))
    with pytest.raises(RecsqlError, match='"stock" is empty'):
        available(file("id,stock\na,\n"))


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
