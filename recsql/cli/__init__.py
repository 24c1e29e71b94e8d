"""The `recsql` command: a thin layer that parses arguments, calls the API and prints."""

import gc
import io
import sys

import click

from recsql.cli import (
    events,
    experiments,
    files,
    history,
    lists,
    models,
    production,
    tuning,
    upkeep,
)
from recsql.cli.shared import Group, database_option


@click.group(cls=Group, context_settings={"help_option_names": ["-h", "--help"]})
@database_option
@click.version_option(package_name="recsql")
def cli() -> None:
    """A recommender in one SQLite file.

    \b
    Example:
      recsql import ratings.csv
      recsql recommend 7
    """


cli.add_section("Data in and out", (*files.COMMANDS, *events.COMMANDS))
cli.add_section("Erasing and merging", history.COMMANDS)
cli.add_section("Lists", lists.COMMANDS)
cli.add_section("Models", (*models.COMMANDS, *tuning.COMMANDS, *experiments.COMMANDS))
cli.add_section("In production", production.COMMANDS)
cli.add_section("The file", upkeep.COMMANDS)


def main() -> None:
    # Most of what a command allocates is modules that live until it ends. Collecting them over
    # and over, and once more on the way out, would take a fifth of a short command's time.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A redirected result is UTF-8, as `import` expects; a terminal shows what it can.
        sys.stdout.reconfigure(
            encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace"
        )
    try:
        cli(prog_name="recsql", windows_expand_args=False)
    finally:
        gc.freeze()
