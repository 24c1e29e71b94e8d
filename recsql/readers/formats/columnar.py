"""Sources that are columns already: Parquet files and data frames."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from recsql.errors import InputError, first_line
from recsql.readers.formats.files import File
from recsql.readers.formats.records import plain_cells, table_of_rows
from recsql.readers.table import Block, Cells, Table, as_list
from recsql.readers.values.text import id_text

_FRAME = "the data frame"


def read_parquet(file: File) -> Table:
    import pyarrow as pa
    from pyarrow import parquet

    def blocks() -> Iterator[Block]:
        try:
            reader, line = parquet.ParquetFile(file.stream, pre_buffer=False), 1
            table.names = reader.schema_arrow.names
            for batch in reader.iter_batches(1 << 17, use_threads=False):
                yield Block(range(line, line + len(batch)), list(map(_cells, batch.columns)))
                line += len(batch)
        except (pa.ArrowException, OSError) as error:
            raise InputError(
                f"{file.name}: the Parquet file cannot be read ({first_line(error)}). "
                "Write it again."
            ) from None

    table = Table(file.name, blocks())
    table.peek(1)
    return table


def read_polars(frame: Any) -> Table:
    # Arrow has no form for a column of Python objects or of 128-bit integers.
    if hasattr(frame, "to_arrow") and "Object" not in map(str, frame.dtypes):
        with suppress(ValueError):
            columns = [_cells(column.combine_chunks()) for column in frame.to_arrow().columns]
            block = Block(range(1, len(frame) + 1), columns)
            return Table(_FRAME, iter([block]), names=frame.columns)
    return table_of_rows(_FRAME, frame.columns, frame.iter_rows())


def read_pandas(frame: Any, is_wide: bool) -> Table:
    series = [column for _, column in frame.items()]
    index = frame.index
    # A pivot's index holds ids, and so does one made by set_index or groupby.
    holds_ids = any(index.names) or (is_wide and not hasattr(index, "step"))
    if holds_ids and set(index.names).isdisjoint(frame.columns):
        series[:0] = map(index.get_level_values, range(index.nlevels))
    names = [column.name for column in series]
    is_named = names != list(range(len(names)))
    block = Block(range(1, len(frame) + 1), list(map(_pandas_cells, series)))
    return Table(_FRAME, iter([block]), names=list(map(id_text, names)) if is_named else None)


def _pandas_cells(series: Any) -> Cells:
    import pyarrow as pa

    if series.dtype != object:
        with suppress(pa.ArrowException, TypeError):
            # NaN among numbers stays NaN: it is a bad rating, not a missing one.
            array = pa.array(series, from_pandas=series.dtype.kind != "f")
            return _cells(array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array)
    return plain_cells(series.tolist())


def _cells(array: Any) -> Cells:
    """Text, numbers and times stay in Arrow. No type may fail, since its column may go unused."""
    import pyarrow as pa
    from pyarrow import types

    kind = array.type
    if types.is_dictionary(kind):
        return _cells(array.dictionary_decode())
    if types.is_timestamp(kind):
        return array.cast(pa.timestamp("us"), safe=False)  # in UTC, as fine as Python's
    if types.is_binary(kind) or types.is_large_binary(kind):
        return [cell and _decoded(cell) for cell in array.to_pylist()]
    if kind in ("string", "large_string", "float32", "float64", "bool") or types.is_integer(kind):
        return array
    try:
        return plain_cells(as_list(array))
    except (ValueError, pa.ArrowException):
        return [ValueError(f"a {kind}")] * len(array)


def _decoded(cell: bytes) -> str | bytes:
    """Older writers do not mark their strings as text."""
    text = cell.decode(errors="surrogateescape")
    return text if "".join(text.split()).isprintable() else cell
