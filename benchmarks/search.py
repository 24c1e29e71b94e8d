"""Tunes a peer for as long as `tune` took, on the validation data that `tune` had."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product, zip_longest
from random import Random
from typing import Any

from recsql.evaluation import tune_space
from recsql.evaluation.plan import Plan
from recsql.evaluation.results import Goal
from recsql.evaluation.splits import Split

Space = Mapping[str, Mapping[str, Sequence[float]]]  # by algorithm, the values of each setting

_DAYS = (14, 30, 60, 120, 240, 9999)  # of history to train on
_POWERS = (0, 1, 2, 4)  # a like counts for this power of its rating's share of the highest
SPACES: dict[tuple[str, Goal], Space] = {
    ("implicit", "ranking"): {
        "ALS": {
            "factors": (16, 32, 64, 128),
            "regularization": (1, 3, 10, 30, 100),
            "alpha": (1, 2, 4, 8, 16),
            "power": _POWERS,
        },
        "BM25": {
            "k": (20, 100, 400),
            "K1": (0.5, 1.2, 10),
            "B": (0.1, 0.4, 0.75),
            "power": _POWERS,
        },
        "Cosine": {"k": (20, 60, 200, 600), "power": _POWERS},
    },
    ("Cornac", "ranking"): {"EASE": {"lamb": (500, 1500, 5000), "posB": (0, 1)}},
    ("Surprise", "rating"): {
        "SVD": {
            "factors": (10, 50, 150),
            "epochs": (20, 40, 80),
            "lr_all": (0.003, 0.006, 0.012),
            "reg_all": (0.02, 0.06, 0.12, 0.25),
        },
        "KNNBaseline": {"k": (20, 40, 80), "min_k": (1, 3, 6)},
    },
    ("RecTools", "ranking"): {
        "EASE": {"regularization": (50, 150, 500, 1500), "days": _DAYS},
        "ALS": {"factors": (32, 128), "regularization": (3, 30), "alpha": (2, 10), "days": _DAYS},
        "BM25": {"K": (20, 100, 400), "days": _DAYS},
        "Popular": {"days": (3, 7, 14, 30)},
    },
}


def validation(split: Split, goal: Goal, **options: Any) -> Split:
    plan = Plan(**options).settled(split.train, goal, None, seed=0)
    return tune_space.validation(split.train, plan, goal, split.liked, seed=0)[0]


def best(space: Space, trial: Callable[[str], tuple[float, float]], seconds: float) -> str:
    """The spec with the least loss. A `trial` gives that and its seconds; the last may run over.

    A trial that takes half of all the time is free, and ends its algorithm's if there are others.
    """
    losses: dict[str, float] = {}
    left, in_play = seconds, {*space}
    for spec in candidates(space):
        if (name := spec.partition(":")[0]) not in in_play:
            continue
        losses[spec], spent = trial(spec)
        if spent > seconds / 2 and len(in_play) > 1:
            in_play.remove(name)
        elif (left := left - spent) <= 0:
            break
    return min(losses, key=losses.__getitem__)


def candidates(space: Space) -> Iterator[str]:
    """The algorithms take turns: each at its defaults, and then at random points of its grid."""
    specs = []
    for name, grid in space.items():
        points = [*product(*([f"{key}={n}" for n in values] for key, values in grid.items()))]
        Random(0).shuffle(points)
        specs.append([name, *(f"{name}:{','.join(point)}" for point in points)])
    return (spec for turn in zip_longest(*specs) for spec in turn if spec)
