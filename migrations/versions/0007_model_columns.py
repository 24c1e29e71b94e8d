"""Give a column of its own to each value that shared one with another."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("models", sa.Column("intercept", sa.REAL))
    op.add_column("models", sa.Column("total_weight", sa.REAL))
    op.execute(
        "UPDATE models SET intercept = mean, mean = 0, total_weight = blend_weight,"
        " blend_weight = NULL WHERE shape = 'blend'"
    )

    # Until now, the order of a blend's members was that of their keys, counting down.
    op.add_column("models", sa.Column("member_index", sa.Integer))
    op.add_column("models", sa.Column("member_label", sa.Text))
    op.execute(
        "UPDATE models SET member_label = spec, spec = NULL, member_index = ("
        " SELECT count(*) FROM models AS earlier WHERE earlier.served_key = models.served_key"
        " AND earlier.model_key < 0 AND earlier.model_key > models.model_key"
        ") WHERE model_key < 0"
    )

    op.add_column("model_items", sa.Column("own_weight", sa.REAL))
    op.execute(
        "UPDATE model_items SET own_weight = lift, lift = NULL"
        " WHERE model_key IN (SELECT model_key FROM models WHERE shape = 'own_items')"
    )
