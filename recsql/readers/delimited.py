"""Delimited text: finding the delimiter, and splitting lines into cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TextIO

from recsql.errors import RecsqlError
from recsql.readers.names import names_columns
from recsql.readers.packed import split_packed
from recsql.readers.table import SAMPLE_ROWS, Block, Row, Table, blocks_of, is_comment, usual_width

SPACES = " "  # as a delimiter: any run of spaces and tabs
_DELIMITERS = ("::", "\t", ";", ",", "|")
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "spaces": SPACES}
_FIRST_CHUNK = 1 << 16  # characters; enough to work out the layout
_CHUNK = 1 << 21
_LONGEST_FIELD = 1 << 24
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_SPACED_DECIMAL_COMMA = re.compile(r"\s*[^\s,]+ +[^\s,]+ +-?\d+,\d+(\s|$)")


def read_delimited(name: str, stream: TextIO, delimiter: str | None) -> Table:
    """The table in a text stream that was opened with newline=""."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_FIELD))
    start, line = _read_chunk(stream, _FIRST_CHUNK).removeprefix("\ufeff"), 1
    if declared := _SEP_LINE.match(start):
        start, line = start[declared.end() :], 2
        delimiter = delimiter or declared[1]
    if delimiter is None:
        delimiter = _find_delimiter(start)
    delimiter = _DELIMITER_NAMES.get(delimiter.lower(), delimiter)
    if not delimiter or set(delimiter) & set('"\r\n'):
        raise RecsqlError("--delimiter cannot be empty, a quote or a line break. Try , or tab.")
    blocks = _blocks(start, stream, delimiter, line)
    return Table(name, blocks, unit="line", delimiter=delimiter, may_have_titles=True)


def _read_chunk(stream: TextIO, size: int) -> str:
    return stream.read(size) + stream.readline()


def _lines(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def _find_delimiter(text: str) -> str:
    """The delimiter that reveals a header, or else cuts the most lines into equally many cells."""
    lines = _lines(text)[:SAMPLE_ROWS]

    def fit(delimiter: str) -> tuple[bool, float, bool, int]:
        rows = list(_rows(list(lines), io.StringIO(), delimiter, 1))
        data = [row.cells for row in rows if not is_comment(row)] or [row.cells for row in rows]
        width = usual_width(data)
        if width < 2:
            return False, 0, False, 0
        share = sum(len(cells) == width for cells in data) / len(data)
        has_header = any(len(cells) == width and names_columns(cells) for cells in data)
        # Commas and bars turn up inside cells; tabs and double colons hardly ever do.
        return has_header, share, delimiter in ("::", "\t"), width

    fits = {delimiter: fit(delimiter) for delimiter in _DELIMITERS if delimiter in text}
    if not fits:
        return SPACES
    best = max(fits, key=fits.__getitem__)
    has_header, share, _, _ = fits[best]
    if has_header:
        return best
    if best == "," and all(_SPACED_DECIMAL_COMMA.match(line) for line in lines if "," in line):
        return SPACES
    # Spaces turn up inside cells most of all, so they count only when nothing else fits.
    return best if share >= 0.5 or fit(SPACES)[1] <= share else SPACES


def _blocks(start: str, stream: TextIO, delimiter: str, line: int) -> Iterator[Block]:
    chunk, is_first = start or _read_chunk(stream, _FIRST_CHUNK), True
    while chunk:
        if not is_first and (block := split_packed(chunk, delimiter, line)):
            yield block
            line += len(block)
        else:
            lines = _lines(chunk)
            regular = _split_regular(chunk, lines, delimiter, line)
            yield from [regular] if regular else blocks_of(_rows(lines, stream, delimiter, line))
            line += len(lines)
        chunk, is_first = _read_chunk(stream, _CHUNK), False


def _split_regular(chunk: str, lines: list[str], delimiter: str, line: int) -> Block | None:
    """The same cells as `_rows` in a fraction of the time, if each line is one full row."""
    if "\0" in chunk or ('"' in chunk and delimiter == SPACES):
        return None
    rows: Iterator[list[str]]
    if '"' in chunk and len(delimiter) == 1:
        rows = _csv_reader(lines, delimiter)
    else:
        rows = (_split(text.rstrip("\r\n"), delimiter) for text in lines)
    cells: list[str] = []
    widths = []
    try:
        for row in rows:
            cells += row
            widths.append(len(row))
    except csv.Error:
        return None
    if widths[0] < 2 or widths.count(widths[0]) != len(lines):
        return None
    return Block(range(line, line + len(lines)), cells, widths[0])


def _csv_reader(lines: Iterable[str], delimiter: str) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _split(text: str, delimiter: str) -> list[str]:
    return text.split(None if delimiter == SPACES else delimiter)


def _rows(lines: list[str], stream: TextIO, delimiter: str, first_line: int) -> Iterator[Row]:
    """Split lines one by one. If a quoted cell runs past them, `lines` grows from the stream."""
    index = 0
    while index < len(lines):
        text, used = lines[index].rstrip("\r\n"), 1
        cells: list[str] | None
        if '"' not in text or len(delimiter) > 1:
            cells = _split(text, delimiter)
        elif record := _split_quoted(lines, index, stream, delimiter):
            cells, used = record
        else:
            cells = _split_loosely(text, delimiter)
        if cells is None:
            yield Row(first_line + index, [text], "a quote is never closed")
        elif "\0" in "".join(cells):
            yield Row(first_line + index, cells, "it holds a NUL byte")
        elif text.strip():
            yield Row(first_line + index, cells)
        index += used


def _split_quoted(
    lines: list[str], start: int, stream: TextIO, delimiter: str
) -> tuple[list[str], int] | None:
    """The cells of a well-formed CSV record, and how many lines it takes."""

    def following() -> Iterator[str]:
        yield from (lines[index] for index in range(start + 1, len(lines)))
        while line := stream.readline():
            lines.append(line)
            yield line

    first = lines[start].strip() + "\n" if delimiter == SPACES else lines[start]
    reader = _csv_reader(chain([first], following()), delimiter)
    try:
        cells = next(reader)
    except csv.Error:
        return None
    # Tab-separated files are often written with no quoting, and two stray quotes in one would
    # swallow the whole rows between them.
    spanned = lines[start : start + reader.line_num]
    swallowed = len(spanned) > 1 and all(line.count("\t") == len(cells) - 1 for line in spanned)
    return None if delimiter == "\t" and swallowed else (cells, len(spanned))


def _split_loosely(text: str, delimiter: str) -> list[str] | None:
    """Split a line that is not well-formed CSV: \\" for a quote, padding, or stray quotes."""
    end = " +" if delimiter == SPACES else re.escape(delimiter)
    field = rf' *"((?:\\"|""|[^"])*)" *{end}|(.*?){end}'
    cells = []
    for inside, bare in re.findall(field, text.strip(" ") + delimiter):
        if delimiter != "\t" and bare.lstrip().startswith('"') and bare.count('"') == 1:
            return None
        cells.append(bare or re.sub(r'["\\]"', '"', inside))
    return cells
