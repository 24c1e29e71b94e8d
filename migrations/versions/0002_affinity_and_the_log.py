"""Add `affinity` and the automatic choice of model, the log, time in models, and hidden items.

Tables are only added to or made anew. Any other ALTER fails where a user's own view reads one of
ours, since those are away during a migration.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

# Each familiar kind of event, with its weight and its other spellings.
KINDS = {
    "view": (1, "views viewed pageview pv viewitem viewproduct productview productviewed detail"),
    "click": (1, "clicks clicked tap selectitem productclick productclicked"),
    "play": (1, "plays played listen listened watch watched stream streamed read"),
    "like": (3, "likes liked love up upvote thumbsup fav favorite favourite favorited"),
    "wishlist": (3, "wish wishlisted addtowishlist productaddedtowishlist save saved bookmark"),
    "cart": (3, "addtocart addedtocart addcart cartadd basket addtobasket addtobag productadded"),
    "purchase": (
        5,
        "purchases purchased buy bought order ordered ordercompleted sale sold transaction",
    ),
    "skip": (-1, "skipped dismiss dismissed"),
    "dislike": (
        -3,
        "disliked unlike unliked down downvote thumbsdown negative unfavorite unfavourite",
    ),
    "unwishlist": (-3, "removefromwishlist productremovedfromwishlist unsave"),
    "uncart": (-3, "removefromcart removedfromcart cartremove removefrombasket productremoved"),
    "return": (-5, "returned refund refunded orderrefunded cancel canceled cancelled"),
}


def upgrade() -> None:
    _times()
    _totals()
    _item_keys()
    _models()
    _state()
    _events()
    _totalling()
    _shop()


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
    """An item with only a title, tags or events has a key too."""
    op.execute(
        "INSERT OR IGNORE INTO item_keys (item_id)"
        " SELECT item_id FROM (SELECT item_id FROM items UNION SELECT item_id FROM item_tags"
        " UNION SELECT item_id FROM events) WHERE typeof(item_id) = 'text'"
    )
    # With the rating in it, an item's sum is one range scan.
    op.drop_index("keyed_ratings_by_item")
    op.create_index("keyed_ratings_by_item", "keyed_ratings", ["item_key", "user_key", "rating"])
    op.create_index("item_keys_in_any_case", "item_keys", [sa.text("item_id COLLATE NOCASE")])


def _models() -> None:
    connection = op.get_bind()
    taken = set(connection.exec_driver_sql("SELECT name FROM models").scalars())
    for reserved in taken & {"affinity", "trending", "auto"}:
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
    for name, predicts in ("affinity", 1), ("trending", 0):
        connection.exec_driver_sql(
            "INSERT INTO models (model_key, served_key, name, spec, shape, predicts_ratings)"
            " SELECT max(model_key) + 1, max(model_key) + 1, ?, ?, ?, ? FROM models",
            (name, name, name, predicts),
        )
    repeats = sa.Column("repeats", sa.Integer, nullable=False, server_default=sa.text("0"))
    op.add_column("models", repeats)
    op.add_column("models", sa.Column("default_weight", sa.REAL))
    op.add_column("model_items", sa.Column("lift", sa.REAL))
    op.create_table(
        "model_steps",
        sa.Column("model_key", sa.Integer, primary_key=True),
        sa.Column("low", sa.REAL, primary_key=True),
        *(sa.Column(name, sa.REAL, nullable=False) for name in ("high", "weight")),
        sqlite_with_rowid=False,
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
            for name in ("max_pairs", "pairs_stored", "changes")
        ),
        *(
            sa.Column(name, sa.Integer, nullable=False)
            for name in ("catalogue_changes", "hidden_changes", "totalled", "totalling")
        ),
    )
    op.get_bind().exec_driver_sql(
        "INSERT INTO state VALUES (?, ?, ?, ?, ?, 0, 0, 0, 0)", (chosen, chosen, *rest)
    )


def _events() -> None:
    """A guest has no user, and a log need have no times. Users' own indexes and triggers stay."""
    own = (
        "SELECT sql FROM sqlite_master WHERE tbl_name = 'events' AND type <> 'table'"
        " AND name <> 'events_by_user'"
    )
    additions = op.get_bind().exec_driver_sql(own).scalars().all()
    op.execute("CREATE TEMP TABLE old_events AS SELECT * FROM events ORDER BY rowid")
    op.drop_table("events")
    now = sa.text("(round((julianday('now') - 2440587.5) * 86400, 3))")
    op.create_table(
        "events",
        sa.Column("user_id", sa.Text),
        sa.Column("item_id", sa.Text),
        sa.Column("acted_at", sa.REAL, server_default=now),
        sa.Column("kind", sa.Text),
        sa.Column("amount", sa.REAL, server_default=sa.text("1")),
        sa.Column("basket_id", sa.Text),
    )
    columns = "user_id, item_id, acted_at"
    op.execute(f"INSERT INTO events ({columns}) SELECT {columns} FROM old_events")
    op.execute("DROP TABLE old_events")
    op.create_index("events_by_pair", "events", ["user_id", "item_id", "acted_at"])
    op.create_index("events_by_time", "events", ["acted_at"])
    for statement in additions:
        op.get_bind().exec_driver_sql(statement)
    op.add_column("experiments", sa.Column("goal", sa.Text))


def _totalling() -> None:
    def key(name: str, kind: sa.Text | type[sa.Text] = sa.Text) -> sa.Column[str]:
        return sa.Column(name, kind, primary_key=True)

    kinds = op.create_table(
        "event_kinds",
        key("kind", sa.Text(collation="NOCASE")),
        sa.Column("weight", sa.REAL, nullable=False),
        sqlite_with_rowid=False,
    )
    op.bulk_insert(kinds, [{"kind": kind, "weight": weight} for kind, (weight, _) in KINDS.items()])
    spellings = op.create_table(
        "kind_spellings",
        key("spelling"),
        sa.Column("kind", sa.Text, nullable=False),
        sqlite_with_rowid=False,
    )
    op.bulk_insert(
        spellings,
        [
            {"spelling": spelling, "kind": kind}
            for kind, (_, others) in KINDS.items()
            for spelling in (kind, *others.split())
        ],
    )
    op.create_table("stale_pairs", sa.Column("user_id", sa.Text), sa.Column("item_id", sa.Text))
    op.create_table(
        "adjustments",
        key("user_id"),
        key("item_id"),
        sa.Column("amount", sa.REAL, nullable=False),
        sa.Column("rated", sa.Integer, nullable=False),
        sqlite_with_rowid=False,
    )


def _shop() -> None:
    """Hidden items, and what lets a trained user's bias and factors follow their ratings."""

    def offsets(name: str, key: str, *values: str) -> None:
        op.create_table(
            name,
            *(sa.Column(each, sa.Integer, primary_key=True) for each in key.split()),
            *(sa.Column(each, sa.REAL, nullable=False) for each in values),
            sqlite_with_rowid=False,
        )

    op.create_table(
        "hidden_items", sa.Column("item_id", sa.Text, primary_key=True), sqlite_with_rowid=False
    )
    offsets("bias_offsets", "model_key user_key", "bias")
    offsets(
        "factor_offsets", "model_key user_key part", "n2", *(f"f{number}" for number in range(16))
    )
    op.add_column("user_keys", sa.Column("changed", sa.Integer))
