"""What lies behind the means, for the report: the lists week by week, and a few users' own."""

from dataclasses import replace

import numpy as np

from recsql.core.trend import DAY, activity, horizon
from recsql.evaluation.ranking import Judged
from recsql.evaluation.results import Example, Week

_WEEK = 7 * DAY
_MOST_POINTS = 26
_EXAMPLES, _TELLING_HISTORY = 3, 3


def weeks(judged: Judged) -> tuple[Week, ...]:
    """nDCG of the lists made at the cut, against only the relevant items taken in each week."""
    split = judged.split
    users, items, times = activity(split.test)
    places, counted = split.relevant.find(users, items)
    counted &= times < horizon()
    if split.cut is None or not counted.any():
        return ()
    places, ages = places[counted], times[counted] - split.cut
    length = _WEEK * (1 + ages.max() // (_WEEK * _MOST_POINTS))
    found = []
    for period in np.unique(ages // length):
        taken = np.bincount(places[ages // length == period], minlength=len(split.relevant)) > 0
        part = replace(split, test=split.relevant.select(taken))
        each = Judged.marking(judged.lists, part, judged.k).user_gains("binary")["ndcg"]
        found.append(Week(float(split.cut + period * length), len(each), float(each.mean())))
    return tuple(found)


def examples(judged: Judged) -> tuple[Example, ...]:
    """Users with a short, a middling and a long history, chosen whatever their lists hold."""
    train, relevant, lists = judged.split.train, judged.split.relevant, judged.lists
    users = np.flatnonzero(judged.split.counted & judged.split.warm)
    if len(telling := users[train.user_counts[users] >= _TELLING_HISTORY]):
        users = telling
    users = users[np.argsort(train.user_counts[users], kind="stable")]
    places = np.unique(len(users) * np.arange(1, _EXAMPLES + 1) // (_EXAMPLES + 1))

    def example(user: int) -> Example:
        own = train.select(train.users == user)
        history = own.items[np.lexsort((-own.values, -own.stamps))]
        columns = history, relevant.items[relevant.users == user], lists.items[lists.users == user]
        return Example(user, *(tuple(column.tolist()) for column in columns))

    return tuple(map(example, users[places].tolist())) if len(users) else ()
