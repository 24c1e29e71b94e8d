"""Commands that bring ratings and titles in, change them, and take them out."""

from __future__ import annotations

from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import click

from recsql.cli.output import print_rows
from recsql.cli.shared import count, format_option, how_chosen, options, with_recommender
from recsql.cli.terminal import note, say
from recsql.rows import Rating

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
max_pairs_option = click.option(
    "--max-pairs",
    type=click.IntRange(min=0),
    metavar="N",
    help="Past so many item pairs, train a model instead. Remembered.  [default: 100000000]",
)


def column_option(name: str) -> Any:
    help_ = f"The {name} column, by name or by number from 1."
    return click.option(f"--{name}", metavar="COLUMN", help=help_)


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options(*map(column_option, ("user", "item", "rating", "time")))
@click.option("--drop", metavar="COLUMN", multiple=True, help="A column to ignore. Repeatable.")
@layout_options
@click.option("--wide", is_flag=True, help="A matrix: a row a user, a column an item.")
@click.option("--items-in-rows", is_flag=True, help="A matrix with a row an item.")
@click.option("--missing", metavar="VALUE", multiple=True, help="A rating that means unrated.")
@click.option("--day-first/--month-first", default=None, help="How to read 01/02/2024.")
@click.option("--as-user", metavar="ID", help="The file is one person's, with no user column.")
@click.option("--replace", is_flag=True, help="Remove the ratings that the files lack.")
@max_pairs_option
@with_recommender
def import_ratings(recommender: Recommender, files: tuple[str, ...], **given: Any) -> None:
    """Add ratings from files, all or none. A FILE of - is stdin.

    \b
    Example:
      recsql import ratings.csv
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
    parts = [f"{number:,} {what}" for what, number in others.items() if number]
    say(", ".join([f"{count(done.added, 'rating')} added", *parts]) + ".")


@click.command("import-items")
@click.argument("file")
@column_option("item")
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
    say(f"{count(done.titles, 'title')} and {count(done.tags, 'tag')} stored.")


class TakesDashes(click.Command):
    """Takes -3 for a rating and -Ahx9 for an id, so -h asks for help only when it stands alone."""

    ignore_unknown_options = True

    def get_help_option_names(self, ctx: click.Context) -> list[str]:
        return ["--help"]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, ["--help"] if args == ["-h"] else args)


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
    if unknown := [text for text in (user, item, rating) if text.startswith("--")]:
        raise click.NoSuchOption(unknown[0])
    done = recommender.rate(user, item, rating)
    say(f"User {done.user_id} rated item {done.item_id}: {done.rating:.15g}.")


@click.command()
@click.argument("user")
@click.argument("item", required=False)
@with_recommender
def forget(recommender: Recommender, user: str, item: str | None) -> None:
    """Remove one rating, or everything stored about a user.

    \b
    Example:
      recsql forget 7 2
      recsql forget 7
    """
    removed = count(recommender.forget(user, item), "rating")
    say(f"Forgot {removed} of user {user}." if item else f"Forgot user {user} and {removed}.")


@click.command()
@format_option("csv")
@with_recommender
def export(recommender: Recommender, form: str) -> None:
    """Print every rating, in a form that imports back the same.

    \b
    Example:
      recsql export > ratings.csv
    """
    ratings = recommender.export()
    first = [*islice(ratings, 1)]  # so that an error comes before any output
    print_rows(form, Rating._fields, chain(first, ratings))


COMMANDS = (import_ratings, import_items, rate, forget, export)
