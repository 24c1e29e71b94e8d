"""Keeps the views and triggers in the file equal to those in `sql/`.

They hold no data, so they need no migration: if any differs, all are recreated.

SQLite has no stored procedures, so triggers share code through views. To call the trigger NAME,
insert its arguments into the empty view `call_NAME`, on which it is an INSTEAD OF trigger. That
view is declared in the trigger's own file.
"""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache

from sqlalchemy import Connection, Table, select

from recsql.resources import SQL
from recsql.store.base.parts import files, pair_variants, varied
from recsql.store.base.schema import state

MARK = "/* recsql */"  # tells ours from the views and triggers that users add

Statements = dict[tuple[str, str], str]
"""CREATE statements, by their type ("view" or "trigger") and name."""

_CREATE = re.compile(r"^CREATE (VIEW|TRIGGER) (\w+)(.*?);\s*(?=^CREATE |\Z)", re.M | re.S)


def are_current(connection: Connection) -> bool:
    return _present(connection) == _wanted(connection)


def create(connection: Connection) -> None:
    """Make the file's views and triggers those of `sql/`."""
    if not are_current(connection):
        drop(connection)
        for statement in _wanted(connection).values():
            connection.exec_driver_sql(statement)


def drop(connection: Connection) -> None:
    # Triggers sort first, as they must: dropping a view also drops the triggers on it.
    for kind, name in sorted(_present(connection)):
        connection.exec_driver_sql(f"DROP {kind} {name}")


def call(connection: Connection, trigger: str, *arguments: object) -> None:
    """Run the trigger of this name, as another trigger would."""
    given = arguments or (None,)  # a view needs at least one column
    places = ", ".join("?" * len(given))
    connection.exec_driver_sql(f"INSERT INTO call_{trigger} VALUES ({places})", given)


def triggers_starting(prefix: str) -> list[str]:
    return [name for kind, name in _triggers() if kind == "trigger" and name.startswith(prefix)]


@contextmanager
def suspended(connection: Connection, *triggers: str) -> Iterator[None]:
    """Switch some triggers off for part of a transaction. Other connections never see them off."""
    run, statements = connection.exec_driver_sql, _triggers()
    for name in triggers:
        run(f"DROP TRIGGER IF EXISTS {name}")
        if ("view", f"call_{name}") in statements:  # its callers need some trigger on that view
            run(
                f"CREATE TRIGGER {name} {MARK} INSTEAD OF INSERT ON call_{name} BEGIN SELECT 0; END"
            )
    yield
    for name in triggers:
        run(f"DROP TRIGGER IF EXISTS {name}")  # that stand-in, or what `create` made in the block
        run(statements["trigger", name])


def suspended_on(connection: Connection, *tables: Table) -> AbstractContextManager[None]:
    """Switch off all of recsql's triggers on these tables."""
    on_table = "SELECT name FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ?"
    names = (
        name for t in tables for name in connection.exec_driver_sql(on_table, (t.name,)).scalars()
    )
    return suspended(connection, *(name for name in names if ("trigger", name) in _triggers()))


def _wanted(connection: Connection) -> Statements:
    stored, cut = connection.execute(select(state.c.pairs_stored, state.c.pairs_cut)).one()
    return _views(pair_variants(stored, cut)) | _triggers()


@cache
def _views(variants: tuple[str, ...]) -> Statements:
    views = files("views") | files("score")
    return {
        ("view", name): f"CREATE VIEW {name} {MARK} AS\n{text}"
        for name, text in varied(views, *variants).items()
    }


@cache
def _triggers() -> Statements:
    """Everything in `sql/triggers/`: the triggers, and the views by which they are called."""
    return {
        (kind.lower(), name): f"CREATE {kind} {name} {MARK}{rest}"
        for file in sorted(SQL.glob("triggers/*/*.sql"), key=lambda file: file.name)
        for kind, name, rest in _CREATE.findall(file.read_text(encoding="utf-8"))
    }


def _present(connection: Connection) -> Statements:
    rows = connection.exec_driver_sql(
        "SELECT type, name, sql FROM sqlite_master WHERE instr(sql, name || ' ' || ?)", (MARK,)
    )
    return {(kind, name): text for kind, name, text in rows}
