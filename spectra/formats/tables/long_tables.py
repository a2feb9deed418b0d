"""Tables with a line for each sample and band."""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice
from spectra._utils.arrays import Array, first_rows
from spectra._utils.ids import id_column_among
from spectra._utils.messages import format_list
from spectra.bands.headers import find_bands
from spectra.formats.scans import ReadOptions, Scans, parse_quantity
from spectra.formats.tables.cells import is_number
from spectra.formats.tables.grid import Grid
from spectra.formats.tables.layouts import Layout
from spectra.formats.tables.sample_columns import columns_by_name

_VALUE_NAMES = ("value", "values", "r", "y", "intensity")
_PROBED_CELLS = 50
# A column with under a fifth as many distinct cells as another describes samples, not bands.
_MAX_VARIETY_RATIO = 5


def read_long_form(
    grid: Grid, layout: Layout, options: ReadOptions
) -> tuple[Scans, dict[str, Any], list[str]]:
    """The scans, as text the columns that describe each, and the label of the values."""
    headers = layout.headers
    rows = np.array(layout.rows)
    grid.require_width(rows, len(headers))
    columns = columns_by_name(headers, [grid.column(rows, position) for position in range(len(headers))])

    axis_name = headers[layout.axis]
    band_of_row, band_labels = pd.factorize(np.array(columns.pop(axis_name)))
    n_bands = len(band_labels)
    found = find_bands(band_labels.tolist())
    if found is None or n_bands != len(found.bands):
        odd_labels = np.delete(band_labels, found.positions if found else []).tolist()
        raise ValueError(f"{odd_labels[0]!r} under {axis_name!r} is no wavelength.")

    value_name = _value_column(columns, options.id_column)
    del columns[value_name]
    id_name = _id_column(columns, options.id_column)
    ids = np.array(columns.pop(id_name))

    max_scans = len(rows) / n_bands
    per_scan = pd.DataFrame({name: cells for name, cells in columns.items() if len(set(cells)) <= max_scans})
    scan_of_row = _number_scans(ids, per_scan, band_of_row)
    first_row_of_scan = first_rows(scan_of_row)
    scan_ids = ids[first_row_of_scan]
    is_incomplete = np.bincount(scan_of_row) < n_bands
    if is_incomplete.any():
        incomplete = dict.fromkeys(scan_ids[is_incomplete])
        raise ValueError(f"the samples {format_list(incomplete)} lack some of the {n_bands} wavelengths.")

    value_position = np.array([headers.index(value_name)])
    values = np.empty((len(scan_ids), n_bands))
    values[scan_of_row, band_of_row] = grid.numbers(rows, value_position, headers)[:, 0]
    quantity, scale = parse_quantity(value_name)
    scans = Scans(values, found.bands, scan_ids.tolist(), found.unit, quantity, scale, id_name=id_name)
    columns = {str(name): column.iloc[first_row_of_scan].tolist() for name, column in per_scan.items()}
    return scans, columns, [value_name]


def _value_column(columns: dict[str, Any], id_column: str | None) -> str:
    numeric = []
    for name, cells in columns.items():
        if (
            name != id_column
            and not name.startswith("Unnamed")
            and any(map(is_number, cells[:_PROBED_CELLS]))
        ):
            numeric.append(name)
    named_as_values = [name for name in numeric if parse_quantity(name)[0] or name.lower() in _VALUE_NAMES]

    n_distinct = {name: len(set(columns[name])) for name in named_as_values or numeric}
    threshold = max(n_distinct.values(), default=0) / _MAX_VARIETY_RATIO
    varied = [name for name, count in n_distinct.items() if count > threshold]
    if len(varied) != 1:
        raise ValueError(
            f"it is in long form, but its values could be in any of {format_list(varied or columns)}. "
            "Keep one such column."
        )
    return varied[0]


def _id_column(columns: dict[str, Any], id_column: str | None) -> str:
    """The column that is chosen, or named like ids, or else the more varied of the first two."""
    if id_column is not None:
        check_choice("id_column", id_column, columns)
        return id_column
    named_as_ids = id_column_among(list(columns))
    if named_as_ids:
        return named_as_ids

    candidates = [name for name in columns if not name.startswith("Unnamed")][:2]
    if not candidates:
        raise ValueError("its wavelengths repeat, but no column says which sample each line belongs to.")
    if len(candidates) == 2 and is_number(columns[candidates[1]][0]):
        return candidates[0]
    return max(candidates, key=lambda name: len(set(columns[name])))


def _number_scans(ids: Array, per_scan: pd.DataFrame, band_of_row: Array) -> Array:
    """Scans of one sample are told apart by the columns that differ between them, or else by their order."""
    keys = per_scan.assign(_id=ids)
    group = keys.groupby([*per_scan.columns, "_id"], sort=False).ngroup().to_numpy()
    # How often the same band has come before in the same group.
    repeat = pd.Series(group).groupby([group, band_of_row]).cumcount().to_numpy()
    scan_of_row, _ = pd.factorize(group * (repeat.max() + 1) + repeat)
    return scan_of_row
