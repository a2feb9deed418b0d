"""The sheets of a workbook, as grids."""

from pathlib import Path
from typing import Any

from spectra._utils.messages import format_list, warn
from spectra.formats.tables.far_cells import without_far_cells
from spectra.formats.tables.grid import Grid


def read_sheets(path: Path) -> list[Grid]:
    from python_calamine import CalamineWorkbook

    with path.open("rb") as stream:
        content, far_cells = without_far_cells(stream)
        book = CalamineWorkbook.from_filelike(content)
    grids = [Grid.from_rows(_rows_filled_down(book, name), name) for name in book.sheet_names]
    if far_cells:
        note = warn(f"Left out of '{path.name}', as far from any table: the cells {format_list(far_cells)}.")
        for grid in grids:
            grid.notes += (note,)
    return grids


def _rows_filled_down(book: Any, name: str) -> list[list[Any]]:
    """A cell merged over several rows holds its value only in the first, but means it for all."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged_ranges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # OpenDocument
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        merged_ranges = []

    rows = _rows_of(sheet)
    for (top, left), (bottom, right) in merged_ranges:
        if left != right or top >= len(rows) or left >= len(rows[top]):
            continue
        for row in filter(None, rows[top + 1 : bottom + 1]):
            row[left] = rows[top][left]
    return rows


def _rows_of(sheet: Any) -> list[list[Any]]:
    """The rows from cell A1 on. An empty one has no cells, and so takes no memory."""
    if sheet.start is None:
        return []
    _, n_columns_before = sheet.start
    rows = []
    for cells in sheet.iter_rows():
        is_empty = cells.count("") == len(cells)
        rows.append([] if is_empty else [""] * n_columns_before + cells)
    return rows
