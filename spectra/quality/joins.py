"""Find the steps where an instrument's detectors join."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import ndimage

from spectra._utils.arrays import Array, spaced_rows
from spectra.bands.axis import run_numbers
from spectra.bands.filters import local_polynomial

# A step is measured between straight lines through this many bands on each side.
_BANDS_EACH_SIDE = 5
_MIN_BANDS = 4 * _BANDS_EACH_SIDE
_MAX_SPECTRA = 100
# A join is named by its last band, which rounding must not move to the other side.
_BAND_ROUNDING = 1e-6

# A join's step is this many times the roughness, which is the median step in a window around it,
_TIMES_THE_ROUGHNESS = 8
_ROUGHNESS_WINDOW = 41
# this many times the steps beside it, since a spike or a sharp band also disturbs its neighbours,
_TIMES_THE_NEIGHBOURS = 2.5
# and this share of the spectra's level.
_MIN_STEP = 2e-4

# Windows that leave out their centre.
_THREE_EACH_SIDE = [1, 1, 1, 0, 1, 1, 1]
_TWO_EACH_SIDE = [1, 1, 0, 1, 1]


def find_joins(values: Array, bands: Array, runs: list[slice]) -> list[float]:
    """The last band before each step that the spectra show."""
    if len(bands) < _MIN_BANDS:
        return []
    values = np.nan_to_num(spaced_rows(values, _MAX_SPECTRA))
    steps = _unexpected_steps(values, bands, runs)

    roughness = ndimage.median_filter(steps, _ROUGHNESS_WINDOW, mode="mirror")
    largest_neighbour = ndimage.maximum_filter(steps, footprint=_TWO_EACH_SIDE, mode="mirror")
    level = np.abs(values).mean()
    stands_out = steps > _TIMES_THE_ROUGHNESS * roughness
    stands_alone = steps > _TIMES_THE_NEIGHBOURS * largest_neighbour
    is_large = steps > _MIN_STEP * level
    is_join = stands_out & stands_alone & is_large

    # Near an end there are too few bands to measure a step.
    is_join[:_BANDS_EACH_SIDE] = False
    is_join[-_BANDS_EACH_SIDE:] = False
    return bands[np.flatnonzero(is_join)].tolist()


def _unexpected_steps(values: Array, bands: Array, runs: list[slice]) -> Array:
    """From each band to the next, the mean size of the change that the slopes around it do not explain."""
    spacing = np.diff(bands)
    slopes = np.diff(values, axis=1) / spacing
    expected_slopes = ndimage.median_filter(slopes, footprint=[_THREE_EACH_SIDE], mode="mirror")
    steps = np.abs(slopes - expected_slopes).mean(axis=0) * spacing
    crosses_gap = np.diff(run_numbers(runs)) > 0
    steps[crosses_gap] = 0
    return steps


def stated_joins(samples: pd.DataFrame) -> pd.Series:
    """Each row's joins as its file gave them, with spaces between, or ""."""
    cells = samples.get("joins", pd.Series("", samples.index))
    texts = cells.astype(object).fillna("").astype(str)
    return texts.str.replace(";", " ")


def steps_at(
    values: Array, bands: Array, runs: list[slice], joins: Sequence[float], side_bands: int = _BANDS_EACH_SIDE
) -> tuple[Array, Array]:
    """The first band after each join that lies within a run, and each spectrum's step there.

    A step is measured between lines through `side_bands` bands on either side.
    """
    cuts = _positions_after(joins, bands, runs)
    if not len(cuts):
        return cuts, np.empty((len(values), 0))

    # A line reaches neither across a gap nor across another join.
    run_starts = [run.start for run in runs]
    edges = np.unique([*cuts, *run_starts, len(bands)])
    place_among_edges = np.searchsorted(edges, cuts)
    left_start = np.maximum(cuts - side_bands, edges[place_among_edges - 1])
    right_stop = np.minimum(cuts + side_bands, edges[place_among_edges + 1])

    midpoints = (bands[cuts - 1] + bands[cuts]) / 2
    from_left = _extend_lines(values, bands, left_start, cuts, to=midpoints)
    from_right = _extend_lines(values, bands, cuts, right_stop, to=midpoints)
    return cuts, from_right - from_left


def _positions_after(joins: Sequence[float], bands: Array, runs: list[slice]) -> Array:
    """The first band after each join, but for joins that lie off the axis or in a gap."""
    cuts = np.unique(np.searchsorted(bands, np.add(joins, _BAND_ROUNDING)))
    cuts = cuts[(cuts > 0) & (cuts < len(bands))]
    run_of_band = run_numbers(runs)
    return cuts[run_of_band[cuts] == run_of_band[cuts - 1]]


def _extend_lines(values: Array, bands: Array, start: Array, stop: Array, to: Array) -> Array:
    """(spectra, lines): the height at each of `to` of a straight line fitted to bands[start:stop]."""
    lines = local_polynomial(bands, to, start, stop, degree=1, order=0)
    # Calling the map would read all the bands between the joins, and spread any NaN among them.
    return (values[:, lines.sources] * lines.weights).sum(axis=2)
