"""`judge WHO SPEC [BUDGET]` trains one contender on this folder's split, and prints its figures."""

import json
import pickle
import sys
from time import perf_counter
from typing import Any, cast

import numpy as np

from benchmarks import peers, search
from benchmarks.inputs import SPLIT, write_numbered
from recsql.algorithms import build, train
from recsql.core.dataset import Dataset
from recsql.core.ratings import Floats, Indices, Mask
from recsql.core.scoring import Lists, Scorer
from recsql.evaluation import objectives
from recsql.evaluation.prediction import errors
from recsql.evaluation.ranking import Judged
from recsql.evaluation.results import Goal
from recsql.evaluation.splits import Split
from recsql.evaluation.tune import tune

Figures = tuple[float | None, float | None, float]  # RMSE, nDCG and the seconds of the fit
WARM_UP, WARM_UP_TRIALS = 5_000, 12  # ratings; enough to try each algorithm
HOLDOUT = 0.2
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
        tune(_sample(split), goal=cast(Goal, goal), trials=WARM_UP_TRIALS, holdout=HOLDOUT)
        start = perf_counter()
        algorithm = tune(split.train, goal=cast(Goal, goal), **searching).winner
    else:
        train(algorithm := build(spec), _sample(split))
        start = perf_counter()
    model = train(algorithm, split.train)
    seconds = perf_counter() - start
    return objectives.rmse(model, split), objectives.ndcg(model, split, peers.LENGTH), seconds


def judge_peer(name: str, spec: str, split: Split) -> Figures:
    _peer_with(name, _sample(split)).fit(spec)
    return _measured(name, _peer_with(name, split.train), spec, split)


def tune_peer(name: str, goal: Goal, split: Split, seconds: float) -> Figures:
    validation = search.validation(split, goal, holdout=HOLDOUT)
    peer, start = _peer_with(name, validation.train), perf_counter()

    def trial(spec: str) -> tuple[float, float]:
        began = perf_counter()
        rmse, ndcg, _ = _measured(name, peer, spec, validation)
        return cast(float, rmse) if goal == "rating" else -(ndcg or 0), perf_counter() - began

    winner = search.best(search.SPACES[name, goal], trial, seconds)
    searched = perf_counter() - start
    rmse, ndcg, fit = _measured(name, _peer_with(name, split.train), winner, split)
    return rmse, ndcg, searched + fit


def _sample(split: Split) -> Dataset:
    """To warm up on: loading code, compiled or not, is no part of anyone's fit."""
    return split.train.select(np.arange(len(split.train)) < WARM_UP)


def _peer_with(name: str, ratings: Dataset) -> peers.Peer:
    write_numbered(ratings)
    return peers.read(name)


def _measured(name: str, peer: peers.Peer, spec: str, split: Split) -> Figures:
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


def main(who: str, spec: str, budget: str = "") -> None:
    split = pickle.loads(SPLIT.read_bytes())
    if who == "recsql":
        figures = judge_own(spec, split, holdout=HOLDOUT)
    elif spec.startswith("tune:"):
        figures = tune_peer(who, cast(Goal, spec.removeprefix("tune:")), split, float(budget))
    else:
        figures = judge_peer(who, spec, split)
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
