"""Answers a file in the contest format, through the same SQL as any database."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from recsql import readers
from recsql.messages.progress import silent
from recsql.readers import Source
from recsql.rows import Recommendation
from recsql.serving.lists import one_list
from recsql.serving.model_cache import ModelCache
from recsql.serving.request import Request
from recsql.store import Database, Subject


def solve(source: Source) -> list[tuple[str, list[Recommendation]]]:
    """Each requested user and their list by `distance`. One with no ratings gets an empty list."""
    read, requested = readers.read_contest(source)
    found = {}
    with (
        TemporaryDirectory(prefix="recsql-") as folder,
        closing(Database(Path(folder, "contest.db"), timeout=0)) as database,
        database.writing(create=True) as store,
    ):
        store.rating_importer.add(read, False, None, silent)
        for user in set(requested):
            if key := store.ratings.user_key(user):
                found[user] = one_list(
                    store, Subject(user, key), None, Request(model="distance"), ModelCache()
                )
    return [(user, found.get(user, [])) for user in requested]
