"""Keeps the views and triggers in the file equal to those in `sql/`.

They hold no data, so they need no migration: whichever differ are recreated.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache

from sqlalchemy import Connection, Table, select

from recsql.store.base.parts import files, pair_variants, varied
from recsql.store.base.schema import state

MARK = "/* recsql */"  # tells ours from the views and triggers that users add


def are_current(connection: Connection) -> bool:
    return _present(connection) == _wanted(connection)


def create(connection: Connection) -> None:
    """Make the file's views and triggers those of `sql/`."""
    if not are_current(connection):
        drop(connection)
        for statement in _wanted(connection).values():
            connection.exec_driver_sql(statement)


def drop(connection: Connection) -> None:
    for kind, name in sorted(_present(connection)):  # triggers first: a view takes its own along
        connection.exec_driver_sql(f"DROP {kind} {name}")


@contextmanager
def suspended(connection: Connection, *triggers: str) -> Iterator[None]:
    """Do without some triggers for part of a transaction. Other connections never see it."""
    for name in triggers:
        connection.exec_driver_sql(f"DROP TRIGGER IF EXISTS {name}")
    yield
    wanted = _wanted(connection)
    for name in triggers:
        connection.exec_driver_sql(wanted["trigger", name])


def _wanted(connection: Connection) -> dict[tuple[str, str], str]:
    stored, cut = connection.execute(select(state.c.pairs_stored, state.c.pairs_cut)).one()
    return _statements(pair_variants(stored, cut))


def suspended_on(connection: Connection, *tables: Table) -> AbstractContextManager[None]:
    """Do without all of recsql's triggers on these tables."""
    on_tables = "SELECT name FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ?"
    names = (
        name for t in tables for name in connection.exec_driver_sql(on_tables, (t.name,)).scalars()
    )
    return suspended(connection, *(name for name in names if name in files("triggers")))


@cache
def _statements(variants: tuple[str, ...]) -> dict[tuple[str, str], str]:
    views = files("views") | files("score")
    wanted = {
        ("view", name): f"CREATE VIEW {name} {MARK} AS\n{text}"
        for name, text in varied(views, *variants).items()
    }
    for name, text in files("triggers").items():
        opening = f"CREATE TRIGGER {name}"
        wanted["trigger", name] = f"{opening} {MARK}{text.partition(opening)[2]}"
    return wanted


def _present(connection: Connection) -> dict[tuple[str, str], str]:
    rows = connection.exec_driver_sql(
        "SELECT type, name, sql FROM sqlite_master WHERE instr(sql, name || ' ' || ?)", (MARK,)
    )
    return {(kind, name): text for kind, name, text in rows}
