"""Spectra from a DataFrame."""

import numpy as np
import pandas as pd

from spectra.bands.headers import MANY_BANDS, find_bands
from spectra.core.frames import band_columns, frame_numbers, is_unlabelled_frame
from spectra.core.spectra import FRAME_KEY
from spectra.formats.scans import Options, Scans
from spectra.formats.tables.grid import Grid
from spectra.formats.tables.layouts import AXIS_NAME, find_layout
from spectra.formats.tables.reader import attach_sample_columns, given_band_columns, scans_from_grid
from spectra.formats.tables.sample_columns import as_text, take_ids


def read_frame(frame: pd.DataFrame, options: Options) -> Scans:
    indexed = not frame.index.equals(pd.RangeIndex(len(frame)))
    found = (
        given_band_columns(list(frame.columns), options) if options.bands is not None else band_columns(frame)
    )
    axis_named = any(AXIS_NAME.fullmatch(str(name)) for name in [*frame.index.names, *frame.columns[:1]])
    if found and len(found.bands) < MANY_BANDS <= len(frame) and is_unlabelled_frame(frame):
        # Sample numbers can look like a few wavelengths.
        first = frame.index if indexed else frame.iloc[:, 0]
        down = find_bands(list(first[:200])) if first.dtype.kind in "if" else None
        axis_named |= bool(down and down.bands.min() > 150 and len(down.bands) >= MANY_BANDS)
    if found is None or (axis_named and options.bands is None) or not len(frame):
        flat = frame.reset_index(names=[name or "" for name in frame.index.names]) if indexed else frame
        grid = Grid.of_rows([list(flat.columns), *flat.itertuples(index=False)])
        return scans_from_grid(grid, find_layout(grid, options), options, "1")
    others = frame.iloc[:, np.setdiff1d(np.arange(frame.shape[1]), found.positions)]
    columns = dict(others.items())
    scans = Scans(
        frame_numbers(frame.iloc[:, found.positions]).copy(), found.bands, None, found.unit, found.quantity
    )
    # An unnamed index of numbers is what filtering leaves behind, so an id column goes before it.
    leftover = frame.index.name is None and frame.index.dtype.kind == "i"
    if options.id_column not in (None, frame.index.name) or not indexed or leftover:
        scans.id_name, scans.ids = take_ids(columns, options)
    if scans.ids is None and indexed:
        scans.id_name, scans.ids = str(frame.index.name or "id"), as_text(frame.index.to_flat_index())
    if not is_unlabelled_frame(frame):
        scans.unit, scans.quantity = (frame.attrs[FRAME_KEY][key] for key in ("unit", "quantity"))
    return attach_sample_columns(scans, columns, None)
