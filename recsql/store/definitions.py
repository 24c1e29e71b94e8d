"""Keeps the views and triggers in the file equal to those in `sql/`, and composes queries of them.

Views and triggers hold no data, so they need no migration: whichever differ are recreated.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from sqlalchemy import Connection

from recsql.resources import SQL, sql

MARK = "/* recsql */"  # tells ours from the views and triggers that users add


def pairs_are_stored(connection: Connection) -> bool:
    return bool(connection.exec_driver_sql("SELECT pairs_stored FROM state").scalar())


def are_current(connection: Connection) -> bool:
    return _present(connection) == _wanted(pairs_are_stored(connection))


def create(connection: Connection) -> None:
    """Make the file's views and triggers those of `sql/`."""
    if not are_current(connection):
        drop(connection)
        for statement in _wanted(pairs_are_stored(connection)).values():
            connection.exec_driver_sql(statement)


def drop(connection: Connection) -> None:
    for kind, name in sorted(_present(connection)):  # triggers first: a view takes its own along
        connection.exec_driver_sql(f"DROP {kind} {name}")


@contextmanager
def suspended(connection: Connection, *triggers: str) -> Iterator[None]:
    """Do without some triggers for part of a transaction. Other connections never see it."""
    for name in triggers:
        connection.exec_driver_sql(f"DROP TRIGGER {name}")
    yield
    wanted = _wanted(pairs_are_stored(connection))
    for name in triggers:
        connection.exec_driver_sql(wanted["trigger", name])


@cache
def compose(query: str, *, pairs_stored: bool, blend: bool, visitor: bool = False) -> str:
    """A query over the views of `sql/score/`, for the user and model that its parameters name.

    The stored views serve each user their own model. Here the same files become common table
    expressions, so that those of `sql/request/` and `sql/visitor/` can take the place of some.
    """
    parts = _files("score") | _files("request")
    parts |= {} if pairs_stored else _files("unstored")
    parts |= _files("visitor") if visitor else {}
    # SQLite pushes no filter into an expression that is used twice, as `scores` uses its members.
    parts["scores"] = f"SELECT * FROM {'blend_scores' if blend else 'shape_scores'}"
    body = _bare(sql(f"queries/{query}"))
    used: dict[str, str] = {}
    unread = [body]
    while unread:
        for name in re.findall(r"(?:FROM|JOIN) (\w+)", unread.pop()):
            if name in parts and name not in used:
                used[name] = _bare(parts[name])
                unread.append(used[name])
    once = _files("visitor")
    expressions = ",\n".join(
        f"{name} AS {'' if name in once else 'NOT '}MATERIALIZED ({text})"
        for name, text in used.items()
    )
    joint = "," if body.startswith("WITH") else ""
    return f"WITH {expressions}{joint}\n{body.removeprefix('WITH')}"


def _bare(statement: str) -> str:
    return re.sub(r"(?m)^\s*--.*\n", "", statement).strip()


@cache
def _files(folder: str) -> dict[str, str]:
    return {file.stem: sql(f"{folder}/{file.stem}") for file in (SQL / folder).glob("*.sql")}


@cache
def _wanted(pairs_stored: bool) -> dict[tuple[str, str], str]:
    views = _files("views") | _files("score") | ({} if pairs_stored else _files("unstored"))
    wanted = {
        ("view", name): f"CREATE VIEW {name} {MARK} AS\n{text}" for name, text in views.items()
    }
    for name, text in _files("triggers").items():
        opening = f"CREATE TRIGGER {name}"
        wanted["trigger", name] = f"{opening} {MARK}{text.partition(opening)[2]}"
    return wanted


def _present(connection: Connection) -> dict[tuple[str, str], str]:
    rows = connection.exec_driver_sql(
        "SELECT type, name, sql FROM sqlite_master WHERE instr(sql, name || ' ' || ?)", (MARK,)
    )
    return {(kind, name): text for kind, name, text in rows}
