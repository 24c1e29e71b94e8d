"""Create every table.

A migration's file name starts with its revision, so that opening a current database need not
import Alembic. Views and triggers are dropped before migrations run and recreated afterwards.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

NOW = sa.text("(round((julianday('now') - 2440587.5) * 86400, 3))")  # Unix seconds


def upgrade() -> None:
    _ratings()
    _models()
    _experiments()


def _required(kind: Any, *names: str, **options: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False, **options) for name in names]


def _clustered(table: str, key: str, *columns: sa.Column[Any], kind: Any = sa.Integer) -> None:
    """A table stored in the order of its key, so that rows read together lie together."""
    op.create_table(
        table, *_required(kind, *key.split(), primary_key=True), *columns, sqlite_with_rowid=False
    )


def _keys(noun: str) -> None:
    # Whole numbers sort by value and before other ids: 2, 10, a. BLOB affinity keeps each type.
    id_order = f"iif({noun}_id GLOB '*[^0-9]*', {noun}_id, CAST({noun}_id AS NUMERIC))"
    # A key is never used again, so a model cannot mistake a newcomer for someone forgotten.
    op.create_table(
        f"{noun}_keys",
        sa.Column(f"{noun}_key", sa.Integer, primary_key=True),
        *_required(sa.Text, f"{noun}_id", unique=True),
        *_required(sa.Integer, "rating_count", server_default=sa.text("0")),
        sa.Column("id_order", sa.BLOB, sa.Computed(id_order)),
        sqlite_autoincrement=True,
    )


def _ratings() -> None:
    _clustered(
        "ratings",
        "user_id item_id",
        *_required(sa.REAL, "rating"),
        sa.Column("rated_at", sa.Integer),
        kind=sa.Text,
    )
    _clustered("items", "item_id", sa.Column("title", sa.Text), kind=sa.Text)
    _clustered("item_tags", "item_id tag", kind=sa.Text)
    _keys("user")
    _keys("item")
    _clustered("keyed_ratings", "user_key item_key", *_required(sa.REAL, "rating"))
    op.create_index("keyed_ratings_by_item", "keyed_ratings", ["item_key"])
    _clustered(
        "pairs",
        "item_key other_key",
        *_required(sa.Integer, "co_raters"),
        *_required(sa.REAL, "sum_sq_diff"),
    )
    op.create_table(
        "state",  # one row
        *_required(sa.Integer, "default_key", "max_pairs", "pairs_stored"),
        *_required(sa.Integer, "changes"),  # ratings ever written or deleted
    )
    op.execute("INSERT INTO state VALUES (1, 100000000, 1, 0)")


def _models() -> None:
    def factors() -> list[sa.Column[Any]]:
        # Sixteen to a row: SQL scores them four times as fast as one to a row.
        return _required(sa.REAL, *(f"f{number}" for number in range(16)))

    op.create_table(
        "models",
        # A blend's members have negative keys, no name, and the blend's key as `served_key`.
        sa.Column("model_key", sa.Integer, primary_key=True),
        *_required(sa.Integer, "served_key"),
        sa.Column("name", sa.Text, unique=True),
        *_required(sa.Text, "shape"),
        *_required(sa.Integer, "predicts_ratings"),
        *_required(sa.Integer, "centered", server_default=sa.text("0")),
        *_required(sa.REAL, "mean", server_default=sa.text("0")),
        *(sa.Column(name, sa.REAL) for name in ("damping", "shrink", "blend_weight")),
        sa.Column("ordinal", sa.Text),  # JSON: the levels, and thresholds for late users
        sa.Column("spec", sa.Text),
        *(sa.Column(name, sa.Integer) for name in ("seed", "trained_on", "changes")),
        *(sa.Column(name, sa.REAL) for name in ("lowest", "highest", "trained_at")),
    )
    op.execute(
        "INSERT INTO models (model_key, served_key, name, spec, shape, predicts_ratings)"
        " VALUES (1, 1, 'distance', 'distance', 'distance', 1)"
    )
    _clustered(
        "model_grades", "model_key step", *_required(sa.REAL, "low", "high", "intercept", "slope")
    )
    _clustered(
        "model_items",
        "model_key item_key",
        *_required(sa.REAL, "bias"),
        sa.Column("support", sa.Integer),
        sa.Column("norm", sa.REAL),  # the length of the item's factor vector
    )
    _clustered(
        "model_users",
        "model_key user_key",
        *_required(sa.REAL, "bias"),
        *_required(sa.Integer, "trained"),  # 0: folded in, and kept current by a trigger
        sa.Column("thresholds", sa.Text),  # JSON
    )
    _clustered(
        "item_weights", "model_key rated_key item_key", *_required(sa.REAL, "weight", "shift")
    )
    _clustered("user_weights", "model_key user_key neighbor_key", *_required(sa.REAL, "weight"))
    _clustered("item_factors", "model_key item_key part", *factors())
    _clustered("user_factors", "model_key user_key part", *factors())
    _clustered("factor_ridges", "model_key part", *factors())
    _clustered("factor_spreads", "model_key part", *factors())


def _experiments() -> None:
    def time(name: str) -> list[Any]:
        is_number = sa.CheckConstraint(
            f"typeof({name}) = 'real'", name=f"{name} must be Unix seconds or left out"
        )
        return [*_required(sa.REAL, name, server_default=NOW), is_number]

    op.create_table(
        "experiments",
        sa.Column("experiment_key", sa.Integer, primary_key=True),
        *_required(sa.Text, "model_a", "model_b"),
        *_required(sa.Integer, "planned_users"),
        *_required(sa.Integer, "coin"),  # the state of the generator that assigns arms
        *time("started_at"),
        sa.Column("stopped_at", sa.REAL),
    )
    _clustered(
        "assignments",
        "user_id",
        *_required(sa.Integer, "experiment_key", primary_key=True),
        *_required(sa.Text, "model"),
        *_required(sa.REAL, "exposed_at"),
        kind=sa.Text,
    )
    op.create_table("exposures", *_required(sa.Text, "user_id"), *time("exposed_at"))
    op.create_table(
        "events", *_required(sa.Text, "user_id"), sa.Column("item_id", sa.Text), *time("acted_at")
    )
    op.create_index("events_by_user", "events", ["user_id", "acted_at"])
