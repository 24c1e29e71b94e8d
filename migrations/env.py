"""Runs migrations on the connection that recsql hands over, inside its open transaction."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table="recsql_version"
)
context.run_migrations()
