"""Choose among the possible readings of a table, or ask."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, evenly_spaced
from spectra._utils.ids import id_column_among
from spectra._utils.messages import format_list
from spectra.bands.axis import band_label
from spectra.bands.quantities import LARGEST_FRACTION
from spectra.formats.errors import NotSpectra
from spectra.formats.scans import ReadOptions
from spectra.formats.tables.cells import is_number
from spectra.formats.tables.grid import Grid
from spectra.formats.tables.layouts import NO_HEADER, Layout, propose, with_given_bands
from spectra.formats.tables.likeness import (
    MIN_SURE_BAND,
    is_even,
    is_in_order,
    is_regular,
    is_serial,
    is_smooth,
    loose_numbers,
)
from spectra.formats.tables.statements import stated_quantity, title_statement

# Values are judged in so many spectra, at so many pairs of neighbouring bands.
_PROBED_SPECTRA = 16
_PROBED_PAIRS = 24
_CLEARLY_SMOOTHER = 3
# Over different soils, neighbouring bands correlate by more than this.
_MIN_BAND_CORRELATION = 0.7
_MIN_SPECTRA_FOR_CORRELATION = 4
# A white panel has no shape but its noise, which is under this share of its level.
_MAX_FLAT_STEP = 0.05


def choose_layout(grid: Grid, options: ReadOptions) -> Layout:
    if not grid.lines:
        raise NotSpectra("it is empty.")
    proposals = propose(grid, options)
    if options.bands is not None:
        matching = (layout for layout in proposals if np.isin(layout.bands.bands, options.bands).all())
        down_columns = next((layout for layout in matching if layout.kind != "rows"), None)
        in_rows = [layout for layout in proposals if np.array_equal(layout.bands.bands, options.bands)]
        return next(iter(in_rows), down_columns) or with_given_bands(grid, options)

    readings = [Evidence(grid, layout, options) for layout in proposals]
    readings = [reading for reading in readings if reading.has_axis]
    if not any(reading.looks_like_spectra() for reading in readings):
        raise NotSpectra(
            "it holds no spectra: no wavelengths with values that follow them were found in its header or "
            "its first column. Name the band columns by wavelength (350 nm, 351 nm, …), head a column of "
            "bands 'Wavelength', or give them as read(..., bands=range(350, 2501))."
        )
    winner = readings[0] if len(readings) == 1 else _weigh(*readings)
    if winner is None or not winner.looks_like_spectra():
        raise _question(*proposals)
    return winner.layout


class Evidence:
    """What speaks for one reading. Values are fetched only if they are needed."""

    def __init__(self, grid: Grid, layout: Layout, options: ReadOptions) -> None:
        self.grid = grid
        self.layout = layout
        self.options = options
        self.bands = layout.bands.bands

    @property
    def has_axis(self) -> bool:
        """A header of bands may be in any order, since people sort columns."""
        if self.layout.kind != "columns" or is_regular(self.bands):
            return True
        return self.layout.axis_is_named or (self.layout.has_many_bands and is_in_order(self.bands))

    def looks_like_spectra(self) -> bool:
        """The less a table says of its axis, the more its values must look like spectra."""
        layout = self.layout
        if layout.axis_is_named or layout.bands.unit:
            return True
        is_in_micrometres = self.bands.max() < MIN_SURE_BAND
        if layout.kind == "rows":
            if not layout.bands.has_usual_form:
                return self.is_smooth
            # Years, sieve sizes and suctions head the columns of lab tables.
            is_few_and_odd = not layout.has_many_bands and (is_in_micrometres or not is_even(self.bands))
            if self.options.unit or not (is_few_and_odd or is_serial(self.bands)):
                return True
            return self.is_smooth or self._could_be_noisy_spectra()

        # Sample numbers, years and depths run down the first column of lab tables, under a name.
        corner = layout.corner
        has_other_name = len(corner) > 1 and not is_number(corner) and not stated_quantity(corner)[0]
        is_stated = bool(self.options.unit) or any(title_statement(self.grid, layout))
        if has_other_name or not layout.bands.has_usual_form:
            is_odd = is_in_micrometres or is_serial(self.bands) or not layout.has_many_bands
            return self.is_smooth and (bool(self.options.unit) or not is_odd)
        if is_stated or any(stated_quantity(header)[0] for header in layout.headers):
            return True
        if is_serial(self.bands) and not layout.has_many_bands:
            return False
        is_flat = self.roughness < _MAX_FLAT_STEP * self.values.abs().median(axis=None)
        return self.is_smooth or (is_flat and layout.header == NO_HEADER and layout.has_many_bands)

    def _could_be_noisy_spectra(self) -> bool:
        values = self.values
        if len(values) < _MIN_SPECTRA_FOR_CORRELATION or values.abs().median(axis=None) <= LARGEST_FRACTION:
            return True
        correlation = values.corrwith(values.shift(axis=1)).median()
        return bool(correlation > _MIN_BAND_CORRELATION) and not is_serial(self.bands)

    @cached_property
    def _probed_bands(self) -> Array:
        """Places on the sorted axis: pairs of neighbours, from one end to the other."""
        starts = evenly_spaced(len(self.bands) - 1, _PROBED_PAIRS)
        return np.union1d(starts, starts + 1)

    @cached_property
    def _is_neighbour(self) -> Array:
        return np.diff(self._probed_bands, prepend=-2) == 1

    @cached_property
    def values(self) -> pd.DataFrame:
        """A row for each of the first spectra, and a column for each probed band."""
        layout = self.layout
        places = layout.bands.positions[np.argsort(self.bands)][self._probed_bands]
        if layout.kind == "rows":
            block = np.array(
                [loose_numbers(self.grid.row(row), places) for row in layout.rows[:_PROBED_SPECTRA]]
            )
        else:
            positions = range(layout.axis + 1, layout.axis + 1 + _PROBED_SPECTRA)
            block = np.array([self.grid.column(places, position) for position in positions])
            block = loose_numbers(block.ravel().tolist()).reshape(block.shape)
        return pd.DataFrame(block).dropna(how="all")

    @cached_property
    def is_smooth(self) -> bool:
        return is_smooth(self.values, self._is_neighbour)

    @property
    def roughness(self) -> float:
        """The usual step from one band to the next."""
        return float(self.values.diff(axis=1).loc[:, self._is_neighbour].abs().median(axis=None))

    @property
    def axis_rank(self) -> int:
        """2 for an instrument's even grid, 0 for what is more like sample numbers, and else 1."""
        if is_serial(self.bands) or not is_in_order(self.bands):
            return 0
        return 2 if is_even(self.bands) else 1


def _weigh(rows: Evidence, columns: Evidence) -> Evidence | None:
    """The reading that wins in the first tier of evidence that tells them apart."""
    options = rows.options
    # What the user states.
    if options.id_column in rows.layout.headers and not options.id_column_in_lab:
        return rows
    # What the file states. A corner cell may speak of either axis, but a unit speaks of its own.
    # Then how the values and the axes look.
    tiers: list[Callable[[Evidence], int]] = [
        lambda reading: reading.layout.kind == "long",
        lambda reading: reading.layout.bands.unit is not None,
        lambda reading: reading.layout.axis_is_named,
        lambda reading: reading.layout.bands.has_usual_form,
        lambda reading: reading.is_smooth and reading.layout.has_many_bands and reading.axis_rank > 0,
        lambda reading: reading.axis_rank,
        lambda reading: reading.is_smooth and reading.looks_like_spectra(),
    ]
    for score in tiers:
        if score(rows) != score(columns):
            return max(rows, columns, key=score)

    # Steps between a few bands can be larger than those between similar soils.
    if not (rows.layout.has_many_bands or columns.layout.has_many_bands):
        return None
    # Names last. Similar soils can be smoother than a spectrum, so a name that disagrees is a tie.
    is_named_as_ids = id_column_among([rows.layout.corner]) is not None
    if _CLEARLY_SMOOTHER * columns.roughness < rows.roughness:
        return None if is_named_as_ids else columns
    if _CLEARLY_SMOOTHER * rows.roughness < columns.roughness:
        return rows
    # A transposed table keeps its corner cell, so the name alone is not enough.
    is_borne_out = (rows.layout.has_many_bands and rows.is_smooth) or columns.layout.has_many_bands
    return rows if is_named_as_ids and is_borne_out else None


def _question(rows: Layout, columns: Layout) -> ValueError:
    in_header = format_list(map(band_label, rows.bands.bands), 3, quote=False)
    in_column = format_list(map(band_label, columns.bands.bands), 3, quote=False)
    for_rows = f", or name the ids of the rows with id_column={rows.corner!r}" if rows.corner else ""
    return ValueError(
        f"its spectra could be in rows, with the bands {in_header}, or in columns, with the bands "
        f"{in_column}. Give the right ones as read(..., bands=[...]){for_rows}."
    )
