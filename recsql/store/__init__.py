"""The only code that opens the file. `Database` hands out transactions, each a `Store`."""

from recsql.progress import Progress
from recsql.store.catalogue import Item, ItemRow
from recsql.store.database import Database
from recsql.store.erasures import Erasures
from recsql.store.events import Kind
from recsql.store.models import BUILT_IN, PAIR_MODELS, ModelInfo, Version
from recsql.store.pending_totals import finish_totals, let_others_write
from recsql.store.ratings import Rated
from recsql.store.read_only import open_database
from recsql.store.scores import Entry, Filter, Subject
from recsql.store.transaction import Store

__all__ = [
    "BUILT_IN",
    "PAIR_MODELS",
    "Database",
    "Entry",
    "Erasures",
    "Filter",
    "Item",
    "ItemRow",
    "Kind",
    "ModelInfo",
    "Rated",
    "Store",
    "Subject",
    "Version",
    "choose_pairs",
    "finish_totals",
    "let_others_write",
    "open_database",
]


def choose_pairs(database: Database, progress: Progress) -> bool:
    """See `pair_choice.py`, which loads NumPy, and so only when it is needed."""
    from recsql.store import pair_choice

    return pair_choice.choose_pairs(database, progress)
