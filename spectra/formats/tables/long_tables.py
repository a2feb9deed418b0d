"""Tables with a line for each sample and band."""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice
from spectra._utils.arrays import Array, first_rows
from spectra._utils.ids import id_column_among
from spectra._utils.messages import format_list
from spectra.formats.scans import Options, Scans, quantity_in
from spectra.formats.tables.cells import is_number
from spectra.formats.tables.grid import Grid
from spectra.formats.tables.layouts import Layout
from spectra.formats.tables.sample_columns import (
    named_columns,
)


def in_long_form(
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
    leading = [name for name in cells if not name.startswith("Unnamed")][:2]
    labels_first = leading[:1] + [name for name in leading[1:] if not is_number(cells[name][0])]
    id_name = (
        options.id_column
        or id_column_among(list(cells))
        or max(labels_first, key=lambda name: len(set(cells[name])), default=None)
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
            f"the samples {format_list(dict.fromkeys(ids[first_rows(scan)][short]))} lack some of the "
            f"{len(labels)} wavelengths."
        )
    values = np.empty((scan.max() + 1, len(labels)))
    values[scan, band_codes] = grid.numbers(rows, np.array([headers.index(value_name)]), headers)[:, 0]
    first = first_rows(scan)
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
            f"it is in long form, but its values could be in any of {format_list(varied or cells)}. Keep one "
            "such column."
        )
    return varied[0]
