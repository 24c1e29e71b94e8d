"""Finds the algorithm, settings or blend that suits some data best for one job.

Every candidate trains on one part of the data and is judged on the rest.
"""

from dataclasses import dataclass
from math import inf
from time import monotonic
from typing import Any

from recsql.algorithms import Algorithm
from recsql.core.dataset import Dataset
from recsql.errors import InputError
from recsql.evaluation import tune_space as space
from recsql.evaluation.compare import check_job, check_measures
from recsql.evaluation.jobs import JobSplit, find_split, required_split
from recsql.evaluation.plan import Plan
from recsql.evaluation.results import Goal, Liked
from recsql.evaluation.search import Search, Trial
from recsql.evaluation.splits import Split, default_liked
from recsql.evaluation.tasks import LogTask, UserTask
from recsql.fitting.grades import are_counts
from recsql.messages.progress import Progress, silent
from recsql.messages.remedies import option
from recsql.rows import Job


@dataclass(frozen=True, eq=False)
class Tuning:
    """The trials with the winner's first, its algorithm, and what they were judged on."""

    leaderboard: list[Trial]
    winner: Algorithm
    validation: Split | JobSplit  # the first, if there were several rounds
    liked: Liked
    split: str  # what was hidden, in words
    timed_out: bool  # whether the time limit cut the search short


class Interrupted(KeyboardInterrupt):
    """Ctrl-C came during a search that already had a winner."""

    def __init__(self, so_far: Tuning) -> None:
        self.so_far = so_far


def tune(
    ratings: Dataset,
    *,
    goal: Job = "ranking",
    trials: int | None = None,
    time: float | None = None,
    k: int = 10,
    liked: Liked | None = None,
    seed: int = 0,
    progress: Progress = silent,
    **split_options: Any,
) -> Tuning:
    """Find the algorithm with the best nDCG at k, or for `rating` the lowest RMSE.

    At most `trials` models are tried besides the baselines; blends of them come on top. No trial
    but the first begins after `time` seconds. On counts, such as plays, every held-out item is
    liked unless `liked` says otherwise. `split_options` are the fields of `Plan`.
    """
    check_job(goal, "goal")
    check_limits(trials, time)
    check_measures(k, liked, "binary")
    deadline, asked = monotonic() + (time or inf), Plan(**split_options)
    task: UserTask | LogTask
    if goal == "ranking" or goal == "rating":  # noqa: PLR1714, since this narrows the type
        liked = _liked(ratings) if liked is None else liked
        task = _user_task(ratings, goal, asked, trials, k, liked, seed)
    else:
        liked, task = "any", _log_task(ratings, goal, asked, trials, k, seed)
    search = Search(task, seed, progress, deadline - monotonic())

    def outcome(winner: Algorithm) -> Tuning:
        first, words = task.splits[0], task.splits[0].description
        if task.has_periods and search.rounds > 1:
            earlier = "the period" if search.rounds == 2 else f"{search.rounds - 1} periods"
            words += f", and likewise {earlier} before"
        return Tuning(search.leaderboard(), winner, first, liked, words, search.timed_out)

    try:
        search.run()
    except KeyboardInterrupt:
        if (winner := search.winner()) is None:
            raise
        raise Interrupted(outcome(winner)) from None
    if (winner := search.winner()) is None:
        failed = next(trial for trial in search.leaderboard() if trial.error)
        raise InputError(f"Every trial failed. {failed.spec}: {failed.error}")
    return outcome(winner)


def can_judge(job: str, ratings: Dataset, cut: float | None, seed: int) -> bool:
    """Whether the log has enough later baskets, visits or repeats to choose a model for a job."""
    split = find_split(job, ratings, Plan(cut=cut), seed)
    return split is not None and split.is_enough


def check_limits(trials: int | None, time: float | None) -> None:
    if trials is not None and trials < 1:
        raise InputError(f"{option('trials', trials)} would try nothing. Give 1 or more.")
    if time is not None and not time > 0:
        raise InputError(f"{option('time', time)} would try nothing. Give seconds above 0.")


def _liked(ratings: Dataset) -> Liked:
    return "any" if not len(ratings) or are_counts(ratings) else default_liked(ratings)


def _user_task(
    ratings: Dataset, goal: Goal, asked: Plan, trials: int | None, k: int, liked: Liked, seed: int
) -> UserTask:
    plan = asked.settled(ratings, goal, liked, seed)
    splits = space.validation(ratings, plan, goal, liked, seed)
    if goal == "ranking":
        splits = [split for split in splits if split.counted.any()]
    if not splits:
        raise InputError(
            f"No held-out rating reaches {liked:g}, so lists cannot be judged. "
            f"Import more ratings, or give {option('liked')} a lower rating."
        )
    while asked.is_default and plan.cut is not None and len(splits) < space.periods(ratings, goal):
        earlier = asked.settled(splits[-1].train, goal, liked, seed)
        if earlier.cut is None:
            break
        splits += space.validation(splits[-1].train, earlier, goal, liked, seed)
    trials = trials or space.default_trials(ratings, goal, plan, len(splits))
    return UserTask(goal, splits, plan, k, trials, ratings)


def _log_task(
    ratings: Dataset, job: str, asked: Plan, trials: int | None, k: int, seed: int
) -> LogTask:
    splits = [required_split(job, ratings, asked, seed)]
    while asked.is_default and len(splits) < space.periods(ratings, job):
        earlier = find_split(job, splits[-1].train, asked, seed)
        if earlier is None or not earlier.is_enough:
            break
        splits.append(earlier)
    return LogTask(job, splits, k, trials or space.default_job_trials(ratings, job))
