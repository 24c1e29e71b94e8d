"""Commands that train and choose models."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING, get_args

import click

from recsql.algorithms import ALGORITHMS
from recsql.cli.output import print_rows
from recsql.cli.shared import count, format_option, with_recommender
from recsql.cli.terminal import note, say
from recsql.errors import InputError
from recsql.rows import Job, StoredModel

if TYPE_CHECKING:
    from recsql import Recommender


@click.command()
@click.argument("algorithm")
@click.option("--name", help="What to store it as.  [default: the algorithm's name]")
@click.option("--set", "settings", metavar="KEY=VALUE", multiple=True, help="Repeatable.")
@click.option("--seed", type=int, help="[default: 0, or the stored model's]")
@with_recommender
def train(
    recommender: Recommender,
    algorithm: str,
    name: str | None,
    settings: tuple[str, ...],
    seed: int | None,
) -> None:
    """Train and store a model, or refit a stored one.

    \b
    Example:
      recsql train item-knn --set k=20
    """
    if any("=" not in text for text in settings):
        raise click.UsageError("Write --set as KEY=VALUE, such as --set k=20.")
    pairs = dict(text.split("=", 1) for text in settings)
    model = recommender.train(algorithm, pairs, name=name, seed=seed)
    say(f"Trained {model.name} on {count(model.trained_on or 0, 'rating')}: {model.spec}")
    if not model.default:
        note(f"To make it the default, run: recsql use {shlex.quote(model.name)}")


@click.command()
@with_recommender
def refresh(recommender: Recommender) -> None:
    """Train the stale models again, each with its settings.

    A model that fails, or is an arm of the running experiment, goes on serving as it was.

    \b
    Example:
      recsql refresh
    """
    found = recommender.refresh()
    for name, outcome, _ in found:
        if outcome != "failed":
            say(f"Trained {name}." if outcome == "trained" else f"Left {name} alone: {outcome}.")
    if failed := [f"{name} was left as it was. {error}" for name, _, error in found if error]:
        raise InputError(" ".join(failed))
    if not found:
        say("No model is stale.")


@click.command()
@format_option()
@with_recommender
def models(recommender: Recommender, form: str) -> None:
    """List the stored models and the algorithms on offer.

    changes_since counts the ratings written or deleted since a model was trained. Any change to
    them, the log, titles or tags makes it stale. Formats other than text give its settings too.

    \b
    Example:
      recsql models
    """
    stored = recommender.models()
    if form == "text":
        stored = [model._replace(spec=model.spec.partition(":")[0]) for model in stored]
    print_rows(form, StoredModel._fields, stored)
    if form == "text":
        say("")
        print_rows(form, ("algorithm", "what it does"), ALGORITHMS.items())


@click.command()
@click.argument("name")
@click.option("--for", "job", type=click.Choice(get_args(Job)), help="Only for this job.")
@with_recommender
def use(recommender: Recommender, name: str, job: Job | None) -> None:
    """Make a stored model the default, for SQL clients too.

    With the NAME auto, recsql chooses: distance for up to 50 users and 200 items, else affinity.

    \b
    Example:
      recsql use item-knn
    """
    recommender.use(name, job)
    if job is None:
        say(_default(recommender))
    else:
        serving = (m.name for m in recommender.models() if job in (m.jobs or "").split())
        say(f"The model for {job} is {next(serving, 'none: purchases are listed by how often')}.")


@click.command()
@click.argument("name")
@with_recommender
def drop(recommender: Recommender, name: str) -> None:
    """Remove a stored model. If it was the default, recsql chooses again.

    \b
    Example:
      recsql drop item-knn
    """
    recommender.drop(name)
    say(f"Dropped {name}. {_default(recommender)}")


def _default(recommender: Recommender) -> str:
    return f"The default model is {next(m.name for m in recommender.models() if m.default)}."


COMMANDS = (train, refresh, models, use, drop)
