"""What every command has in common: the database, some options, and how errors are told."""

from __future__ import annotations

import errno
import os
import warnings
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, TypeVar

import click

from recsql.cli.output import FORMATS
from recsql.cli.terminal import bar, note, printable
from recsql.errors import InputError, RecsqlError
from recsql.messages.remedies import worded
from recsql.messages.shell_wording import ShellWording

Function = TypeVar("Function", bound=Callable[..., Any])


class Group(click.Group):
    """Lists commands in the order they were added, and tells each error in one line."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._sections: dict[str, Sequence[click.Command]] = {}

    def add_section(self, title: str, commands: Sequence[click.Command]) -> None:
        """Commands that the help lists under a title."""
        self._sections[title] = commands
        for command in commands:
            self.add_command(command)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, commands in (self._sections or {"Commands": [*self.commands.values()]}).items():
            with formatter.section(title):
                rows = [(f"{c.name:{width}}", c.get_short_help_str(80)) for c in commands]
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with worded(ShellWording()), warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: note(str(message))
                return super().invoke(ctx)
        except RecsqlError as error:
            raise click.ClickException(printable(str(error))) from error
        except MemoryError as error:
            message = "Out of memory. Nothing was changed. Use smaller settings or less data."
            raise click.ClickException(message) from error
        except OSError as error:
            if error.errno == errno.EPIPE:  # Click ends quietly on this one
                raise
            raise click.ClickException(printable(_told(error))) from error
        finally:
            bar.clear()


class TakesDashes(click.Command):
    """Takes -3 for a rating and -Ahx9 for an id, so -h asks for help only when it stands alone."""

    ignore_unknown_options = True

    def get_help_option_names(self, ctx: click.Context) -> list[str]:
        return ["--help"]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        rest = super().parse_args(ctx, ["--help"] if args == ["-h"] else [*args])
        arguments = [ctx.params[p.name] for p in self.params if isinstance(p, click.Argument)]
        if "--" not in args and (unknown := [text for text in arguments if text[:2] == "--"]):
            raise click.NoSuchOption(unknown[0])
        return rest


def _told(error: OSError) -> str:
    place = f"{error.filename}: " if error.filename else ""
    remedy = "Free some space" if error.errno == errno.ENOSPC else "Put that right"
    return f"{place}{error.strerror or error}. {remedy} and try again."


def _remember_database(ctx: click.Context, _: click.Parameter, path: str | None) -> None:
    if path is not None:
        ctx.meta["database"] = path


database_option = click.option(
    "--db",
    metavar="PATH",
    expose_value=False,
    callback=_remember_database,
    help="The database.  [default: $RECSQL_DB, else recsql.db]",
)
FALLBACKS = click.Choice(["popular", "trending"])
model_option = click.option("--model", metavar="NAME", help="A stored model, not the default one.")
length_option = click.option(
    "-n", type=click.IntRange(min=1), default=10, show_default=True, help="How many to list."
)


def as_pairs(ctx: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> Any:
    """The callback of a parameter whose values are KEY=VALUE."""
    if any("=" not in text for text in texts):
        raise click.BadParameter(f"Write it as {parameter.metavar}.")
    return dict(text.rsplit("=", 1) for text in texts)


def format_option(default: str = "text") -> Callable[[Function], Function]:
    choice = click.Choice(FORMATS, case_sensitive=False)
    return click.option("--format", "form", type=choice, default=default, show_default=True)


def options(*decorators: Callable[[Any], Any]) -> Callable[[Function], Function]:
    """Several options as one decorator, in this order in the help."""

    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def with_recommender(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the option --db, and the open `Recommender` as its first argument."""

    @database_option
    @wraps(command)
    def run(**arguments: Any) -> None:
        from recsql import Recommender

        with Recommender(database_path(), timeout=timeout(30), progress=bar) as recommender:
            command(recommender, **arguments)

    return run


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def how_chosen(model: str, automatic: bool) -> str:
    """Why a model serves, and how to get another."""
    if not automatic:
        return "by your choice. `recsql use auto` leaves it to recsql."
    other = "affinity" if model == "distance" else "distance"
    return f"chosen automatically. `recsql use {other}` serves {other} instead."


def database_path() -> str:
    named = click.get_current_context().meta.get("database")
    return named or os.environ.get("RECSQL_DB") or "recsql.db"


def timeout(default: int) -> float:
    """How long a write waits for another program's."""
    text = os.environ.get("RECSQL_TIMEOUT") or str(default)
    if not text.replace(".", "", 1).isdecimal():
        raise InputError(f'RECSQL_TIMEOUT is "{text}". Set it to a number of seconds.')
    return min(float(text), 1e6)
