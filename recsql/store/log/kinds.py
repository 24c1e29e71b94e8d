"""The kinds of event, such as view or purchase: their spellings and their weights."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import (
    Connection,
    func,
    select,
)
from sqlalchemy.dialects.sqlite import insert

from recsql.resources import sql
from recsql.store.base import keys, parts
from recsql.store.base.schema import (
    event_kinds,
    events,
)

_SET_WEIGHT = insert(event_kinds).on_conflict_do_update(
    event_kinds.primary_key, set_={"weight": insert(event_kinds).excluded.weight}
)


class Kind(NamedTuple):
    usual: str  # its usual spelling: "Add_To_Cart" and "cart" have the same one
    weight: float | None  # None if it has none, which makes it an unfamiliar kind


@dataclass
class EventKinds:
    _connection: Connection

    def look_up(self, names: Iterable[str]) -> dict[str, Kind]:
        """The usual spelling and the weight of each of these names."""
        query = parts.over(
            "SELECT kind, usual_kind, weight FROM weighed_events",
            events="SELECT 0 AS rowid, value AS kind, 1 AS amount FROM json_each(?)",
            weighed_events=sql("views/weighed_events"),
        )
        rows = self._connection.exec_driver_sql(query, (keys.as_json(names),))
        return {name: Kind(usual, weight) for name, usual, weight in rows}

    def weights(self) -> dict[str, float]:
        query = select(event_kinds).order_by(event_kinds.c.weight.desc(), event_kinds.c.kind)
        return dict(self._connection.execute(query).all())

    def unfamiliar(self) -> dict[str, int]:
        """How many events with an item there are of each kind that has no weight."""
        query = select(events.c.kind, func.count()).where(
            events.c.kind != "", events.c.item_id != ""
        )
        counts = dict(self._connection.execute(query.group_by(events.c.kind)).all())
        return {
            name: counts[name] for name, kind in self.look_up(counts).items() if kind.weight is None
        }

    def changed_weights(self, weights: Mapping[str, float]) -> dict[str, float]:
        """The weights that differ from the stored ones, under the names to store them by.

        A familiar kind's weight is set under its usual spelling, and so for all its spellings.
        """
        usual = {name: kind.usual for name, kind in self.look_up(weights).items()}
        stored = {name.lower(): weight for name, weight in self.weights().items()}
        named = {
            name.lower() if name.lower() in stored else usual[name]: weight
            for name, weight in weights.items()
        }
        return {kind: weight for kind, weight in named.items() if stored.get(kind) != weight}

    def set_weights(self, weights: Mapping[str, float]) -> None:
        for kind, weight in self.changed_weights(weights).items():
            self._connection.execute(_SET_WEIGHT, {"kind": kind, "weight": weight})
