"""Commands that bring ratings and titles in, change them, and take them out."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import click

from recsql.cli.output import print_rows
from recsql.cli.shared import (
    TakesDashes,
    as_pairs,
    count,
    format_option,
    how_chosen,
    options,
    with_recommender,
)
from recsql.cli.terminal import note, say
from recsql.rows import Event, Rating

if TYPE_CHECKING:
    from recsql import Recommender

layout_options = options(
    click.option("--delimiter", metavar="TEXT", help="What separates the fields."),
    click.option("--header/--no-header", default=None, help="Whether a row names the columns."),
    click.option("--encoding", metavar="NAME", help="Needed only if the letters come out wrong."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--query", metavar="SQL", help="Read FILE as a SQLite file or SQLAlchemy URL."),
    click.option("--skip-bad-rows", is_flag=True, help="Count bad rows instead of stopping."),
)
pair_options = options(
    click.option(
        "--max-pairs",
        type=click.IntRange(min=0),
        metavar="N",
        help="Past so many item pairs, keep only the strongest. Remembered.  [default: 2000000]",
    ),
    click.option(
        "--neighbors",
        type=click.IntRange(min=1),
        metavar="N",
        help="How many pairs each item then keeps. Remembered.  [default: 200]",
    ),
)


def column_option(name: str) -> Any:
    help_ = f"The {name} column, by name or by number from 1."
    return click.option(f"--{name}", metavar="COLUMN", help=help_)


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options(*map(column_option, ("user", "item", "rating", "time")))
@click.option("--events", is_flag=True, help="Read a log, even if a column looks like ratings.")
@options(*map(column_option, ("kind", "amount", "basket", "title")))
@click.option("--id", metavar="COLUMN", help="Each event's own id. The same id again replaces it.")
@click.option(
    "--weight",
    metavar="KIND=N",
    multiple=True,
    callback=as_pairs,
    help="What a kind of event counts for. Repeatable.",
)
@click.option("--drop", metavar="COLUMN", multiple=True, help="A column to ignore. Repeatable.")
@layout_options
@click.option("--wide", is_flag=True, help="A matrix: a row a user, a column an item.")
@click.option("--items-in-rows", is_flag=True, help="A matrix with a row an item.")
@click.option(
    "--missing", metavar="VALUE", multiple=True, help="Means unrated or, in a log, a guest."
)
@click.option("--day-first/--month-first", default=None, help="How to read 01/02/2024.")
@click.option("--as-user", metavar="ID", help="The file is one person's, with no user column.")
@click.option("--replace", is_flag=True, help="Remove the ratings, or events, that the files lack.")
@click.option(
    "--sync",
    metavar="NAME",
    help="The source of this name is whole in this import: remove what it had and now lacks.",
)
@click.option("--force", is_flag=True, help="Let --sync remove over a tenth of its source.")
@pair_options
@with_recommender
def import_ratings(recommender: Recommender, files: tuple[str, ...], **given: Any) -> None:
    """Add ratings or a log from files, all or none. A FILE of - is stdin.

    \b
    Example:
      recsql import ratings.csv
      recsql import orders.csv
      recsql import reviews.xlsx --user Customer --rating Stars
    """
    done = recommender.import_ratings(*files, **given)
    others = {
        "changed": done.changed,
        "unchanged": done.unchanged,
        "older than those stored": done.older,
        "removed": done.removed,
        "repeated (the later kept)": done.repeated,
        "skipped": done.skipped,
    }
    note(*done.notes, f"Lists come from {done.model}, {how_chosen(done.model, done.automatic)}")
    of_log = {
        "changed": done.changed_events,
        "removed": done.removed_events,
        "already stored": done.known_events,
        "title" + "s" * (done.titles != 1): done.titles,
    }
    if done.events not in (0, done.added) or any(of_log.values()):  # more than plain likes
        guests = f" ({done.guest_events:,} by guests)" * bool(done.guest_events)
        say(_with_counts(f"{count(done.events, 'event')} added{guests}", of_log))
    say(_with_counts(f"{count(done.added, 'rating')} added", others))


def _with_counts(first: str, counts: dict[str, int]) -> str:
    """A sentence that goes on with each count that is not 0."""
    return ", ".join([first, *(f"{n:,} {what}" for what, n in counts.items() if n)]) + "."


@click.command("import-items")
@click.argument("file")
@options(*map(column_option, ("item", "title")))
@click.option("--tags", metavar="COLUMN", multiple=True, help="A column of tags. Repeatable.")
@click.option("--available", metavar="COLUMN", help="A column that says what is in stock.")
@layout_options
@with_recommender
def import_items(recommender: Recommender, file: str, **given: Any) -> None:
    """Add titles and tags, such as genres.

    \b
    Example:
      recsql import-items movies.csv
    """
    done = recommender.import_items(file, **given)
    note(*done.notes)
    hidden = f"; {count(done.hidden, 'item')} hidden" * bool(done.hidden)
    say(f"{count(done.titles, 'title')} and {count(done.tags, 'tag')} stored{hidden}.")


@click.command()
@click.argument("items", metavar="ITEM...", nargs=-1, required=True)
@click.option("--undo", is_flag=True, help="Let them into lists again.")
@with_recommender
def hide(recommender: Recommender, items: tuple[str, ...], undo: bool) -> None:
    """Keep items out of every list. Models still learn from them.

    \b
    Example:
      recsql hide 3 5
    """
    done = count(len(recommender.hide(*items, undo=undo)), "item")
    say(f"{done} {'shown again' if undo else 'hidden'}.")


@click.command(cls=TakesDashes)
@click.argument("user")
@click.argument("item")
@click.argument("rating")
@with_recommender
def rate(recommender: Recommender, user: str, item: str, rating: Any) -> None:
    """Store one rating. It counts at once.

    \b
    Example:
      recsql rate 7 3 4.5
    """
    done = recommender.rate(user, item, rating)
    say(f"User {done.user_id} rated item {done.item_id}: {done.rating:.15g}.")


@click.command()
@click.option("--events", is_flag=True, help="The log, in place of the ratings.")
@format_option("csv")
@with_recommender
def export(recommender: Recommender, events: bool, form: str) -> None:
    """Print every rating or event, in a form that imports back the same.

    \b
    Example:
      recsql export > ratings.csv
    """
    rows: Iterator[Any] = recommender.export_events() if events else recommender.export()
    first = [*islice(rows, 1)]  # so that an error comes before any output
    print_rows(form, (Event if events else Rating)._fields, chain(first, rows))


COMMANDS = (import_ratings, import_items, hide, rate, export)
