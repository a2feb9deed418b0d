"""Spectra from tables: delimited text and workbooks."""

import re
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice
from spectra._utils.messages import format_list
from spectra.bands.axis import unit_named
from spectra.bands.headers import MANY_BANDS, BandColumns
from spectra.bands.quantities import LARGEST_FRACTION, median_level
from spectra.formats.errors import NotSpectra
from spectra.formats.scans import ReadOptions, Scans, format_joins
from spectra.formats.tables.cells import is_number
from spectra.formats.tables.column_tables import EXPORT_SUFFIXES, interpret_column_headers, read_columns
from spectra.formats.tables.grid import Grid
from spectra.formats.tables.layouts import NO_HEADER, Layout, find_layout
from spectra.formats.tables.long_tables import read_long_form
from spectra.formats.tables.row_tables import read_rows
from spectra.formats.tables.sample_columns import UNIT_COLUMN, attach_sample_columns
from spectra.formats.tables.sheets import read_sheets

# Even in percent, no reflectance is as large as this.
_MAX_PERCENT = 150
_ROUND_WAVELENGTH_STEP = 50


def read_text(path: Path, options: ReadOptions) -> Scans:
    grid = Grid.from_file(path, options.encoding)
    stem = EXPORT_SUFFIXES.sub("", path.name)
    return scans_from_grid(grid, _choose_layout(grid, options), options, stem)


def read_workbook(path: Path, options: ReadOptions) -> Scans:
    grids = {grid.name: grid for grid in read_sheets(path) if grid.lines}
    if options.sheet is not None:
        check_choice("sheet", options.sheet, grids)

    layouts = {}
    refusal = NotSpectra("it is empty.")
    for name, grid in grids.items():
        try:
            layouts[name] = _choose_layout(grid, options)
        except NotSpectra as error:
            refusal = error

    with_many_bands = [name for name, layout in layouts.items() if layout.has_many_bands]
    if options.sheet:
        candidates = [name for name in layouts if name == options.sheet]
    else:
        candidates = with_many_bands or list(layouts)
    if not candidates:
        raise refusal
    if len(candidates) > 1:
        raise ValueError(
            f"the sheets {format_list(candidates)} all hold spectra. Choose one with read(..., sheet=...)."
        )

    chosen = candidates[0]
    scans = scans_from_grid(grids[chosen], layouts[chosen], options, path.stem)
    scans.lab_sheets = [
        grid for name, grid in grids.items() if name != chosen and name not in with_many_bands
    ]
    return scans


def _choose_layout(grid: Grid, options: ReadOptions) -> Layout:
    if not grid.lines:
        raise NotSpectra("it is empty.")
    own_layout = _own_layout_with_few_bands(grid.row(0))
    if own_layout:
        return own_layout
    if options.bands is not None:
        return _layout_for_given_bands(grid, options)
    return find_layout(grid, options)


def _own_layout_with_few_bands(headers: list[str]) -> Layout | None:
    """Our own files end in their bands, however few."""
    if UNIT_COLUMN not in headers[:2]:
        return None
    n_bands = len(list(takewhile(is_number, reversed(headers))))
    if not 0 < n_bands < MANY_BANDS:
        return None
    positions = np.arange(len(headers) - n_bands, len(headers))
    bands = np.array([header.replace(",", ".") for header in headers[-n_bands:]], float)
    return Layout("rows", 0, BandColumns(positions, bands))


def _layout_for_given_bands(grid: Grid, options: ReadOptions) -> Layout:
    wide_enough = (row for row in range(len(grid.lines)) if grid.width(row) >= len(options.bands))
    row = next(wide_enough, 0)
    cells = grid.row(row)
    band_columns = given_band_columns(cells, options)
    band_cells = [cells[position] for position in band_columns.positions]
    is_data = all(map(is_number, band_cells)) and not all(map(str.isdigit, band_cells))
    header = NO_HEADER if is_data and row == 0 else row
    return Layout("rows", header, band_columns)


def given_band_columns(headers: list[Any], options: ReadOptions) -> BandColumns:
    """The user's bands go to the largest family of like headers if that fits, or to the last columns."""
    bands = np.array(options.bands, float)
    if len(headers) < len(bands):
        raise ValueError(f"bands= lists {len(bands)} bands, but the table has only {len(headers)} columns.")
    # V1 and V2 both have the form V#.
    forms = pd.Series([re.sub(r"[-\d.,]+([eE]-?\d+)?", "#", str(header).strip()) for header in headers])
    family = np.flatnonzero(forms == forms.mode()[0])
    if len(family) > len(bands) + 1:
        raise ValueError(f"bands= lists {len(bands)} bands, but {len(family)} columns look like bands.")
    if MANY_BANDS <= len(family) < len(bands):
        raise ValueError(f"bands= lists {len(bands)} bands, but only {len(family)} columns look like bands.")
    positions = family if len(family) >= len(bands) else np.arange(len(headers))
    return BandColumns(positions[-len(bands) :], bands)


def scans_from_grid(grid: Grid, layout: Layout, options: ReadOptions, stem: str) -> Scans:
    """`stem` names the spectra that the table itself does not."""
    headers = _headers(grid, layout)
    if layout.kind == "rows":
        scans, columns = read_rows(grid, layout, headers, options)
    else:
        read_table = read_columns if layout.kind == "columns" else read_long_form
        scans, columns = read_table(grid, layout, headers, options)
        scans.unit = _unit_in_header(headers[layout.axis]) or scans.unit
    if layout.kind == "columns":
        interpret_column_headers(scans, stem)

    preamble = "\n".join(grid.lines[: max(layout.header, 0)])
    if "ASD spectrum file" in preamble:
        _apply_asd_preamble(scans, preamble)
    scans.notes += grid.notes
    return attach_sample_columns(scans, columns, grid.decimal)


def _headers(grid: Grid, layout: Layout) -> list[str]:
    if layout.header != NO_HEADER:
        return grid.row(layout.header)
    first_data_row = 0 if layout.kind == "rows" else layout.bands.positions[0]
    return [""] * grid.width(first_data_row)


def _unit_in_header(header: str) -> str | None:
    """The last word that names a unit, as in "Wavelength (nm)"."""
    words = re.split(r"[\s_()\[\]]", header)
    units = map(unit_named, reversed(words))
    return next(filter(None, units), None)


def _apply_asd_preamble(scans: Scans, preamble: str) -> None:
    scans.unit = "nm"
    joins = re.findall(r"Join between .* was (\d+) nm", preamble)
    if joins:
        scans.columns["joins"] = format_joins(map(float, joins))
    serial = re.search(r"instrument number was\W+(\d+)", preamble)
    if serial:
        scans.columns["instrument"] = f"ASD {serial[1]}"

    # A user may export a part of the range, but then ends it at a round number.
    last_band = scans.bands[-1]
    ends_oddly = last_band < 2500 and last_band % _ROUND_WAVELENGTH_STEP != 0
    if ends_oddly and re.search(r"xmax=\W*2500\b", preamble):
        raise ValueError(f"it is cut short: it ends at {last_band:g} of 2500 nm.")

    # Every export calls itself raw data, so the size of the values must decide.
    level = median_level(scans.values)
    if "not compared to a white" in preamble:
        scans.quantity = "counts" if level > LARGEST_FRACTION else "unknown"
    elif level > _MAX_PERCENT:
        scans.quantity = "counts"
