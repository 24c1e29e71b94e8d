"""Commands that log what people do, and say what it counts for."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from recsql.cli.output import print_rows
from recsql.cli.shared import TakesDashes, as_pairs, format_option, with_recommender
from recsql.cli.terminal import note, say

if TYPE_CHECKING:
    from recsql import Recommender


@click.command(cls=TakesDashes)
@click.argument("user")
@click.argument("item")
@click.option("--kind", metavar="KIND", help="Such as view, cart or purchase.")
@click.option("--amount", metavar="N", default="1", help="Negative for a return.  [default: 1]")
@click.option("--basket", metavar="ID", help="The order or visit that it belongs to.")
@click.option("--time", metavar="TIME", help="A date, or Unix seconds.  [default: now]")
@click.option("--id", metavar="ID", help="The event's own id. The same id again replaces it.")
@with_recommender
def log(recommender: Recommender, user: str, item: str, **given: Any) -> None:
    """Log one event. In a file that learns from events, it counts at once.

    A USER of "" is a guest.

    \b
    Example:
      recsql log 7 3 --kind purchase --amount 2
    """
    event = recommender.log_event(user or None, item, **given)
    who = "a guest" if event.user_id is None else f"user {event.user_id}"
    say(f"Logged {event.kind or 'an event'} by {who} on item {event.item_id}.")


@click.command()
@click.argument("given", metavar="[KIND=N]...", nargs=-1, callback=as_pairs)
@format_option()
@with_recommender
def weights(recommender: Recommender, given: dict[str, Any], form: str) -> None:
    """Show or set what each kind of event counts for.

    Setting one totals the log again, and makes a file with no stars learn from its events.

    \b
    Example:
      recsql weights view=0.5 share=2
    """
    if given:
        recommender.set_weights(given)
    found = recommender.weights().items()
    print_rows(form, ("kind", "weight"), [(kind, n if n % 1 else int(n)) for kind, n in found])
    if given and not recommender.status().totalled:
        note("The stored ratings are stars, so they are left as they are.")


COMMANDS = (log, weights)
