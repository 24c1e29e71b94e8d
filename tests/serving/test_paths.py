"""A list is the same by every path: SQL, a model in memory, pairs on demand, and all users."""

import gc
import weakref
from contextlib import closing
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recsql import Recommender
from recsql.serving import array_lists, loaded_model, memory
from recsql.store import BUILT_IN, Filter, scores
from tests import oracle
from tests.checks import assert_same_list, entries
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
ITEMS = st.sets(st.sampled_from([*map(str, range(1, 17)), "new"]))
# One for each field of `Filter`, so that a new filter cannot be left out.
FILTERS = Filter(only=st.none() | ITEMS, exclude=ITEMS)
REQUESTS = st.fixed_dictionaries(
    {"n": st.integers(1, 12), "fallback": st.sampled_from([None, "popular"]), **FILTERS._asdict()}
)


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    """Recommenders in SQL and in memory, on a file whose models were loaded before it changed."""
    file = tmp_path_factory.mktemp("paths") / "recsql.db"
    with Recommender(file, in_memory=False) as in_sql, Recommender(file, in_memory=True) as loaded:
        in_sql.import_ratings(DATASETS["stars"], max_pairs=0)
        in_sql.import_items(oracle.FILMS)
        for name, spec in TRAINED.items():
            in_sql.train(spec, name=name)
            loaded.recommend(1, model=name)
        in_sql.import_ratings(LATER)
        yield in_sql, loaded


def assert_paths_agree(paths, model, user, n, fallback, only, exclude):
    in_sql, loaded = paths
    asked = {"n": n, "model": model, "fallback": fallback, "only": only, "exclude": exclude}
    rated = {row.item_id: row.rating for row in in_sql.export() if row.user_id == user}
    full = in_sql.recommend(user, 99, model=model, fallback=fallback)
    by_hand = [row for row in full if row.item_id not in exclude]
    by_hand = [row for row in by_hand if only is None or row.item_id in only][:n]
    found = [in_sql.recommend(user, **asked)]
    found.append([row for row in in_sql.recommend_all(**asked) if row.user_id == user])
    with patch.object(scores, "MOST_UNSTORED_ROWS", 0):
        found.append(loaded.recommend(user, **asked))
        if user == "late":
            found += [
                each.recommend(ratings=rated, **asked | {"fallback": "popular"})[: len(by_hand)]
                for each in paths
            ]
    for rows in found:
        assert_same_list(rows, entries(by_hand))
        assert [(r.title, r.model, r.fallback) for r in rows] == [
            (r.title, r.model, r.fallback) for r in by_hand
        ]
        assert [row.rank for row in rows] == [*range(1, len(rows) + 1)]


@pytest.mark.parametrize("model", [*BUILT_IN, *TRAINED])
@settings(max_examples=10)
@given(user=st.sampled_from(["1", "2", "late"]), asked=REQUESTS)
def test_every_path_equals_filtering_the_full_ranking_by_hand(paths, model, user, asked):
    assert_paths_agree(paths, model, user, **asked)


def unfiltered(function, place):
    """The function, with the argument at that place emptied of its filter."""

    def broken(*arguments, **options):
        return function(*arguments[:place], Filter(), *arguments[place + 1 :], **options)

    return broken


@pytest.mark.parametrize(
    ("owner", "name", "broken"),
    [
        (scores.Scores, "top", unfiltered(scores.Scores.top, 4)),
        (array_lists, "allowed", unfiltered(array_lists.allowed, 0)),
        (loaded_model.LoadedModel, "top", lambda *_: []),
    ],
    ids=["sql", "arrays", "memory"],
)
def test_that_check_fails_when_one_path_is_broken(paths, monkeypatch, owner, name, broken):
    asked = "bias", "late", 3, None, {"7", "8"}, {"8"}
    assert_paths_agree(paths, *asked)
    monkeypatch.setattr(owner, name, broken)
    with pytest.raises(AssertionError):
        assert_paths_agree(paths, *asked)


@pytest.fixture
def loads(monkeypatch):
    """A weak reference to each model that is loaded."""
    made, load = [], loaded_model.LoadedModel.__init__

    def noted(self, *arguments):
        made.append(weakref.ref(self))
        load(self, *arguments)

    monkeypatch.setattr(loaded_model.LoadedModel, "__init__", noted)
    return made


@pytest.mark.parametrize(
    ("wanted", "counts"), [(None, [0, 0, 0, 1, 1]), (True, [1] * 5), (False, [0] * 5)]
)
def test_a_model_is_loaded_once_when_asked_or_when_it_pays(
    example, path, loads, monkeypatch, wanted, counts
):
    monkeypatch.setattr(memory, "SECONDS_IN_SQL", 0)
    example.train("bias")
    with Recommender(path, in_memory=wanted) as own:
        assert [own.recommend(7, model="bias") and len(loads) for _ in range(5)] == counts


def test_a_model_leaves_memory_when_any_program_drops_or_retrains_it(example, path, loads):
    def kept():
        gc.collect()
        return [reference() is not None for reference in loads]

    with closing(Recommender(path, in_memory=True)) as own:
        for name in ("bias", "mf", "ease"):
            own.recommend(7, model=example.train(name).name)
        own.drop("ease")
        assert kept() == [True, True, False]
        example.train("bias", damping=0)
        assert_same_list(
            own.recommend(7, model="bias"), entries(example.recommend(7, model="bias"))
        )
        example.drop("mf")
        own.recommend(7)
        assert kept() == [False, False, False, True]
