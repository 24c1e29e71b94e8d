"""Spreadsheets: .xlsx, .xls, .xlsb and .ods."""

import zipfile
from pathlib import Path
from typing import Any

from recsql.errors import RecsqlError
from recsql.readers.files import Content, File, is_office_file, usual_choices
from recsql.readers.names import names_columns
from recsql.readers.table import Row, Table, blocks_of, listed, quoted

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def is_workbook(path: Path) -> bool:
    with path.open("rb") as stream:
        start = stream.read(4)
    if start == b"PK\3\4":
        with zipfile.ZipFile(path) as archive:
            return is_office_file(archive)
    return start == _OLD_EXCEL


def read_workbook(file: File, sheet: str | int | None, content: Content) -> Table:
    """The table in the given sheet, or else in the only one that could hold the content."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with file.path.open("rb") as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
        wanted = workbook.sheet_names if sheet is None else [_named(file, workbook, sheet)]
        sheets = {
            name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in wanted
        }
    except CalamineError as error:
        raise RecsqlError(
            f"{file.name}: the workbook cannot be read ({error}). Save it again, with no password."
        ) from None
    choices = usual_choices([name for name, rows in sheets.items() if rows], content)
    choices = [name for name in choices if any(map(names_columns, sheets[name][:50]))] or choices
    if len(choices) > 1:
        raise RecsqlError(
            f"{file.name}: the {content} could be in {listed([quoted(c) for c in choices])}. "
            "Choose one with --sheet."
        )
    if not choices:
        return Table(file.name, [])
    name = (
        file.name if len(workbook.sheet_names) == 1 else f"{file.name}, sheet {quoted(choices[0])}"
    )
    return Table(name, blocks_of(_rows(sheets[choices[0]])), may_have_titles=True)


def _named(file: File, workbook: Any, sheet: str | int) -> str:
    sheet_names: list[str] = workbook.sheet_names
    for name in sheet_names:
        if isinstance(sheet, str) and name.casefold() == sheet.casefold():
            return name
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(sheet_names):
        return sheet_names[int(sheet) - 1]
    raise RecsqlError(
        f"{file.name}: there is no sheet {quoted(sheet)}. Give --sheet one of "
        f"{listed([quoted(name) for name in sheet_names])}."
    )


def _rows(rows: list[list[Any]]) -> list[Row]:
    """A sheet's rows under their own numbers, without the empty columns at the left."""
    margin = next((i for i in range(len(rows[0])) if any(row[i] != "" for row in rows)), 0)
    return [
        Row(line, [cell.strip() if isinstance(cell, str) else cell for cell in row[margin:]])
        for line, row in enumerate(rows, 1)
    ]
