"""The tables of the `cart`, `next` and `again` jobs: recsql's models beside a peer for each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from time import perf_counter
from typing import Any, cast

import numpy as np

from benchmarks import markdown
from benchmarks.peers import jobs as peers
from recsql.algorithms import build, spec_of, train
from recsql.arguments import as_time
from recsql.core.dataset import Dataset
from recsql.core.scoring import Lists
from recsql.evaluation.jobs import JobSplit, required_split
from recsql.evaluation.jobs.carts import CartSplit, commonest_share
from recsql.evaluation.plan import DEFAULT_SHARE, Plan
from recsql.evaluation.ranking import Judged
from recsql.evaluation.splits import Split
from recsql.evaluation.tune import tune
from recsql.rows import Job

COLUMNS = {"recall": "Recall", "mrr": "MRR", "ndcg": "nDCG"}
CART_COLUMNS = {"one_item_recall": "Recall, given one item", "commonest": "Commonest item"}


def split_of(
    job: str, data: Dataset, cut: str | None, customers: bool, known_items: bool
) -> JobSplit:
    """The filters change only what is tested, never what is trained on."""
    plan = Plan(cut=as_time(cut)) if cut else Plan(holdout=DEFAULT_SHARE)
    whole = required_split(job, data, plan, seed=0)
    log, kept = data.log, np.ones(len(data.log), bool)
    if customers:
        kept &= log.users >= 0
    if known_items:
        kept &= whole.train.item_counts[log.items] > 0
    tested = required_split(job, data.totalling(log.select(kept)), Plan(cut=whole.cut), seed=0)
    return replace(tested, train=whole.train)


def table(job: str, split: JobSplit, specs: Sequence[str], k: int) -> Iterator[str]:
    """The spec `tune` searches on the training part. So does a peer that has settings."""
    columns = COLUMNS | (CART_COLUMNS if job == "cart" else {})
    yield markdown.header("Model", *columns.values(), "Fit")

    def row(who: str, figures: dict[str, Any], seconds: float) -> str:
        cells = (f"{figures[key]:.3f}" for key in columns)
        return markdown.row(who, *cells, markdown.duration(seconds))

    for spec in specs:
        start = perf_counter()
        algorithm = tune(split.train, goal=cast(Job, job)).winner if spec == "tune" else build(spec)
        model, seconds = train(algorithm, split.train), perf_counter() - start
        who = f"`tune`: `{spec_of(algorithm, full=False)}`" if spec == "tune" else f"`{spec}`"
        yield row(who, split.figures(model, k), seconds)

    start, grid = perf_counter(), peers.GRIDS[job]
    earlier = required_split(job, split.train, Plan(), seed=0)
    best = max(grid, key=lambda name: _peer_figures(grid[name], earlier, k)["ndcg"])
    figures = _peer_figures(grid[best], split, k)
    yield row(f"{best}, the best of {len(grid)}", figures, perf_counter() - start)


def _peer_figures(fit: peers.Fit, split: JobSplit, k: int) -> dict[str, Any]:
    score = fit(split.train)

    def judged(requests: Split) -> Judged:
        asked = np.flatnonzero(requests.counted)
        tops = [_top(score(requests.train, int(request)), k) for request in asked]
        ranks = np.concatenate([np.arange(1, len(top) + 1) for top in tops])
        unused: Any = None
        users = np.repeat(asked, [*map(len, tops)]).astype(np.int32)
        return Judged.marking(
            Lists(users, np.concatenate(tops), unused, unused, ranks), requests, k
        )

    found = judged(split.requests)
    figures = found.hit_rates() | found.discounted_gain("binary")
    if isinstance(split, CartSplit):
        found = judged(split.one_item)
        figures["one_item_recall"] = found.hit_rates()["recall"]
        figures["commonest"] = commonest_share(found)
    return figures


def _top(scores: Any, k: int) -> Any:
    scored = np.flatnonzero(scores > 0)
    return scored[np.argsort(-scores[scored], kind="stable")[:k]]
