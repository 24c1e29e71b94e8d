"""The fast path for delimited text. It gives the same cells as the plain path, or declines."""

import re

import numpy as np

from recsql.readers.formats.text import split_lines
from recsql.readers.table import Cells

_STAND_IN = "\x1f"  # for a delimiter such as "::", since Arrow takes only one byte
_MOST_COLUMNS = 10_000  # Arrow spends kilobytes on each


def split_regular(text: str, delimiter: str) -> list[Cells] | None:
    """The columns of some lines, if each line is one full row of well-formed CSV."""
    import pyarrow as pa
    from pyarrow import csv

    if not delimiter.isascii() or "\0" in text or _STAND_IN in text or text[0] == "\ufeff":
        return None
    has_quotes = len(delimiter) == 1 and '"' in text
    if delimiter == " " and not _is_single_spaced(text):
        if has_quotes:
            return None
        text = "\n".join(map(" ".join, map(str.split, split_lines(text)))) + "\n"
    if len(delimiter) > 1:
        text, delimiter = text.replace(delimiter, _STAND_IN), _STAND_IN
    ending = "\n" if "\n" in text else "\r"
    widest = text.count(delimiter, 0, text.find(ending)) + 1
    try:
        data = text.encode()
        if widest > _MOST_COLUMNS or (has_quotes and not _quoting_is_sound(data, delimiter)):
            return None
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(
                use_threads=False, block_size=len(data), autogenerate_column_names=True
            ),
            csv.ParseOptions(delimiter=delimiter, quote_char=has_quotes and '"'),
            csv.ConvertOptions(column_types={f"f{n}": pa.string() for n in range(widest)}),
            pa.system_memory_pool(),  # Arrow's own holds on to what is freed
        )
    except (UnicodeEncodeError, pa.ArrowInvalid):
        return None
    # Blank lines and cells that span lines would put the rows' numbers out.
    endings = np.count_nonzero(np.frombuffer(data, np.uint8) == ord(ending))
    if (
        table.num_rows != endings + (not text.endswith(ending))
        or not 1 < table.num_columns <= widest
    ):
        return None
    return [column.chunk(0) for column in table.combine_chunks(pa.system_memory_pool()).columns]


def _is_single_spaced(text: str) -> bool:
    if not text.isascii() or "\t" in text:
        return False
    lines = "\n" + text.replace("\r\n", "\n").rstrip("\r\n") + "\n"
    is_space = np.frombuffer(lines.encode(), np.uint8) <= ord(" ")
    return not (is_space[1:] & is_space[:-1]).any()


def _quoting_is_sound(data: bytes, delimiter: str) -> bool:
    """Whether each cell that opens with a quote closes with one. Arrow does not check."""
    data, edges = b"\n" + data + b"\n", f"{delimiter}\r\n".encode()
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == ord('"'))
    # Usually quotes come in pairs, with a cell's edge or another quote on their outer side.
    outside = np.append(codes[quotes[::2] - 1], codes[quotes[1::2] + 1])
    if len(quotes) % 2 == 0 and not outside.tobytes().translate(None, edges + b'"'):
        return True
    # This slower search also lets pass a quote within a bare cell, such as an inch mark.
    edge = b"[" + re.escape(edges) + b"]"
    return not re.search(edge + rb'(?: +"|"(?![^"]*(?:""[^"]*)*"' + edge + b"))", data)
