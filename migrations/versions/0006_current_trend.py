"""Keep each item's recent activity current."""

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    pass
