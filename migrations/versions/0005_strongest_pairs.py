"""Keep only each item's strongest pairs in a large file."""

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    pass
