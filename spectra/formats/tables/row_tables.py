"""Tables with a row for each spectrum."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from spectra._utils.arrays import Array, evenly_spaced
from spectra._utils.messages import format_list, warn
from spectra.bands.headers import find_bands
from spectra.bands.quantities import typical_values
from spectra.formats.roles import names_an_axis
from spectra.formats.scans import ReadOptions, Scans
from spectra.formats.tables.cells import is_number
from spectra.formats.tables.grid import MAX_QUOTED_LENGTH, Grid
from spectra.formats.tables.layouts import NO_HEADER, Layout, end_rows
from spectra.formats.tables.likeness import is_lost_band, is_second_axis, is_similar_level, loose_numbers
from spectra.formats.tables.sample_columns import UNIT_COLUMN, columns_by_name, pop_ids

PROBED_ROWS = 50
_MAX_REMARK_LENGTH = 300


def read_rows(grid: Grid, layout: Layout, options: ReadOptions) -> tuple[Scans, dict[str, Any], list[str]]:
    """The scans, the other columns as text, and the labels that may say what the values are."""
    body = layout.rows if layout.header == NO_HEADER else grid.rows_below(layout.header)
    remarks = _remarks(grid, layout, end_rows(layout.rows))
    try:
        rows, headers, band_positions = _fit_to_header(grid, layout, np.setdiff1d(body, remarks))
    except ValueError:
        # Only now is it worth looking at every line.
        remarks = _remarks(grid, layout, body)
        rows, headers, band_positions = _fit_to_header(grid, layout, np.setdiff1d(body, remarks))

    values = grid.numbers(rows, band_positions, headers)
    is_empty = _is_empty_row(values)
    is_spectrum = ~is_empty & ~_repeats_axis(grid, layout, rows, values)
    left_out = sorted([*remarks, *rows[is_empty]])
    if not is_spectrum.all():
        rows = rows[is_spectrum]
        values = values[is_spectrum]

    other_positions = np.setdiff1d(np.arange(len(headers)), band_positions).tolist()
    cells = {position: grid.column(rows, position) for position in other_positions}
    columns = columns_by_name([headers[position] for position in cells], list(cells.values()))
    id_name, ids = pop_ids(columns, options)
    scans = Scans(values, layout.bands.bands, ids, layout.bands.unit, layout.bands.quantity, id_name=id_name)
    scans.notes += lost_band_notes(headers, band_positions, values, cells.__getitem__)
    if left_out:
        places = format_list([_describe_line(grid, row) for row in left_out], quote=False)
        scans.notes += (warn(f"Left out for holding no spectrum: line {places}."),)

    labels = (ids or [])[:PROBED_ROWS] if UNIT_COLUMN not in headers else []
    if layout.rows[0] in remarks:
        unit_row = grid.row(layout.rows[0])
        labels = unit_row[band_positions[0] : band_positions[0] + 1] or labels
    return scans, columns, labels


def _fit_to_header(grid: Grid, layout: Layout, rows: Array) -> tuple[Array, list[str], Array]:
    """The rows, a header for each of their cells, and the positions of the bands among those."""
    if not len(rows):
        raise ValueError("it has a header but no spectra.")
    headers = layout.headers
    band_positions = layout.bands.positions
    if all(headers) and grid.has_unheaded_row_names(len(headers), rows.tolist()):
        headers = ["", *headers]
        band_positions = band_positions + 1
    min_width = max(grid.width(rows[0]), band_positions.max() + 1)
    while not headers[-1] and len(headers) > min_width:
        headers = headers[:-1]
    grid.require_width(rows, len(headers))
    return rows, headers, band_positions


def _remarks(grid: Grid, layout: Layout, rows: Iterable[int]) -> list[int]:
    """The lines of units, footers and notes: those with few numbers, unlike any spectrum's."""
    positions = layout.bands.positions[:PROBED_ROWS]
    first_rows = layout.rows[:3]
    first_values = np.array([loose_numbers(grid.row(row), positions) for row in first_rows])
    max_length = _MAX_REMARK_LENGTH + len(layout.headers)
    remarks = []
    for row in rows:
        if row != layout.rows[0] and grid.lines.length(row) > max_length:
            continue
        cells = grid.row(row)
        values = loose_numbers(cells, layout.bands.positions)
        if cells == layout.headers or np.isfinite(values).mean() >= 0.5:
            continue
        if is_similar_level(values, first_values):
            continue
        found = find_bands([cell for cell in cells if not is_number(cell)])
        if found and len(found.bands) > max(1, len(cells) / 2):
            raise _second_header_error(grid, row)
        remarks.append(row)
    return remarks


def _is_empty_row(values: Array) -> Array:
    # Only the rows that lack their first band are looked at in full.
    is_empty = np.isnan(values[:, 0])
    is_empty[is_empty] = np.isnan(values[is_empty]).all(axis=1)
    return is_empty


def _repeats_axis(grid: Grid, layout: Layout, rows: Array, values: Array) -> Array:
    """Some exports repeat the axis above each spectrum. An axis that differs is refused."""
    bands = layout.bands.bands
    repeats = np.isclose(values[:, 0], bands[0])
    repeats[repeats] = np.isclose(values[repeats], bands).all(axis=1)
    if repeats.all():
        raise ValueError("it has wavelengths but no spectra.")

    # Of a few bands across the range, only an axis or a plain slope runs strictly one way.
    probes = values[:, evenly_spaced(len(bands), PROBED_ROWS)]
    steps = np.diff(probes, axis=1)
    runs_one_way = ~(steps <= 0).any(axis=1) | ~(steps >= 0).any(axis=1)
    suspects = np.flatnonzero(runs_one_way & ~repeats & np.isfinite(steps).any(axis=1))
    level = float(np.nanmin(typical_values(values[:PROBED_ROWS]), initial=np.inf))
    corner_position = layout.headers.index(layout.corner) if layout.corner else 0
    for number, label in zip(suspects, grid.column(rows[suspects], corner_position), strict=True):
        is_labelled = bool(layout.corner) and (label == layout.corner or names_an_axis(label))
        if (is_labelled and is_similar_level(values[number], bands)) or is_second_axis(
            values[number], bands, level
        ):
            raise _second_header_error(grid, rows[number])
    return repeats


def _second_header_error(grid: Grid, row: int) -> ValueError:
    return ValueError(
        f"line {_describe_line(grid, row)} is a second header, with other bands. Save each export on its own."
    )


def lost_band_notes(
    headers: list[str], band_positions: Array, values: Array, cells_at: Callable[[int], list[str]]
) -> tuple[str, ...]:
    """A warning for each column beside the bands that holds one more band, under a damaged header."""
    band_at = {position: band for band, position in enumerate(band_positions.tolist())}
    notes = []
    for position, header in enumerate(headers):
        for side in (1, -1):
            if position in band_at or position + side not in band_at or position + 2 * side not in band_at:
                continue
            nearest = values[:PROBED_ROWS, band_at[position + side]]
            second_nearest = values[:PROBED_ROWS, band_at[position + 2 * side]]
            if is_lost_band(header, cells_at(position)[:PROBED_ROWS], nearest, second_nearest):
                message = (
                    f"Column {position + 1} ({header!r}) holds values like the band beside it, but its "
                    "header is no wavelength, so it is not among the bands. If it is one, correct its header."
                )
                notes.append(warn(message))
                break
    return tuple(notes)


def _describe_line(grid: Grid, row: int) -> str:
    first_cell = grid.row(row)[0]
    return f"{grid.line_numbers[row]} ({first_cell[:MAX_QUOTED_LENGTH]!r})"
