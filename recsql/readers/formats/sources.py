"""Opening any source as a table. Files are told apart by their content, not their names."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path

from recsql.errors import InputError
from recsql.messages.progress import Progress, silent
from recsql.messages.remedies import option
from recsql.readers.formats import columnar, databases, records
from recsql.readers.formats.delimited import read_delimited
from recsql.readers.formats.files import Content, File, unpack
from recsql.readers.formats.sqlite_files import SQLITE_START, is_sqlite
from recsql.readers.formats.text import encoding_error, open_text
from recsql.readers.formats.workbooks import is_workbook, read_workbook
from recsql.readers.options import ReadOptions, Source
from recsql.readers.table import Block, Table


@contextmanager
def open_table(
    source: Source, options: ReadOptions, content: Content, progress: Progress = silent
) -> Iterator[Table]:
    """The table in a source. `content` says which file of an archive, or sheet, is wanted."""
    with ExitStack() as stack:
        if isinstance(source, str) and databases.is_url(source):
            yield databases.read_url(source, options.query, stack)
        elif isinstance(source, str | PathLike) and is_sqlite(Path(source)):
            yield databases.read_sqlite(str(source), Path(source), options.query, stack)
        elif isinstance(source, str | PathLike | io.IOBase):
            file = unpack(source, content, stack)
            try:
                yield _read_file(file, options, content, progress, stack)
            except UnicodeError:
                raise encoding_error(file.name) from None
        elif hasattr(source, "iter_rows"):
            yield columnar.read_polars(source)
        elif hasattr(source, "itertuples"):
            yield columnar.read_pandas(source, options.wide)
        else:
            yield records.read_objects(source)


def _read_file(
    file: File, options: ReadOptions, content: Content, progress: Progress, stack: ExitStack
) -> Table:
    if file.starts_with(SQLITE_START):
        return databases.read_sqlite(file.name, file.stream.read(), options.query, stack)
    if options.query is not None:
        raise InputError(f"{file.name}: {option('query')} needs a SQLite file or a database URL.")
    if is_workbook(file):
        return read_workbook(file, options.sheet, content)
    if options.sheet is not None:
        raise InputError(f"{file.name}: it is not a workbook. Leave out {option('sheet')}.")
    if file.starts_with(b"PAR1\x15"):
        return columnar.read_parquet(file)

    size = file.stream.seek(0, io.SEEK_END)
    text = stack.enter_context(open_text(file, options.encoding))
    if options.delimiter is None and records.is_json(text):
        table = records.read_json(file.name, text)
    else:
        table = read_delimited(file.name, text, options.delimiter)
    if options.encoding is None and not text.encoding.startswith("utf"):
        table.note(f"read as {text.encoding}. If letters are wrong, pass {option('encoding')}.")

    def reported(block: Block) -> Block:
        progress(f"Reading {file.name}", file.stream.tell(), size)
        return block

    table.unread = map(reported, table.unread)
    return table
