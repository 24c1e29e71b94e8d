"""Commands that measure models and search for the best."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, get_args

import click

from recsql.cli.output import print_rows
from recsql.cli.shared import FALLBACKS, count, format_option, options, with_recommender
from recsql.cli.terminal import note, say
from recsql.rows import Job

if TYPE_CHECKING:
    from recsql import Recommender
    from recsql.evaluation import Evaluation
    from recsql.training.tune import Tuned

HEADLINES = ("rmse", "coverage", "ndcg", "precision", "recall", "catalog")
JOB_HEADLINES = ("ndcg", "recall", "mrr", "catalog")
LEADERS = 12  # trials shown in the table for people
JOBS = click.Choice(get_args(Job))


def _liked(text: str) -> str | float:
    try:
        return text if text == "any" else float(text)
    except ValueError:
        raise click.BadParameter(f'"{text}" is neither a rating nor "any".') from None


measuring_options = options(
    click.option("--cut", metavar="DATE", help="Hide everything from this time on."),
    click.option("--by-time", is_flag=True, help="Hide the latest fifth, or the --holdout share."),
    click.option("--leave-last", is_flag=True, help="Hide what each user did last."),
    click.option("--repeats", is_flag=True, help="An item that a user had before can be a hit."),
    click.option("--folds", type=int, help="Cross-validate on this many random parts."),
    click.option("--holdout", type=float, metavar="SHARE", help="Hide this share of each user's."),
    click.option("-k", default=10, show_default=True, help="The length of the lists measured."),
    click.option(
        "--liked", type=_liked, metavar="RATING|any", help="The least rating that is relevant."
    ),
    click.option("--seed", default=0, show_default=True),
    click.option("--report", metavar="FILE.html", help="Also write a page with plots."),
    format_option(),
)


@click.command()
@click.argument("specs", metavar="[MODEL]...", nargs=-1)
@click.option(
    "--for",
    "job",
    type=JOBS,
    default="ranking",
    show_default=True,
    help="The job to judge the models on.",
)
@click.option("--test", metavar="FILE", help="Train on the database and test on this file.")
@click.option(
    "--gain",
    type=click.Choice(["binary", "rating"]),
    default="binary",
    help="What a relevant item is worth in DCG.",
)
@click.option(
    "--fallback",
    type=FALLBACKS,
    help="Fill short lists, and those of new users, as recommend does.",
)
@click.option(
    "--max-per-tag", type=click.IntRange(min=1), help="Vary the lists, as recommend does."
)
@measuring_options
@with_recommender
def evaluate(recommender: Recommender, specs: tuple[str, ...], form: str, **given: Any) -> None:
    """Measure models on hidden ratings, beside the baselines.

    Given times, lists are judged on the future. The split that was used is printed.

    \b
    Example:
      recsql evaluate item-knn:k=20 slope-one
      recsql evaluate together --for cart
    """
    found = recommender.evaluate(*specs, **given)
    if form == "text":
        first, keys = found[0], _headline_keys(given["job"])
        print_rows(form, ("model", *keys, "fit"), (_headlines(one, keys) for one in found))
        spread = f"Means of {first.folds} folds ± their standard deviation. " * (first.folds > 1)
        liked = "every rating" if first.liked == "any" else f"{first.liked:g} and up"
        relevant = f"; relevant: {liked}" * (keys == HEADLINES)
        note(f"{spread}Lists of {first.k}{relevant}. --format json has every metric.")
    else:
        rows = [evaluation.row() for evaluation in found]
        print_rows(form, [*rows[0]], [[*row.values()] for row in rows], places=4)
    note(f"Tested on {found[0].split}.")
    if not found[0].users:
        note("No test rating is relevant, so lists cannot be judged. Lower --liked.")
    _note_report(given["report"])


def _headline_keys(job: Job) -> tuple[str, ...]:
    if job == "cart":
        return (*JOB_HEADLINES, "one_item_recall", "commonest")
    return HEADLINES if job in ("ranking", "rating") else JOB_HEADLINES


def _headlines(evaluation: Evaluation, keys: tuple[str, ...]) -> list[str]:
    cells = (_with_spread(getattr(evaluation, key), evaluation.spread.get(key)) for key in keys)
    return [evaluation.model, *cells, f"{evaluation.fit_seconds:.2f} s"]


def _with_spread(value: float | None, spread: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.4f}" if spread is None else f"{value:.4f} ±{spread:.3f}"


@click.command()
@click.option(
    "--for",
    "goal",
    type=JOBS,
    help="Tune for one job.  [default: ranking, and cart, next and again if the log has them]",
)
@click.option(
    "--trials",
    type=int,
    help="Models to try for a job, besides baselines and blends.  [default: by the data's size]",
)
@click.option(
    "--time", type=float, metavar="SECONDS", help="End the search then, with the best so far."
)
@click.option("--use", is_flag=True, help="Make each winner the model for its job.")
@measuring_options
@with_recommender
def tune(recommender: Recommender, form: str, **given: Any) -> None:
    """Find the best model for each job, and store it.

    \b
    Example:
      recsql tune --use
    """
    found = recommender.tune(**given)
    columns = ("rank", found.leaderboard[0].metric, "seconds", "model", "error", "standard_error")
    ranked = [*enumerate(found.leaderboard, 1)]
    if form == "text":
        shown = (
            (at, _with_spread(t.value, t.standard_error), round(t.seconds, 2), t.spec)
            for at, t in ranked
            if t.value is not None and (at <= LEADERS or t.baseline)
        )
        print_rows(form, columns[:4], shown, places=2)
        say("", f"To train the winner again: {found.command}")
    else:
        rows = ((at, t.value, t.seconds, t.spec, t.error, t.standard_error) for at, t in ranked)
        print_rows(form, columns, rows, places=4)
        note(f"To train the winner again: {found.command}")
    note(f"Tested on {found.split}." + " After ± is the standard error." * (form == "text"))
    for job, tuned in {given["goal"] or "ranking": found, **found.others}.items():
        _note_winner(job, tuned, given["use"], in_detail=tuned is not found)
    _note_report(given["report"])


def _note_winner(job: Job, tuned: Tuned, used: bool, in_detail: bool) -> None:
    """Say what was chosen. The detail stands in for a leaderboard that is not printed."""
    winner, *rest = tuned.leaderboard
    if in_detail:
        figure = _with_spread(winner.value, winner.standard_error)
        note("", f"For {job}: {winner.spec}", f"Its nDCG is {figure}, on {tuned.split}.")
    elif job == "ranking" and any(
        (trial.value or 0) > (winner.value or 0) + 1e-9 for trial in rest
    ):
        note("Higher figures are within noise, and those models' lists change with each training.")
    if job == "rating":
        step = "`predict` now uses it" if used else f"to predict by it, pass --model {tuned.name}"
    elif job == "ranking":
        step = "it now serves lists" if used else f"to serve it, run: recsql use {tuned.name}"
    elif used:
        step = f"it now serves the {job} job"
    else:
        step = f"to serve it, run: recsql use {tuned.name} --for {job}"
    trials = count(len(tuned.leaderboard), "trial") + " that --time allowed" * tuned.timed_out
    note(f"The best of {trials} is stored as {tuned.name}; {step}")


def _note_report(path: str | None) -> None:
    if path:
        note(f"The report is in {path}")


COMMANDS = (evaluate, tune)
