"""Files in, columns out. Nothing here touches the recsql database.

A source goes through `formats/`, `layout/` and `values/`; `ratings.py` and `items.py` lead it.
Names load on first use, so that a command that reads no file does not wait for NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from recsql.readers.options import ReadOptions, Source
from recsql.readers.values.text import escape_cell, id_text

if TYPE_CHECKING:
    from recsql.readers.collect import RatingsRead
    from recsql.readers.items import ItemsRead, read_items
    from recsql.readers.ratings import read_contest, read_pairs, read_ratings

__all__ = [
    "ItemsRead",
    "RatingsRead",
    "ReadOptions",
    "Source",
    "escape_cell",
    "id_text",
    "read_contest",
    "read_items",
    "read_pairs",
    "read_ratings",
]

_MODULES = {
    "ItemsRead": "items",
    "RatingsRead": "collect",
    "read_contest": "ratings",
    "read_items": "items",
    "read_pairs": "ratings",
    "read_ratings": "ratings",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
