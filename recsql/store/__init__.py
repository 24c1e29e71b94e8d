"""The only code that opens the file. `Database` hands out transactions, each a `Store`."""

from recsql.messages.progress import Progress
from recsql.store.file.database import Database
from recsql.store.file.read_only import open_database
from recsql.store.identity.erasures import Erasures
from recsql.store.items.catalogue import Item
from recsql.store.items.catalogue_writer import ItemRow
from recsql.store.log.history import Purchase
from recsql.store.log.kinds import Kind
from recsql.store.models.model_table import BUILT_IN, PAIR_MODELS, ModelInfo, Version
from recsql.store.ratings.rating_table import Rated
from recsql.store.scoring.scores import Entry, Filter, Subject
from recsql.store.stepwise.pause import let_others_write
from recsql.store.stepwise.pending_totals import finish_totals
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
    "Purchase",
    "Store",
    "Subject",
    "Version",
    "choose_pairs",
    "finish_totals",
    "let_others_write",
    "open_database",
]


def choose_pairs(database: Database, progress: Progress) -> bool:
    """See `stepwise/pair_choice.py`, which is imported only now because it loads NumPy."""
    from recsql.store.stepwise import pair_choice

    return pair_choice.choose_pairs(database, progress)
