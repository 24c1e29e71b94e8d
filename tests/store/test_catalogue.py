"""What a write takes an item's name to mean."""

import sqlite3
from contextlib import closing

import pytest

from recsql import InputError, NotFoundError, RecsqlError
from recsql.core import titles
from tests import oracle
from tests.checks import stored_ratings


@pytest.fixture
def films(example, client):
    client.execute("UPDATE items SET title = '300 (2006)' WHERE item_id = 2")
    client.execute("UPDATE items SET title = 'Heat' WHERE item_id = 4")
    return example


@pytest.mark.parametrize("number", [300, "300"])
def test_a_number_is_an_id_and_never_a_title(films, client, number):
    with pytest.raises(NotFoundError, match="has not rated item 300"):
        films.forget(7, number)
    assert films.rate(7, number, 1).item_id == "300"
    assert {("7", "2", 4.5), ("7", "300", 1)} <= set(stored_ratings(client))


@pytest.mark.parametrize(
    ("name", "item_id"), [("300 (2006)", "2"), ("heat", "4"), ("sku-9", "sku-9"), ("new", "new")]
)
def test_a_title_finds_its_item_and_an_id_is_new(films, name, item_id):
    assert films.rate(7, name, 1).item_id == item_id


@pytest.mark.parametrize("name", ["Some Other Film", "Casablanca", "lighthose-keeper"])
def test_a_title_that_matches_nothing_makes_no_item(films, name):
    with pytest.raises(NotFoundError, match="No item has the id or title.*import_items"):
        films.rate(7, name, 1)
    assert films.status().items == 6


def test_nor_does_it_among_many_ids_that_have_no_titles(empty):
    empty.import_ratings(oracle.random_ratings(30, 150, 20))
    with pytest.raises(NotFoundError):
        empty.rate(1, "Star Wars", 4)


def test_where_ids_are_words_any_words_are_ids_unless_they_are_a_title(empty):
    for name in ("tea", "Earl Grey", "Jam"):
        assert empty.rate("ann", name, 1).item_id == name
    empty.import_items([{"item": "tea", "title": "Sencha"}])
    with pytest.raises(InputError, match="new id or the title of item tea"):
        empty.rate("ann", "sencha", 5)
    with pytest.raises(NotFoundError, match="Did you mean Jam"):
        empty.rate("ann", "JAM", 5)
    empty.import_items([{"item": "JAM", "title": "Another"}])
    assert empty.rate("ann", "JAM", 5).item_id == "JAM"


def test_titles_are_indexed_once_and_never_under_the_lock(films, client, monkeypatch):
    made, index = [], titles.TitleIndex.__init__

    def noted(self, given):
        client.executescript("PRAGMA busy_timeout = 0; BEGIN IMMEDIATE; COMMIT")
        made.append(index(self, given))

    monkeypatch.setattr(titles.TitleIndex, "__init__", noted)
    films.rate(7, 301, 1)
    assert not made
    films.rate(7, "sku-9", 1)
    films.recommend(7, exclude=["heat", "salt and stone"])
    assert len(made) == 1
    for change in ("UPDATE items SET title = 'Cold' WHERE item_id = 4", "DELETE FROM items"):
        client.execute(change)
        with pytest.raises(NotFoundError):
            films.similar("heat" if "Cold" in change else "cold")


@pytest.mark.parametrize(
    ("rating", "accepted"), [(50, False), (5.5, False), (-1, False), (0, True), (5, True)]
)
def test_a_rating_off_a_settled_scale_is_refused(empty, rating, accepted):
    empty.import_ratings(oracle.random_ratings(30, 20, 10))
    try:
        assert empty.rate(1, 1, rating) and accepted
    except RecsqlError as error:
        assert not accepted and "run from 0.5 to 5" in str(error)


@pytest.mark.parametrize(
    "count", [lambda n: 1, lambda n: 1 + 500 // (n + 1)], ids=["likes", "plays"]
)
def test_counts_have_no_top(empty, count):
    empty.import_ratings([(n % 30, n, count(n)) for n in range(300)])
    assert empty.rate(1, 1, 9000).rating == 9000


def test_an_id_that_starts_with_a_dash_is_rated(run, example):
    assert run("rate", 7, "-Ahx9", 4).stdout == "User 7 rated item -Ahx9: 4.\n"
    assert run("rate", "-h", 1, 4).stdout == "User -h rated item 1: 4.\n"
    assert "Usage:" in run("rate", "-h").stdout


def test_an_import_replaces_the_tags_that_the_same_column_gave(empty):
    def tags():
        return {f"{item} {tag}" for item, tag in empty.sql("SELECT * FROM item_tags").rows}

    empty.import_items([{"item": item, "category": "Toys|Sale"} for item in "abc"])
    empty.import_items([{"item": "a", "keywords": "Sale|red"}])
    empty.write_items([{"item_id": "a", "tags": ["staff pick"]}])
    empty.import_items([{"item": "a", "Category": "Garden"}, {"item": "b", "Category": ""}])
    assert tags() == {"a Garden", "a Sale", "a red", "a staff pick", "c Toys", "c Sale"}


def test_an_item_can_be_hidden_before_it_arrives(example):
    with pytest.warns(UserWarning, match="Hid in advance 1 unknown: 99"):
        assert example.hide(99) == ["99"]
    example.import_ratings([(user, 99, 5) for user in range(1, 7)])
    assert "99" not in [row.item_id for row in example.recommend(7)]
    example.hide(99, undo=True)
    assert "99" in [row.item_id for row in example.recommend(7)]


def test_writes_that_leave_the_titles_alone_keep_their_index(empty, monkeypatch):
    empty.import_items([{"item": "a", "title": "Apple"}])
    assert empty.search("apple") == ["a"]
    monkeypatch.setattr(titles.TitleIndex, "__init__", None)
    empty.write_events([{"user_id": str(n % 5), "item_id": f"i{n}"} for n in range(30)])
    empty.merge_users("1", "signed in")
    empty.forget("2")
    assert empty.search("apple") == ["a"]


def test_a_title_written_after_a_restore_is_found(empty, client):
    empty.import_items([{"item": "a", "title": "Apple"}])
    with closing(sqlite3.connect(":memory:")) as backup:
        client.backup(backup)
        client.execute("UPDATE items SET title = 'Pear'")
        assert empty.search("pear") == ["a"]
        backup.backup(client)
    client.execute("UPDATE items SET title = 'Plum'")
    assert (empty.search("pear"), empty.search("plum")) == ([], ["a"])
