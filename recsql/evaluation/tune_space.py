"""What `tune` tries, and how much of it a data set can afford.

The budget follows from the size of the data and never from the clock, so that a search repeats.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from recsql.algorithms import Algorithm, build, name_of
from recsql.algorithms.buy_again import BuyAgain
from recsql.algorithms.ease import Ease
from recsql.algorithms.together import Together
from recsql.core.dataset import Dataset
from recsql.core.ratings import Mask, Ratings
from recsql.core.trend import DAY
from recsql.errors import InputError
from recsql.evaluation.plan import DEFAULT_SHARE, Plan, random_share
from recsql.evaluation.results import Goal as Goal
from recsql.evaluation.results import Liked
from recsql.evaluation.splits import Split, history, per_user
from recsql.fitting.timely import Timely

# Each at its defaults, the likeliest winners first, since `trials` may cut the list short.
_STARTS: dict[Goal, tuple[str, ...]] = {
    "ranking": (
        "ease",
        "als",
        "content",
        "graph",
        "together",
        "item-knn:mode=ranking",
        "user-knn:mode=ranking",
        "listrank",
        "bpr",
        "mf",
        "plsi",
        "lda",
    ),
    "rating": ("bayes-mf", "mf", "item-knn:mode=rating", "ordrec", "svd", "user-knn:mode=rating"),
}
_JOB_STARTS = {
    "cart": ("together:window=10", "content", "graph", "item-knn:mode=ranking"),
    "next": ("session:repeats=true", "next-item:repeats=true", "content:repeats=true"),
    "again": ("buy-again:discovery=0.5",),
}

_WINDOWED = Ease(regularization=50, window=20)  # a window leaves less in X'X to regularize

_GRADES = (0, 0.1, 0.4, 1)
# The values that a setting moves through, a rung at a time; the weightiest settings come first.
_LADDERS: dict[str, dict[str, tuple[float, ...]]] = {
    "ease": {
        "regularization": (3, 10, 25, 50, 100, 200, 400, 1000, 3000),
        "lowest_grade": (-1, -0.4, 0, 0.4, 1),
        "k": (300, 1000),
        "discount": (0, 0.25, 0.6, 1),
        "window": (5, 10, 20, 50, inf),
    },
    "als": {
        "regularization": (0.5, 1.5, 3, 5.5, 8.5, 12, 18, 30),
        "confidence": (0.5, 1.5, 3.5, 7, 15, 40),
        "factors": (8, 16, 32, 64, 128),
        "lowest_grade": _GRADES,
    },
    "graph": {
        "beta": (0, 0.15, 0.35, 0.5, 0.7),
        "alpha": (0.3, 0.6, 0.9, 1.2),
        "lowest_grade": _GRADES,
        "k": (50, 200, 500),
    },
    "item-knn": {"k": (10, 25, 60, 150, 400), "shrinkage": (0, 5, 25, 100, 400)},
    "listrank": {"regularization": (0.005, 0.015, 0.04, 0.08), "sharpness": (0, 2, 4)},
    "bpr": {"regularization": (0.003, 0.01, 0.025, 0.06), "lowest_grade": _GRADES},
    "bayes-mf": {"factors": (8, 16, 32), "implicit": (False, True)},
    "mf": {"regularization": (0.005, 0.015, 0.03, 0.06, 0.12), "damping": (1, 3, 6, 12)},
    "ordrec": {"regularization": (0.015, 0.03, 0.06), "damping": (0.7, 1.5, 3)},
    "svd": {"factors": (2, 5, 10, 20, 40)},
    "trending": {"half_life": (0.25, 0.5, 1, 2, 3.5, 7, 14, 30, 90, 365)},
    "next-item": {
        "regularization": (10, 50, 200, 800, 3000),
        "backward": (0, 0.3, 0.7),
        "shared": (0.01, 0.03, 0.1, 0.3),
    },
    "session": {
        "revisit": (0, 0.5, 1, 2, 4),
        "decay": (0.5, 1, 1.5, 2.5),
        "shared": (0.5, 2, 5),
        "spread": (0, 0.3, 1, 2, 4),
        "damping": (3, 10, 30, 100),
        "backward": (0, 0.3, 0.7),
    },
    "together": {
        "regularization": (5, 15, 50, 150, 500),
        "discount": (0.25, 0.5, 0.75, 1),
        "window": (5, 10, 20, inf),
    },
    "content": {"k": (10, 20, 60), "discount": (0.25, 0.5, 0.75)},
    "buy-again": {"discovery": (0, 0.1, 0.25, 0.5, 1, 2)},
}
_TIME_LADDERS: dict[str, tuple[float, ...]] = {
    "trend": (0, 0.25, 0.5, 0.75, 1, 1.5, 2),
    "firsts": (0, 0.25, 0.5, 1),
    "trend_half_life": (1, 2, 3.5, 7, 14, 30),
    "half_life": (3, 10, 30, 60, 120, 365, inf),  # inf is none
}
_TIME_GUESSES = {"trend": 0.75, "half_life": 365}
_FIRSTS_GUESS = 0.25

_TRIALS: dict[Goal, int] = {"ranking": 44, "rating": 20}
_TRIALS_BY_DATE = {1: 72, 2: 52, 3: 44}  # by the periods; every algorithm has more settings
_JOB_TRIALS = {"cart": 14, "next": 20, "again": 4}
_PERIODS_WORK = 3_000_000  # the most work, in ratings, of all of a trial's periods
_MANY_ITEMS = 10_000  # with more, trials are slow however few the ratings, so periods get half
_FULL_SEARCH = 2_000_000  # the most work, in ratings, that still gets every trial
_ROUNDS_WORK, _MOST_ROUNDS = 500_000, 5
_PLENTY = 400_000  # ratings; holding out less keeps the best settings nearer those for all of them
_PLENTY_A_USER = 100  # so that a tenth can still fill a list
_ROW_WORK = 10  # a user or an item costs about as much as this many ratings
_PAIRS_A_RATING = 2_000  # past this, comparing items costs far more than anything else
_SOLVED_PLAIN, _SOLVED_WINDOWED = 110, 60  # items to invert, for each cube root of the rows
_RANKED_PAIRS, _FEWEST_RANKED = 200_000_000, 2_000


def default_trials(ratings: Ratings, goal: Goal, plan: Plan, rounds: int) -> int:
    work = _work(ratings) * rounds if plan.folds else _work(ratings)
    most = _TRIALS_BY_DATE[rounds] if plan.cut is not None and goal == "ranking" else _TRIALS[goal]
    if plan.cut is not None and rounds > 1 and ratings.n_items > _MANY_ITEMS:
        most //= 2
    return max(len(_STARTS[goal]), int(most * min(1, _FULL_SEARCH / work)))


def default_job_trials(ratings: Ratings, job: str) -> int:
    return max(len(_JOB_STARTS[job]), int(_JOB_TRIALS[job] * min(1, _FULL_SEARCH / _work(ratings))))


def periods(ratings: Ratings, job: str) -> int:
    """How many periods to judge on, if the log has them. One period's winner is often a fluke."""
    return min(max(_PERIODS_WORK // _work(ratings), 1), 3 if job == "ranking" else 2)


def validation(ratings: Dataset, plan: Plan, goal: Goal, liked: Liked, seed: int) -> list[Split]:
    """The splits to judge on. On a large catalogue, lists are judged for only some users."""
    most = max(_FEWEST_RANKED, _RANKED_PAIRS // ratings.n_items) if goal == "ranking" else None
    shuffled = np.random.default_rng(seed).permutation
    if not plan.follows_time and plan.folds is None and plan.test is None:
        users = shuffled(np.flatnonzero(ratings.user_counts > 1))[:most]
        return _holdouts(ratings, plan.holdout, np.isin(ratings.users, users), liked, seed)

    def sampled(split: Split) -> Split:
        users = shuffled(np.flatnonzero(split.counted))[:most]
        return replace(split, test=split.test.select(np.isin(split.test.users, users)))

    splits = plan.splits(ratings, liked, seed)
    return [*(splits if most is None else map(sampled, splits))]


def _holdouts(
    ratings: Dataset, share: float | None, judged: Mask, liked: Liked, seed: int
) -> list[Split]:
    """A share of each user's ratings. Small data gets several rounds, since one is too noisy."""
    rounds = min(max(_ROUNDS_WORK // _work(ratings), 1), _MOST_ROUNDS)
    active = int(np.count_nonzero(ratings.user_counts))
    plenty = len(ratings) >= max(_PLENTY, _PLENTY_A_USER * active)
    share = share or (DEFAULT_SHARE / 2 if plenty else DEFAULT_SHARE)
    masks = [per_user(ratings, share, seed + number) & judged for number in range(rounds)]
    if not any(mask.any() for mask in masks):
        raise InputError("Users have too few ratings to hold any out. Import more ratings.")
    words = random_share(share)
    return [replace(Split.of(ratings, m, liked), description=words) for m in masks if m.any()]


def _work(ratings: Ratings) -> int:
    return len(ratings) + _ROW_WORK * (ratings.n_users + ratings.n_items)


def starts(goal: Goal, plan: Plan, ratings: Dataset) -> list[Algorithm]:
    """Only a split that follows time can tell what direction, recency and trend are worth."""
    found = _trainable(_STARTS[goal], ratings)
    if goal == "rating":
        return found
    if plan.follows_time:
        found = [one for one in found if isinstance(one, Timely)]
        # Order matters most for a user's very next step, so these go first only there.
        place = 0 if plan.cut is None else 3
        found[place:place] = [build("next-item"), build("session")]
    elif _days(ratings) > 0:
        found.insert(1, _affordable(_WINDOWED, ratings))
    guesses: dict[str, Any] = {"repeats": plan.repeats}
    if plan.cut is not None:
        guesses |= _TIME_GUESSES
        guesses["firsts"] = _FIRSTS_GUESS if ratings.totalled and not plan.repeats else 0.0
    found = [replace(one, **guesses) if isinstance(one, Timely) else one for one in found]
    return [*job_starts("again", ratings), *found] if plan.repeats else found


def job_starts(job: str, ratings: Dataset) -> list[Algorithm]:
    """Those of the cart job all have item weights, since `similar` follows its winner."""
    return _trainable(_JOB_STARTS[job], ratings)


def _trainable(specs: Sequence[str], ratings: Dataset) -> list[Algorithm]:
    """The algorithms at a size that the data affords, less those that need what it lacks."""
    lacking = {
        "content": not ratings.titles and not len(ratings.item_tags),
        "together": not (ratings.log.baskets >= 0).any(),
    }
    found = [one for one in map(build, specs) if not lacking.get(name_of(one))]
    most = _most_solved(len(ratings.log), _SOLVED_WINDOWED)
    if np.count_nonzero(ratings.item_counts) <= most:
        return found
    return [
        replace(one, max_items=min(most, one.max_items)) if isinstance(one, Together) else one
        for one in found
    ]


def job_settings_to_vary(job: str, algorithm: Algorithm, ratings: Dataset) -> list[str]:
    timed = ["trend", "half_life"] if _days(ratings) >= 1 else []
    own = _own_settings(algorithm, ratings)
    return [*own, *timed] if job == "next" else [*timed, *own]


def _own_settings(algorithm: Algorithm, ratings: Dataset) -> list[str]:
    name, pairs = name_of(algorithm), int(ratings.user_counts @ ratings.user_counts)
    if name in ("graph", "item-knn") and pairs > _PAIRS_A_RATING * len(ratings):
        return []
    if name == "bayes-mf" and _work(ratings) > _FULL_SEARCH:  # slow, and little to gain
        return []
    own = [one for one in _LADDERS.get(name, ()) if getattr(algorithm, one) is not None]
    return [one for one in own if one != "revisit" or getattr(algorithm, "repeats", False)]


def settings_to_vary(algorithm: Algorithm, ratings: Dataset, plan: Plan) -> list[str]:
    own = _own_settings(algorithm, ratings)
    if not isinstance(algorithm, Timely | BuyAgain) or not plan.follows_time or _days(ratings) < 1:
        return own
    timed = [setting for setting in _TIME_LADDERS if hasattr(algorithm, setting)]
    return [*timed, *own] if plan.cut is not None else [*own, "half_life"]


def _days(ratings: Dataset) -> float:
    """Times that span next to nothing only give an order."""
    times = history(ratings).times
    return (
        float(np.fmax.reduce(times, initial=-np.inf) - np.fmin.reduce(times, initial=np.inf)) / DAY
    )


def rungs(
    algorithm: Algorithm, setting: str, upward: bool, ratings: Ratings
) -> Iterator[Algorithm]:
    """The algorithm with one setting ever further from where it is."""
    if isinstance(algorithm, Ease):
        algorithm = _affordable(algorithm, ratings)
    if setting == "trend_half_life" and not any(
        getattr(algorithm, one, 0) for one in ("trend", "firsts")
    ):
        return  # it would change nothing
    now = getattr(algorithm, setting)
    now = inf if now is None else now
    ladder = (_TIME_LADDERS | _LADDERS.get(name_of(algorithm), {}))[setting]
    for value in sorted(ladder, reverse=not upward):
        if value > now if upward else value < now:
            yield replace(algorithm, **{setting: None if value == inf else value})


def _affordable(ease: Ease, ratings: Ratings) -> Ease:
    """Its time grows with the cube of the size solved, which so keeps it in step with the ratings.

    With a window, having few users does not make that size smaller.
    """
    size = min(ratings.n_items, ease.max_items, inf if ease.window else ratings.n_users)
    most = _most_solved(len(ratings), _SOLVED_WINDOWED if ease.window else _SOLVED_PLAIN)
    return replace(ease, max_items=most) if size > most else ease


def _most_solved(rows: int, scale: int) -> int:
    return int(scale * max(rows, 100_000) ** (1 / 3))
