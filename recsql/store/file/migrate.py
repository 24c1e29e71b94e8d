"""Checks that a file is recsql's, finds its format's version, and runs the missing migrations."""

import threading
from functools import cache
from pathlib import Path

from sqlalchemy import Connection

from recsql.errors import InputError
from recsql.messages.remedies import call, option
from recsql.resources import MIGRATIONS
from recsql.store.base import definitions
from recsql.store.log import trend
from recsql.store.ratings import derived

_ALEMBIC = threading.Lock()  # it keeps the running migration in module globals


@cache
def _revisions() -> list[str]:
    return sorted(file.name.partition("_")[0] for file in MIGRATIONS.glob("versions/*.py"))


def head() -> str:
    return _revisions()[-1]


def revision(connection: Connection, path: Path) -> str | None:
    """The version of a recsql file, or None for an empty one. Any other file is refused."""
    names = connection.exec_driver_sql("SELECT name FROM sqlite_master").scalars().all()
    if not names:
        return None
    if "recsql_version" not in names:
        raise InputError(
            f"{path} is a SQLite file, but not recsql's; it was left untouched. Name another "
            f"with {option('path')}, or read ratings from it with "
            f"{call('import_ratings', str(path), query=...)}."
        )
    found = connection.exec_driver_sql("SELECT version_num FROM recsql_version").scalar()
    if found not in _revisions():
        raise InputError(
            f"{path} was written by a newer recsql; it was left untouched. Upgrade recsql."
        )
    return str(found)


def upgrade(connection: Connection) -> None:
    """Run the missing migrations inside the caller's transaction."""
    from alembic.command import upgrade
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with _ALEMBIC:
        upgrade(config, "head")
    definitions.create(connection)
    derived.count_magnitudes(connection)
    trend.recount(connection)
