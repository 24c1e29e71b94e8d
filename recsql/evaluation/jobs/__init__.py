"""The tests of the `cart`, `next` and `again` jobs. Each hides the end of the log."""

from collections.abc import Callable, Mapping

from recsql.core.dataset import Dataset
from recsql.errors import InputError
from recsql.evaluation.jobs.again import again_split
from recsql.evaluation.jobs.carts import LARGEST_CART, cart_split
from recsql.evaluation.jobs.job_split import JobSplit
from recsql.evaluation.jobs.visits import visit_split
from recsql.evaluation.plan import DEFAULT_TIME_SHARES, ENOUGH_USERS, Plan
from recsql.messages.remedies import call, option

__all__ = ["LOG_JOBS", "JobSplit", "find_split", "required_split"]

LOG_JOBS: Mapping[str, Callable[[Dataset, float, float | None, int], JobSplit | None]] = {
    "cart": cart_split,
    "next": visit_split,
    "again": again_split,
}


def find_split(job: str, ratings: Dataset, plan: Plan, seed: int) -> JobSplit | None:
    """At the plan's cut or share. By default the latest tenth, or a fifth if that is too little."""
    split = None
    for share in [plan.holdout] if plan.holdout else DEFAULT_TIME_SHARES:
        split = LOG_JOBS[job](ratings, share, plan.cut, seed)
        if plan.cut is not None or (split is not None and split.sources >= ENOUGH_USERS):
            break
    return split


def required_split(job: str, ratings: Dataset, plan: Plan, seed: int) -> JobSplit:
    """The same for a job that was asked for by name, so that what prevents it is an error."""
    plan.check(ratings, seed)
    if plan.test is not None or plan.folds is not None or plan.leave_last or plan.repeats:
        raise InputError(
            f"The {job} job is judged on the end of the log. To say where that begins, give only "
            f"{option('cut')} or {option('holdout')}."
        )
    split = find_split(job, ratings, plan, seed)
    if split is None:
        raise InputError(f"The {job} job cannot be judged: {_what_is_missing(job, plan)}.")
    return split


def _what_is_missing(job: str, plan: Plan) -> str:
    lacking = {
        "cart": f"basket of 2 to {LARGEST_CART} items",
        "next": "visit that goes from one item to another",
        "again": "item that a user takes again",
    }[job]
    columns = {"basket" if job == "cart" else "time": ...}
    remedy = f"Import a log with {call('import_ratings', ..., **columns)}"
    if plan.cut is not None:
        remedy += f", or give another {option('cut')}"
    return f"the log has no {lacking} after a part to train on. {remedy}"
