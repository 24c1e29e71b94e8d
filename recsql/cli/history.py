"""Commands that erase, merge and prune what is stored."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from recsql.cli.shared import count, with_recommender
from recsql.cli.terminal import say

if TYPE_CHECKING:
    from recsql import Recommender


@click.command()
@click.argument("user", required=False)
@click.argument("item", required=False)
@click.option("--item", "whole_item", metavar="ITEM", help="An item, for all users.")
@click.option("--block", is_flag=True, help="Also ignore whatever comes for it from now on.")
@click.option("--undo", is_flag=True, help="Let imports bring it back, and lift any block.")
@with_recommender
def forget(
    recommender: Recommender,
    user: str | None,
    item: str | None,
    whole_item: str | None,
    block: bool,
    undo: bool,
) -> None:
    """Erase a user, an item, or one rating. Later imports leave it out.

    \b
    Example:
      recsql forget 7 2
      recsql forget 7
      recsql forget --item 3
    """
    if (user is None and whole_item is None) or (item and whole_item) or (block and undo):
        raise click.UsageError(
            "Give USER, USER ITEM or --item ITEM, and --block or --undo at most."
        )
    item = whole_item if item is None else item
    removed = count(recommender.forget(user, item, block=block, undo=undo), "rating")
    subject = f"item {item}" if user is None else f"user {user}"
    if undo:
        say(f"The next import can bring back what was forgotten of {subject}.")
    elif user is not None and item is not None:
        say(f"Forgot {removed} of {subject}.")
    else:
        say(f"Forgot {subject} and {removed}." + " From now on it is blocked." * block)


@click.command()
@click.argument("what", type=click.Choice(["user", "item"]))
@click.argument("old")
@click.argument("new")
@with_recommender
def merge(recommender: Recommender, what: str, old: str, new: str) -> None:
    """Give OLD's history to NEW, which OLD means from now on.

    For a guest who has signed in, or a product whose SKU has changed.

    \b
    Example:
      recsql merge user 6 7
      recsql merge item 5 TEA-5
    """
    moved = (recommender.merge_users if what == "user" else recommender.merge_items)(old, new)
    say(
        f"{what.title()} {old} now means {new}. "
        f"Moved {count(moved.ratings, 'rating')} and {count(moved.events, 'event')}."
    )


@click.command()
@click.option("--before", metavar="DATE", required=True, help="A date, or Unix seconds.")
@with_recommender
def prune(recommender: Recommender, before: str) -> None:
    """Remove old events, and give their space back.

    Later imports leave them out.

    \b
    Example:
      recsql prune --before 2020-01-01
    """
    removed = count(recommender.prune(before), "event")
    say(f"Removed {removed}. The file now takes {recommender.status().bytes / 1e6:,.1f} MB.")


COMMANDS = (forget, merge, prune)
