"""A list is the same by every path: SQL, a model in memory, pairs on demand, and all users."""

import gc
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recsql import Recommender
from recsql.serving import all_users, loaded_model, model_cache
from recsql.store import BUILT_IN, PAIR_MODELS, Filter
from recsql.store.scoring import scores
from tests.checks import TABLES, assert_same_list, entries
from tests.datasets import DATASETS

TRAINED = {
    "item-knn": "item-knn:k=3",
    "ordrec": "ordrec",
    "bias": "bias",
    "user-knn": "user-knn:k=2",
    "blend": "blend:models=ease+als,weights=1+1",
    "mixed": "blend:models=affinity+distance+als,weights=2+1+1",
}
LATER = [("1", "new", 5), ("1", "newer", 1), ("1", "3", 1), ("late", "2", 5), ("2", "new", 2)]
WRITTEN = [("2", "newest", 5), ("3", "newest", 4), ("late", "7", 1), ("1", "3", 4)]
# Only a model that reads pairs depends on which of them are stored.
CASES = [(model, "unstored") for model in (*BUILT_IN, *TRAINED)]
CASES += [(model, table) for model in (*PAIR_MODELS, "mixed") for table in ("whole", "cut")]
# The rest are scored in SQL even when models are kept in memory.
SCORED_BY_ARRAYS = [
    (model, "unstored") for model in (*PAIR_MODELS, *TRAINED) if model != "user-knn"
]
ITEMS = st.sets(st.sampled_from([*map(str, range(1, 17)), "new", "21", "22"]))
# One for each field of `Filter`, so that a new filter cannot be left out.
FILTERS = Filter(only=st.none() | ITEMS, exclude=ITEMS)
TAGS = {str(item): {f"t{item % 3}", f"u{item % 5}"} for item in (*range(1, 15), 21, 22, 23)}
REQUESTS = st.fixed_dictionaries(
    {
        "n": st.integers(1, 8),
        "fallback": st.sampled_from([None, "popular", "trending"]),
        "offset": st.integers(0, 3),
        "max_per_tag": st.none() | st.integers(1, 3),
        "new": st.sampled_from([0, 0, 1, 2]),
        **FILTERS._asdict(),
    }
)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """The paths for each kind of table of pairs."""
    with ExitStack() as stack:
        yield {
            name: stack.enter_context(opened(tmp_path_factory.mktemp(name) / "recsql.db", limits))
            for name, limits in TABLES.items()
        }


@pytest.fixture(scope="module")
def paths(tables):
    return tables["unstored"]


@contextmanager
def opened(file, limits):
    """Recommenders in SQL and in memory, on a file whose models were loaded before it changed."""
    with Recommender(file, in_memory=False) as in_sql, Recommender(file, in_memory=True) as loaded:
        in_sql.import_ratings(DATASETS["stars"], **limits)
        in_sql.import_items(
            [
                {"item": item, "title": f"No. {item}", "tags": "|".join(tags)}
                for item, tags in TAGS.items()
            ]
        )
        for name, spec in TRAINED.items():
            in_sql.train(spec, name=name)
            loaded.recommend(1, model=name)
        in_sql.import_ratings(LATER)
        for rating in WRITTEN:
            in_sql.rate(*rating)
        in_sql.hide(5, 23)
        yield in_sql, loaded


def has_new_place(row):
    return row.model == "new" and not row.fallback


def by_hand(full, n, only=None, exclude=(), offset=0, max_per_tag=None, new=0):
    """From every ranking in full, one place at a time."""
    full = [
        row for row in full if row.item_id not in exclude and (only is None or row.item_id in only)
    ]
    usual, fresh = ([row for row in full if has_new_place(row) == kind] for kind in (False, True))
    chosen = []

    def fits(row):
        counts = Counter(tag for each in (*chosen, row) for tag in TAGS.get(each.item_id, ()))
        varied = max(counts.values(), default=0) <= (max_per_tag or 99)
        return varied and row.item_id not in {each.item_id for each in chosen}

    for place in range(10 * (offset + n)):
        chosen += [*filter(fits, fresh + usual if place % n >= n - new else usual)][:1]
    return chosen[offset : offset + n]


def assert_paths_agree(paths, model, user, fallback=None, **asked):
    in_sql, loaded = paths
    shared = {"model": model, "fallback": fallback, "why": True}
    full = in_sql.recommend(user, 99, **shared)
    full += [row for row in in_sql.recommend(user, 99, new=99, **shared) if has_new_place(row)]
    assert not {"5", "23"} & {row.item_id for row in full}
    expected = by_hand(full, **asked)
    found = [in_sql.recommend(user, **shared, **asked)]
    found.append([row for row in in_sql.recommend_all(**shared, **asked) if row.user_id == user])
    with patch.object(scores, "MOST_UNSTORED_ROWS", 0):
        found.append(loaded.recommend(user, **shared, **asked))
    for rows in found:
        assert_same_list(rows, entries(expected))
        assert [row[4:6] + row[7:] for row in rows] == [row[4:6] + row[7:] for row in expected]
        assert [row.rank - asked.get("offset", 0) for row in rows] == [*range(1, len(rows) + 1)]


@pytest.mark.parametrize(("model", "table"), CASES)
@settings(max_examples=10)
@given(user=st.sampled_from(["1", "2", "late"]), asked=REQUESTS)
def test_every_path_equals_filtering_the_full_ranking_by_hand(tables, model, table, user, asked):
    assert_paths_agree(tables[table], model, user, **asked)


@pytest.mark.parametrize(("model", "table"), SCORED_BY_ARRAYS)
@pytest.mark.parametrize("who", [{"user": 1}, {"user": "late"}, {"ratings": {2: 5, 4: 1}}, {}])
def test_a_cart_gives_one_list_in_sql_and_in_memory(tables, model, table, who):
    paths = tables[table]
    asked = {"model": model, "cart": ["3", "8"], "fallback": "popular", "why": True, **who}
    expected = paths[0].recommend(**asked)
    with patch.object(scores, "MOST_UNSTORED_ROWS", 0):
        assert_same_list(paths[1].recommend(**asked), entries(expected))
    assert expected and not {"3", "8"} & {row.item_id for row in expected}


@pytest.mark.parametrize("model", ["item-knn", "ordrec", "blend"])
def test_neighbors_are_the_same_in_sql_and_in_memory(paths, model):
    for item in (*range(1, 15), "new", 21):
        expected, found = (path.similar(item, 4, model=model) for path in paths)
        assert found == [pytest.approx(row) for row in expected]
    assert any(paths[1].similar(item, model=model) for item in range(1, 15))


def reversed_rows(function):
    return lambda *arguments: function(*arguments)[::-1]


@pytest.mark.parametrize(
    ("owner", "name", "broken"),
    [
        (scores.Scores, "top", reversed_rows(scores.Scores.top)),
        (all_users.AllUsers, "pages", lambda *arguments: iter(())),
        (loaded_model.LoadedModel, "_allowed", lambda *arguments: None),
    ],
    ids=["sql", "all users", "memory"],
)
def test_that_check_fails_when_one_path_is_broken(paths, monkeypatch, owner, name, broken):
    asked = {"model": "bias", "user": "late", "n": 30}
    assert_paths_agree(paths, **asked)
    monkeypatch.setattr(owner, name, broken)
    with pytest.raises(AssertionError):
        assert_paths_agree(paths, **asked)


@pytest.fixture
def in_memory():
    """Counts the models in memory, apart from those that were there before the test."""

    def count():
        gc.collect()
        return sum(type(each) is loaded_model.LoadedModel for each in gc.get_objects())

    before = count()
    return lambda: count() - before


@pytest.mark.parametrize(
    ("wanted", "counts"), [(None, [0, 0, 0, 1, 1]), (True, [1] * 5), (False, [0] * 5)]
)
def test_a_model_is_loaded_once_when_asked_or_when_it_pays(
    example, path, in_memory, monkeypatch, wanted, counts
):
    monkeypatch.setattr(model_cache, "SECONDS_IN_SQL", 0)
    example.train("bias")
    with Recommender(path, in_memory=wanted) as own:
        assert [own.recommend(7, model="bias") and in_memory() for _ in range(5)] == counts


def test_a_model_leaves_memory_when_any_program_drops_or_retrains_it(example, path, in_memory):
    with closing(Recommender(path, in_memory=True)) as own:
        for name in ("bias", "mf", "ease"):
            own.recommend(7, model=example.train(name).name)
        own.drop("ease")
        assert in_memory() == 2
        example.train("bias", damping=0)
        assert_same_list(
            own.recommend(7, model="bias"), entries(example.recommend(7, model="bias"))
        )
        example.drop("mf")
        own.recommend(7)
        assert in_memory() == 1
