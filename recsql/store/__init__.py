"""The only code that opens the file. `Database` hands out transactions, each a `Store`."""

from recsql.store.catalogue import Item, ItemRow
from recsql.store.database import Database
from recsql.store.models import BUILT_IN, PAIR_MODELS, ModelInfo, Version
from recsql.store.ratings import Rated
from recsql.store.read_only import open_database
from recsql.store.scores import Entry, Filter, Subject
from recsql.store.transaction import Store

__all__ = [
    "BUILT_IN",
    "PAIR_MODELS",
    "Database",
    "Entry",
    "Filter",
    "Item",
    "ItemRow",
    "ModelInfo",
    "Rated",
    "Store",
    "Subject",
    "Version",
    "open_database",
]
