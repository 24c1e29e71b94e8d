"""The built-in models in plain Python, sharing nothing with recsql, and some ratings."""

import random
from collections import Counter, defaultdict
from itertools import permutations
from pathlib import Path
from statistics import fmean, pvariance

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

    return best_first(scored)[:n]


def id_order(id_):
    return not id_.isdigit(), id_.isdigit() and int(id_), id_


def best_first(scored):
    return sorted(scored, key=lambda entry: (-round(entry[1], 9), -entry[2], id_order(entry[0])))


def moments(rows):
    """The mean and variance of the ratings but for outliers."""
    digits = [max(len(str(int(min(abs(rating), 1e18)))), 2) for *_, rating in rows]
    counts = Counter(digits)
    most = max(sorted(counts), key=counts.get)
    while counts[most + 1] >= min(max(counts.values()) / 4, 20):
        most += 1
    usual = [row[2] for row, length in zip(rows, digits, strict=True) if length <= most]
    return fmean(usual), pvariance(usual)


def affinities(rows):
    """(source, item) -> (weight, co-raters)"""
    n, v = Counter(item for _, item, _ in rows), moments(rows)[1]
    return {
        (j, i): (c / n[j] * c / (c + (n[i] - c) / 4) * c / (c + (v and s / v)) * c / (c + 10), c)
        for (j, i), (c, s) in pairs(rows).items()
        if c > 1 or n[j] * len(rows) <= 2000 * len(by_user(rows))
    }


def strongest(rows, neighbors, lifts=None):
    """The (source, item) pairs that a cut table keeps."""
    weights, by_source = affinities(rows), defaultdict(list)
    for j, i in pairs(rows):
        strength = weights.get((j, i), (0, 0))[0] * (lifts or {}).get(i, 1)
        by_source[j].append((-float(f"{strength:.9e}"), id_order(i), i))
    return {(j, i) for j, found in by_source.items() for *_, i in sorted(found)[:neighbors]}


def affinity_top(rows, user, times=None, kept=None):
    """(item, score, support), best first. `times` has those of the user's items that have one."""
    rated = by_user(rows)[user]
    weights = {pair: w for pair, w in affinities(rows).items() if kept is None or pair in kept}
    (mean, v), times = moments(rows), times or {}
    best = sorted(rated, key=lambda j: (-rated[j], -times.get(j, -1e18), id_order(j)))[:50]
    away = {j: rated[j] - mean for j in best}
    g = {j: 0.5 + d * abs(d) / (2 * (d * d + v)) if v else 1 for j, d in away.items()}
    scored = []
    for item in {item for _, item, _ in rows} - set(rated):
        if terms := [(g[j], *weights[j, item]) for j in best if (j, item) in weights]:
            score = sum(liking * w for liking, w, _ in terms) / sum(g.values())
            scored.append((item, score, sum(c for *_, c in terms)))
    return best_first(scored)


def affinity_rating(rows, user, item, kept=None):
    values, rated = [r for *_, r in rows], by_user(rows)[user]
    found = {pair: sums for pair, sums in pairs(rows).items() if kept is None or pair in kept}
    mean, v = moments(rows)

    def item_mean(i):
        own = [rating for _, other, rating in rows if other == i]
        return (sum(own) + 5 * mean) / (len(own) + 5)

    bias = sum(r - item_mean(j) for j, r in rated.items()) / (len(rated) + 5)
    shared = {j: found[j, item] for j in rated if (j, item) in found}
    w = {j: (c / (c + (v and s / v))) ** 3 * c / (c + 25) for j, (c, s) in shared.items()}
    rest = sum(w[j] * (rated[j] - item_mean(j) - bias) for j in w) / (sum(w.values()) + 0.5)
    return min(max(item_mean(item) + bias + rest, min(values)), max(values))
