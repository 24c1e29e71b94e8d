"""Commands that look into the file and keep it sound."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from recsql.cli.files import pair_options
from recsql.cli.output import print_rows
from recsql.cli.shared import count, format_option, how_chosen, with_recommender
from recsql.cli.terminal import note, say
from recsql.errors import DamagedError

if TYPE_CHECKING:
    from recsql import Recommender
    from recsql.rows import Status


@click.command()
@click.argument("query")
@format_option()
@with_recommender
def sql(recommender: Recommender, query: str, form: str) -> None:
    """Run one read-only SQL statement.

    \b
    Example:
      recsql sql "SELECT * FROM similarity WHERE item_id = 1"
    """
    with recommender.stream(query) as (columns, rows):
        print_rows(form, columns, rows, places=6)


@click.command()
@format_option()
@with_recommender
def status(recommender: Recommender, form: str) -> None:
    """Say what the database holds.

    \b
    Example:
      recsql status
    """
    found = recommender.status()
    if form != "text":
        print_rows(form, found._fields, [found])
        return
    scale = f", from {found.lowest:g} to {found.highest:g}" if found.ratings else ""
    lines = {
        "File": f"{found.path} ({found.bytes / 1e6:,.1f} MB)",
        "Ratings": f"{found.ratings:,}{scale}",
        "Events": f"{found.events:,}{', totalled into the ratings' * found.totalled}"
        * bool(found.events),
        "Kinds": found.unfamiliar
        and f"no weight for {found.unfamiliar}. Run `recsql weights KIND=N`.",
        "Users": f"{found.users:,}",
        "Crawlers": found.crawlers
        and f"{found.crawlers}. Models ignore them. `recsql forget USER --block` removes one.",
        "Items": f"{found.items:,} rated, {found.titles:,} with a title"
        + f", {found.hidden:,} hidden" * bool(found.hidden),
        "Pairs": _pairs_kept(found),
        "Model": f"{found.model} (of {found.models:,}), {how_chosen(found.model, found.automatic)}",
        "Carts": found.cart_model if found.cart_model != found.model else None,
        "Visits": found.next_model if found.next_model != found.cart_model else None,
        "Again": found.again_model,
        "Predicts": found.predictor if found.predictor != found.model else None,
        "Testing": found.experiment,
    }
    say(*(f"{label:8} {text}" for label, text in lines.items() if text))


def _pairs_kept(found: Status) -> str:
    if found.pairs is None:
        remedy = "recsql rebuild" + " --max-pairs 2000000" * (not found.max_pairs)
        return f"not stored (--max-pairs is {found.max_pairs:,}). `{remedy}` stores them."
    if found.neighbors is None:
        return f"{found.pairs:,}"
    return (
        f"{found.pairs:,}, the {found.neighbors:,} strongest of each item. "
        "`recsql rebuild --neighbors N` keeps more."
    )


@click.command()
@with_recommender
def check(recommender: Recommender) -> None:
    """Check the file's pages, and the similarities against the ratings.

    \b
    Example:
      recsql check
    """
    if faults := recommender.check():
        raise DamagedError(" ".join(faults))
    if recommender.status().neighbors:
        say("OK: every row of `similarity` is in `item_pairs`.")
    else:
        say("OK: `similarity` equals `item_pairs`.")


@click.command()
@click.option(
    "--engine",
    type=click.Choice(["sqlite", "duckdb", "spark"]),
    help="What runs the self-join.  [default: chosen by size]",
)
@click.option("--master", metavar="URL", help="A Spark cluster.  [default: local mode]")
@click.option("--scratch", metavar="FOLDER", help="A folder that the whole cluster shares.")
@pair_options
@with_recommender
def rebuild(recommender: Recommender, **given: Any) -> None:
    """Recompute the similarities from the ratings.

    \b
    Example:
      recsql rebuild --engine duckdb
    """
    done = recommender.rebuild(**given)
    note(*done.notes)
    if done.pairs is not None:
        say(f"Stored {count(done.pairs, 'pair')}, computed by {done.engine}.")


COMMANDS = (sql, status, check, rebuild)
