"""Sources that come a record at a time: JSON, and a program's tuples and dicts."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, TextIO

from recsql.errors import InputError
from recsql.readers.formats.text import LONGEST_LINE, long_line_error, read_lines, split_lines
from recsql.readers.messages import quoted
from recsql.readers.names import names_columns
from recsql.readers.table import SAMPLE_ROWS, Block, Row, Table, blocks_of
from recsql.readers.values.text import id_text

_JSON_START = re.compile(r'\s*(\{\s*["\'}]|\[\s*[\[{\]])')
_BLANK = object()
_PLAIN_TYPES = {str, int, float, type(None)}

Records = Iterable[tuple[int, Any]]
"""Records with their numbers."""


def read_objects(source: Any) -> Table:
    """The table in an iterable of tuples or dicts."""
    if not isinstance(source, Iterable) or isinstance(source, Mapping | bytes):
        raise InputError(
            f"A {type(source).__name__} cannot be read. Pass a path, a data frame, or a list of "
            "tuples or dicts."
        )
    rest = iter(source)
    first = list(islice(rest, SAMPLE_ROWS))
    if not any(map(_fields, first)):
        return Table("the rows", _blocks(enumerate(chain(first, rest), 1), []))
    return _read_named("the rows", "row", partial(enumerate, [*first, *rest], 1))


def table_of_rows(name: str, columns: Iterable[object], rows: Iterable[Sequence[object]]) -> Table:
    blocks = blocks_of(Row(line, cells) for line, cells in enumerate(rows, 1))
    return Table(name, map(_plain, blocks), names=list(map(id_text, columns)))


def is_json(text: TextIO) -> bool:
    start = text.read(4096)
    text.seek(0)
    return bool(_JSON_START.match(start))


def read_json(name: str, text: TextIO) -> Table:
    """The table in JSON Lines, a JSON array, or an object that wraps one array."""

    def parsed_lines() -> Records:
        text.seek(0)
        chunks = map(split_lines, iter(partial(read_lines, name, text, 1 << 16), ""))
        values = enumerate(chain.from_iterable(map(_parse_lines, chunks)), 1)
        return (numbered for numbered in values if numbered[1] is not _BLANK)

    if _is_json_lines(name, text):
        return _read_named(name, "line", parsed_lines)
    try:
        text.seek(0)
        document = json.load(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: it is not valid JSON ({error}). Fix the file.") from None
    return _read_named(name, "record", partial(enumerate, _records_in(name, document), 1))


def _is_json_lines(name: str, text: TextIO) -> bool:
    lines = filter(str.strip, iter(partial(text.readline, LONGEST_LINE), ""))
    first, second = next(lines), next(lines, None)
    if len(first) == LONGEST_LINE:  # an array may be one line, but no record may be this long
        if "}" not in first and "]" not in first:
            raise long_line_error(name)
        return False
    # In one JSON document, an object never opens on the line after another has opened.
    return second is not None and (
        first[0] == second[0] == "{" or isinstance(_parse_line(first), dict | list)
    )


def _parse_lines(lines: list[str]) -> list[object]:
    """Parsing many lines as one array is three times as fast, if none is broken or blank."""
    values = _parse_line(f"[{','.join(lines)}]")
    if isinstance(values, list) and len(values) == len(lines):
        return values
    return [_parse_line(line) if line.strip() else _BLANK for line in lines]


def _parse_line(line: str) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        return json.JSONDecodeError(getattr(error, "msg", "too large"), "", 0)


def _records_in(name: str, document: Any) -> list[Any]:
    if isinstance(document, list) or not document:
        return list(document)
    arrays = [v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(arrays) == 1:
        return arrays[0]
    if names_columns([key for key, v in document.items() if not isinstance(v, list | dict)]):
        return [document]
    raise InputError(
        f"{name}: this JSON layout is not supported. Write an array of objects, one for each row."
    )


def _read_named(name: str, unit: str, records: Callable[[], Records]) -> Table:
    """Any record may bring a new key, so the records are gone through twice."""
    seen: dict[Any, None] = {}
    firsts = []
    for line, record in records():
        if (fields := _fields(record)) and not fields.keys() <= seen.keys():
            seen |= dict.fromkeys(fields)
            firsts.append((line, record))
    keys = list(seen)
    examples = [row for block in _blocks(firsts[-SAMPLE_ROWS:], keys) for row in block.rows()]
    names = list(map(id_text, keys)) or None
    return Table(name, _blocks(records(), keys), unit, names, examples=examples)


def _blocks(records: Records, keys: list[Any]) -> Iterator[Block]:
    def row(line: int, record: Any) -> Row:
        if keys and (fields := _fields(record)) is not None:
            return Row(line, list(map(fields.get, keys)))
        if isinstance(record, json.JSONDecodeError):
            return Row(line, [None], f"it is not valid JSON ({record.msg})")
        if keys or isinstance(record, str | bytes | Mapping) or not isinstance(record, Iterable):
            return Row(line, [None], f"{quoted(record)} is not a row of values")
        return Row(line, list(record))

    return map(_plain, blocks_of(row(*record) for record in records))


def _fields(record: Any) -> Mapping[Any, Any] | None:
    """A record's values by name, if it has names. {"user": {"id": 7}} has a field "user.id"."""
    if not isinstance(record, (dict, Mapping)):
        fields = getattr(record, "_fields", ())
        return dict(zip(fields, record, strict=True)) if names_columns(fields) else None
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
    return block._replace(columns=list(map(plain_cells, block.columns)))


def plain_cells(cells: list[Any]) -> list[Any]:
    """Make every cell hashable, and pandas' own missing values None."""
    return cells if set(map(type, cells)) <= _PLAIN_TYPES else list(map(_plain_cell, cells))


def _plain_cell(value: Any) -> object:
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, bytearray | memoryview):
        return bytes(value)
    if isinstance(value, tuple) or type(value).__hash__ is None:
        return tuple(map(id_text, value)) if isinstance(value, Iterable) else ()
    return value
