"""The array scorers against the formulas of the shapes, written out one pair at a time."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recsql.core.ordinal import expected_rating
from recsql.core.ratings import Ratings, starts_of
from recsql.core.scoring import Scorer
from recsql.core.shapes import Blend, Factors, Grading, ItemWeights, Similarities, UserWeights

USERS, ITEMS = 7, 9
SHAPES = ["items", "similarities", "users", "factors", "baseline", "blend"]


def cells(rng, shape, density):
    return (axis.astype(np.int32) for axis in np.nonzero(rng.random(shape) < density))


def random_ratings(rng):
    users, items = cells(rng, (USERS, ITEMS), rng.random())
    return Ratings(users, items, rng.integers(-1, 4, len(users)).astype(float), USERS, ITEMS)


def random_model(rng, shape):
    """Numbers come from few values, so that ties are common."""
    predicts = bool(rng.integers(2))
    if shape == "blend":
        members = tuple(random_model(rng, kind) for kind in rng.choice(SHAPES[:-1], 3))
        return Blend(members=members, weights=(0.5, 2, 1), intercept=0.5, predicts_ratings=predicts)
    bent = Grading(np.array([-np.inf, 2]), np.array([0, 1.0]), np.array([0.5, 2]))
    base = {
        "item_bias": rng.choice([0, 0, 0.5, -1, np.nan], ITEMS),
        "mean": 1.5,
        "damping": [None, 0.0, 2.0][rng.integers(3)],
        "grading": [Grading(), bent][rng.integers(2)],
        "centered": bool(rng.integers(2)),
        "predicts_ratings": predicts,
    }
    if shape in ("factors", "baseline"):
        factors = 2 if shape == "factors" else 0
        return Factors(
            **base,
            item_support=rng.integers(0, 3, ITEMS, np.int32),
            item_factors=rng.choice([-1, 0.5], (ITEMS, factors)),
            user_factors=rng.choice([-1, 0.5], (USERS, factors)),
            user_bias=rng.choice([-1, 0.5], USERS),
            trained=rng.random(USERS) < 0.5,
            ridge=np.array([1, 3.0])[:factors],
            spread=np.array([0.5, 1])[:factors],
        )
    size = USERS if shape == "users" else ITEMS
    rows, columns = cells(rng, (size, size), rng.random())
    base |= {
        "starts": starts_of(rows, size),
        "columns": columns,
        "weights": rng.choice([-1, 0.5, 1], len(rows)),
        "shrink": [None, 0.0, 1.0][rng.integers(3)],
    }
    if shape == "users":
        return UserWeights(**base)
    if shape == "similarities":
        return Similarities(**base, co_raters=rng.integers(1, 4, len(rows), np.int32))
    return ItemWeights(**base, offsets=[None, rng.choice([0, 1.0], len(rows))][rng.integers(2)])


def oracle(model, ratings, user, item):
    """(score, support), or None."""
    if isinstance(model, Blend):
        parts = [oracle(member, ratings, user, item) for member in model.members]
        present = [(w, *part) for w, part in zip(model.weights, parts, strict=True) if part]
        if not present:
            return None
        total = sum(w * score for w, score, _ in present)
        if model.predicts_ratings:
            total *= sum(model.weights) / sum(w for w, _, _ in present)
        return model.intercept + total, sum(support for _, _, support in present)
    if np.isnan(model.item_bias[item]):
        return None
    item_base = model.mean + np.nan_to_num(model.item_bias)

    def seen(u):
        own = ratings.users == u
        grades = dict(zip(ratings.items[own], model.grading(ratings.values[own]), strict=True))
        bias = 0
        if grades and model.damping is not None:
            bias = sum(g - item_base[j] for j, g in grades.items()) / (len(grades) + model.damping)
        return bias, {j: g - model.centered * (item_base[j] + bias) for j, g in grades.items()}

    bias, x = seen(user)
    if isinstance(model, Factors):
        known = [j for j in x if not np.isnan(model.item_bias[j])]
        p = sum(model.item_factors[j] * x[j] for j in known)
        p = p / (model.ridge + len(known) * model.spread)
        if model.trained[user]:
            bias, p = model.user_bias[user], model.user_factors[user]
        return item_base[item] + bias + p @ model.item_factors[item], model.item_support[item]
    terms = []
    if isinstance(model, UserWeights):
        for e in range(model.starts[user], model.starts[user + 1]):
            theirs = seen(model.columns[e])[1]
            if item in theirs:
                terms.append((model.weights[e], theirs[item], 1))
    else:
        for j in x:
            for e in range(model.starts[j], model.starts[j + 1]):
                if model.columns[e] == item:
                    offset = 0 if model.offsets is None else model.offsets[e]
                    count = model.co_raters[e] if isinstance(model, Similarities) else 1
                    terms.append((model.weights[e], x[j] + offset, count))
    if not terms:
        return None
    divisor = 1 if model.shrink is None else model.shrink + sum(abs(w) for w, _, _ in terms)
    score = item_base[item] + bias + sum(w * value for w, value, _ in terms) / divisor
    return score, sum(count for _, _, count in terms)


def case(seed, shape):
    rng = np.random.default_rng(seed)
    ratings, model = random_ratings(rng), random_model(rng, shape)
    expected = [[oracle(model, ratings, u, i) for i in range(ITEMS)] for u in range(USERS)]
    return rng, Scorer(model, ratings), expected


@pytest.mark.parametrize("shape", SHAPES)
@given(seed=st.integers(0, 10**6))
def test_scores_and_pairs_follow_the_formula(shape, seed):
    rng, scorer, expected = case(seed, shape)
    table = np.array([[cell or (np.nan, 0) for cell in row] for row in expected])
    scores, support = scorer.scores(np.arange(USERS))
    np.testing.assert_allclose(scores, table[..., 0], atol=1e-12)
    np.testing.assert_array_equal(support, table[..., 1])
    users, items = rng.integers(USERS, size=30), rng.integers(ITEMS, size=30)
    np.testing.assert_allclose(scorer.pairs(users, items), table[users, items, 0], atol=1e-12)


@pytest.mark.parametrize("shape", SHAPES)
@given(seed=st.integers(0, 10**6), n=st.integers(0, ITEMS + 1), filtered=st.booleans())
def test_lists_are_the_best_unrated_items_with_ties_by_support_then_item(shape, seed, n, filtered):
    rng, scorer, expected = case(seed, shape)
    allowed = rng.random(ITEMS) < (0.6 if filtered else 1)
    rated = set(zip(scorer.ratings.users, scorer.ratings.items, strict=True))
    users, wanted = rng.integers(USERS, size=6), []
    for u in users:
        keys = [
            (-round(cell[0], 9), -cell[1], i)
            for i, cell in enumerate(expected[u])
            if cell and allowed[i] and (u, i) not in rated
        ]
        wanted += [(u, key[2], -key[1], rank) for rank, key in enumerate(sorted(keys)[:n], 1)]
    lists = scorer.lists(users, n, allowed if filtered else None)
    assert list(zip(lists.users, lists.items, lists.support, lists.ranks, strict=True)) == wanted
    np.testing.assert_allclose(lists.scores, [expected[u][i][0] for u, i, *_ in wanted], atol=1e-12)


@pytest.mark.parametrize("shape", SHAPES)
def test_many_blocks_on_many_threads_give_the_same_lists(shape):
    _, scorer, _ = case(4, shape)
    once = scorer.lists(np.arange(USERS), 3).items
    assert len(once)
    crowd = np.tile(np.arange(USERS), 30_000)
    with ThreadPoolExecutor(3) as pool:
        for lists in pool.map(lambda _: scorer.lists(crowd, 3), range(3)):
            np.testing.assert_array_equal(lists.items, np.tile(once, 30_000))


def test_a_user_number_out_of_range_is_refused():
    with pytest.raises(IndexError):
        case(0, "items")[1].lists([USERS], 3)


def test_expected_rating_weighs_each_level_by_its_chance():
    # P(r <= 1) = 1/4 and P(r <= 2) = 1/2, so the mean is 1/4 + 2/4 + 5/2.
    thresholds, levels = np.array([-np.log(3), 0]), np.array([1, 2, 5.0])
    ratings = expected_rating(np.array([0, 1e6, -1e6]), thresholds, levels)
    np.testing.assert_allclose(ratings, [3.25, 5, 1])


def test_nearly_full_similarities_score_many_users_as_they_score_one():
    rng, size = np.random.default_rng(0), 300
    rows, columns = cells(rng, (size, size), 0.8)
    model = Similarities(
        item_bias=np.zeros(size),
        starts=starts_of(rows, size),
        columns=columns,
        weights=rng.random(len(rows)),
        co_raters=rng.integers(1, 9, len(rows), np.int32),
        shrink=0.0,
        predicts_ratings=True,
    )
    users, items = cells(rng, (200, size), 0.01)
    scorer = Scorer(model, Ratings(users, items, rng.random(len(users)), 200, size))
    singly = np.concatenate([scorer.scores([user]) for user in range(200)], axis=1)
    assert "dense" not in vars(scorer.shape)
    np.testing.assert_allclose(scorer.scores(range(200)), singly)
    assert "dense" in vars(scorer.shape)
