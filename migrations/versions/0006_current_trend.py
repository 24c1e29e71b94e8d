"""Add the counts that keep each item's recent activity current. They are filled after upgrading."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    def counts(*names: str) -> list[sa.Column[int]]:
        return [sa.Column(name, sa.Integer, nullable=False, server_default="0") for name in names]

    def day() -> sa.Column[int]:
        return sa.Column("day", sa.Integer, primary_key=True)

    def item() -> sa.Column[str]:
        return sa.Column("item_id", sa.Text, primary_key=True)

    op.create_table("active_days", day(), *counts("actions", "people"))
    op.create_table("day_weights", day(), *counts("weight"))
    op.create_table("item_days", day(), item(), *counts("people"), sqlite_with_rowid=False)
    op.create_table("recent_items", item(), *counts("recent"), sqlite_with_rowid=False)
    op.create_table(
        "trend_state",  # one row
        *counts("recent", "events", "last_event", "horizon_day", "days_changed"),
        sa.Column("first_item_day", sa.Integer),
    )
    op.execute("INSERT INTO trend_state DEFAULT VALUES")
    op.create_table(
        "changing_events",
        sa.Column("event", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text) for name in ("user_id", "guest_basket", "item_id")),
        *(sa.Column(name, sa.Integer) for name in ("day", "positive")),
    )
    op.create_index(
        "events_by_guest",
        "events",
        [sa.text("coalesce(basket_id, '')"), "acted_at", "item_id"],
        sqlite_where=sa.text("user_id IS NULL"),
    )
