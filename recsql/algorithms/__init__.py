"""The algorithms on offer, the text that names one with its settings, and the way to train one.

Importing this package is cheap: an algorithm's module loads when it is first built.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields
from importlib import import_module
from typing import TYPE_CHECKING, Any

from recsql.errors import InputError, NotFoundError
from recsql.fitting.settings import (
    Algorithm,
    as_text,
    parse_settings,
    settings_of,
    split_outside_brackets,
)
from recsql.messages.progress import Progress, silent

if TYPE_CHECKING:
    from recsql.core.dataset import Dataset
    from recsql.core.shapes import Model

__all__ = [
    "ALGORITHMS",
    "Algorithm",
    "build",
    "check_seed",
    "name_of",
    "spec_of",
    "train",
    "without_crawlers",
]

# `item-knn` is the class ItemKnn in the module item_knn.
ALGORITHMS: Mapping[str, str] = {
    "distance": "Weighted average by squared rating distance; always current",
    "affinity": "Weighted average by overlap, agreement and evidence; always current",
    "popular": "The most rated items",
    "trending": "The items with the most recent activity; always current",
    "global-mean": "The mean of all ratings",
    "item-mean": "The item's mean rating",
    "user-mean": "The user's mean rating",
    "bias": "The mean, shifted for each user and item",
    "user-knn": "What the most similar users thought",
    "item-knn": "What the user thought of the most similar items",
    "furthest": "The opposite of the least similar items or users, for variety",
    "slope-one": "Average rating differences between items",
    "svd": "Truncated SVD of the ratings less a baseline",
    "mf": "Matrix factorization by stochastic gradient descent",
    "ordrec": "Factorization that treats ratings as ordered levels",
    "bpr": "Factorization that ranks pairs of items",
    "listrank": "Factorization that ranks whole lists",
    "plsi": "Latent classes of taste, fitted by EM",
    "lda": "Topics, with users as documents and items as words",
    "graph": "Short random walks over ratings and tags",
    "content": "Items with like tags and titles, even those that nobody has rated",
    "together": "What shares a basket with the user's items, for carts",
    "blend": "A weighted sum of other models",
    "ease": "Item-to-item ridge regression, for ranking",
    "als": "Alternating least squares, for likes and counts",
    "bayes-mf": "Bayesian matrix factorization, for predicting ratings",
    "next-item": "What tends to follow the user's latest items",
    "session": "What visitors look at next, or go back to",
    "buy-again": "The user's own items, by how often and how lately, and some new ones",
}

_SEEDS = range(2**32)


def build(
    spec: str, settings: Mapping[str, object] = {}, stored: Mapping[str, str] = {}
) -> Algorithm:
    """The algorithm that `spec` names, with `settings` overriding the spec's own.

    A spec is `item-knn`, `item-knn:k=20,similarity=cosine`, or a key of `stored`, which maps the
    names of stored models to their specs. A stored name wins over a bare algorithm name. The
    members of a blend put their settings in brackets: `blend:models=ease(l2=80)+als`.
    """
    name, _, text = spec.partition(":")
    if spec in stored:
        return _amend(build(stored[spec]), settings, stored)
    if name in ALGORITHMS:
        module = name.replace("-", "_")
        algorithm = getattr(import_module(f"{__name__}.{module}"), module.title().replace("_", ""))
        return _create(algorithm, {**_read_pairs(text), **settings}, stored)
    if name in stored:
        return _amend(build(stored[name]), {**_read_pairs(text), **settings}, stored)
    choices = ", ".join(dict.fromkeys([*stored, *ALGORITHMS]))
    raise NotFoundError(f"There is no algorithm or model {name!r}. Choose from: {choices}.")


def name_of(algorithm: Algorithm | type[Algorithm]) -> str:
    """The algorithm's key in `ALGORITHMS`."""
    return algorithm.__module__.rpartition(".")[2].replace("_", "-")


def spec_of(algorithm: Algorithm, full: bool = True) -> str:
    """The spec that builds an equal algorithm: every setting, or only those off their default."""
    return f"{name_of(algorithm)}:{_write_pairs(algorithm, full)}".removesuffix(":")


def train(
    algorithm: Algorithm, ratings: Dataset, seed: int = 0, progress: Progress = silent
) -> Model:
    """Fit a model, refusing what cannot be trained on and what should not be kept."""
    import numpy as np

    from recsql.core.finite import is_finite

    if not len(ratings):
        raise InputError("There are no ratings to train on. Import some first.")
    check_seed(seed)
    if name_of(algorithm) not in ("distance", "affinity"):  # which are defined on all ratings
        ratings = without_crawlers(ratings)
    with np.errstate(over="ignore", invalid="ignore"):  # reported below, in the user's terms
        model = algorithm.fit(ratings, seed, progress)
    if not is_finite(model):
        raise InputError(
            f"Training {name_of(algorithm)} diverged: the model holds numbers that are not finite. "
            "Lower the learning rate if it has one, or rescale very large ratings."
        )
    return model


def without_crawlers(ratings: Dataset) -> Dataset:
    """The data that models learn from."""
    from recsql.core.crawlers import by_crawlers

    crawled = by_crawlers(ratings.users, ratings.items)
    return ratings.without(crawled) if crawled.any() else ratings


def check_seed(seed: int) -> None:
    """Refuse a seed that the random generators cannot take."""
    if not _SEEDS.start <= seed < _SEEDS.stop:
        raise InputError(f"The seed cannot be {seed}. Give a whole number from 0 to {_SEEDS[-1]}.")


def _amend(
    algorithm: Algorithm, settings: Mapping[str, object], stored: Mapping[str, str]
) -> Algorithm:
    earlier = {field.name: getattr(algorithm, field.name) for field in fields(algorithm)}
    return _create(type(algorithm), {**earlier, **settings}, stored)


def _create(
    algorithm: type[Algorithm], settings: Mapping[str, object], stored: Mapping[str, str]
) -> Algorithm:
    def member(value: Any) -> Algorithm:
        if hasattr(value, "fit"):
            return _amend(value, {}, stored)
        name, bracket, rest = str(value).partition("(")
        if bracket and rest.endswith(")") and value not in stored:
            value = f"{name}:{rest[:-1]}"
        return build(str(value), stored=stored)

    return algorithm(**parse_settings(name_of(algorithm), algorithm, settings, member))


def _read_pairs(text: str) -> dict[str, str]:
    pairs = {}
    for part in split_outside_brackets(text, ","):
        key, equals, value = part.partition("=")
        if not equals:
            raise InputError(
                f"{part!r} is not a setting. Write KEY=VALUE, with commas between settings "
                "and + between the values of a list."
            )
        pairs[key.strip()] = value.strip()
    return pairs


def _write_pairs(algorithm: Algorithm, full: bool) -> str:
    def write(value: Any) -> str:
        if isinstance(value, tuple):
            return "+".join(map(write, value))
        if hasattr(value, "fit"):  # brackets even when empty: a bare name may be a stored model
            return f"{name_of(value)}({_write_pairs(value, full)})"
        return as_text(value)

    return ",".join(
        f"{field.name}={write(getattr(algorithm, field.name))}"
        for field in settings_of(algorithm)
        if full or getattr(algorithm, field.name) != field.default
    )
