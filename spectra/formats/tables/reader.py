"""Spectra from tables: delimited text, spreadsheets and DataFrames."""

import re
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice
from spectra._utils.arrays import Array
from spectra._utils.messages import format_list, warn
from spectra.bands.axis import unit_named
from spectra.bands.headers import MANY_BANDS, BandColumns
from spectra.bands.quantities import LARGEST_FRACTION, median_level
from spectra.formats.scans import NotSpectra, Options, Scans, joins_text
from spectra.formats.tables.cells import is_number
from spectra.formats.tables.column_tables import EXPORTED_FILE, in_columns, name_columns
from spectra.formats.tables.grid import Grid, sheets_of
from spectra.formats.tables.layouts import Layout, find_layout
from spectra.formats.tables.long_tables import in_long_form
from spectra.formats.tables.sample_columns import (
    QUANTITY_COLUMN,
    UNIT_COLUMN,
    named_columns,
    summary_rows,
    take_ids,
    typed_columns,
)


def read_text(path: Path, options: Options) -> Scans:
    grid = Grid.of_file(path, options.encoding)
    return scans_from_grid(grid, _layout(grid, options), options, EXPORTED_FILE.sub("", path.name))


def read_workbook(path: Path, options: Options) -> Scans:
    grids = {grid.name: grid for grid in sheets_of(path) if grid.lines}
    if options.sheet is not None:
        check_choice("sheet", options.sheet, grids)
    layouts, refusal = {}, NotSpectra("it is empty.")
    for name, grid in grids.items():
        try:
            layouts[name] = _layout(grid, options)
        except NotSpectra as error:
            refusal = error
    large = [
        name for name, layout in layouts.items() if layout.bands and len(layout.bands.bands) >= MANY_BANDS
    ]
    chosen = [name for name in layouts if name == options.sheet] if options.sheet else large or list(layouts)
    if not chosen:
        raise refusal
    if len(chosen) > 1:
        raise ValueError(
            f"the sheets {format_list(chosen)} all hold spectra. Choose one with read(..., sheet=...)."
        )
    scans = scans_from_grid(grids[chosen[0]], layouts[chosen[0]], options, path.stem)
    scans.lab_sheets = [grid for name, grid in grids.items() if name not in large + chosen]
    return scans


def _layout(grid: Grid, options: Options) -> Layout:
    if grid.lines and UNIT_COLUMN in (cells := grid.row(0))[:2]:
        # Our own files end in their bands, however few.
        end = np.arange(len(cells) - len(list(takewhile(is_number, reversed(cells)))), len(cells))
        if 0 < len(end) < MANY_BANDS:
            return Layout(
                "rows", 0, BandColumns(end, np.array([cells[at].replace(",", ".") for at in end], float))
            )
    if options.bands is None or not grid.lines:
        return find_layout(grid, options)
    line = next((n for n in range(len(grid.lines)) if len(grid.row(n)) >= len(options.bands)), 0)
    cells = grid.row(line)
    found = given_band_columns(cells, options)
    last = [cells[position] for position in found.positions]
    is_data = all(map(is_number, last)) and not all(map(str.isdigit, last))
    return Layout("rows", line - 1 if is_data and not line else line, found)


def given_band_columns(headers: list[Any], options: Options) -> BandColumns:
    """The user's bands belong to the largest family of like headers if that fits, or else to the last
    columns.
    """
    bands = np.array(options.bands, float)
    if len(headers) < len(bands):
        raise ValueError(f"bands= lists {len(bands)} bands, but the table has only {len(headers)} columns.")
    forms = pd.Series([re.sub(r"[-\d.,]+([eE]-?\d+)?", "#", str(header).strip()) for header in headers])
    family = np.flatnonzero(forms == forms.mode()[0])
    if len(family) > len(bands) + 1:
        raise ValueError(f"bands= lists {len(bands)} bands, but {len(family)} columns look like bands.")
    positions = family if len(family) >= len(bands) else np.arange(len(headers))
    if len(bands) > len(family) >= MANY_BANDS:
        raise ValueError(f"bands= lists {len(bands)} bands, but only {len(family)} columns look like bands.")
    return BandColumns(positions[-len(bands) :], bands)


def scans_from_grid(grid: Grid, layout: Layout, options: Options, stem: str) -> Scans:
    assert layout.bands is not None
    headers = (
        grid.row(layout.header)
        if layout.header >= 0
        else [""] * len(grid.row(layout.bands.positions[0] if layout.kind != "rows" else 0))
    )
    rows = np.arange(layout.header + 1, len(grid.lines))
    scans, columns = {"rows": _rows, "columns": in_columns, "long": in_long_form}[layout.kind](
        grid, layout, headers, rows, options
    )
    if layout.kind != "rows":
        words = re.split(r"[\s_()\[\]]", headers[layout.axis])[::-1]
        scans.unit = next(filter(None, map(unit_named, words)), scans.unit)
    if layout.kind == "columns":
        name_columns(scans, stem)
    preamble = "\n".join(grid.lines[: max(layout.header, 0)])
    if "ASD spectrum file" in preamble:
        _add_asd_header(scans, preamble)
    scans.notes += grid.notes
    return attach_sample_columns(scans, columns, grid.decimal)


def _rows(
    grid: Grid, layout: Layout, headers: list[str], rows: Array, options: Options
) -> tuple[Scans, dict[str, Any]]:
    found = layout.bands
    assert found is not None
    if layout.header >= 0:
        rows = np.array([row for row in rows if grid.lines[row] != grid.lines[layout.header]], int)
    remarks = [row for row in rows if _is_remark(grid, row, len(headers))]
    rows = np.setdiff1d(rows, remarks)
    if not len(rows):
        raise ValueError("it has a header but no spectra.")
    first = grid.row(rows[0])
    # R writes no header above its row names. A stray delimiter in one line must not pass for that.
    one_more = all(grid.lines[row].count(grid.delimiter) == len(headers) for row in rows)
    if one_more and first[-1] and all(map(bool, headers)):
        headers, found = ["", *headers], replace(found, positions=found.positions + 1)
    while not headers[-1] and len(headers) > max(len(first), found.positions.max() + 1):
        headers = headers[:-1]
    grid.require_width(rows, len(headers))
    values = grid.numbers(rows, found.positions, headers)
    empty = np.isnan(values[:, 0])
    empty[empty] = np.isnan(values[empty]).all(axis=1)
    if empty.any():
        remarks, rows, values = sorted([*remarks, *rows[empty]]), rows[~empty], values[~empty]
    others = np.setdiff1d(np.arange(len(headers)), found.positions).tolist()
    columns = named_columns(
        [headers[at] for at in others], [grid.column(rows, at, len(headers)) for at in others]
    )
    scans = Scans(values, found.bands, None, found.unit, found.quantity)
    scans.id_name, scans.ids = take_ids(columns, options)
    if remarks:
        places = format_list(
            (f"{grid.places[row]} ({grid.row(row)[0][:30]!r})" for row in remarks), quote=False
        )
        scans.notes += (warn(f"Left out for holding no spectrum: line {places}."),)
    return scans, columns


def _is_remark(grid: Grid, row: int, width: int) -> bool:
    """A few words under or between the rows."""
    if len(grid.lines[row]) > 300:
        return False
    cells = grid.row(row)
    return len(cells) < width / 2 and not any(map(is_number, cells))


def _add_asd_header(scans: Scans, header: str) -> None:
    scans.unit = "nm"
    if joins := re.findall(r"Join between .* was (\d+) nm", header):
        scans.columns["joins"] = joins_text(map(float, joins))
    if serial := re.search(r"instrument number was\W+(\d+)", header):
        scans.columns["instrument"] = f"ASD {serial[1]}"
    # A user may export a part of the range, but then ends it at a round number.
    if re.search(r"xmax=\W*2500\b", header) and scans.bands[-1] < 2500 and scans.bands[-1] % 50:
        raise ValueError(f"it is cut short: it ends at {scans.bands[-1]:g} of 2500 nm.")
    # Every export calls itself raw data, so the size of the values must decide.
    if median_level(scans.values) > (LARGEST_FRACTION if "not compared to a white" in header else 150):
        scans.quantity = "counts"
    elif "not compared to a white" in header:
        scans.quantity = "unknown"


def attach_sample_columns(scans: Scans, columns: dict[Any, Any], decimal: str | None) -> Scans:
    if UNIT_COLUMN in columns and QUANTITY_COLUMN in columns:
        units, quantities = (set(columns.pop(name)) for name in (UNIT_COLUMN, QUANTITY_COLUMN))
        if len(units) > 1 or len(quantities) > 1:
            raise ValueError(
                f"its rows differ in unit or quantity: {format_list(sorted(units | quantities))}."
            )
        scans.unit, scans.quantity, scans.scale = units.pop(), quantities.pop(), 1.0
    elif count := summary_rows(scans.ids):
        scans.notes += (
            warn(f"Left out as summaries of the other spectra: {format_list(scans.ids[-count:])}."),
        )
        scans.values, scans.ids = scans.values[:-count], scans.ids[:-count]
        columns = {name: column[:-count] for name, column in columns.items()}
    typed, notes = typed_columns(columns, scans.ids, decimal)
    scans.columns, scans.notes = scans.columns | typed, scans.notes + notes
    return scans
