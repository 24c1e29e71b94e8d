import numpy as np

from tests.datasets import from_table
from tests.planted import distance, fitted_table, low_rank


def test_it_recovers_a_planted_table_to_well_within_the_noise():
    ratings, truth = low_rank(noise=0.5)
    assert distance(fitted_table("bayes-mf", ratings), truth) < 0.25


def test_who_rated_what_tells_the_taste_of_users_whose_ratings_do_not():
    # Everyone gives 3 to their own club's items. The clubs differ by 4 on the first 16 items,
    # which the first 20 users have not rated.
    club, items = np.arange(200)[:, None] % 2, np.arange(56)
    truth = np.where(items < 16, np.where(club == items % 2, 5.0, 1.0), 3.0)
    table = np.where((club == items % 2) | (items < 16), truth, np.nan)
    table += np.random.default_rng(0).normal(0, 0.5, table.shape)
    table[:20, :16] = np.nan
    informed, blind = (
        distance(
            fitted_table(f"bayes-mf:implicit={on}", from_table(table))[:20, :16], truth[:20, :16]
        )
        for on in (True, False)
    )
    assert informed < 1 < 1.8 < blind  # knowing no club, the best guess of 3 is off by 2
