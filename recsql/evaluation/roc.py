"""The ROC curve and the area under it, over each user's whole set of candidates."""

from typing import Any

import numpy as np
from numpy import uintp

from recsql.core.parallel import in_parallel, kernel, spans
from recsql.core.ratings import Floats, Indices, Offsets, Ratings
from recsql.core.score_rows import BLOCK, PLACES, Rows, Sparse, bar, barring, grouped
from recsql.core.scoring import Scorer
from recsql.core.shape_scorers import BaselineScorer
from recsql.evaluation.ranking import irrelevant_candidates
from recsql.evaluation.splits import Split

# Where the curve is sampled: closely near 0, the only part that a list ever shows.
FALSE_POSITIVE_RATES = np.linspace(0, 1, 65) ** 2


def roc(scorer: Scorer, split: Split, scores: Floats) -> dict[str, Any]:
    """`auc` and `roc_curve`, given the scores of the test pairs.

    Both are means over the users who have relevant and irrelevant candidates, and are left out
    if there are none. Unscored items tie for last place, as do all the items of a cold user.
    """
    test, others = split.test, irrelevant_candidates(split)
    keep = split.is_relevant & split.candidates[test.items] & (others > 0)[test.users]
    if not keep.any():
        return {}
    wanted = test.select(keep)
    barred = split.train.select(
        np.full(len(split.train), not (split.repeats and scorer.model.repeats))
    )
    listable = ~barred.find(wanted.users, wanted.items)[1]
    known = grouped(
        np.append(barred.users, wanted.users[listable]),
        np.append(barred.items, wanted.items[listable]),
        np.zeros(len(barred) + listable.sum()),
        test.n_users,
    )
    scored = ~np.isnan(scores[keep]) & split.warm[wanted.users] & listable
    keys = np.where(scored, np.rint(scores[keep] * PLACES), -np.inf)
    order = np.lexsort((keys, wanted.users))
    above, level = _standings(
        scorer, split, wanted, Sparse(wanted.starts, wanted.items[order], keys[order]), known
    )
    level = np.where(scored[order], level, others[wanted.users])

    # As the cut moves down a user's ranking, each relevant item is found between these two rates.
    first, last = above / others[wanted.users], level / others[wanted.users]
    weights = 1 / wanted.user_counts[wanted.users] / np.count_nonzero(wanted.user_counts)
    span = np.maximum(last - first, 1e-12)
    curve = [weights @ np.clip(1 + (rate - last) / span, 0, 1) for rate in FALSE_POSITIVE_RATES]
    return {"auc": weights @ (1 - (first + last) / 2), "roc_curve": np.array(curve)}


def _standings(
    scorer: Scorer, split: Split, wanted: Ratings, keys: Sparse, known: Sparse
) -> Offsets:
    """For each key, how many irrelevant candidates score above it, and how many at least as high.

    A row of `keys` holds a user's relevant items and their rounded scores, ascending. A row of
    `known` holds those items and any others that the user's list passes over.
    """
    train, shape = split.train, scorer.shape
    users = np.flatnonzero((wanted.user_counts > 0) & split.warm).astype(np.int32)
    if isinstance(shape, BaselineScorer):
        return _shared_standings(shape.model.item_bias, split, wanted.users, keys, known)
    counts = np.zeros((2, len(wanted)), np.int64)

    def count(span: slice) -> None:
        barred = barring(split.candidates, train.n_items)
        _count_higher(shape.rows(users[span]), users[span], keys, known, barred, counts)

    list(in_parallel(count, spans(shape.widths(users), BLOCK)))
    return counts


def _shared_standings(
    item_scores: Floats, split: Split, users: Indices, keys: Sparse, known: Sparse
) -> Offsets:
    """The same where all users rank alike: count all the candidates, less the user's own."""
    scored = split.candidates & ~np.isnan(item_scores)
    levels = np.zeros(len(scored), np.int64)  # 0 for what cannot be listed, then upward
    levels[scored] = 1 + np.unique(np.rint(item_scores[scored] * PLACES), return_inverse=True)[1]
    size = len(levels) + 2
    everyone = np.sort(levels)
    known_users = np.repeat(np.arange(len(known.starts) - 1), np.diff(known.starts))
    own = np.sort(known_users * size + levels[known.columns])
    level = np.where(keys.values > -np.inf, levels[keys.columns], 0)
    lowest = np.array([level + 1, np.maximum(level, 1)])  # that is above, and that is as high
    in_all = len(everyone) - np.searchsorted(everyone, lowest)
    in_own = known.starts[users + 1] - np.searchsorted(own, users.astype(np.int64) * size + lowest)
    return (in_all - in_own) * split.warm[users]


@kernel
def _count_higher(
    rows: Rows, users: Indices, keys: Sparse, known: Sparse, barred: Offsets, counts: Offsets
) -> None:
    values = keys.values
    for row, user in enumerate(users):
        bar(barred, known, user, row)
        first, end = keys.starts[user], keys.starts[user + 1]
        for entry in range(uintp(rows.starts[row]), uintp(rows.starts[row + 1])):
            score = np.rint(rows.scores[entry] * PLACES)
            if not score >= values[first] or barred[uintp(rows.items[entry])] >= row:
                continue
            at, size = first, end - first  # find the last key that the score reaches
            while size > 1:
                at += size // 2 * (values[uintp(at + size // 2)] <= score)
                size -= size // 2
            counts[1, at] += 1
            while at >= first and values[at] == score:
                at -= 1
            if at >= first:
                counts[0, at] += 1
        for at in range(end - 2, first - 1, -1):  # what beats a key beats all the lower ones
            counts[0, at] += counts[0, at + 1]
            counts[1, at] += counts[1, at + 1]
