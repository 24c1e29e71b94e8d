"""`distance` in a few lines of plain Python, sharing nothing with recsql, and some ratings."""

import random
from collections import defaultdict
from itertools import permutations
from pathlib import Path

from hypothesis import strategies as st

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "ratings.csv"
FILMS = ROOT / "examples" / "films.csv"

ids = st.sampled_from(["1", "2", "10", "007", "7", "7.0", "a", "B", "é"])
rating_sets = st.dictionaries(
    st.tuples(ids, ids), st.sampled_from([0, 0.5, 1, 2.5, 5, -3]), min_size=1, max_size=40
).map(lambda ratings: [(*pair, rating) for pair, rating in ratings.items()])


def random_ratings(users, items, each, seed=0):
    rng = random.Random(seed)
    return [
        (str(user), str(item), rng.randint(1, 10) / 2)
        for user in range(1, users + 1)
        for item in rng.sample(range(1, items + 1), each)
    ]


def by_user(rows):
    profiles = defaultdict(dict)
    for user, item, rating in rows:
        profiles[user][item] = rating
    return profiles


def pairs(rows):
    """(item, other) -> (co-raters, sum of squared differences)"""
    found = defaultdict(lambda: (0, 0.0))
    for rated in by_user(rows).values():
        for i, j in permutations(rated, 2):
            count, total = found[i, j]
            found[i, j] = count + 1, total + (rated[i] - rated[j]) ** 2
    return dict(found)


def top(rows, user, n=10):
    """(item, score, support), best first."""
    rated, found, scored = by_user(rows)[user], pairs(rows), []
    for item in {item for _, item, _ in rows} - set(rated):
        terms = [(*found[item, j], rating) for j, rating in rated.items() if (item, j) in found]
        if terms:
            score = sum(r / (1 + x) for _, x, r in terms) / sum(1 / (1 + x) for _, x, _ in terms)
            scored.append((item, score, sum(count for count, _, _ in terms)))

    def order(entry):
        item, score, support = entry
        return -round(score, 9), -support, not item.isdigit(), item.isdigit() and int(item), item

    return sorted(scored, key=order)[:n]
