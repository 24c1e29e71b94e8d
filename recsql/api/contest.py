"""Answers a file in the contest format, through the same SQL as any database."""

from pathlib import Path
from tempfile import TemporaryDirectory

from recsql import readers
from recsql.api.lists import Lister
from recsql.progress import silent
from recsql.readers import Source
from recsql.rows import Recommendation
from recsql.store import catalogue
from recsql.store.database import Database
from recsql.store.scores import Filter


def solve(source: Source) -> list[tuple[str, list[Recommendation]]]:
    """Each requested user and their list by `distance`. One with no ratings gets an empty list."""
    from recsql.store.importing import import_ratings

    read, requests = readers.read_contest(source)
    with TemporaryDirectory(prefix="recsql-") as folder:
        database = Database(Path(folder, "contest.db"), timeout=0)
        try:
            with database.writing(create=True) as connection:
                import_ratings(connection, read, False, None, silent)
                lister = Lister()
                lists = {
                    user: lister.for_user(connection, user, None, 10, Filter(), False)
                    for user in set(requests)
                    if catalogue.user_key(connection, user)
                }
        finally:
            database.close()
    return [(user, lists.get(user, [])) for user in requests]
