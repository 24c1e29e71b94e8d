"""Keeps ANALYZE's statistics off recsql's tables.

recsql's queries fix their own join order, so statistics can only mislead: those of a file that was
tiny make SQLite scan whole tables once it has grown, at up to a thousand times the work.
"""

from sqlalchemy import Connection, column, select, table

from recsql.store.base import definitions, schema

_CATALOGUE = table("sqlite_master", column("name"))
_STATISTICS = table("sqlite_stat1", column("tbl"))
_OURS = _STATISTICS.c.tbl.in_(schema.metadata.tables)


def are_present(connection: Connection) -> bool:
    analyzed = connection.scalar(select(_CATALOGUE).filter_by(name=_STATISTICS.name))
    return bool(analyzed and connection.scalar(select(_STATISTICS).where(_OURS)))


def delete(connection: Connection) -> None:
    connection.execute(_STATISTICS.delete().where(_OURS))
    # Other connections read statistics again only when the schema changes.
    definitions.drop(connection)
    definitions.create(connection)
