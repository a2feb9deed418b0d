"""Tables with a row for each spectrum."""

from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.messages import format_list, warn
from spectra.formats.scans import ReadOptions, Scans
from spectra.formats.tables.cells import is_number
from spectra.formats.tables.grid import MAX_QUOTED_LENGTH, Grid
from spectra.formats.tables.layouts import NO_HEADER, Layout
from spectra.formats.tables.sample_columns import columns_by_name, pop_ids

_MAX_REMARK_LENGTH = 300


def read_rows(
    grid: Grid, layout: Layout, headers: list[str], options: ReadOptions
) -> tuple[Scans, dict[str, Any]]:
    """The scans, and the other columns as text."""
    body = range(len(grid.lines)) if layout.header == NO_HEADER else grid.rows_below(layout.header)
    left_out = [row for row in body if _is_remark(grid, row, len(headers))]
    rows = np.setdiff1d(body, left_out).astype(int)
    if not len(rows):
        raise ValueError("it has a header but no spectra.")

    band_positions = layout.bands.positions
    if all(headers) and grid.has_unheaded_row_names(len(headers), rows.tolist()):
        headers = ["", *headers]
        band_positions = band_positions + 1
    min_width = max(grid.width(rows[0]), band_positions.max() + 1)
    while not headers[-1] and len(headers) > min_width:
        headers = headers[:-1]
    grid.require_width(rows, len(headers))

    values = grid.numbers(rows, band_positions, headers)
    is_empty = _is_empty_row(values)
    if is_empty.any():
        left_out = sorted([*left_out, *rows[is_empty]])
        rows = rows[~is_empty]
        values = values[~is_empty]

    other_positions = np.setdiff1d(np.arange(len(headers)), band_positions).tolist()
    columns = columns_by_name(
        [headers[position] for position in other_positions],
        [grid.column(rows, position, len(headers)) for position in other_positions],
    )
    id_name, ids = pop_ids(columns, options)
    scans = Scans(values, layout.bands.bands, ids, layout.bands.unit, layout.bands.quantity, id_name=id_name)
    if left_out:
        places = format_list([_describe_line(grid, row) for row in left_out], quote=False)
        scans.notes += (warn(f"Left out for holding no spectrum: line {places}."),)
    return scans, columns


def _is_remark(grid: Grid, row: int, width: int) -> bool:
    """A few words under or between the rows."""
    if grid.lines.length(row) > _MAX_REMARK_LENGTH:
        return False
    cells = grid.row(row)
    return len(cells) < width / 2 and not any(map(is_number, cells))


def _is_empty_row(values: Array) -> Array:
    # Only the rows that lack their first band are looked at in full.
    is_empty = np.isnan(values[:, 0])
    is_empty[is_empty] = np.isnan(values[is_empty]).all(axis=1)
    return is_empty


def _describe_line(grid: Grid, row: int) -> str:
    first_cell = grid.row(row)[0]
    return f"{grid.line_numbers[row]} ({first_cell[:MAX_QUOTED_LENGTH]!r})"
