"""Commands that run an A/B test."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from recsql.cli.output import print_rows
from recsql.cli.shared import Group, database_option, format_option, with_recommender
from recsql.cli.terminal import note, say
from recsql.core.ab_test import Arm, ExperimentReport, detectable

if TYPE_CHECKING:
    from recsql import Recommender


@click.group(cls=Group)
@database_option
def experiment() -> None:
    """Let real users choose between two stored models.

    \b
    Example:
      recsql experiment start distance item-knn --users 2000
      recsql experiment report
    """


@experiment.command()
@click.argument("a")
@click.argument("b")
@click.option("--users", type=int, required=True, help="How many to wait for, in both arms.")
@click.option("--seed", type=int, help="Makes the assignment repeatable.")
@click.option("--goal", metavar="KIND", help="Only events of this kind convert.")
@with_recommender
def start(recommender: Recommender, a: str, b: str, users: int, **given: Any) -> None:
    """Split users evenly between models A and B as they are exposed.

    \b
    Example:
      recsql experiment start distance item-knn --users 2000
    """
    recommender.start_experiment(a, b, users=users, **given)
    from_tenth, from_half = detectable(users, 0.1), detectable(users, 0.5)
    say(f"Testing {a} against {b}. Log each list shown in `exposures`, each action in `events`.")
    if from_tenth is None or from_half is None:
        say(f"{users:,} users are too few to detect any likely difference. Plan for hundreds.")
    else:
        say(
            f"{users:,} users can detect a rise of about {100 * from_tenth:.3g} points "
            f"if 10% convert, or {100 * from_half:.3g} points if 50% do (four times in five)."
        )


@experiment.command()
@format_option()
@with_recommender
def report(recommender: Recommender, form: str) -> None:
    """Show each arm's conversions, the difference and a verdict.

    \b
    Example:
      recsql experiment report
    """
    _print_report(form, recommender.experiment_report())


@experiment.command()
@format_option()
@with_recommender
def stop(recommender: Recommender, form: str) -> None:
    """Keep the results, and return everyone to the default model.

    \b
    Example:
      recsql experiment stop
    """
    _print_report(form, recommender.stop_experiment())
    note("Stopped. Everyone gets the default model; `recsql use NAME` changes it.")


def _print_report(form: str, found: ExperimentReport) -> None:
    if form != "text":
        print_rows(form, Arm._fields, found.arms, places=4)
        note(found.verdict)
        return
    a, b = found.arms
    rows = [(*arm[:3], "-" if arm.rate is None else f"{arm.rate:.1%}") for arm in found.arms]
    print_rows(form, Arm._fields[:4], rows)
    if b.difference is not None and b.low is not None and b.high is not None:
        say(
            f"{b.model} less {a.model}: {100 * b.difference:+.1f} points "
            f"(95% interval {100 * b.low:+.1f} to {100 * b.high:+.1f})."
        )
    say(found.verdict)


COMMANDS = (experiment,)
