"""Tables with a column for each spectrum."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.ids import id_column_among
from spectra._utils.messages import format_list, warn
from spectra.bands.headers import BandColumns
from spectra.formats.roles import AXIS, RAW_COUNTS, SAMPLE, names_an_axis, role_of
from spectra.formats.scans import ReadOptions, Scans, numbered_ids
from spectra.formats.tables.cells import MISSING_WORDS, is_number
from spectra.formats.tables.column_roles import column_roles
from spectra.formats.tables.grid import MAX_QUOTED_LENGTH, Grid
from spectra.formats.tables.layouts import NO_HEADER, Layout, bands_down
from spectra.formats.tables.likeness import is_lost_band, loose_numbers
from spectra.formats.tables.sample_columns import columns_by_name, pop_ids
from spectra.formats.tables.statements import stated_quantity

# Libraries such as the USGS's write -1.23e34 for a deleted number.
_DELETED = 1e30
_MAX_COLUMNS_OF_ONE_SCAN = 4
_UNIT_CELL = re.compile(r"[(\[].*[)\]]|%|a\.?u\.?")


def read_columns(
    grid: Grid, layout: Layout, options: ReadOptions, stem: str
) -> tuple[Scans, dict[str, Any], list[str]]:
    """The scans, as text what the rows around the bands say of each, and the labels of their columns."""
    found = _whole_axis(grid, layout)
    rows = found.positions
    headers = layout.headers
    while not headers[-1] and len(headers) > grid.width(rows[0]):
        headers = headers[:-1]
    grid.require_width(rows, len(headers))

    positions = _candidate_positions(grid, layout, headers, rows)
    values = grid.numbers(rows, positions, headers).T  # (candidates, bands)
    values[values < -_DELETED] = np.nan
    is_filled = ~np.isnan(values).all(axis=1)
    if not is_filled.any():
        raise ValueError("it has wavelengths but no spectra.")
    notes = []
    empty_names = [headers[position] for position in positions[~is_filled] if headers[position]]
    if empty_names:
        notes.append(warn(f"Left out for holding no spectrum: the column {format_list(empty_names)}."))
    positions = positions[is_filled]
    values = values[is_filled]

    names, labels = _names_and_labels(grid, layout, positions)
    described = [
        name if role_of(name) != SAMPLE else label for name, label in zip(names, labels, strict=True)
    ]
    roles = np.array(column_roles(described, values, found.bands))
    left_out = [
        f"{name!r} ({role})" for name, role in zip(names, roles, strict=True) if role not in (SAMPLE, AXIS)
    ]
    if left_out:
        notes.append(f"Left out as no samples: {format_list(left_out, quote=False)}.")
    kept = np.flatnonzero(roles == SAMPLE)
    labels = [labels[number] for number in kept]
    _refuse_mixed_columns(labels)

    scans = Scans(np.ascontiguousarray(values[kept]), found.bands, None, found.unit, found.quantity)
    scans.notes = tuple(notes)
    _name_scans(scans, [names[number] for number in kept], stem, is_one_scan=RAW_COUNTS in roles)
    _refuse_lost_bands(grid, layout, positions[kept], scans.values)
    columns = _sample_rows(grid, layout, positions[kept])
    if options.id_column in columns:
        scans.id_name, scans.ids = pop_ids(columns, options)
    return scans.cut_overlaps(), columns, labels


def _is_deleted(cell: str) -> bool:
    return bool(loose_numbers([cell])[0] < -_DELETED)


def _whole_axis(grid: Grid, layout: Layout) -> BandColumns:
    found = bands_down(grid, layout.rows, layout.axis)
    odd_rows = np.setdiff1d(layout.rows, found.positions if found else [])
    for row, cell in zip(odd_rows, grid.column(odd_rows, layout.axis), strict=True):
        if not _is_deleted(cell):
            raise _no_wavelength_error(grid, row, cell)
    assert found is not None
    return found


def _no_wavelength_error(grid: Grid, row: int, cell: str) -> ValueError:
    return ValueError(
        f"line {grid.line_numbers[row]} has {cell[:MAX_QUOTED_LENGTH]!r} where a wavelength belongs. "
        "Correct or remove that line, or save each export on its own."
    )


def _refuse_lost_bands(grid: Grid, layout: Layout, positions: Array, values: Array) -> None:
    """A band that is damaged or cut short must not pass for a header or a footer."""
    before = (layout.rows[0] - 1, values[:, 0], values[:, 1])
    after = (layout.rows[-1] + 1, values[:, -1], values[:, -2])
    for row, nearest, second_nearest in (before, after):
        if not 0 <= row < len(grid.lines):
            continue
        label, *cells = _cells(grid, row, [layout.axis, *positions])
        if _is_deleted(label) or names_an_axis(label):
            continue
        is_broken_last_band = is_number(label) and row == len(grid.lines) - 1
        could_be_ids = row == layout.header and "".join(cells).isdigit()
        if is_broken_last_band or (not could_be_ids and is_lost_band(label, cells, nearest, second_nearest)):
            raise _no_wavelength_error(grid, row, label)


def _cells(grid: Grid, row: int, positions: Iterable[int]) -> list[str]:
    cells = grid.row(row)
    return [cells[position] if position < len(cells) else "" for position in positions]


def _candidate_positions(grid: Grid, layout: Layout, headers: list[str], rows: Array) -> Array:
    """Before the axis may stand labels, row names and other axes, and after it remarks."""
    positions = []
    for position, header in enumerate(headers[: layout.axis]):
        cells = grid.column(rows, position)
        if header and role_of(header) != AXIS and is_number(cells[0]) and len(set(cells)) > 1:
            positions.append(position)
    first_cells = grid.row(rows[0])
    for position in range(layout.axis + 1, len(headers)):
        is_text = (
            not re.search(r"\d", first_cells[position]) and first_cells[position].lower() not in MISSING_WORDS
        )
        if is_text and not re.search(r"\d", "".join(grid.column(rows, position))):
            warn(f"Left out for holding words, and no spectrum: the column {headers[position]!r}.")
        else:
            positions.append(position)
    if not positions:
        raise ValueError("it has wavelengths but no spectra.")
    return np.array(positions, int)


def _is_unit_row(label: str, cells: list[str]) -> bool:
    if label:
        return names_an_axis(label) or re.fullmatch(r"(?i)\W*units?\W*", label) is not None
    return all(_UNIT_CELL.fullmatch(cell) or stated_quantity(cell)[0] for cell in cells if cell)


def _names_and_labels(grid: Grid, layout: Layout, positions: Array) -> tuple[list[str], list[str]]:
    """Each column's name, and its header together with its unit."""
    headers = [layout.headers[position] for position in positions]
    if layout.header == NO_HEADER:
        return headers, headers

    labels = headers
    for row in range(layout.header + 1, layout.rows[0]):
        first, *units = _cells(grid, row, [layout.axis, *positions])
        if _is_unit_row(first, units):
            labels = [f"{label} {unit}".strip() for label, unit in zip(labels, units, strict=True)]

    # Where one word heads all spectra, their names stand a line higher: above them, or above their own axes.
    is_value = np.array([role_of(header) != AXIS for header in headers])
    if layout.header > 0 and is_value.sum() > 1 and len(set(np.array(headers)[is_value])) == 1:
        corner = _cells(grid, layout.header - 1, [layout.axis])[0]
        is_title = bool(corner) and not id_column_among([corner]) and not stated_quantity(labels[0])[0]
        for shift in (0, 1):
            above = _cells(grid, layout.header - 1, positions - shift)
            is_paired = all(role_of(layout.headers[position - 1]) == AXIS for position in positions[is_value])
            if all(np.array(above)[is_value]) and (is_paired if shift else not is_title):
                return np.where(is_value, above, headers).tolist(), labels
    return headers, labels


def _refuse_mixed_columns(labels: list[str]) -> None:
    has_digits = any(re.search(r"\d", label) for label in labels)
    is_one_scan = len(labels) <= _MAX_COLUMNS_OF_ONE_SCAN and not has_digits
    if is_one_scan and len(set(map(stated_quantity, labels))) > 1:
        raise ValueError(
            f"its columns {format_list(labels)} hold different quantities. Keep those of one kind."
        )


def _name_scans(scans: Scans, names: list[str], stem: str, *, is_one_scan: bool) -> None:
    scans.file_ids = numbered_ids(stem, len(names))
    # A lone header such as "Reflectance", "value" or "V2" names no sample.
    first = names[0]
    is_generic = stated_quantity(first)[0] or not re.search(r"\d", first) or is_number(first.strip("VX"))
    if len(names) == 1 and (is_generic or is_one_scan):
        scans.ids = scans.file_ids
        return
    names = [re.sub(r"(?i)\.asd(\.\w+)*$", "", name) for name in names]
    scans.ids = [name or file_id for name, file_id in zip(names, scans.file_ids, strict=True)]


def _sample_rows(grid: Grid, layout: Layout, positions: Array) -> dict[str, Any]:
    """The lab values between the header and the bands, and below those, by the name of each row."""
    above = range(layout.header + 1, layout.rows[0]) if layout.header != NO_HEADER else range(0)
    below = range(layout.rows.stop, len(grid.lines))
    names = []
    cells_by_name = []
    for row in [*above, *below]:
        name, *cells = _cells(grid, row, [layout.axis, *positions])
        # A footer has a setting or two to a line, and may repeat them for each scan.
        is_footer = row in below and (name in names or not any(cells[1:] or cells))
        is_unit_or_deleted = _is_unit_row(name, cells) or _is_deleted(name)
        if any(cells) and name not in MISSING_WORDS and not is_footer and not is_unit_or_deleted:
            names.append(name)
            cells_by_name.append(cells)
    return columns_by_name(names, cells_by_name)
