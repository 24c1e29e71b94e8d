"""How the item pairs are stored now (whole, cut or not at all), and within what limits."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from recsql.store.base import definitions
from recsql.store.base.schema import (
    state,
    totals,
)
from recsql.store.ratings import derived

PAIR_TRIGGERS = ("add_to_pairs", "add_to_cut_pairs", "subtract_from_pairs")
ALL_CHANGES = state.c.changes + state.c.log_changes


class PairState(NamedTuple):
    """The columns of `state` that concern the stored item pairs."""

    max_pairs: int
    neighbors: int
    pairs_stored: bool
    pairs_cut: bool
    pairs_chosen: int | None
    choice_token: int | None
    all_changes: int  # what `pairs_chosen` would be if they were chosen now


def all_fit(connection: Connection, max_pairs: int) -> bool:
    """Whether the table may be whole. A small catalogue settles that without reading the users."""
    items = connection.execute(select(totals.c["items"])).scalar_one()
    return items**2 // 2 <= max_pairs or derived.size(connection).fits(max_pairs)


def read(connection: Connection) -> PairState:
    columns = state.c[PairState._fields[:-1]]
    return PairState._make(connection.execute(select(*columns, ALL_CHANGES)).one())


def start_cutting(connection: Connection) -> None:
    """Mark a whole table as cut. Its rows stay until the strongest pairs are next chosen."""
    whole = state.update().filter_by(pairs_stored=True, pairs_cut=False)
    if connection.execute(whole.values(pairs_cut=True, pairs_chosen=None)).rowcount:
        definitions.create(connection)
