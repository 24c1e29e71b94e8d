"""The table of lists judged on what happened next: recsql's models beside RecTools'."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

import numpy as np

from benchmarks import search
from benchmarks.inputs import stored
from benchmarks.judge import judge_own
from benchmarks.peers import LENGTH
from benchmarks.runner import ROOT
from recsql import Recommender
from recsql.arguments import as_time
from recsql.core.dataset import Dataset
from recsql.core.scoring import Lists
from recsql.evaluation.plan import Plan
from recsql.evaluation.ranking import Judged
from recsql.evaluation.splits import Split, at_cut, history

Row = tuple[str, float | None, float]  # who, nDCG, and the seconds of the fit


def imported(file: str) -> Dataset:
    """Imports into the current folder."""
    with Recommender() as recommender:
        recommender.import_ratings(file, max_pairs=0)
    return stored()


def split_of(file: str, cut: str | None, until: str | None, repeats: bool) -> Split:
    """With no cut, each user's last item is hidden. Events from `until` on are left out."""
    data = imported(file)
    if until:
        data = at_cut(data, as_time(until), None, repeats).train
    plan = Plan(cut=as_time(cut) if cut else None, leave_last=not cut, repeats=repeats)
    return next(plan.splits(data, None, seed=0))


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
            with _peer_on(split, python) as judge:
                yield f"RecTools {spec}", *judge(spec)[:2]


def _tuned_peer(split: Split, budget: float, python: str) -> Row:
    spent = []
    with _peer_on(search.validation(split, "ranking", repeats=split.repeats), python) as judge:

        def trial(spec: str) -> tuple[float, float]:
            ndcg, *seconds = judge(spec)
            spent.append(sum(seconds))
            return -ndcg, spent[-1]

        winner = search.best(search.SPACES["RecTools", "ranking"], trial, budget)
    with _peer_on(split, python) as judge:
        ndcg, fit, _ = judge(winner)
    return f"RecTools, best of {len(spent)}: {winner}", ndcg, sum(spent) + fit


@contextmanager
def _peer_on(split: Split, python: str) -> Iterator[Callable[[str], tuple[float, float, float]]]:
    """For a spec: nDCG, and the seconds to fit and to list. It gets every event of the ratings."""
    users, items, times = history(split.train)
    rated = split.train.find(users, items)[1] & ~np.isnan(times)
    _write("history.csv", user_id=users[rated], item_id=items[rated], datetime=times[rated])
    _write("users.csv", user_id=np.flatnonzero(split.counted & split.warm))
    command = [python, "-m", "benchmarks.peers.rectools", str(split.repeats)]
    settings = os.environ | {"PYTHONPATH": str(ROOT)}

    def judge(spec: str) -> tuple[float, float, float]:
        print(spec, file=peer.stdin, flush=True)
        fit, listing = json.loads(next(line for line in peer.stdout or () if line[0] == "["))
        users, items, ranks = np.loadtxt(Path("lists.csv"), np.int32, delimiter=",", skiprows=1).T
        unused: Any = None
        judged = Judged.marking(Lists(users, items, unused, unused, ranks), split, LENGTH)
        return judged.discounted_gain("binary")["ndcg"], fit, listing

    with Popen(command, stdin=PIPE, stdout=PIPE, env=settings, text=True) as peer:
        yield judge


def _write(file: str, **columns: Any) -> None:
    table = np.column_stack([*columns.values()])
    np.savetxt(file, table, "%d", delimiter=",", header=",".join(columns), comments="")
