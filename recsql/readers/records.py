"""Sources whose cells have types: JSON, data frames, and a program's tuples and dicts."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, TextIO

from recsql.errors import RecsqlError
from recsql.readers import names
from recsql.readers.ids import id_text
from recsql.readers.options import ReadOptions
from recsql.readers.table import Block, Row, Table, blocks_of, quoted

_RECORDS_TO_FIND_KEYS = 5000
_JSON_START = re.compile(r'\s*(\{\s*["\'}]|\[\s*[\[{\]])')
_PLAIN_TYPES = {str, int, float, type(None)}


def read_objects(source: Any, options: ReadOptions) -> Table:
    """The table in a data frame, or in an iterable of tuples or dicts."""
    if hasattr(source, "iter_rows"):
        return named_table("the data frame", source.columns, source.iter_rows())
    if hasattr(source, "itertuples"):
        return _read_pandas(source, options)
    if not isinstance(source, Iterable) or isinstance(source, Mapping | bytes):
        raise RecsqlError(
            f"A {type(source).__name__} cannot be read. Pass a path, a data frame, or a list of "
            "tuples or dicts."
        )
    return _read_records("the rows", "row", enumerate(source, 1))


def named_table(name: str, columns: Iterable[object], rows: Iterable[Sequence[object]]) -> Table:
    """A table of rows that all fit the given columns."""
    column_names, remaining = [id_text(column) for column in columns], iter(rows)

    def blocks() -> Iterator[Block]:
        line = 1
        while batch := list(islice(remaining, 4096)):
            cells = list(chain.from_iterable(batch))
            yield _plain(Block(range(line, line + len(batch)), cells, len(column_names)))
            line += len(batch)

    return Table(name, blocks(), names=column_names)


def _read_pandas(frame: Any, options: ReadOptions) -> Table:
    unnamed = list(frame.columns) == list(range(len(frame.columns)))
    # A pivot's index holds ids, and so does one made by set_index or groupby.
    keep_index = any(frame.index.names) or (options.wide and not hasattr(frame.index, "step"))
    index_names = [name or "" for name in frame.index.names] if keep_index else []
    if not set(index_names).isdisjoint(frame.columns):
        index_names = []
    rows = frame.itertuples(index=bool(index_names), name=None)
    if len(index_names) > 1:
        rows = ((*row[0], *row[1:]) for row in rows)
    table = named_table("the data frame", [*index_names, *frame.columns], rows)
    if unnamed and not index_names:
        table.names = None
    return table


def is_json(text: TextIO) -> bool:
    start = text.read(4096)
    text.seek(0)
    return bool(_JSON_START.match(start))


def read_json(name: str, text: TextIO) -> Table:
    """The table in JSON Lines, a JSON array, or an object that wraps one array."""
    start = list(islice(filter(str.strip, text), 2))
    text.seek(0)
    if len(start) == 2 and _is_json_lines(*start):
        lines = ((n, _parse_line(line)) for n, line in enumerate(text, 1) if line.strip())
        return _read_records(name, "line", lines)
    try:
        document = json.load(text)
    except (ValueError, RecursionError) as error:
        raise RecsqlError(f"{name}: it is not valid JSON ({error}). Fix the file.") from None
    return _read_records(name, "record", enumerate(_records_in(name, document), 1))


def _is_json_lines(first: str, second: str) -> bool:
    # In one JSON document, an object never opens on the line after another has opened.
    return first[0] == second[0] == "{" or isinstance(_parse_line(first), dict | list)


def _parse_line(line: str) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        return json.JSONDecodeError(getattr(error, "msg", "too large"), "", 0)


def _records_in(name: str, document: Any) -> list[Any]:
    if isinstance(document, list):
        return document
    arrays = [v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(arrays) == 1:
        return arrays[0]
    if names.names_columns([k for k, v in document.items() if not isinstance(v, list | dict)]):
        return [document]
    if not document:
        return []
    raise RecsqlError(
        f"{name}: this JSON layout is not supported. Write an array of objects, one for each row."
    )


def _read_records(name: str, unit: str, records: Iterator[tuple[int, Any]]) -> Table:
    head = list(islice(records, _RECORDS_TO_FIND_KEYS))
    found = (_fields(record) for _, record in head)
    keys = list(dict.fromkeys(key for fields in found if fields for key in fields))

    def row(line: int, record: Any) -> Row:
        if isinstance(record, json.JSONDecodeError):
            return Row(line, [], f"it is not valid JSON ({record.msg})")
        if keys and (fields := _fields(record)) is not None:
            return Row(line, list(map(fields.get, keys)))
        if keys or isinstance(record, str | bytes | Mapping) or not isinstance(record, Iterable):
            return Row(line, [], f"{quoted(record)} is not a row of values")
        return Row(line, list(record))

    blocks = map(_plain, blocks_of(row(*record) for record in chain(head, records)))
    return Table(name, blocks, unit=unit, names=[id_text(key) for key in keys] or None)


def _fields(record: Any) -> Mapping[Any, Any] | None:
    """A record's values by name, if it has names. {"user": {"id": 7}} has a field "user.id"."""
    if not isinstance(record, dict | Mapping):
        fields = getattr(record, "_fields", None)
        if fields and names.names_columns(fields):
            return dict(zip(fields, record, strict=True))
        return None
    if dict not in map(type, record.values()):
        return record
    flat = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat.update({f"{key}.{inner}": cell for inner, cell in value.items()})
        else:
            flat[key] = value
    return flat


def _plain(block: Block) -> Block:
    """Make every cell hashable, and pandas' own missing values None."""
    if set(map(type, block.cells)) <= _PLAIN_TYPES:
        return block
    return replace(block, cells=[c if type(c) in _PLAIN_TYPES else _cell(c) for c in block.cells])


def _cell(value: Any) -> object:
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, bytearray | memoryview):
        return bytes(value)
    if isinstance(value, tuple) or type(value).__hash__ is None:
        return tuple(map(id_text, value)) if isinstance(value, Iterable) else ()
    return value
