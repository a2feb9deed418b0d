"""Tables with a column for each spectrum."""

import re
from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.messages import format_list, warn
from spectra.bands.axis import unit_named
from spectra.formats.scans import Options, Scans, numbered, quantity_in
from spectra.formats.tables.cells import MISSING, is_number
from spectra.formats.tables.grid import Grid
from spectra.formats.tables.layouts import AXIS_NAME, Layout
from spectra.formats.tables.sample_columns import (
    named_columns,
    take_ids,
)

EXPORTED_FILE = re.compile(r"(?i)(\.(asd|sco|ref|sed|sig|txt|dpt|csv|gz|tsv))+$")


def in_columns(
    grid: Grid, layout: Layout, headers: list[str], rows: Array, options: Options
) -> tuple[Scans, dict[str, Any]]:
    found = layout.bands
    assert found is not None
    band_rows = rows[found.positions]
    while not headers[-1] and len(headers) > len(grid.row(band_rows[0])):
        headers = headers[:-1]
    grid.require_width(band_rows, len(headers))
    before = [at for at in range(layout.axis) if _is_spectrum(headers[at], grid.column(band_rows, at))]
    positions = np.array([*before, *range(layout.axis + 1, len(headers))], int)
    if not len(positions):
        raise ValueError("it has wavelengths but no spectra.")
    values = grid.numbers(band_rows, positions, headers).T
    filled, notes = np.asarray(~np.isnan(values).all(axis=1)), tuple[str, ...]()
    if empty := [headers[at] for at in positions[~filled] if headers[at]]:
        notes = (warn(f"Left out for holding no spectrum: the column {format_list(empty)}."),)
    # Some exports repeat the axis beside each spectrum.
    for number in np.flatnonzero([bool(AXIS_NAME.fullmatch(headers[at])) for at in positions] & filled):
        filled[number] = not np.allclose(values[number], found.bands)
        if filled[number] and (np.diff(np.sign(np.diff(values[number]))) == 0).all():
            raise ValueError(
                f"column {positions[number] + 1} is a second, different axis. Save each spectrum on its own."
            )
    positions, names, cells = positions[filled], [], []
    for row in np.setdiff1d(rows, band_rows):
        line = grid.row(row) + [""] * len(headers)
        if band_rows[0] < row < band_rows[-1] or (is_number(line[layout.axis]) and row == rows[-1]):
            raise ValueError(
                f"line {grid.places[row]} has {line[layout.axis][:30]!r} where a wavelength belongs."
            )
        names.append(line[layout.axis])
        cells.append([line[at] for at in positions])
    scans = Scans(
        np.ascontiguousarray(values[filled]),
        found.bands,
        [headers[at] for at in positions],
        found.unit,
        found.quantity,
    )
    scans.notes = notes
    columns = {
        name: column
        for name, column in named_columns(names, cells).items()
        if any(column) and name not in MISSING and not unit_named(name.strip("()[]"))
    }
    if options.id_column in columns:
        scans.id_name, scans.ids = take_ids(columns, options)
    return scans.cut_overlaps(), columns


def _is_spectrum(header: str, cells: list[str]) -> bool:
    """Whether a column before the axis is more than a label, a count of the bands, or another axis."""
    numbers = bool(header) and is_number(cells[0]) and len(set(cells)) > 1 and not AXIS_NAME.fullmatch(header)
    return numbers and not (all(map(str.isdigit, cells)) and (np.diff(np.array(cells, float)) == 1).all())


def name_columns(scans: Scans, stem: str) -> None:
    """Headers above spectra are ids, file names, or the name of the quantity."""
    stated = {
        quantity_in(re.sub(r"(?i)^y_axis:", "", name))
        if len(name) > 1 and not EXPORTED_FILE.search(name)
        else (None, None)
        for name in scans.ids
    }
    if len({quantity for quantity, _ in stated} - {None}) > 1 or (
        len(stated) > 1 and len(scans.ids) <= 4 and not any(re.search(r"\d", name) for name in scans.ids)
    ):
        raise ValueError(
            f"its columns {format_list(scans.ids)} hold different quantities. Keep those of one kind."
        )
    if len(stated) == 1 and (said := stated.pop())[0]:
        scans.quantity, scans.scale = said
    generic = len(scans.ids) == 1 and (
        scans.quantity or not re.search(r"\d", scans.ids[0]) or is_number(scans.ids[0].strip("VX"))
    )
    fallback = scans.file_ids = numbered(stem, len(scans.ids))
    names = [re.sub(r"(?i)\.asd(\.\w+)*$", "", name) for name in scans.ids]
    scans.ids = fallback if generic else [name or other for name, other in zip(names, fallback, strict=True)]
