"""Writes a data set's files into the current folder, and prints its facts as JSON.

`inputs timing|accuracy SOURCE SEED`, where SOURCE is a shape or an absolute path.
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np

from benchmarks.generate import SHAPES, write
from recsql import Recommender, readers
from recsql.core.dataset import Dataset
from recsql.core.ratings import Ratings
from recsql.evaluation.splits import Split
from recsql.readers import ReadOptions, read_pairs
from recsql.store import Database

RATINGS = Path("ratings.csv")
SPLIT = Path("split.pickle")
HEADER = "user,item,rating\n"
PAIRS = 10_000  # to predict at once


def for_timing(source: Path) -> dict[str, object]:
    """The ratings, and what to ask about: two users, an item, and some small files to import."""
    read = readers.read([source], ReadOptions())
    if isinstance(read, readers.LogRead):
        raise SystemExit(f"{source} is a log. Import it, and time what `recsql export` prints.")
    user_ids, item_ids = read.user_ids, read.item_ids
    ratings = Ratings(read.users, read.items, read.values, len(user_ids), len(item_ids))
    if source != RATINGS:
        write_numbered(ratings)
        return for_timing(RATINGS)
    by_activity = np.argsort(ratings.user_counts, kind="stable")
    median, heaviest = by_activity[len(by_activity) // 2], by_activity[-1]
    own = ratings.select(ratings.users == median)
    item = np.argmax(ratings.item_counts * (own.item_counts == 0))
    profile = {item_ids[item]: value for item, value in zip(own.items, own.values, strict=True)}
    rng = np.random.default_rng(0)
    pairs = zip(rng.choice(user_ids, PAIRS), rng.choice(item_ids, PAIRS), strict=True)
    files = {
        "newcomer.csv": [HEADER, *(f"newcomer,{id_},{value}\n" for id_, value in profile.items())],
        "users.txt": [f"{user}\n" for user in user_ids],
        "pairs.csv": ["user,item\n", *(f"{user},{id_}\n" for user, id_ in pairs)],
        "titles.csv": [
            "item,title,genres\n",
            *(f"{id_},Title {id_},tag{number % 20}\n" for number, id_ in enumerate(item_ids)),
        ],
    }
    for name, lines in files.items():
        Path(name).write_text("".join(lines))
    return {
        "summary": f"{_size(ratings)}; the median user has {len(own):,} ratings "
        f"and the heaviest {ratings.user_counts[heaviest]:,}",
        "median": user_ids[median],
        "heaviest": user_ids[heaviest],
        "item": item_ids[item],  # the most rated that the median user has not
        "rating": ratings.values.max(),
        "profile": profile,
    }


def for_accuracy(source: Path) -> dict[str, object]:
    """The split, with data rows 5, 10, 15, ... as its test part."""
    with Recommender() as recommender:
        recommender.import_ratings(source, max_pairs=0)
    ratings = stored()
    users, items = (
        {id_: number for number, id_ in enumerate(ids)}
        for ids in (ratings.user_ids, ratings.item_ids)
    )
    held_out = [
        users[user] * ratings.n_items + items[item]
        for user, item in read_pairs(source, ReadOptions())[4::5]
    ]
    keys = ratings.users.astype(np.int64) * ratings.n_items + ratings.items
    split = Split.of(ratings, np.isin(keys, held_out))
    SPLIT.write_bytes(pickle.dumps(split))
    return {"summary": f"{_size(ratings)}; relevant: {split.liked:g} and up"}


def stored() -> Dataset:
    """The ratings in the current folder's database."""
    with Database(Path("recsql.db"), timeout=0).reading() as store:
        return store.arrays.snapshot().data


def write_numbered(ratings: Ratings) -> None:
    """With numbers for ids, since not every peer's reader understands quotes."""
    rows = zip(ratings.users.tolist(), ratings.items.tolist(), ratings.values.tolist(), strict=True)
    with RATINGS.open("w") as file:
        file.write(HEADER)
        file.writelines(f"{user},{item},{value:.15g}\n" for user, item, value in rows)


def _size(ratings: Ratings) -> str:
    return f"{len(ratings):,} ratings, {ratings.n_users:,} users, {ratings.n_items:,} items"


def main(purpose: str, source: str, seed: str) -> None:
    if source in SHAPES:
        write(SHAPES[source], RATINGS, int(seed))
    prepare = {"timing": for_timing, "accuracy": for_accuracy}[purpose]
    print(json.dumps(prepare(RATINGS if source in SHAPES else Path(source))))


if __name__ == "__main__":
    main(*sys.argv[1:])
