"""Find the steps where an instrument's detectors join."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import ndimage

from spectra._utils.arrays import Array, evenly_spaced
from spectra.bands.axis import run_numbers
from spectra.bands.filters import local_polynomial

_SIDE = 5


# A join's step is this many times the roughness around it, and this share of the spectra's level.
_STANDS_OUT, _LEAST_STEP = 8, 2e-4


def find_joins(values: Array, bands: Array, runs: list[slice]) -> list[float]:
    """The last band before each step that the spectra show."""
    if len(bands) < 4 * _SIDE:
        return []
    values, steps = np.nan_to_num(values[evenly_spaced(len(values), 100)]), np.diff(bands)
    slopes = np.diff(values, axis=1) / steps
    around = ndimage.median_filter(slopes, footprint=[[1, 1, 1, 0, 1, 1, 1]], mode="mirror")
    excess = np.abs(slopes - around).mean(axis=0) * steps
    excess[np.diff(run_numbers(runs)) > 0] = 0
    roughness = ndimage.median_filter(excess, 41, mode="mirror")
    # A spike, or a sharp band, also disturbs its neighbours.
    beside = ndimage.maximum_filter(excess, footprint=[1, 1, 0, 1, 1], mode="mirror")
    found = (
        (excess > _STANDS_OUT * roughness)
        & (excess > 2.5 * beside)
        & (excess > _LEAST_STEP * np.abs(values).mean())
    )
    found[:_SIDE] = found[-_SIDE:] = False
    return bands[:-1][found].tolist()


def stated_joins(samples: pd.DataFrame) -> pd.Series:
    """Each row's joins as its file gave them, or ""."""
    cells = samples.get("joins", pd.Series("", samples.index))
    return cells.astype(object).fillna("").astype(str).str.replace(";", " ")


def steps_at(
    values: Array, bands: Array, runs: list[slice], joins: Sequence[float], side_bands: int = _SIDE
) -> tuple[Array, Array]:
    """The first band after each join that lies within a run, and each spectrum's step there.

    A step is measured between lines through `side_bands` bands on either side.
    """
    run_of_band = run_numbers(runs)
    cuts = np.unique(np.searchsorted(bands, np.add(joins, 1e-6)))
    cuts = cuts[(cuts > 0) & (cuts < len(bands))]
    cuts = cuts[run_of_band[cuts] == run_of_band[cuts - 1]]
    if not len(cuts):
        return cuts, np.empty((len(values), 0))
    edges = np.unique([*cuts, *(run.start for run in runs), len(bands)])
    at, middle = np.searchsorted(edges, cuts), (bands[cuts - 1] + bands[cuts]) / 2
    left = local_polynomial(bands, middle, np.maximum(cuts - side_bands, edges[at - 1]), cuts, 1, 0)
    right = local_polynomial(bands, middle, cuts, np.minimum(cuts + side_bands, edges[at + 1]), 1, 0)
    sides = [(values[:, side.sources] * side.weights).sum(axis=2) for side in (left, right)]
    return cuts, sides[1] - sides[0]
