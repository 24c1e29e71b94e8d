"""The user-item pairs whose events have changed, and whose totals are yet to be written."""

from typing import Any

from sqlalchemy import Column, Connection, Select, Table, Text

from recsql.store.base.schema import metadata

stale_totals = Table("stale_totals", metadata, Column("user_id", Text), Column("item_id", Text))


def mark_stale(connection: Connection, user_items: Select[Any]) -> None:
    """Add the rows of a query of `user_id, item_id`."""
    connection.execute(stale_totals.insert().from_select([*stale_totals.c], user_items.distinct()))
