"""Composes a request's query from the files of `sql/score/`.

As stored views those serve each user their own model. Here all of them become common table
expressions, and the files in a folder of `sql/variants/` take the place of those of their name.
"""

from functools import cache

from recsql.resources import SQL, sql
from recsql.store.base import schema

# Worked out once however often they are read. All else is left for SQLite to flatten.
_MATERIALIZED = {"visitor": {"profiles", "model_users", "user_factors", "folded_users", "folding"}}
_MATERIALIZED["unstored"] = {"paired_sources"}


@cache
def files(folder: str) -> dict[str, str]:
    """The statements in a folder of `sql/`, by name."""
    names = sorted(file.stem for file in (SQL / folder).iterdir() if file.suffix == ".sql")
    return {name: sql(f"{folder}/{name}") for name in names}


def pair_variants(stored: bool, cut: bool) -> tuple[str, ...]:
    """The variants that sum from the ratings whatever the table of pairs lacks."""
    if not stored:
        return "exact_distance", "unstored"
    return ("exact_distance",) if cut else ()


def varied(parts: dict[str, str], *variants: str) -> dict[str, str]:
    """The parts, with those of each variant in turn in their place."""
    for variant in variants:
        own = files(f"variants/{variant}")
        if unknown := own.keys() - {*files("score"), *files("views"), *schema.metadata.tables}:
            raise LookupError(f"sql/variants/{variant} replaces nothing with {sorted(unknown)}")
        parts = parts | own
    return parts


@cache
def compose(query: str, *variants: str) -> str:
    """A statement of `sql/queries/`, for the user and the model that its parameters name."""
    once = {name for variant in variants for name in _MATERIALIZED.get(variant, ())}
    expressions = ",\n".join(
        f"{name} AS {'' if name in once else 'NOT '}MATERIALIZED (\n{text}\n)"
        for name, text in varied(files("score"), "request", *variants).items()
    )
    return f"WITH {expressions}\n{sql(f'queries/{query}')}"


def over(statement: str, **expressions: str) -> str:
    """A statement that reads these expressions in place of the tables and views of their names."""
    named = ",\n".join(f"{name} AS (\n{text}\n)" for name, text in expressions.items())
    return f"WITH {named}\n{statement}"
