"""Tables with a column for each spectrum."""

import re
from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.messages import format_list, warn
from spectra.bands.axis import unit_named
from spectra.formats.scans import ReadOptions, Scans, numbered_ids, parse_quantity
from spectra.formats.tables.cells import MISSING_WORDS, is_number
from spectra.formats.tables.grid import MAX_QUOTED_LENGTH, Grid
from spectra.formats.tables.layouts import AXIS_NAME, Layout
from spectra.formats.tables.sample_columns import columns_by_name, pop_ids

EXPORT_SUFFIXES = re.compile(r"(?i)(\.(asd|sco|ref|sed|sig|txt|dpt|csv|gz|tsv))+$")
# A file of one scan may have columns such as dark, reference, target and reflectance.
_MAX_COLUMNS_OF_ONE_SCAN = 4


def read_columns(
    grid: Grid, layout: Layout, headers: list[str], options: ReadOptions
) -> tuple[Scans, dict[str, Any]]:
    """The scans, and as text what the rows above and below the bands say of each."""
    rows = np.arange(layout.header + 1, len(grid.lines))
    band_rows = rows[layout.bands.positions]
    while not headers[-1] and len(headers) > grid.width(band_rows[0]):
        headers = headers[:-1]
    grid.require_width(band_rows, len(headers))

    positions = _candidate_positions(grid, layout, headers, band_rows)
    values = grid.numbers(band_rows, positions, headers).T  # (candidates, bands)
    is_empty = np.asarray(np.isnan(values).all(axis=1))
    empty_names = [headers[position] for position in positions[is_empty] if headers[position]]
    notes: tuple[str, ...] = ()
    if empty_names:
        notes = (warn(f"Left out for holding no spectrum: the column {format_list(empty_names)}."),)

    is_spectrum = ~is_empty
    for number, position in enumerate(positions):
        if is_spectrum[number] and AXIS_NAME.fullmatch(headers[position]):
            is_spectrum[number] = not _repeats_axis(values[number], layout.bands.bands, position)
    positions = positions[is_spectrum]

    scans = Scans(
        values=np.ascontiguousarray(values[is_spectrum]),
        bands=layout.bands.bands,
        ids=[headers[position] for position in positions],
        unit=layout.bands.unit,
        quantity=layout.bands.quantity,
        notes=notes,
    )
    columns = _sample_rows(grid, layout.axis, rows, band_rows, positions, len(headers))
    if options.id_column in columns:
        scans.id_name, scans.ids = pop_ids(columns, options)
    return scans.cut_overlaps(), columns


def _candidate_positions(grid: Grid, layout: Layout, headers: list[str], band_rows: Array) -> Array:
    positions = []
    for position in range(layout.axis):
        if _could_be_spectrum(headers[position], grid.column(band_rows, position)):
            positions.append(position)
    positions += range(layout.axis + 1, len(headers))
    if not positions:
        raise ValueError("it has wavelengths but no spectra.")
    return np.array(positions, int)


def _could_be_spectrum(header: str, cells: list[str]) -> bool:
    """Whether a column before the axis is more than a label, a count of the bands, or another axis."""
    if not header or AXIS_NAME.fullmatch(header):
        return False
    if not is_number(cells[0]) or len(set(cells)) == 1:
        return False
    counts_the_bands = all(map(str.isdigit, cells)) and (np.diff(np.array(cells, float)) == 1).all()
    return not counts_the_bands


def _repeats_axis(values: Array, bands: Array, position: int) -> bool:
    """Some exports repeat the axis beside each spectrum. An axis that differs is refused."""
    if np.allclose(values, bands):
        return True
    directions = np.sign(np.diff(values))
    if (np.diff(directions) == 0).all():
        raise ValueError(f"column {position + 1} is a second, different axis. Save each spectrum on its own.")
    return False


def _sample_rows(
    grid: Grid, axis: int, rows: Array, band_rows: Array, positions: Array, width: int
) -> dict[str, Any]:
    """The rows that are no bands, by the name that each has in the axis's column."""
    names = []
    cells_by_name = []
    for row in np.setdiff1d(rows, band_rows):
        cells = grid.row(row) + [""] * width
        name = cells[axis]
        is_among_bands = band_rows[0] < row < band_rows[-1]
        is_broken_last_band = is_number(name) and row == rows[-1]
        if is_among_bands or is_broken_last_band:
            raise ValueError(
                f"line {grid.line_numbers[row]} has {name[:MAX_QUOTED_LENGTH]!r} where a wavelength belongs."
            )
        names.append(name)
        cells_by_name.append([cells[position] for position in positions])

    columns = {}
    for name, column in columns_by_name(names, cells_by_name).items():
        if any(column) and name not in MISSING_WORDS and not unit_named(name.strip("()[]")):
            columns[name] = column
    return columns


def interpret_column_headers(scans: Scans, stem: str) -> None:
    """Headers above spectra are ids, file names, or the name of the quantity. They arrive in `scans.ids`."""
    headers = scans.ids
    stated = set(map(_stated_quantity_and_scale, headers))
    quantities = {quantity for quantity, _ in stated if quantity}
    has_digits = any(re.search(r"\d", header) for header in headers)
    is_one_scan = len(headers) <= _MAX_COLUMNS_OF_ONE_SCAN and not has_digits
    if len(quantities) > 1 or (len(stated) > 1 and is_one_scan):
        raise ValueError(
            f"its columns {format_list(headers)} hold different quantities. Keep those of one kind."
        )
    if len(stated) == 1 and quantities:
        scans.quantity, scans.scale = stated.pop()

    scans.file_ids = numbered_ids(stem, len(headers))
    if len(headers) == 1 and (scans.quantity or not has_digits or is_number(headers[0].strip("VX"))):
        # A lone header such as "Reflectance", "value" or "V2" names no sample.
        scans.ids = scans.file_ids
        return
    names = [re.sub(r"(?i)\.asd(\.\w+)*$", "", header) for header in headers]
    scans.ids = [name or file_id for name, file_id in zip(names, scans.file_ids, strict=True)]


def _stated_quantity_and_scale(header: str) -> tuple[str | None, float | None]:
    # A sample may be called "A", and a file "ref.asd".
    if len(header) <= 1 or EXPORT_SUFFIXES.search(header):
        return None, None
    return parse_quantity(re.sub(r"(?i)^y_axis:", "", header))
