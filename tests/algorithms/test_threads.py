"""One seed gives one model, however many threads train it and whatever else is training."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from recsql.algorithms import build, train
from recsql.core import parallel
from recsql.core.scoring import Scorer
from tests.datasets import from_table, random_table

# Large enough for every algorithm to split its work.
RATINGS = from_table(random_table(0, users=1500, items=1100, density=0.15))
ITERATIVE = ["svd", "mf", "ordrec", "bpr", "listrank", "plsi", "lda", "als", "bayes-mf"]
SPECS = [f"{name}:epochs=2" for name in ITERATIVE] + ["ease", "graph"]
SPECS += ["blend:models=mf(epochs=2)+svd(epochs=2)"]


def scores(spec, seed=5):
    model = train(build(spec), RATINGS, seed)
    return Scorer(model, RATINGS).pairs(RATINGS.users[::50], RATINGS.items[::50])


@pytest.mark.parametrize("spec", SPECS)
def test_the_number_of_threads_changes_nothing(spec, monkeypatch):
    found = []
    for threads in (1, 3):
        monkeypatch.setattr(parallel, "thread_count", lambda threads=threads: threads)
        with threadpool_limits(threads):
            found.append(scores(spec))
    np.testing.assert_array_equal(*found)


def test_another_seed_gives_another_model():
    assert not np.array_equal(scores("mf:epochs=2", seed=1), scores("mf:epochs=2", seed=2))


def test_trainings_at_the_same_time_agree_and_give_blas_its_threads_back():
    specs = ["als:epochs=2", "bpr:epochs=2", "svd:epochs=2"]
    alone = [scores(spec) for spec in specs]
    with ThreadPoolExecutor(3) as pool:
        before = threadpool_info()
        np.testing.assert_array_equal(list(pool.map(scores, specs * 2)), alone * 2)
        assert threadpool_info() == before


@pytest.mark.parametrize("spec", SPECS)
def test_progress_reaches_its_total(spec):
    reports = []
    train(build(spec), RATINGS.select(RATINGS.items < 50), 0, lambda *call: reports.append(call))
    assert reports[-1][1] == reports[-1][2] > 0
