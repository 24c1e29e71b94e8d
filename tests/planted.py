"""Ratings with a known structure, and a model's scores as a table."""

import numpy as np

from recsql.algorithms import build, train
from recsql.core.scoring import Scorer
from tests.datasets import from_table


def low_rank(users=150, items=60, density=0.5, noise=0.1, seed=0):
    """Ratings drawn around a table of rank two plus biases, and that table."""
    rng = np.random.default_rng(seed)
    truth = 3 + rng.normal(0, 0.3, (users, 1)) + rng.normal(0, 0.3, items)
    truth += 0.6 * rng.normal(size=(users, 2)) @ rng.normal(size=(2, items))
    seen = rng.random(truth.shape) < density
    return from_table(np.where(seen, truth + rng.normal(0, noise, truth.shape), np.nan)), truth


def clubs(users=200, items=80, count=4, seed=0):
    """Likes, nearly all for items of the user's own club; and which pairs share a club."""
    same = np.arange(users)[:, None] % count == np.arange(items) % count
    liked = np.random.default_rng(seed).random(same.shape) < np.where(same, 0.5, 0.02)
    return from_table(np.where(liked, 1.0, np.nan)), same


def table_of(model, ratings):
    return Scorer(model, ratings).scores(np.arange(ratings.n_users))[0]


def fitted_table(spec, ratings, seed=0):
    return table_of(train(build(spec), ratings, seed), ratings)


def share_in_club(model, ratings, same, users):
    lists = Scorer(model, ratings).lists(users, 3)
    return same[lists.users, lists.items].mean()


def distance(table, truth):
    return np.sqrt(np.mean((table - truth) ** 2))
