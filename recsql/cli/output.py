"""Rows in each output format. Users' text stays text in all of them."""

import csv
import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from types import SimpleNamespace
from typing import Any

from recsql.cli.terminal import UNPRINTABLE, printable, write
from recsql.readers import escape_cell

FORMATS = ("text", "csv", "tsv", "json", "jsonl", "markdown")
ALIGNED_ROWS, BLOCK_ROWS = 10_000, 2_000
_NUMBERS = {int, float}
Rows = Iterable[Sequence[Any]]


def print_rows(form: str, columns: Sequence[str], rows: Rows, places: int = 3) -> None:
    """Only the formats for people round their numbers, to `places`."""
    write(formatted(form, columns, rows, places, sys.stdout.isatty()))


def places_for(scores: Sequence[float]) -> int:
    """Three places, or more for small scores: three digits of the largest, and all told apart."""
    largest = max(map(abs, scores), default=1)
    if not 0 < largest < 1:
        return 3
    least, distinct = 2 - math.floor(math.log10(largest)), len({round(s, 9) for s in scores})
    enough = (p for p in range(least, 9) if len({round(s, p) for s in scores}) == distinct)
    return next(enough, 9)


def formatted(
    form: str, columns: Sequence[str], rows: Rows, places: int = 3, on_terminal: bool = False
) -> Iterator[str]:
    match form:
        case "csv" | "tsv":
            return _delimited(columns, rows, "," if form == "csv" else "\t", on_terminal)
        case "json":
            return _array(_objects(columns, rows))
        case "jsonl":
            return (f"{text}\n" for text in _objects(columns, rows))
        case "markdown":
            return _markdown(columns, rows, places)
    return _aligned(columns, iter(rows), places)


def _delimited(
    columns: Sequence[str], rows: Rows, delimiter: str, on_terminal: bool
) -> Iterator[str]:
    # `writerow` returns what `write` does. With CRLF as the ending, a lone CR in text is quoted.
    line = csv.writer(SimpleNamespace(write=str), delimiter=delimiter).writerow

    def cell(value: Any) -> str:
        text = str(value) if type(value) in _NUMBERS else escape_cell(_plain(value, None))
        if not text and len(columns) > 1:
            return ""
        return line([printable(text) if on_terminal else text])[:-2]

    lines = map(delimiter.join, chain([map(cell, columns)], _as_texts(rows, cell)))
    return map("{}\n".format, lines)


def _objects(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    encode = json.JSONEncoder(ensure_ascii=False, default=bytes.hex).encode

    def cell(value: Any) -> str:
        text = encode(None if value in (math.inf, -math.inf) else value)  # ad-hoc SQL can yield it
        return UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)

    # Ad-hoc SQL may name two columns alike, and an object would keep only one.
    names = (f"{name}:{at}" if name in columns[:at] else name for at, name in enumerate(columns))
    template = ", ".join(cell(name).replace("%", "%%") + ": %s" for name in names)
    return map(f"{{{template}}}".__mod__, _as_texts(rows, cell))


def _as_texts(rows: Rows, cell: Callable[[Any], str]) -> Iterator[tuple[str, ...]]:
    """A column of a block at a time, which takes no Python for a number or a value seen lately."""
    remembered, rest = lru_cache(100_000, typed=True)(cell), iter(rows)

    def texts(values: Sequence[Any]) -> Iterator[str]:
        plain = _NUMBERS.issuperset(map(type, values)) and math.isfinite(sum(values))
        return map(str if plain else remembered, values)

    while block := [*islice(rest, BLOCK_ROWS)]:
        yield from zip(*map(texts, zip(*block, strict=True)), strict=True)


def _array(objects: Iterator[str]) -> Iterator[str]:
    first = next(objects, None)
    yield "[" if first is None else f"[\n  {first}"
    yield from (f",\n  {text}" for text in objects)
    yield "]\n" if first is None else "\n]\n"


def _markdown(columns: Sequence[str], rows: Rows, places: int) -> Iterator[str]:
    def line(row: Iterable[Any]) -> str:
        cells = (printable(_plain(value, places)) for value in row)
        escaped = (re.sub(r"[\\`*\[\]<>|&~$]|\b_|_\b", r"\\\g<0>", cell) for cell in cells)
        return f"| {' | '.join(escaped)} |\n"

    yield line(columns)
    yield line("---" for _ in columns)
    yield from map(line, rows)


def _aligned(columns: Sequence[str], rows: Iterator[Sequence[Any]], places: int) -> Iterator[str]:
    """The first rows set the widths, so that a long result need not be held."""

    def cells(row: Sequence[Any]) -> list[str]:
        return [printable(_plain(value, places)) for value in row]

    first = [*islice(rows, ALIGNED_ROWS)]
    shown = [*map(cells, (columns, *first))]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    pads = [
        str.rjust if any(type(row[at]) in (int, float) for row in first) else str.ljust
        for at in range(len(columns))
    ]
    for row in chain(shown, map(cells, rows)):
        padded = (pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True))
        yield "  ".join(padded).rstrip() + "\n"


def _plain(value: Any, places: int | None) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float() if places is not None:
            return f"{value:.2e}" if 0 < abs(value) < 10**-places else f"{value:z.{places}f}"
        case bytes():
            return value.hex()
    return str(value)
