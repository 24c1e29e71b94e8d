"""Delimited text: finding the delimiter, and splitting lines into cells."""

import csv
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import TextIO

from recsql.errors import InputError
from recsql.messages.remedies import option
from recsql.readers.formats.regular_csv import split_regular
from recsql.readers.formats.text import LONGEST_LINE, read_lines, split_lines
from recsql.readers.names import names_columns
from recsql.readers.table import SAMPLE_ROWS, Block, Row, Table, blocks_of, usual_width

SPACES = " "  # as a delimiter: any run of spaces and tabs
_DELIMITERS = ("::", "\t", ";", ",", "|")
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "spaces": SPACES}
_FIRST_CHUNK = 1 << 16  # characters; enough to work out the layout
_CHUNK = 1 << 21
_MOST_FIELDS = 1_000_000
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_SPACED_DECIMAL_COMMA = re.compile(r"\s*[^\s,]+ +[^\s,]+ +-?\d+,\d+(\s|$)")

Read = Callable[[int], str]
"""Gives about so many more characters of a file, as whole lines."""


def read_delimited(name: str, stream: TextIO, delimiter: str | None) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    read = partial(read_lines, name, stream)
    start, line = read(_FIRST_CHUNK).removeprefix("\ufeff"), 1
    if declared := _SEP_LINE.match(start):
        start, line = start[declared.end() :] or read(_FIRST_CHUNK), 2
        delimiter = delimiter or declared[1]
    if delimiter is None:
        delimiter = _find_delimiter(start)
    delimiter = _DELIMITER_NAMES.get(delimiter.lower(), delimiter)
    if not delimiter or set(delimiter) & set('"\r\n'):
        raise InputError(
            f"{option('delimiter')} cannot be empty, a quote or a line break. Try , or tab."
        )
    blocks = _blocks(start, read, delimiter, line)
    return Table(name, blocks, "line", delimiter=delimiter, may_have_titles=True)


def _find_delimiter(text: str) -> str:
    """The delimiter that reveals a header, or else cuts the most lines into equally many cells."""
    lines = split_lines(text)[:SAMPLE_ROWS]

    def fit(delimiter: str) -> tuple[bool, float, bool, int]:
        rows = list(_rows(lines, lambda _: "", delimiter, 1))
        rows = [row for row in rows if not row.is_comment] or rows
        width = usual_width(rows)
        if width < 2:
            return False, 0, False, 0
        full = [row.cells for row in rows if len(row.cells) == width]
        # Commas and bars turn up inside cells; tabs and double colons hardly ever do.
        is_rare = delimiter in ("::", "\t")
        return any(map(names_columns, full)), len(full) / len(rows), is_rare, width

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


def _blocks(chunk: str, read: Read, delimiter: str, line: int) -> Iterator[Block]:
    """Arrow splits each large chunk that is plain CSV. The others go line by line."""
    while chunk:
        if len(chunk) > _CHUNK // 4 and (columns := split_regular(chunk, delimiter)):
            count = len(columns[0])
            yield Block(range(line, line + count), columns)
        else:
            lines = split_lines(chunk)
            yield from blocks_of(_rows(lines, read, delimiter, line))
            count = len(lines)
        chunk, line = read(_CHUNK), line + count


def _rows(lines: list[str], read: Read, delimiter: str, first_line: int) -> Iterator[Row]:
    """Split lines one by one. If a quoted cell runs past them, `lines` grows."""
    index = 0
    while index < len(lines):
        text, used = lines[index].rstrip("\r\n"), 1
        cells: list[str] | None
        if '"' not in text or len(delimiter) > 1:
            cells = text.split(None if delimiter == SPACES else delimiter, _MOST_FIELDS)
        elif record := _split_quoted(lines, index, read, delimiter):
            cells, used = record
        else:
            cells = _split_loosely(text, delimiter)
        if cells is None:
            yield Row(first_line + index, [text], "a quote is never closed")
        elif len(cells) > _MOST_FIELDS:
            yield Row(first_line + index, [text], f"it has more than {_MOST_FIELDS:,} fields")
        elif "\0" in "".join(cells):
            yield Row(first_line + index, cells, "it holds a NUL byte")
        elif text.strip():
            yield Row(first_line + index, cells)
        index += used


def _split_quoted(
    lines: list[str], start: int, read: Read, delimiter: str
) -> tuple[list[str], int] | None:
    """The cells of a well-formed CSV record, and how many lines it takes."""

    def record() -> Iterator[str]:
        yield lines[start].strip() + "\n" if delimiter == SPACES else lines[start]
        index, size = start + 1, len(lines[start])
        while True:
            if index == len(lines):
                lines.extend(split_lines(read(_FIRST_CHUNK)))
            if index == len(lines) or (size := size + len(lines[index])) > LONGEST_LINE:
                return
            yield lines[index]
            index += 1

    reader = csv.reader(record(), delimiter=delimiter, skipinitialspace=True, strict=True)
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
    # Each repeat takes one quote, since the matcher keeps a record of every repeat.
    field = rf' *"([^"]*(?:(?:(?<=\\)"|"")[^"]*)*)" *{end}|(.*?){end}'
    cells = []
    for inside, bare in re.findall(field, text.strip(" ") + delimiter):
        if delimiter != "\t" and bare.lstrip().startswith('"') and bare.count('"') == 1:
            return None
        cells.append(bare or re.sub(r'["\\]"', '"', inside))
    return cells
