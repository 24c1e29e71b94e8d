"""Add event ids and sources, erasures, merges, and the items that users have turned down."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    _event_identity()
    _erasures_and_merges()
    _order_line_weights()
    _turned_down()
    _outliers()
    op.drop_table("stale_pairs")
    op.create_table("stale_totals", sa.Column("user_id", sa.Text), sa.Column("item_id", sa.Text))
    _keyed("job_models", _required("model_key", sa.Integer), job=sa.Text)
    _keyed("tag_origins", item_id=sa.Text, heading=sa.Text, tag=sa.Text)


def _keyed(table: str, *columns: sa.Column[object], **key: type) -> None:
    keys = (sa.Column[object](name, kind, primary_key=True) for name, kind in key.items())
    op.create_table(table, *keys, *columns, sqlite_with_rowid=False)


def _required(name: str, kind: type, **options: str) -> sa.Column[object]:
    return sa.Column(name, kind, nullable=False, server_default=options.get("default"))


def _event_identity() -> None:
    for name in ("event_id", "sources"):
        op.add_column("events", sa.Column(name, sa.Text))
    has_id = sa.text("event_id IS NOT NULL")
    op.create_index("events_by_id", "events", ["event_id"], unique=True, sqlite_where=has_id)
    _keyed("pending_totals", user_id=sa.Text, item_id=sa.Text)
    _keyed(
        "synced_ratings",
        _required("rating", sa.REAL),
        source=sa.Text,
        user_key=sa.Integer,
        item_key=sa.Integer,
    )


def _erasures_and_merges() -> None:
    for name in ("salt", "identity_changes"):
        op.add_column("state", _required(name, sa.Integer, default="0"))
    op.add_column("state", sa.Column("pruned_before", sa.REAL))
    op.add_column("models", _required("revision", sa.Integer, default="0"))
    op.execute("UPDATE state SET salt = random() & 0x3FFFFFFFFFFFFFFF")
    _keyed(
        "erasures",
        _required("until", sa.REAL),
        user_hash=sa.BLOB,
        item_hash=sa.BLOB,
        request_hash=sa.BLOB,
    )
    _keyed("blocked", _required("request_hash", sa.BLOB), fingerprint=sa.Integer)
    op.create_table("fingerprints", sa.Column("fingerprint", sa.Integer))
    for table in ("merged_users", "merged_items"):
        _keyed(table, _required("new_id", sa.Text), old_id=sa.Text)
        op.create_index(f"{table}_by_new_id", table, ["new_id"])


def _order_line_weights() -> None:
    """A file of order lines counts in purchases, unless that would change its stored totals."""
    op.add_column("state", sa.Column("in_purchases", sa.Integer))
    op.execute(
        """
        UPDATE state
        SET in_purchases = NOT EXISTS (SELECT 1 FROM events WHERE kind <> '' AND item_id <> '')
        WHERE EXISTS (SELECT 1 FROM events WHERE coalesce(kind, '') = '' AND basket_id <> '')
        """
    )


def _outliers() -> None:
    sums = (_required(name, sa.REAL) for name in ("rating_sum", "square_sum"))
    _keyed("magnitudes", _required("ratings", sa.Integer), *sums, digits=sa.Integer)
    has_many = sa.text("rating_count > 200")
    op.create_index("users_with_many", "user_keys", ["rating_count"], sqlite_where=has_many)


def _turned_down() -> None:
    """The file opens with the lists that it had. Its next import, refresh or rebuild works through
    the pending totals, which fills `turned_down` and mends any total in which a return with a
    negative amount was counted as a purchase.
    """
    _keyed("turned_down", user_id=sa.Text, item_id=sa.Text)
    op.execute("INSERT OR IGNORE INTO event_kinds VALUES ('seen', 0)")
    op.execute("INSERT OR IGNORE INTO kind_spellings VALUES ('seen', 'seen')")
    op.execute(
        """
        INSERT OR IGNORE INTO pending_totals
        SELECT DISTINCT user_id, item_id FROM events
        WHERE amount < 0 OR kind IN (
            SELECT kind FROM (SELECT DISTINCT kind FROM events) AS used
            WHERE EXISTS (
                SELECT 1 FROM event_kinds LEFT JOIN kind_spellings USING (kind)
                WHERE weight <= 0 AND (event_kinds.kind = used.kind OR spelling
                    = lower(replace(replace(replace(used.kind, ' ', ''), '_', ''), '-', '')))
            )
        )
        """
    )
