"""After any run of imports of a changing table, the file equals a fresh import of the last export,
plus what only came live, less what was erased.
"""

import warnings
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from recsql import InputError, NotFoundError, Recommender
from recsql.store.writes import erasing

USERS, ITEMS = ["ann", "bo", "cy", "guest-1"], ["TEA", "JAM", "OAT"]
users, items, places = st.sampled_from(USERS), st.sampled_from(ITEMS), st.integers(0, 20)
amounts = st.sampled_from([1, 2, 3, -1])
STEPS = st.one_of(
    st.tuples(st.just("order"), users, st.lists(st.tuples(items, amounts), min_size=1, max_size=3)),
    st.tuples(st.just("view"), users, items, st.booleans()),
    st.tuples(st.just("edit"), places, amounts),
    st.tuples(st.just("delete"), places),
    st.tuples(st.just("post_line"), places),
    st.tuples(st.just("post_like"), users, items, st.integers(0, 2)),
    st.tuples(st.just("export_recent"), places),
    st.tuples(st.just("export_all")),
    st.tuples(st.just("merge"), st.just("user_id"), users, users),
    st.tuples(st.just("merge"), st.just("item_id"), items, items),
    st.tuples(st.just("forget"), st.just("user_id"), users),
    st.tuples(st.just("forget"), st.just("item_id"), items),
    st.tuples(st.just("prune"), places),
)


class Shop:
    """Does each step to a recommender, and keeps in plain lists what the log should hold."""

    def __init__(self, recommender):
        self.recommender, self.now = recommender, 1_700_000_000
        self.table, self.live = [], []
        self.merged, self.erased, self.pruned = {}, {}, 0
        self.may_delete = True  # not while a row may have come only by an import with no name

    def row(self, user, item, kind=None, amount=1, basket=None, event_id=None):
        ids = {"user_id": user, "item_id": item, "acted_at": self.now}
        return ids | {"kind": kind, "amount": amount, "basket_id": basket, "event_id": event_id}

    def order(self, user, lines):
        self.table += [self.row(user, item, None, amount, f"o{self.now}") for item, amount in lines]

    def view(self, user, item, has_id):
        self.table += [
            self.row(user, item, "view", event_id=f"v{self.now}" if has_id else None)
        ] * 2
        if has_id:
            self.table.pop()

    def edit(self, place, amount):
        if place < len(self.table) and self.may_delete:
            self.table[place] = self.table[place] | {"amount": amount}

    def delete(self, place):
        if self.may_delete:
            del self.table[place : place + 1]

    def post_line(self, place):
        for row in self.table[place : place + 1]:
            if row["basket_id"] and not self.is_erased(row):
                self.recommender.write_events([row | {"kind": "purchase"}])
                self.live.append(self.renamed(row))

    def post_like(self, user, item, number):
        row = self.row(user, item, "like", event_id=f"like{number}")
        self.recommender.write_events([row])
        self.live = [each for each in self.live if each["event_id"] != row["event_id"]]
        self.live.append(self.renamed(row))

    def export_recent(self, seconds):
        if rows := [row for row in self.table if row["acted_at"] >= self.now - seconds]:
            self.exported(rows)
            self.may_delete = False

    def export_all(self):
        self.table += [] if self.table else [self.row("ann", "TEA", basket=f"o{self.now}")]
        self.exported(self.table, sync="shop", force=True)
        self.may_delete = True

    def exported(self, rows, **options):
        self.recommender.import_ratings(rows, **options)
        lines = {self.line(row) for row in self.imported(rows) if row["basket_id"]}
        self.live = [row for row in self.live if self.line(row) not in lines]

    def merge(self, column, old, new):
        merge = (
            self.recommender.merge_users if column == "user_id" else self.recommender.merge_items
        )
        with suppress(InputError, NotFoundError):
            merge(old, new)
            new = self.merged.get(new, new)
            if self.merged.get(old, old) != new:
                self.merged = {a: new if b == old else b for a, b in self.merged.items()} | {
                    old: new
                }
                self.live = [*map(self.renamed, self.live)]

    def forget(self, column, id_):
        with suppress(NotFoundError):
            self.recommender.forget(**{column.removesuffix("_id"): id_})
            id_ = self.merged.get(id_, id_)
            for name in [id_, *(old for old, new in self.merged.items() if new == id_)]:
                self.erased[name] = self.now
                self.merged.pop(name, None)
            self.live = [row for row in self.live if row[column] != id_]

    def prune(self, seconds):
        self.pruned = max(self.pruned, self.now - seconds)
        self.recommender.prune(self.pruned)
        self.live = [row for row in self.live if row["acted_at"] >= self.pruned]

    def is_erased(self, row):
        until = max(self.erased.get(row[column], 0) for column in ("user_id", "item_id"))
        return row["acted_at"] < max(until, self.pruned)

    def renamed(self, row):
        return row | {
            name: self.merged.get(row[name], row[name]) for name in ("user_id", "item_id")
        }

    def imported(self, rows):
        return [self.renamed(row) for row in rows if not self.is_erased(row)]

    @staticmethod
    def line(row):
        return row["basket_id"], row["item_id"], row["amount"] < 0


def essentials(rows):
    names = ("user_id", "item_id", "acted_at", "amount", "basket_id")
    return Counter(tuple(row[name] for name in names) for row in rows)


@settings(max_examples=25)
@given(st.lists(STEPS, min_size=12, max_size=30))
def test_the_file_equals_the_last_export_plus_what_came_live_less_what_was_erased(steps):
    with TemporaryDirectory() as folder, Recommender(Path(folder, "x.db")) as recommender:
        shop = Shop(recommender)
        clock = SimpleNamespace(time=lambda: shop.now)
        with patch.object(erasing, "time", clock), warnings.catch_warnings():
            warnings.simplefilter("error")
            for name, *arguments in [("export_all",), *steps, ("export_all",)]:
                shop.now += 1
                getattr(shop, name)(*arguments)
        expected = shop.imported(shop.table) + shop.live
        found = [event._asdict() for event in recommender.export_events()]
        assert essentials(found) == essentials(expected)

        totals = Counter()
        for row in expected:
            weight = {"view": 1 / 5, "like": 3 / 5}.get(row["kind"], 1)
            totals[row["user_id"], row["item_id"]] += weight * row["amount"]
        stored = {row[:2]: round(row.rating, 9) for row in recommender.export()}
        assert stored == {pair: round(total, 9) for pair, total in totals.items() if total > 1e-9}
        assert recommender.check() == []
