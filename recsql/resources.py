"""Finds `sql/` and `migrations/`: inside the package in a wheel, beside it in a checkout."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent
SQL = _ROOT / "sql"
MIGRATIONS = _ROOT / "migrations"


@cache
def sql(name: str) -> str:
    """The statement in `sql/NAME.sql`, without its closing semicolon."""
    return (SQL / f"{name}.sql").read_text(encoding="utf-8").strip().removesuffix(";")
