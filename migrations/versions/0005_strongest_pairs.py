"""Keep only each item's strongest pairs in a large file."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    required = ("state", "neighbors", 200), ("state", "pairs_cut", 0), ("item_keys", "is_full", 0)
    for table, name, value in required:
        default = sa.text(str(value))
        op.add_column(table, sa.Column(name, sa.Integer, nullable=False, server_default=default))
    for name in ("pairs_chosen", "choice_token"):
        op.add_column("state", sa.Column(name, sa.Integer))
    # A file that has had ratings keeps its limit, and with it all its pairs.
    op.execute("UPDATE state SET max_pairs = 2000000 WHERE max_pairs = 100000000 AND changes = 0")
