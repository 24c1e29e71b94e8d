"""A recommender in one SQLite file."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from recsql.core.deadline import time_limit
from recsql.errors import (
    BusyError,
    DamagedError,
    InputError,
    NotFoundError,
    RecsqlError,
    ResourceError,
)

if TYPE_CHECKING:
    from recsql.api import Recommender
    from recsql.contest import solve

__all__ = [
    "BusyError",
    "DamagedError",
    "InputError",
    "NotFoundError",
    "Recommender",
    "RecsqlError",
    "ResourceError",
    "solve",
    "time_limit",
]

# Loaded on first use, so that `recsql --help` does not wait for SQLAlchemy.
_MODULES = {"Recommender": "api", "solve": "contest"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
