"""The table of lists judged on what happened next: recsql's models beside RecTools'."""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import search
from benchmarks.inputs import stored
from benchmarks.judge import judge_own
from benchmarks.peers import LENGTH
from benchmarks.runner import ROOT
from recsql import Recommender
from recsql.arguments import as_time
from recsql.core.scoring import Lists
from recsql.evaluation.plan import Plan
from recsql.evaluation.ranking import Judged
from recsql.evaluation.splits import Split, history

Row = tuple[str, float | None, float]  # who, nDCG, and the seconds of the fit


def split_of(file: str, cut: str | None, repeats: bool) -> Split:
    """Imports into the current folder. With no cut, each user's last item is hidden."""
    with Recommender() as recommender:
        recommender.import_ratings(file, max_pairs=0)
    plan = Plan(cut=as_time(cut) if cut else None, leave_last=not cut, repeats=repeats)
    return next(plan.splits(stored(), None, seed=0))


def rows(split: Split, own: Sequence[str], peers: Sequence[str], python: str) -> Iterator[Row]:
    """The spec `tune` searches on the training part, with its default split."""
    budget = 0.0
    for spec in own:
        if spec == "tune":
            _, ndcg, budget = judge_own("tune:ranking", split, repeats=split.repeats)
            yield "`tune`, with its search", ndcg, budget
        else:
            yield f"`{spec}`", *judge_own(spec, split)[1:]
    for spec in peers:
        if spec == "tune":
            yield _tuned_peer(split, budget, python)
        else:
            yield f"RecTools {spec}", *_judge_peer(spec, split, python)[:2]


def _tuned_peer(split: Split, budget: float, python: str) -> Row:
    """Starting its interpreter for each trial is not counted."""
    validation, spent = search.validation(split, "ranking", repeats=split.repeats), []

    def trial(spec: str) -> tuple[float, float]:
        ndcg, *seconds = _judge_peer(spec, validation, python)
        spent.append(sum(seconds))
        return -ndcg, spent[-1]

    winner = search.best(search.SPACES["RecTools", "ranking"], trial, budget)
    ndcg, fit, _ = _judge_peer(winner, split, python)
    return f"RecTools, best of {len(spent)}: {winner}", ndcg, sum(spent) + fit


def _judge_peer(spec: str, split: Split, python: str) -> tuple[float, float, float]:
    """nDCG, and the seconds to fit and to list. It gets every event of the training ratings."""
    users, items, times = history(split.train)
    rated = split.train.find(users, items)[1] & ~np.isnan(times)
    _write("history.csv", user_id=users[rated], item_id=items[rated], datetime=times[rated])
    _write("users.csv", user_id=np.flatnonzero(split.counted & split.warm))
    command = [python, "-m", "benchmarks.peers.rectools", spec, str(split.repeats)]
    settings = os.environ | {"PYTHONPATH": str(ROOT)}
    printed = subprocess.check_output(command, env=settings, text=True)
    users, items, ranks = np.loadtxt(Path("lists.csv"), np.int32, delimiter=",", skiprows=1).T
    unused: Any = None
    judged = Judged.marking(Lists(users, items, unused, unused, ranks), split, LENGTH)
    fit, listing = json.loads(printed.splitlines()[-1])
    return judged.discounted_gain("binary")["ndcg"], fit, listing


def _write(file: str, **columns: Any) -> None:
    table = np.column_stack([*columns.values()])
    np.savetxt(file, table, "%d", delimiter=",", header=",".join(columns), comments="")
