"""Trains one contender on the current folder's split: `judge WHO SPEC` prints its figures."""

import json
import pickle
import sys
from time import perf_counter
from typing import Any, cast

import numpy as np

from benchmarks import peers
from benchmarks.inputs import SPLIT
from recsql.algorithms import build, train
from recsql.core.ratings import Floats, Indices, Mask
from recsql.core.scoring import Lists, Scorer
from recsql.evaluation import objectives
from recsql.evaluation.prediction import errors
from recsql.evaluation.ranking import Judged
from recsql.evaluation.splits import Split

Figures = tuple[float | None, float | None, float]  # RMSE, nDCG and the seconds of the fit
WARM_UP = 5_000  # ratings
UNLISTED = ("Surprise",)  # a list takes it a call for each item, so all lists would take hours


class PeerScorer:
    """As much of a `Scorer` as the metrics need. A peer knows users and items by their numbers."""

    def __init__(self, peer: peers.Peer) -> None:
        self.peer = peer

    def predictions(self, users: Indices, items: Indices, scores: Floats) -> Floats:
        return scores

    def lists(self, users: Indices, n: int, allowed: Mask) -> Lists:
        found = self.peer.tops(_ids(users))
        sizes = [len(items) for items in found]
        items = np.array([int(item) for items in found for item in items], np.int32)
        ranks = np.concatenate([np.arange(1, size + 1) for size in sizes])
        unused: Any = None
        return Lists(np.repeat(users, sizes), items, unused, unused, ranks)


def judge_own(spec: str, split: Split, **searching: Any) -> Figures:
    """`tune:ranking` and `tune:rating` search the training part, and then fit the winner."""
    name, _, goal = spec.partition(":")
    if name == "tune":
        from recsql.evaluation.tune import tune

        start = perf_counter()
        algorithm = tune(split.train, goal=cast(Any, goal), **searching).winner
    else:
        algorithm = build(spec)
        # Loading the compiled loops is no part of a fit, just as importing a peer is not.
        train(algorithm, split.train.select(np.arange(len(split.train)) < WARM_UP))
        start = perf_counter()
    model = train(algorithm, split.train)
    seconds = perf_counter() - start
    return objectives.rmse(model, split), objectives.ndcg(model, split, peers.LENGTH), seconds


def judge_peer(name: str, spec: str, split: Split) -> Figures:
    peer = peers.read(name)
    start = perf_counter()
    peer.fit(spec)
    seconds = perf_counter() - start
    scorer, rmse, ndcg = cast(Scorer, PeerScorer(peer)), None, None
    if predicted := peer.predict(_ids(split.test.users), _ids(split.test.items)):
        rmse = errors(scorer, split, np.array(predicted, float))["rmse"]
    if name not in UNLISTED:
        judged = Judged.of(scorer, split, peers.LENGTH, split.counted)
        ndcg = judged.discounted_gain("binary")["ndcg"]
    return rmse, ndcg, seconds


def _ids(numbers: Indices) -> list[str]:
    return [*map(str, numbers.tolist())]


def main(who: str, spec: str) -> None:
    split = pickle.loads(SPLIT.read_bytes())
    if who == "recsql":
        print(json.dumps(judge_own(spec, split, holdout=0.2)))
    else:
        print(json.dumps(judge_peer(who, spec, split)))


if __name__ == "__main__":
    main(*sys.argv[1:])
