"""Commands that bring lists to an application: over HTTP, or into its own database."""

from __future__ import annotations

import os
import re
from contextlib import nullcontext
from typing import TYPE_CHECKING

import click

from recsql.cli.shared import (
    count,
    database_option,
    database_path,
    length_option,
    model_option,
    timeout,
    with_recommender,
)
from recsql.cli.terminal import note, say
from recsql.errors import ResourceError

if TYPE_CHECKING:
    from recsql import Recommender

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def _seconds(text: str) -> float:
    match = re.fullmatch(r"(\d{1,5}(?:\.\d+)?) ?([smhd])", text.strip().lower())
    if not match or not float(match[1]):
        raise click.BadParameter("Give a time with its unit, such as 90s, 15m, 1h or 1d.")
    return float(match[1]) * _UNITS[match[2]]


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other needs the key.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--refresh-every", type=_seconds, metavar="TIME", help="Such as 15m or 1h.")
@database_option
def serve(host: str, port: int, refresh_every: float | None) -> None:
    """Serve the HTTP API, and pages to look at.

    If RECSQL_API_KEY is set, requests need it.

    \b
    Example:
      recsql serve --refresh-every 1h
    """
    from recsql import Recommender

    try:
        from recsql.web import limits, server
    except ModuleNotFoundError as error:
        raise ResourceError(
            f'Serving needs {error.name}. In a clone of recsql, run: pip install ".[serve]"'
        ) from error

    path, key = database_path(), os.environ.get("RECSQL_API_KEY", "").strip() or None
    refreshing = server.repeating(["refresh", "--db", path], refresh_every or 0)
    with (
        server.listening(host, port, key) as listener,
        Recommender(path, timeout=timeout(limits.WRITE_WAIT), in_memory=True) as recommender,
    ):
        if server.prepare(recommender):
            note(f"There was no {path}, so it was created, empty.")
        address = f"[{host}]" if ":" in host else host
        say(f"Serving {path} at http://{address}:{listener.getsockname()[1]} until Ctrl-C.")
        with refreshing if refresh_every else nullcontext():
            server.serve(recommender, key, listener)


@click.command()
@click.argument("url")
@length_option
@model_option
@with_recommender
def publish(recommender: Recommender, url: str, n: int, model: str | None) -> None:
    """Write all lists, neighbors and trends into another database.

    URL is a SQLAlchemy URL. The tables are recsql_recommendations, recsql_similar and
    recsql_trending.

    \b
    Example:
      recsql publish postgresql://shop@localhost/shop
    """
    done = recommender.publish(url, n, model=model)
    say(
        f"Published {count(done.recommendations, 'recommendation')} by {done.model}, "
        f"{count(done.similar, 'neighbor')} and {count(done.trending, 'trending item')} "
        f"to {done.database}."
    )


COMMANDS = (serve, publish)
