"""Add `affinity`, the totals and times that it reads, and the automatic choice of model.

Tables are only added to or made anew. Any other ALTER fails where a user's own view reads one of
ours, since those are away during a migration.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _times()
    _totals()
    _item_keys()
    _models()
    _state()


def _times() -> None:
    for table, time in (
        ("ratings", "rated_at"),
        ("events", "acted_at"),
        ("exposures", "exposed_at"),
        ("assignments", "exposed_at"),
    ):
        for _ in ("milliseconds", "microseconds", "nanoseconds"):
            op.execute(
                f"UPDATE {table} SET {time} = {time} / 1000.0"
                f" WHERE typeof({time}) IN ('integer', 'real') AND abs({time}) >= 1e11"
            )
    op.add_column("keyed_ratings", sa.Column("rated_at", sa.Integer))
    op.execute(
        """
        UPDATE keyed_ratings SET rated_at = (
            SELECT iif(typeof(rated_at) = 'text', strftime('%s', rated_at) + 0, rated_at)
            FROM user_keys CROSS JOIN item_keys CROSS JOIN ratings USING (user_id, item_id)
            WHERE user_key = keyed_ratings.user_key AND item_key = keyed_ratings.item_key
        )
        """
    )


def _totals() -> None:
    op.add_column(
        "item_keys", sa.Column("rating_sum", sa.REAL, nullable=False, server_default=sa.text("0"))
    )
    op.execute(
        "UPDATE item_keys SET rating_sum ="
        " (SELECT total(rating) FROM keyed_ratings WHERE item_key = item_keys.item_key)"
    )
    op.create_table(
        "totals",  # one row
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("users", "items", "ratings")),
        *(sa.Column(name, sa.REAL, nullable=False) for name in ("rating_sum", "square_sum")),
        *(sa.Column(name, sa.REAL) for name in ("lowest", "highest")),
    )
    op.execute(
        "INSERT INTO totals SELECT count(DISTINCT user_key), count(DISTINCT item_key), count(*),"
        " total(rating), total(rating * rating), min(rating), max(rating) FROM keyed_ratings"
    )


def _item_keys() -> None:
    """An item with only a title or tags has a key too."""
    op.execute(
        "INSERT OR IGNORE INTO item_keys (item_id)"
        " SELECT item_id FROM (SELECT item_id FROM items UNION SELECT item_id FROM item_tags)"
        " WHERE typeof(item_id) = 'text'"
    )
    op.create_index("item_keys_in_any_case", "item_keys", [sa.text("item_id COLLATE NOCASE")])


def _models() -> None:
    connection = op.get_bind()
    taken = set(connection.exec_driver_sql("SELECT name FROM models").scalars())
    for reserved in taken & {"affinity", "auto"}:
        name = f"my-{reserved}"
        while name in taken:
            name = f"my-{name}"
        for table, column in (
            ("models", "name"),
            ("experiments", "model_a"),
            ("experiments", "model_b"),
            ("assignments", "model"),
        ):
            rename = f"UPDATE {table} SET {column} = ? WHERE {column} = ?"
            connection.exec_driver_sql(rename, (name, reserved))
    op.execute(
        "INSERT INTO models (model_key, served_key, name, spec, shape, predicts_ratings)"
        " SELECT max(model_key) + 1, max(model_key) + 1, 'affinity', 'affinity', 'affinity', 1"
        " FROM models"
    )


def _state() -> None:
    """`distance` was every file's default from the start, so it is not taken for a choice."""
    kept = "SELECT nullif(default_key, 1), max_pairs, pairs_stored, changes FROM state"
    chosen, *rest = op.get_bind().exec_driver_sql(kept).one()
    op.drop_table("state")
    op.create_table(
        "state",  # one row
        sa.Column("chosen_key", sa.Integer),
        sa.Column("predictor_key", sa.Integer),
        *(
            sa.Column(name, sa.Integer, nullable=False)
            for name in ("max_pairs", "pairs_stored", "changes", "title_changes")
        ),
    )
    op.get_bind().exec_driver_sql(
        "INSERT INTO state VALUES (?, ?, ?, ?, ?, 0)", (chosen, chosen, *rest)
    )
