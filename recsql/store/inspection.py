"""Reads the file for `status`, `check` and `sql`, without changing it."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from mmap import ACCESS_READ, mmap
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from recsql.core import deadline
from recsql.errors import InputError
from recsql.messages.remedies import call
from recsql.resources import sql
from recsql.rows import Status
from recsql.store.base import failures, quick
from recsql.store.log.events import EventTable
from recsql.store.log.kinds import EventKinds
from recsql.store.models.choices import Choices
from recsql.store.models.model_table import Models

# Pragmas whose argument is a name to look up, and not a value to set.
READING_PRAGMAS = ("table_", "index_", "foreign_key_list", "integrity_check", "quick_check")
# One VM step on a huge value could outlast any deadline, and a row of many could fill the memory.
_UNDER_A_DEADLINE = {sqlite3.SQLITE_LIMIT_LENGTH: 100_000, sqlite3.SQLITE_LIMIT_COLUMN: 200}


@dataclass
class Inspection:
    _connection: Connection

    def status(self, path: Path) -> Status:
        found = self._connection.exec_driver_sql(sql("queries/status")).one()._asdict()
        models, log = Models(self._connection), EventTable(self._connection)
        return Status(
            path=str(path),
            model=models.find(None).name,
            automatic=models.are_automatic(),
            predictor=models.find(None, job="rating").name,
            cart_model=models.find(None, job="cart").name,
            next_model=models.find(None, job="next").name,
            again_model=Choices(self._connection).chosen().get("again"),
            unfamiliar=", ".join(EventKinds(self._connection).unfamiliar()) or None,
            totalled=log.are_totalled(),
            **found,
        )

    def damage(self) -> str | None:
        """The first fault that SQLite finds in the file's pages and indexes."""
        found = self._connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one()
        return None if found == "ok" else str(found.splitlines()[-1])

    def holds_bytes(self, texts: Sequence[str]) -> bool:
        """Whether any of these texts is anywhere in the file's pages, the unused parts included.

        It searches a copy: to close the file itself would drop this process's locks on it.
        """
        if not texts:
            return False
        with TemporaryDirectory(prefix="recsql-") as folder:
            with closing(sqlite3.connect(copy := Path(folder, "copy.db"))) as target:
                target.execute("PRAGMA synchronous = OFF")
                quick.driver(self._connection).backup(target)
            with copy.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as pages:
                return any(pages.find(text.encode()) >= 0 for text in texts)

    @contextmanager
    def query(
        self, statement: str, parameters: tuple[object, ...]
    ) -> Iterator[tuple[list[str], Iterator[tuple[Any, ...]]]]:
        """Run a statement of the user's, which can change neither this file nor any other."""
        run, driver = (
            self._connection.exec_driver_sql,
            self._connection.connection.driver_connection,
        )
        assert driver is not None
        run("PRAGMA query_only = ON")
        driver.set_authorizer(_authorize)
        usual = {limit: driver.getlimit(limit) for limit in _UNDER_A_DEADLINE}
        if deadline.is_set():
            _confine(driver, _UNDER_A_DEADLINE, steps=1000)
        try:
            with run(statement, parameters) as result:
                yield (
                    ([*result.keys()], map(tuple, result))
                    if result.returns_rows
                    else ([], iter(()))
                )
        except DBAPIError as error:
            code = getattr(error.orig, "sqlite_errorcode", None)
            if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_AUTH):
                raise InputError(
                    f"{call('sql')} only reads. To write, use {call('rate')} or any SQLite client."
                ) from error
            if code in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_TOOBIG, None):
                raise InputError(
                    f"SQL error: {str(error.orig).rstrip('.')}. Check the query."
                ) from error
            raise
        finally:
            if not self._connection.invalidated:  # as it is after Ctrl-C between two rows
                driver.set_authorizer(None)
                _confine(driver, usual)
                run("PRAGMA query_only = OFF")


def _confine(driver: sqlite3.Connection, limits: dict[int, int], **watching: int) -> None:
    for limit, value in limits.items():
        driver.setlimit(limit, value)
    failures.watch_over(driver, **watching)


def _authorize(action: int, name: str | None, value: str | None, *_: str | None) -> int:
    """Deny what `query_only` lets through: other files, settings, and ending the transaction."""
    if action == sqlite3.SQLITE_PRAGMA:
        allowed = value is None or (name or "").lower().startswith(READING_PRAGMAS)
    else:
        allowed = action not in (sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_TRANSACTION)
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY
