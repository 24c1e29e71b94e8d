"""`python -m recsql` is the `recsql` command."""

from recsql.cli import main

main()
