import numpy as np

from recsql.core.parallel import in_parallel, kernel, spans


def test_a_kernel_with_nowhere_to_cache_still_runs():
    scope = {}
    exec("def double(x): return 2 * x", scope)  # no file, so no directory to keep code beside
    assert kernel(scope["double"])(21) == 42


def test_spans_cover_every_row_once_in_runs_near_the_budget():
    assert spans(np.array([4, 4, 4, 30, 1, 1]), 10) == [slice(0, 3), slice(3, 4), slice(4, 6)]
    assert spans(np.array([]), 10) == [slice(0, 0)]


def test_results_come_in_the_order_of_the_jobs():
    assert list(in_parallel(lambda job: -job, range(50))) == list(range(0, -50, -1))
