"""Composes queries from "parts": the SELECT statements in `sql/score/`, one to a file.

For plain SQL clients each part is stored as a view, and together they serve every shape of model.
A query that Python runs has the parts as common table expressions instead, and only those that it
reads. The parts in `sql/request_parts/` take parameters, and so are never stored.
"""

import re
from collections.abc import Mapping
from functools import cache
from textwrap import indent

from sqlalchemy import Connection, func, select

from recsql.resources import SQL, sql
from recsql.store.base.variants import VARIANTS

INPUTS = {
    "scores": "item_key, score, support",
    "shape_scores": "user_id, model_key, item_key, score, support",
    "neighbors": "item_id, other_id, similarity",
    "terms": "model_key, item_key, rated_key, rating, weight, co_raters, term",
}
"""The names that a query reads whatever the model is, and their columns.

The caller of `compose` says which parts supply each one's rows.
"""

_COMMENT = re.compile("--.*")
_TABLE_NAME = re.compile(r"\b(?:FROM|JOIN|IN)\s+(\w+)")
_PARAMETER = re.compile(r"--.*|'[^']*'|:(\w+)")  # comments and strings match with no group


@cache
def files(folder: str) -> dict[str, str]:
    """The statements in a folder of `sql/`, by name."""
    names = sorted(file.stem for file in (SQL / folder).iterdir() if file.suffix == ".sql")
    return {name: sql(f"{folder}/{name}") for name in names}


def pair_variants(stored: bool, cut: bool) -> tuple[str, ...]:
    """The variants that sum from the ratings whatever the table of item pairs lacks."""
    if not stored:
        return "exact_distance", "unstored"
    return ("exact_distance",) if cut else ()


def varied(parts: dict[str, str], *variants: str) -> dict[str, str]:
    """The parts, after the replacements that `VARIANTS` lists for these variants."""
    replacements = {}
    for variant in variants:
        for name in VARIANTS[variant].replaces:
            if name in replacements:
                raise ValueError(f"More than one of the variants {variants} replaces {name}.")
            replacements[name] = sql(f"variants/{variant}/{name}")
    return parts | replacements


@cache
def compose(query: str, *variants: str, **inputs: tuple[str, ...]) -> str:
    """A statement of `sql/queries/`, after a WITH clause that has the parts that it needs.

    Each keyword is one of `INPUTS`, and names the parts whose rows that input consists of.
    """
    parts = varied(files("score") | files("request_parts"), "request", *variants)
    for name, suppliers in inputs.items():
        selects = (f"SELECT {INPUTS[name]} FROM {part}" for part in suppliers)
        parts[name] = "\nUNION ALL\n".join(selects)
    statement = sql(f"queries/{query}")
    materialized = {name for variant in variants for name in VARIANTS[variant].materializes}
    expressions = ",\n\n".join(
        f"{name} AS {'' if name in materialized else 'NOT '}MATERIALIZED (\n"
        f"{indent(parts[name], '    ')}\n)"
        for name in _needed_by(statement, parts)
    )
    return f"WITH\n{expressions}\n\n{statement}"


def _needed_by(statement: str, parts: Mapping[str, str]) -> list[str]:
    """The parts that a statement reads, directly or not. Each comes after those that it reads."""
    needed: list[str] = []
    for name in _TABLE_NAME.findall(_COMMENT.sub("", statement)):
        if name in parts and name not in needed:
            needed += [
                part for part in (*_needed_by(parts[name], parts), name) if part not in needed
            ]
    return needed


def with_literals(connection: Connection, statement: str, parameters: Mapping[str, object]) -> str:
    """The statement with each parameter's value written into it, so that any client can run it."""

    def literal(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        return str(connection.scalar(select(func.quote(parameters[match[1]]))))

    return _PARAMETER.sub(literal, statement) + ";"


def over(statement: str, **expressions: str) -> str:
    """A statement that reads these expressions in place of the tables and views of their names."""
    named = ",\n".join(f"{name} AS (\n{text}\n)" for name, text in expressions.items())
    return f"WITH {named}\n{statement}"
