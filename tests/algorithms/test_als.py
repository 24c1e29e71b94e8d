import numpy as np

from recsql.algorithms.als import Als
from tests.planted import clubs, fitted_table, share_in_club


def test_it_reaches_the_optimum_that_exact_solves_reach():
    ratings, _ = clubs(users=40, items=24, count=2)
    liked = ratings.matrix().toarray()

    def solve(table, other):
        rows = []
        for row in table:
            weighted = other.T * (1 + 3 * row)
            penalty = max(row.sum(), 1) ** 0.35 * np.eye(2)
            rows.append(np.linalg.solve(weighted @ other + penalty, weighted @ row))
        return np.array(rows)

    items = np.random.default_rng(0).normal(size=(24, 2))
    for _ in range(60):
        users = solve(liked, items)
        items = solve(liked.T, users)
    found = fitted_table("als:factors=2,regularization=1,confidence=3,epochs=60", ratings)
    np.testing.assert_allclose(found, users @ items.T, atol=2e-3)


def test_regularization_too_strong_for_the_data_still_leaves_a_model():
    ratings, same = clubs(users=40, items=24, count=2)
    assert share_in_club(Als(regularization=1e6).fit(ratings), ratings, same, range(40)) > 0.9
