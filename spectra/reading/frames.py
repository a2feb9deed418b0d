"""Spectra from a DataFrame."""

import numpy as np
import pandas as pd

from spectra._utils.ids import has_ids
from spectra.bands.headers import BandColumns
from spectra.core.frames import band_columns, frame_numbers, is_unlabelled_frame
from spectra.core.spectra import FRAME_KEY
from spectra.formats.scans import ReadOptions, Scans
from spectra.formats.tables.cells import as_text
from spectra.formats.tables.evidence import choose_layout
from spectra.formats.tables.grid import Grid
from spectra.formats.tables.layouts import given_band_columns
from spectra.formats.tables.reader import scans_from_grid
from spectra.formats.tables.row_tables import PROBED_ROWS, lost_band_notes
from spectra.formats.tables.sample_columns import attach_sample_columns, pop_ids

# A frame has no titles or footers, so a few rows from each end show its layout.
_END_ROWS = 15


def read_frame(frame: pd.DataFrame, options: ReadOptions) -> Scans:
    if options.bands is not None and frame.shape[1] >= len(options.bands):
        return _read_rows(frame, given_band_columns(list(frame.columns), options), options)
    found = band_columns(frame)
    if found and len(frame):
        is_our_own = not is_unlabelled_frame(frame)
        ends = pd.concat([frame.iloc[:_END_ROWS], frame.iloc[_END_ROWS:].iloc[-_END_ROWS:]])
        if is_our_own or choose_layout(_as_grid(ends, has_ids(frame.index)), options).kind == "rows":
            return _read_rows(frame, found, options)
    grid = _as_grid(frame, has_ids(frame.index))
    return scans_from_grid(grid, choose_layout(grid, options), options, stem="1")


def _as_grid(frame: pd.DataFrame, with_index: bool) -> Grid:
    """The frame as if it were a sheet."""
    if with_index:
        frame = frame.reset_index(names=[name or "" for name in frame.index.names], allow_duplicates=True)
    return Grid.from_rows([list(frame.columns), *frame.to_numpy(object).tolist()])


def _read_rows(frame: pd.DataFrame, found: BandColumns, options: ReadOptions) -> Scans:
    other_positions = np.setdiff1d(np.arange(frame.shape[1]), found.positions)
    columns = dict(frame.iloc[:, other_positions].items())
    values = frame_numbers(frame.iloc[:, found.positions]).copy()
    scans = Scans(values, found.bands, None, found.unit, found.quantity)
    scans.notes += lost_band_notes(
        list(map(str, frame.columns)),
        found.positions,
        values,
        lambda position: as_text(frame.iloc[:PROBED_ROWS, position]),
    )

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
