"""Add what tells a stale model, the leaderboard of `tune`, and packed ratings and weights."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for table, name in ("state", "log_changes"), ("models", "other_changes"), ("models", "leads"):
        op.add_column(table, sa.Column(name, sa.Integer, nullable=False, server_default="0"))
    op.execute("UPDATE models SET other_changes = (SELECT catalogue_changes FROM state)")
    op.execute("UPDATE models SET leads = shape = 'sequences' OR spec GLOB 'together*'")
    op.create_table(
        "tuning_trials",
        sa.Column("rank", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("spec", "metric", "split")),
        *(sa.Column(name, sa.REAL) for name in ("value", "standard_error")),
        *(sa.Column(name, sa.REAL, nullable=False) for name in ("seconds", "tuned_at")),
        sa.Column("error", sa.Text),
        sa.Column("baseline", sa.Integer, nullable=False),
    )
    for table, keys in ("packed_ratings", "user_key"), ("packed_weights", "model_key rated_key"):
        op.create_table(
            table,
            *(sa.Column(key, sa.Integer, primary_key=True) for key in keys.split()),
            sa.Column("pack", sa.BLOB, nullable=False),
        )
    op.create_table(
        "folding",
        *(sa.Column(f"{of}_key", sa.Integer, primary_key=True) for of in ("model", "user", "item")),
        sa.Column("x", sa.REAL),
        sqlite_with_rowid=False,
    )
