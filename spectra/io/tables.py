"""Spectra from tables: delimited text, spreadsheets and DataFrames."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spectra.core.arrays import Array, first_of_each
from spectra.core.axis import unit_named
from spectra.core.containers import band_columns, frame_numbers, is_unlabelled_frame
from spectra.core.headers import MANY_BANDS, BandColumns
from spectra.core.ids import id_column_among
from spectra.core.messages import check_choice, listing, warn
from spectra.core.quantities import LARGEST_FRACTION, set_level
from spectra.core.spectra import FRAME_KEY
from spectra.io.cells import MISSING, is_number
from spectra.io.grid import Grid, sheets_of
from spectra.io.layouts import AXIS_NAME, Layout, find_layout
from spectra.io.sample_columns import (
    QUANTITY_COLUMN,
    UNIT_COLUMN,
    as_text,
    named_columns,
    summary_rows,
    take_ids,
    typed_columns,
)
from spectra.io.scans import NotSpectra, Options, Scans, joins_text, numbered, quantity_in

_EXPORTED_FILE = re.compile(r"(?i)(\.(asd|sco|ref|sed|sig|txt|dpt|csv|gz|tsv))+$")


def read_text(path: Path, options: Options) -> Scans:
    grid = Grid.of_file(path, options.encoding)
    return _from_grid(grid, _layout(grid, options), options, _EXPORTED_FILE.sub("", path.name))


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
            f"the sheets {listing(chosen)} all hold spectra. Choose one with read(..., sheet=...)."
        )
    scans = _from_grid(grids[chosen[0]], layouts[chosen[0]], options, path.stem)
    scans.lab_sheets = [grid for name, grid in grids.items() if name not in large + chosen]
    return scans


def read_frame(frame: pd.DataFrame, options: Options) -> Scans:
    indexed = not frame.index.equals(pd.RangeIndex(len(frame)))
    found = _given_bands(list(frame.columns), options) if options.bands is not None else band_columns(frame)
    axis_named = any(AXIS_NAME.fullmatch(str(name)) for name in [*frame.index.names, *frame.columns[:1]])
    if found is None or (axis_named and options.bands is None) or not len(frame):
        flat = frame.reset_index(names=[name or "" for name in frame.index.names]) if indexed else frame
        grid = Grid.of_rows([list(flat.columns), *flat.itertuples(index=False)])
        return _from_grid(grid, find_layout(grid, options), options, "1")
    others = frame.iloc[:, np.setdiff1d(np.arange(frame.shape[1]), found.positions)]
    columns = dict(others.items())
    scans = Scans(
        frame_numbers(frame.iloc[:, found.positions]).copy(), found.bands, None, found.unit, found.quantity
    )
    # An unnamed index of numbers is what filtering leaves behind, so an id column goes before it.
    leftover = frame.index.name is None and frame.index.dtype.kind == "i"
    if options.id_column not in (None, frame.index.name) or not indexed or leftover:
        scans.id_name, scans.ids = take_ids(columns, len(frame), options)
    if scans.ids is None and indexed:
        scans.id_name, scans.ids = str(frame.index.name or "id"), as_text(frame.index.to_flat_index())
    if not is_unlabelled_frame(frame):
        scans.unit, scans.quantity = (frame.attrs[FRAME_KEY][key] for key in ("unit", "quantity"))
    return _with_columns(scans, columns, None)


def _layout(grid: Grid, options: Options) -> Layout:
    if options.bands is None or not grid.lines:
        return find_layout(grid, options)
    line = next((n for n in range(len(grid.lines)) if len(grid.row(n)) >= len(options.bands)), 0)
    cells = grid.row(line)
    found = _given_bands(cells, options)
    last = [cells[position] for position in found.positions]
    is_data = all(map(is_number, last)) and not all(map(str.isdigit, last))
    return Layout("rows", line - 1 if is_data and not line else line, found)


def _given_bands(headers: list[Any], options: Options) -> BandColumns:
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


def _from_grid(grid: Grid, layout: Layout, options: Options, stem: str) -> Scans:
    assert layout.bands is not None
    headers = (
        grid.row(layout.header)
        if layout.header >= 0
        else [""] * len(grid.row(layout.bands.positions[0] if layout.kind != "rows" else 0))
    )
    rows = np.arange(layout.header + 1, len(grid.lines))
    scans, columns = {"rows": _rows, "columns": _columns, "long": _long}[layout.kind](
        grid, layout, headers, rows, options
    )
    if layout.kind != "rows":
        words = re.split(r"[\s_()\[\]]", headers[layout.axis])[::-1]
        scans.unit = next(filter(None, map(unit_named, words)), scans.unit)
    if layout.kind == "columns":
        _name_columns(scans, stem)
    preamble = "\n".join(grid.lines[: max(layout.header, 0)])
    if "ASD spectrum file" in preamble:
        _add_asd_header(scans, preamble)
    scans.notes += grid.notes
    return _with_columns(scans, columns, grid.decimal)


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
    others = np.setdiff1d(np.arange(len(headers)), found.positions)
    columns = named_columns(
        [headers[at] for at in others], [grid.column(rows, at, len(headers)) for at in others]
    )
    scans = Scans(values, found.bands, None, found.unit, found.quantity)
    scans.id_name, scans.ids = take_ids(columns, len(rows), options)
    if remarks:
        places = listing((f"{grid.places[row]} ({grid.row(row)[0][:30]!r})" for row in remarks), quote=False)
        scans.notes += (warn(f"Left out for holding no spectrum: line {places}."),)
    return scans, columns


def _is_remark(grid: Grid, row: int, width: int) -> bool:
    """A few words under or between the rows."""
    if len(grid.lines[row]) > 300:
        return False
    cells = grid.row(row)
    return len(cells) < width / 2 and not any(map(is_number, cells))


def _columns(
    grid: Grid, layout: Layout, headers: list[str], rows: Array, options: Options
) -> tuple[Scans, dict[str, Any]]:
    found = layout.bands
    assert found is not None
    band_rows = rows[found.positions]
    while not headers[-1] and len(headers) > len(grid.row(band_rows[0])):
        headers = headers[:-1]
    grid.require_width(band_rows, len(headers))
    positions = (
        np.arange(layout.axis + 1, len(headers))
        if any(headers[layout.axis + 1 :]) or not any(headers[: layout.axis])
        else np.arange(layout.axis)
    )
    values = grid.numbers(band_rows, positions, headers).T
    filled = np.asarray(~np.isnan(values).all(axis=1))
    # Some exports repeat the axis beside each spectrum.
    for number in np.flatnonzero([bool(AXIS_NAME.fullmatch(headers[at])) for at in positions]):
        if not np.allclose(values[number], found.bands):
            raise ValueError(
                f"column {positions[number] + 1} is a second, different axis. Save each spectrum on its own."
            )
        filled[number] = False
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
    columns = {
        name: column
        for name, column in named_columns(names, cells).items()
        if any(column) and name not in MISSING and not unit_named(name.strip("()[]"))
    }
    if options.id_column in columns:
        scans.id_name, scans.ids = take_ids(columns, len(positions), options)
    return scans.cut_overlaps(), columns


def _name_columns(scans: Scans, stem: str) -> None:
    """Headers above spectra are ids, file names, or the name of the quantity."""
    stated = {
        quantity_in(re.sub(r"(?i)^y_axis:", "", name))
        if len(name) > 1 and not _EXPORTED_FILE.search(name)
        else (None, None)
        for name in scans.ids
    }
    if len({quantity for quantity, _ in stated} - {None}) > 1 or (
        len(stated) > 1 and len(scans.ids) <= 4 and not any(re.search(r"\d", name) for name in scans.ids)
    ):
        raise ValueError(
            f"its columns {listing(scans.ids)} hold different quantities. Keep those of one kind."
        )
    if len(stated) == 1 and (said := stated.pop())[0]:
        scans.quantity, scans.scale = said
    generic = len(scans.ids) == 1 and (
        scans.quantity or not re.search(r"\d", scans.ids[0]) or is_number(scans.ids[0].strip("VX"))
    )
    fallback = numbered(stem, len(scans.ids))
    names = [re.sub(r"(?i)\.asd(\.\w+)*$", "", name) for name in scans.ids]
    scans.ids = fallback if generic else [name or other for name, other in zip(names, fallback, strict=True)]


def _long(
    grid: Grid, layout: Layout, headers: list[str], rows: Array, options: Options
) -> tuple[Scans, dict[str, Any]]:
    found = layout.bands
    assert found is not None
    grid.require_width(rows, len(headers))
    cells = named_columns(headers, [grid.column(rows, at) for at in range(len(headers))])
    band_codes, labels = pd.factorize(np.array(cells.pop(headers[layout.axis])))
    if len(labels) != len(found.bands):
        raise ValueError(
            f"{np.delete(labels, found.positions)[0]!r} under {headers[layout.axis]!r} is no wavelength."
        )
    value_name = _value_column(cells, options.id_column)
    del cells[value_name]
    if options.id_column is not None:
        check_choice("id_column", options.id_column, cells)
    id_name = (
        options.id_column
        or id_column_among(list(cells))
        or next((n for n in cells if not n.startswith("Unnamed")), None)
    )
    if id_name is None:
        raise ValueError("its wavelengths repeat, but no column says which sample each line belongs to.")
    ids = np.array(cells.pop(id_name))
    # Scans of one sample are told apart by the columns that differ between them, or else by their order.
    keys = pd.DataFrame(
        {name: column for name, column in cells.items() if len(set(column)) <= len(rows) / len(labels)}
    )
    scan = keys.assign(_id=ids).groupby([*keys.columns, "_id"], sort=False).ngroup().to_numpy()
    repeat = pd.Series(scan).groupby([scan, band_codes]).cumcount().to_numpy()
    scan = pd.factorize(scan * (repeat.max() + 1) + repeat)[0]
    if (short := np.bincount(scan) < len(labels)).any():
        raise ValueError(
            f"the samples {listing(dict.fromkeys(ids[first_of_each(scan)][short]))} lack some of the "
            f"{len(labels)} wavelengths."
        )
    values = np.empty((scan.max() + 1, len(labels)))
    values[scan, band_codes] = grid.numbers(rows, np.array([headers.index(value_name)]), headers)[:, 0]
    first = first_of_each(scan)
    scans = Scans(
        values, found.bands, ids[first].tolist(), found.unit, *quantity_in(value_name), id_name=id_name
    )
    return scans, {name: column.iloc[first].tolist() for name, column in keys.items()}


def _value_column(cells: dict[str, Any], id_column: str | None) -> str:
    numeric = [
        name
        for name, column in cells.items()
        if name != id_column and not name.startswith("Unnamed") and any(map(is_number, column[:50]))
    ]
    named = [
        name
        for name in numeric
        if quantity_in(name)[0] or name.lower() in ("value", "values", "r", "y", "intensity")
    ]
    counts = {name: len(set(cells[name])) for name in named or numeric}
    varied = [name for name, count in counts.items() if count > max(counts.values()) / 5]
    if len(varied) != 1:
        raise ValueError(
            f"it is in long form, but its values could be in any of {listing(varied or cells)}. Keep one "
            "such column."
        )
    return varied[0]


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
    if set_level(scans.values) > (LARGEST_FRACTION if "not compared to a white" in header else 150):
        scans.quantity = "counts"
    elif "not compared to a white" in header:
        scans.quantity = "unknown"


def _with_columns(scans: Scans, columns: dict[Any, Any], decimal: str | None) -> Scans:
    if UNIT_COLUMN in columns and QUANTITY_COLUMN in columns:
        units, quantities = (set(columns.pop(name)) for name in (UNIT_COLUMN, QUANTITY_COLUMN))
        if len(units) > 1 or len(quantities) > 1:
            raise ValueError(f"its rows differ in unit or quantity: {listing(sorted(units | quantities))}.")
        scans.unit, scans.quantity, scans.scale = units.pop(), quantities.pop(), 1.0
    if count := summary_rows(scans.ids):
        scans.notes += (warn(f"Left out as summaries of the other spectra: {listing(scans.ids[-count:])}."),)
        scans.values, scans.ids = scans.values[:-count], scans.ids[:-count]
        columns = {name: column[:-count] for name, column in columns.items()}
    typed, notes = typed_columns(columns, scans.ids, decimal)
    scans.columns, scans.notes = scans.columns | typed, scans.notes + notes
    return scans
