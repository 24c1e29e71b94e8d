"""Seeded rating sets of known shapes: `python -m benchmarks.generate 1m ratings.csv`."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Shape:
    """Log-normal activity and popularity; a larger `tail` is a longer one."""

    users: int
    items: int
    ratings: int
    user_tail: float
    item_tail: float
    fewest: int = 1  # ratings a user
    heavy_user: int = 0  # ratings of one more user, who rates at random
    uuids: bool = False


SHAPES = {
    "small": Shape(940, 1_680, 100_000, 1.0, 1.4, fewest=20),
    "1m": Shape(6_040, 3_706, 1_000_000, 1.07, 1.55, fewest=20),
    "sparse": Shape(200_000, 200_000, 950_000, 1.0, 1.4, uuids=True),
    "heavy": Shape(2_000, 60_000, 100_000, 1.0, 1.4, heavy_user=60_000),
    "10m": Shape(60_400, 3_706, 10_000_000, 1.07, 1.55, fewest=20),
    "25m": Shape(160_000, 60_000, 25_000_000, 1.2, 2.6, fewest=20),
}
TASTES = 12  # groups of users who favour the same items, so that ranking has something to learn
FACTORS = 8


def _choices(shape: Shape, rng: np.random.Generator, tastes: Ints) -> tuple[Ints, Ints]:
    """Who rated what: draws with replacement, topped up until each user has their count."""
    activity = rng.lognormal(0, shape.user_tail, shape.users)
    spare = shape.ratings - shape.fewest * shape.users
    wanted = shape.fewest + np.rint(activity / activity.sum() * spare).astype(np.int64)
    wanted = np.minimum(wanted, int(shape.items * 0.62))
    popularity = rng.lognormal(0, shape.item_tail, shape.items)
    pairs = []
    for taste in range(TASTES):
        liking = np.cumsum(popularity * rng.lognormal(0, 0.7, shape.items))
        users = np.flatnonzero(tastes == taste)
        chosen, missing = np.empty(0, np.int64), wanted[users]
        for _ in range(40):
            drawn = np.searchsorted(liking, rng.random(missing.sum()) * liking[-1])
            chosen = np.sort(np.append(chosen, np.repeat(users, missing) * shape.items + drawn))
            chosen = chosen[np.append(True, np.diff(chosen) > 0)]
            have = np.bincount(chosen // shape.items, minlength=shape.users)
            missing = (wanted - have)[users]
        pairs.append(chosen)
    pairs.append(shape.users * shape.items + rng.permutation(shape.items)[: shape.heavy_user])
    unrated = np.bincount(np.concatenate(pairs) % shape.items, minlength=shape.items) == 0
    pairs.append(rng.integers(shape.users, size=unrated.sum()) * shape.items + unrated.nonzero()[0])
    return np.divmod(np.sort(np.concatenate(pairs)), shape.items)


def write(shape: Shape, path: Path, seed: int = 0) -> None:
    """Write whole-star ratings, from biases, latent factors and noise, as a CSV file."""
    rng = np.random.default_rng(seed)
    n_users = shape.users + 1
    users, items = _choices(shape, rng, rng.integers(TASTES, size=shape.users))
    score = 3.6 + rng.normal(0, 0.4, n_users)[users] + rng.normal(0, 0.45, shape.items)[items]
    for _ in range(FACTORS):
        score += rng.normal(0, 0.42, n_users)[users] * rng.normal(0, 0.42, shape.items)[items]
    stars = np.clip(np.rint(score + rng.normal(0, 0.75, len(score))), 1, 5).astype(int)
    times = rng.integers(950_000_000, 1_050_000_000, len(stars))
    name: Callable[[int], str] = (
        (lambda _: str(uuid.UUID(bytes=rng.bytes(16), version=4))) if shape.uuids else str
    )
    user_ids = [name(user + 1) for user in range(n_users)]
    item_ids = [name(item + 1) for item in range(shape.items)]
    with path.open("w", encoding="utf-8") as file:
        file.write("user,item,rating,timestamp\n")
        for start in range(0, len(stars), 1_000_000):
            block = (
                part[start : start + 1_000_000].tolist() for part in (users, items, stars, times)
            )
            file.writelines(
                f"{user_ids[user]},{item_ids[item]},{rating},{time}\n"
                for user, item, rating, time in zip(*block, strict=True)
            )


@click.command()
@click.argument("shape", type=click.Choice(list(SHAPES)))
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--seed", default=0)
def main(shape: str, path: Path, seed: int) -> None:
    """Write the ratings of SHAPE to PATH."""
    write(SHAPES[shape], path, seed)


if __name__ == "__main__":
    main()
