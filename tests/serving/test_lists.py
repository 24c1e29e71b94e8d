import subprocess

import pytest

from recsql import NotFoundError, RecsqlError
from recsql.serving import predictions
from recsql.store import BUILT_IN
from recsql.store.file import database
from tests import oracle
from tests.checks import assert_same_list, entries
from tests.datasets import DATASETS


def items(rows):
    return [row.item_id for row in rows]


def test_the_worked_example(example):
    rows = example.recommend(7)
    assert [(row.rank, row.item_id, round(row.score, 3)) for row in rows] == [
        (1, "6", 3.183),
        (2, "3", 2.598),
        (3, "1", 2.473),
    ]
    assert rows[0].title == "The Last Orchard (2016)"


def test_ties_go_to_more_support_then_to_the_lower_id(empty):
    empty.import_ratings(
        [("me", "x", 1), ("b", "x", 1), ("b", "z", 1)]
        + [("a", item, 1) for item in ("x", "10", "2", "z", "k")]
    )
    assert items(empty.recommend("me")) == ["z", "2", "10", "k"]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"exclude": 6}, ["3", "1"]),
        ({"exclude": "6,3"}, ["1"]),
        ({"only": ["the lighthouse keeper", 2]}, ["1"]),
        ({"only": []}, []),
        ({"tags": "DRAMA"}, ["1"]),
        ({"tags": ["Drama", "Comedy"], "exclude": [3]}, ["1"]),
        ({"tags": "Drama", "only": 6}, []),
    ],
)
def test_filters_apply_before_the_cut(example, filters, expected):
    assert items(example.recommend(7, 2, **filters)) == expected
    assert items(r for r in example.recommend_all(2, **filters) if r.user_id == "7") == expected


def test_a_visitor_gets_the_list_of_a_user_like_them_and_nothing_is_stored(example):
    before = example.status()
    rows = example.recommend(ratings={"Paper Boats": 4.5, 4: 4, "5": 1})
    assert_same_list(rows, entries(example.recommend(7)))
    assert rows[0].user_id is None and example.status() == before


def test_the_fallback_fills_short_lists_and_never_lists_a_rated_item(example):
    example.import_ratings([("7", "rare", 5), ("hermit", "own", 3), ("other", "lone", 1)])
    rows = example.recommend(7, 5, fallback="popular")
    assert [(row.rank, row.item_id, row.model, row.fallback) for row in rows[2:]] == [
        (3, "1", "distance", False),
        (4, "lone", "popular", True),
        (5, "own", "popular", True),
    ]
    assert [r for r in example.recommend_all(5, fallback="popular") if r.user_id == "7"][
        3:
    ] == rows[3:]
    assert items(example.recommend("nobody", 2, fallback="popular", exclude=2)) == ["4", "5"]
    assert items(example.recommend(ratings={"own": 1, "lone": 2}, n=1, fallback="popular")) == ["2"]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda r: r.recommend("007"), "User 007 has no ratings"),
        (lambda r: r.predict(7, 99), 'id or title "99"'),
        (lambda r: r.similar("Paper Baots"), 'Did you mean "Paper Boats'),
        (lambda r: r.rate(7, "Paper Baots", 3), 'Did you mean "Paper Boats'),
        (lambda r: r.rate(7, "Paper Baots 2", 3), 'Did you mean "Paper Boats'),
        (lambda r: r.recommend(7, tags="dramma"), "Did you mean drama"),
        (lambda r: r.recommend(7, model="als"), r"train\('als'\)"),
        (lambda r: r.forget(7, 1), "has not rated"),
        (lambda r: r.forget("nobody"), "Nothing is stored"),
    ],
)
def test_what_is_unknown_is_an_error(example, ask, message):
    with pytest.raises(NotFoundError, match=message):
        ask(example)


@pytest.mark.parametrize(
    "row", [(7, 1, "nan"), (7, 1, 1e200), (7, 1, None), ("", 1, 3), (7, None, 3)]
)
def test_rate_refuses_what_is_no_rating_and_creates_nothing(empty, path, row):
    with pytest.raises(RecsqlError, match="cannot be"):
        empty.rate(*row)
    assert not path.exists()


def test_explain_gives_the_ratings_weights_and_co_raters_behind_a_score(example):
    weights = {"2": 1 / 5.5, "4": 1 / 9.75, "5": 1 / 6.75}
    terms = example.explain(7, "The Last Orchard")
    assert [(t.source_id, t.rating, t.co_raters) for t in terms] == [
        ("2", 4.5, 6),
        ("4", 4, 6),
        ("5", 1, 5),
    ]
    for term in terms:
        share = weights[term.source_id] / sum(weights.values())
        assert term.contribution == pytest.approx(share * term.rating)


def test_similar_lists_the_nearest_with_their_co_raters(example):
    found = [
        (row.other_id, round(row.similarity, 3), row.co_raters) for row in example.similar(1, 3)
    ]
    assert found == [("5", 0.4, 4), ("6", 0.286, 5), ("2", 0.222, 5)]
    example.train("bias")
    with pytest.raises(RecsqlError, match="does not relate items"):
        example.similar(1, model="bias")


def test_a_pair_with_no_evidence_has_no_score(example):
    example.rate("hermit", "own", 3)
    assert example.predict(7, "own") == ("7", "own", None)
    assert example.explain(7, "own") == []


def test_only_predict_clips_to_the_scale(empty):
    empty.import_ratings([("a", "x", 1), ("a", "y", 5), ("b", "x", 5)])
    empty.train("slope-one")
    assert empty.recommend("b", model="slope-one")[0].score == pytest.approx(9)
    assert empty.predict("b", "y", model="slope-one").score == 5


@pytest.mark.parametrize("spec", ["distance", "affinity", "ordrec", "item-knn", "als"])
def test_many_predictions_by_arrays_equal_few_by_sql(empty, monkeypatch, spec):
    empty.import_ratings(DATASETS["stars"])
    name = spec if spec in BUILT_IN else empty.train(spec).name
    empty.import_items(oracle.FILMS)
    empty.import_ratings([("late", "1", 5), ("1", "new", 2)])
    pairs = [(user, item) for user in (1, 2, "late", "?") for item in (1, 2, 3, "new", "?")]
    few = [row.score for row in empty.predict_pairs(pairs, model=name)]
    monkeypatch.setattr(predictions, "MANY_PAIRS", 1)
    assert [row.score for row in empty.predict_pairs(pairs, model=name)] == pytest.approx(few)


def is_on_disk(text, path):
    """Asked of another process: closing the file here would drop this one's locks."""
    return subprocess.run(["grep", "-rq", text, path.parent]).returncode == 0


def test_what_a_reader_kept_in_the_log_is_cleared_once_it_ends(example, path, client, monkeypatch):
    monkeypatch.setattr(database, "READER_WAIT", 0)
    example.rate("Secret-Name", 1, 3)
    client.execute("BEGIN")
    client.execute("SELECT * FROM ratings").fetchall()
    example.forget("Secret-Name")
    assert is_on_disk("Secret-Name", path)
    client.execute("COMMIT")
    example.recommend(7)
    assert not is_on_disk("Secret-Name", path)


def test_forgetting_a_user_leaves_no_trace_in_the_file(example, path, client):
    example.import_ratings([("Secret-Name", str(item), 6 - item) for item in range(1, 7)])
    for name in ("user-knn", "ordrec"):
        example.train(name)
    example.start_experiment("user-knn", "ordrec", users=10)
    example.log_exposure("Secret-Name")
    example.log_event("Secret-Name", 1)
    (key,) = client.execute("SELECT user_key FROM user_keys WHERE user_id GLOB 'S*'").fetchone()
    assert example.forget("Secret-Name") == 6
    assert not is_on_disk("Secret-Name", path)
    columns = client.execute(
        "SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c"
        " WHERE t.type = 'table' AND c.name IN ('user_key', 'neighbor_key')"
    ).fetchall()
    assert len(columns) == 11
    for table, column in columns:
        assert not client.execute(f"SELECT * FROM {table} WHERE {column} = {key}").fetchall()


def test_arguments_may_come_in_the_forms_that_programs_have_them(empty, tmp_path):
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for file, rows in zip(files, ("a,4,99\n", "b,2,3\n"), strict=True):
        file.write_text(f"user,x,y\n{rows}")
    assert empty.import_ratings(files, wide=True, missing=99).added == 3
    assert items(empty.recommend(ratings=[("x", 1)], tags=None, exclude=None)) == ["y"]
    frame = pytest.importorskip("pandas").DataFrame({"item": ["y"], "user": ["a"]})
    assert empty.predict_pairs(frame) == [("a", "y", 4)]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("heat", "1"), ("the heat", "2"), ("Amélie", "3"), ("godfather part II", "4")],
)
def test_a_title_is_found_as_people_type_it(example, client, typed, meant):
    titles = [
        "Heat (1995)",
        "Heat, The (2013)",
        "Amelie (Le destin) (2001)",
        "Godfather: Part II, The",
    ]
    client.executemany("REPLACE INTO items VALUES (?, ?)", enumerate(titles, 1))
    assert example.predict(7, typed).item_id == meant
