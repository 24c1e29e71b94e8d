"""Commands that ask a model: lists, predictions, neighbors and explanations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Any, get_args

import click

from recsql.cli.output import places_for, print_rows
from recsql.cli.shared import (
    FALLBACKS,
    as_pairs,
    database_option,
    format_option,
    length_option,
    model_option,
    with_recommender,
)
from recsql.cli.terminal import note, printable, say, write
from recsql.rows import ListJob, Neighbor, Prediction, Prospect, Recommendation, Term, list_keys

if TYPE_CHECKING:
    from recsql import Recommender

Lists = Iterable[tuple[str | None, Iterable[Recommendation]]]


@click.command()
@click.argument("users", metavar="[USER]...", nargs=-1)
@length_option
@model_option
@click.option("--all", "everyone", is_flag=True, help="Every user's list.")
@click.option(
    "--rating",
    "given",
    metavar="ITEM=VALUE",
    multiple=True,
    callback=as_pairs,
    help="A visitor's. Repeatable.",
)
@click.option("--with", "cart", metavar="ITEM", multiple=True, help="In the cart, oldest first.")
@click.option(
    "--for",
    "job",
    type=click.Choice(get_args(ListJob)),
    help="The list's job. By default it is cart with --with, else ranking.",
)
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="Only items with any such tag.")
@click.option("--exclude", metavar="ITEMS", multiple=True, help="Never these items.")
@click.option("--only", metavar="ITEMS", multiple=True, help="Only these items.")
@click.option(
    "--fallback",
    type=FALLBACKS,
    help="For unknown users and short lists.",
)
@click.option(
    "--offset", type=click.IntRange(min=0), default=0, help="How many to skip, for paging."
)
@click.option("--max-per-tag", type=click.IntRange(min=1), help="At most so many with any one tag.")
@click.option("--new", type=click.IntRange(min=0), default=0, help="Places for new items.")
@click.option("--why", is_flag=True, help="Say why each item is listed.")
@click.option("--show-sql", is_flag=True, help="Print the query that ranks the list instead.")
@format_option()
@with_recommender
def recommend(
    recommender: Recommender,
    users: tuple[str, ...],
    everyone: bool,
    given: dict[str, Any],
    cart: tuple[str, ...],
    show_sql: bool,
    form: str,
    **asked: Any,
) -> None:
    """List the best unrated items. An item is an id or a title.

    \b
    Example:
      recsql recommend 7
      recsql recommend --with 2 --with 5
      recsql recommend --rating 2=4.5 --rating 5=1 --format json
    """
    if bool(users) + everyone + bool(given) > 1 or everyone == bool(users or given or cart):
        raise click.UsageError("Give USER..., --rating ITEM=VALUE or --with ITEM, or only --all.")
    asked["only"] = asked["only"] or None
    if show_sql:
        in_sql = {
            name: asked.pop(name) for name in ("n", "job", "model", "tags", "exclude", "only")
        }
        if others := [name for name, value in {"all": everyone, **asked}.items() if value]:
            flag = "--" + others[0].replace("_", "-")
            raise click.UsageError(f"{flag} runs in Python, so --show-sql cannot show it. Omit it.")
        for user in users or (None,):
            query = recommender.recommend_sql(
                user, ratings=given or None, cart=cart or None, **in_sql
            )
            write([query, "\n"])
        return
    if everyone:
        _print_lists(
            form, groupby(recommender.recommend_all(**asked), attrgetter("user_id")), asked["why"]
        )
        return
    asking: Iterable[str | None] = users or [None]
    lists = [
        (user, recommender.recommend(user, ratings=given or None, cart=cart or None, **asked))
        for user in asking
    ]
    _print_lists(form, lists, asked["why"])
    if not all(rows for _, rows in lists):
        remedy = "" if asked["fallback"] else " --fallback popular fills short lists."
        note(f"An empty list: the model scores no unrated item that qualifies.{remedy}")


def _print_lists(form: str, lists: Lists, why: bool = False) -> None:
    if form == "text":
        write(_contest_layout(lists))
    else:
        rows: Iterable[Recommendation] = chain.from_iterable(rows for _, rows in lists)
        places = _places(rows := [*rows], "score") if form == "markdown" else 0
        columns = list_keys(why)
        print_rows(form, columns, map(attrgetter(*columns), rows), places)


def _contest_layout(lists: Lists) -> Iterator[str]:
    for user, given in lists:
        yield f"Recommendations for {'a visitor' if user is None else f'user {printable(user)}'}:\n"
        rows = [*given]
        # Scores from a fallback, or of new items, are on scales of their own.
        sources = {row.model for row in rows}
        places = {by: _places([row for row in rows if row.model == by], "score") for by in sources}
        for row in rows:
            title = "" if row.title is None else f" {row.title}"
            line = f"{row.item_id} {row.score:z.{places[row.model]}f}{title}"
            if row.fallback or row.model == "new":
                line += f" ({row.model})"
            if row.because == row.item_id:
                line += " (chosen before)"
            elif row.because is not None:
                line += f" (because of {row.because_title or row.because})"
            elif row.reason and row.reason != row.model:
                line += f" ({row.reason})"
            yield f"{printable(line)}\n"
        yield "\n"


def _places(rows: Sequence[Any], field: str) -> int:
    """`distance` keeps the contest's three places."""
    return places_for([getattr(row, field) for row in rows if row.model != "distance"])


@click.command()
@click.argument("user", required=False)
@click.argument("item", required=False)
@click.option("--pairs", metavar="FILE", help="A file of users and items, in place of one pair.")
@model_option
@format_option()
@with_recommender
def predict(
    recommender: Recommender,
    user: str | None,
    item: str | None,
    pairs: str | None,
    model: str | None,
    form: str,
) -> None:
    """Predict a user's rating of an item.

    \b
    Example:
      recsql predict 7 6
    """
    if pairs is not None and user is None:
        rows = recommender.predict_pairs(pairs, model=model)
    elif pairs is None and user is not None and item is not None:
        rows = [recommender.predict(user, item, model=model)]
    else:
        raise click.UsageError("Give either USER ITEM or --pairs FILE.")
    scores = [row.score for row in rows if row.score is not None]
    print_rows(form, Prediction._fields, rows, places_for(scores[:1]))
    if unscored := len(rows) - len(scores):
        cause = "an id is unknown, or the model" if pairs else "the model"
        note(f"No score for {unscored:,} of {len(rows):,}: {cause} has nothing to go on.")


@click.command()
@click.argument("item")
@length_option
@model_option
@format_option()
@with_recommender
def similar(recommender: Recommender, item: str, n: int, model: str | None, form: str) -> None:
    """List an item's nearest neighbors, with the evidence.

    \b
    Example:
      recsql similar 1 -n 3
    """
    neighbors = recommender.similar(item, n, model=model)
    _print_table(form, Neighbor._fields, neighbors, 1, _places(neighbors, "similarity"))
    if not neighbors:
        note(f"The model knows no neighbor of item {item}.")


@click.command()
@click.argument("item")
@length_option
@model_option
@format_option()
@with_recommender
def audience(recommender: Recommender, item: str, n: int, model: str | None, form: str) -> None:
    """List the users most likely to want an item, for a mailing.

    \b
    Example:
      recsql audience 3 -n 100 --format csv
    """
    rows = recommender.audience(item, n, model=model)
    _print_table(form, Prospect._fields, rows, 1, _places(rows, "score"))
    if not rows:
        note(f"The model scores item {item} for nobody who does not have it.")


@click.command()
@click.argument("user")
@click.argument("item")
@model_option
@format_option()
@with_recommender
def explain(recommender: Recommender, user: str, item: str, model: str | None, form: str) -> None:
    """Show the terms that add up to a score.

    \b
    Example:
      recsql explain 7 6
    """
    terms = recommender.explain(user, item, model=model)
    places = _places(terms[:10], "contribution")
    _print_table(form, Term._fields, terms, 0, places)
    if not terms:
        note(f"The model has no score for user {user} and item {item}: it has nothing to go on.")
    elif form == "text":
        say(f"Score: {sum(term.contribution for term in terms):z.{places}f}")


def _print_table(
    form: str, columns: tuple[str, ...], rows: list[Any], asked: int, places: int
) -> None:
    """For people, leave out empty columns, and the first few, which repeat what was asked."""
    shown = [*range(len(columns))]
    if form == "text":
        shown = [at for at in shown[asked:] if any(row[at] is not None for row in rows)]
    if shown:
        print_rows(
            form, [columns[at] for at in shown], [[row[at] for at in shown] for row in rows], places
        )


@click.command()
@click.argument("file", default="-")
@format_option()
@database_option
def solve(file: str, form: str) -> None:
    """Answer a contest file, or stdin, storing nothing.

    \b
    Example:
      recsql solve examples/contest.txt
    """
    from recsql import solve as answer

    _print_lists(form, answer(file))


COMMANDS = (recommend, predict, similar, audience, explain, solve)
