"""Spreadsheets: .xlsx, .xls, .xlsb and .ods."""

from typing import Any

from recsql.errors import InputError
from recsql.messages.remedies import option
from recsql.readers.formats.files import Content, File, usual_choices
from recsql.readers.messages import advice, listed, quoted
from recsql.readers.names import names_columns
from recsql.readers.table import Row, Table, blocks_of


def is_workbook(file: File) -> bool:
    """Any other zip archive has been unpacked by now."""
    return file.starts_with(b"PK\3\4|\xd0\xcf\x11\xe0")


def read_workbook(file: File, sheet: str | int | None, content: Content) -> Table:
    """The table in the given sheet, or else in the only visible one that could hold the content."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(file.stream)
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        wanted = visible if sheet is None else [_named(file, book.sheet_names, sheet)]
        sheets = {name: _rows(book, name) for name in wanted}
    except CalamineError as error:
        raise InputError(
            f"{file.name}: the workbook cannot be read ({error}). Save it again, with no password."
        ) from None
    choices = usual_choices([name for name, rows in sheets.items() if rows], content)
    headed = [name for name in choices if any(names_columns(r.cells) for r in sheets[name][:50])]
    choices = headed or choices
    if len(choices) > 1:
        shown = listed([quoted(choice) for choice in choices])
        remedy = advice(f"Choose one with {option('sheet')}", "Save that sheet by itself")
        raise InputError(f"{file.name}: the {content} could be in {shown}. {remedy}.")
    if not choices:
        return Table(file.name, iter([]))
    name = file.name if len(book.sheet_names) == 1 else f"{file.name}, sheet {quoted(choices[0])}"
    return Table(name, blocks_of(sheets[choices[0]]), may_have_titles=True)


def _named(file: File, names: list[str], sheet: str | int) -> str:
    for name in names:
        if isinstance(sheet, str) and name.casefold() == sheet.casefold():
            return name
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise InputError(
        f"{file.name}: there is no sheet {quoted(sheet)}. "
        f"Give {option('sheet')} one of {listed([quoted(name) for name in names])}."
    )


def _rows(book: Any, name: str) -> list[Row]:
    """A sheet's rows under their own numbers, without the empty margins."""
    from python_calamine import CellError

    def cell(value: object) -> object:
        if isinstance(value, CellError):
            return ValueError(value.value)  # such as #DIV/0!, which is no rating, time or id
        return value.strip() if isinstance(value, str) else value

    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = enumerate(
        sheet.to_python(preserve_errors=True), sheet.start[0] + 1 if sheet.start else 1
    )
    return [Row(line, list(map(cell, row))) for line, row in rows]
