"""The tables in which triggers count recent activity. Days are numbered from 1970, in UTC."""

from __future__ import annotations

from sqlalchemy import Column, Integer, Table, Text

from recsql.store.base.schema import metadata

active_days = Table(
    "active_days",
    metadata,
    Column("day", Integer, primary_key=True),
    Column("actions", Integer),  # events of any worth, and star ratings
    Column("people", Integer),  # who showed interest in any item
)
day_weights = Table(  # a copy of the view `true_day_weights`
    "day_weights",
    metadata,
    Column("day", Integer, primary_key=True),
    Column("weight", Integer),
)
item_days = Table(  # only from `trend_state.first_item_day` on
    "item_days",
    metadata,
    Column("day", Integer, primary_key=True),
    Column("item_id", Text, primary_key=True),
    Column("people", Integer),
)
recent_items = Table(
    "recent_items",
    metadata,
    Column("item_id", Text, primary_key=True),
    Column("recent", Integer),  # the sum over days of people * weight
)
trend_state = Table(  # one row
    "trend_state",
    metadata,
    Column("recent", Integer),  # the sum of `recent_items.recent`
    Column("events", Integer),  # the number of events, with a time or not
    Column("last_event", Integer),  # the highest rowid that has been counted
    Column("horizon_day", Integer),  # the view `horizon`, as of the last write
    Column("days_changed", Integer),  # set during a write that may change `day_weights`
    Column("first_item_day", Integer),  # NULL while there is no activity
)
changing_events = Table(  # scratch: the counted version of each event that is being changed
    "changing_events",
    metadata,
    Column("event", Integer, primary_key=True),
    *(Column(name, Text) for name in ("user_id", "guest_basket", "item_id")),
    *(Column(name, Integer) for name in ("day", "positive")),
)
