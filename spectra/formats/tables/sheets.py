"""The sheets of a workbook, as grids."""

from pathlib import Path
from typing import Any

from spectra.formats.tables.grid import Grid


def read_sheets(path: Path) -> list[Grid]:
    from python_calamine import CalamineWorkbook

    with path.open("rb") as stream:
        book = CalamineWorkbook.from_filelike(stream)
    return [
        Grid.from_rows(_rows_filled_down(book.get_sheet_by_name(name)), name) for name in book.sheet_names
    ]


def _rows_filled_down(sheet: Any) -> list[list[Any]]:
    """A cell merged over several rows holds its value only in the first, but means it for all."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left != right:
            continue
        # A slice, since a merged range may lie beyond the last filled column.
        column = slice(left, left + 1)
        for row in rows[top + 1 : bottom + 1]:
            row[column] = rows[top][column]
    return rows
