"""Spectra from a DataFrame."""

import numpy as np
import pandas as pd

from spectra._utils.ids import has_ids
from spectra.bands.headers import MANY_BANDS, BandColumns, find_bands
from spectra.core.frames import band_columns, frame_numbers, is_unlabelled_frame
from spectra.core.spectra import FRAME_KEY
from spectra.formats.scans import ReadOptions, Scans
from spectra.formats.tables.cells import as_text
from spectra.formats.tables.grid import Grid
from spectra.formats.tables.layouts import AXIS_NAME, find_layout
from spectra.formats.tables.reader import given_band_columns, scans_from_grid
from spectra.formats.tables.sample_columns import attach_sample_columns, pop_ids

_PROBED_ROWS = 200
# Smaller numbers down the first column may be sample numbers.
_MIN_WAVELENGTH = 150


def read_frame(frame: pd.DataFrame, options: ReadOptions) -> Scans:
    found: BandColumns | None
    if options.bands is not None:
        found = given_band_columns(list(frame.columns), options)
    else:
        found = band_columns(frame)
        if found and _has_bands_down_the_rows(frame, found):
            return _read_as_grid(frame, options)
    if found is None or not len(frame):
        return _read_as_grid(frame, options)
    return _read_rows(frame, found, options)


def _has_bands_down_the_rows(frame: pd.DataFrame, in_headers: BandColumns) -> bool:
    leading_names = [*frame.index.names, *frame.columns[:1]]
    if any(AXIS_NAME.fullmatch(str(name)) for name in leading_names):
        return True

    # Sample numbers in the headers can look like a few wavelengths.
    if len(in_headers.bands) >= MANY_BANDS or len(frame) < MANY_BANDS or not is_unlabelled_frame(frame):
        return False
    first_column = frame.index if has_ids(frame.index) else frame.iloc[:, 0]
    if first_column.dtype.kind not in "if":
        return False
    found = find_bands(list(first_column[:_PROBED_ROWS]))
    return bool(found and found.bands.min() > _MIN_WAVELENGTH and len(found.bands) >= MANY_BANDS)


def _read_as_grid(frame: pd.DataFrame, options: ReadOptions) -> Scans:
    """Read any other layout as if the frame were a sheet."""
    if has_ids(frame.index):
        frame = frame.reset_index(names=[name or "" for name in frame.index.names])
    grid = Grid.from_rows([list(frame.columns), *frame.itertuples(index=False)])
    return scans_from_grid(grid, find_layout(grid, options), options, stem="1")


def _read_rows(frame: pd.DataFrame, found: BandColumns, options: ReadOptions) -> Scans:
    other_positions = np.setdiff1d(np.arange(frame.shape[1]), found.positions)
    columns = dict(frame.iloc[:, other_positions].items())
    values = frame_numbers(frame.iloc[:, found.positions]).copy()
    scans = Scans(values, found.bands, None, found.unit, found.quantity)

    index = frame.index
    is_column_chosen = options.id_column not in (None, index.name)
    # An unnamed index of numbers is what filtering leaves behind, so an id column goes before it.
    is_leftover = index.name is None and index.dtype.kind == "i"
    if is_column_chosen or is_leftover or not has_ids(index):
        scans.id_name, scans.ids = pop_ids(columns, options)
    if scans.ids is None and has_ids(index):
        scans.id_name = str(index.name or "id")
        scans.ids = as_text(index.to_flat_index())

    if not is_unlabelled_frame(frame):
        scans.unit = frame.attrs[FRAME_KEY]["unit"]
        scans.quantity = frame.attrs[FRAME_KEY]["quantity"]
        scans.breaks = tuple(frame.attrs[FRAME_KEY].get("breaks", ()))
    return attach_sample_columns(scans, columns, decimal=None)
