"""Find and remove the steps where an instrument's detectors join."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import ndimage

from spectra.core.arrays import Array, spread_out
from spectra.core.axis import run_numbers
from spectra.core.band_maps import local_polynomial
from spectra.core.spectra import Spectra
from spectra.transforms.base import Step

_SIDE = 5
# A join's step is this many times the roughness around it, and this share of the spectra's level.
_STANDS_OUT, _LEAST_STEP = 8, 2e-4
# The detector that covers this wavelength is the most stable, and stays as it is.
_STABLE_NM = 1400


def find_joins(spectra: Spectra) -> list[float]:
    """The last band before each step that the spectra show."""
    if len(spectra.bands) < 4 * _SIDE:
        return []
    values, steps = np.nan_to_num(spectra.values[spread_out(len(spectra), 100)]), np.diff(spectra.bands)
    slopes = np.diff(values, axis=1) / steps
    around = ndimage.median_filter(slopes, footprint=[[1, 1, 1, 0, 1, 1, 1]], mode="mirror")
    excess = np.abs(slopes - around).mean(axis=0) * steps
    excess[np.diff(run_numbers(spectra.runs)) > 0] = 0
    roughness = ndimage.median_filter(excess, 41, mode="mirror")
    # A spike, or a sharp band, also disturbs its neighbours.
    beside = ndimage.maximum_filter(excess, footprint=[1, 1, 0, 1, 1], mode="mirror")
    found = (
        (excess > _STANDS_OUT * roughness)
        & (excess > 2.5 * beside)
        & (excess > _LEAST_STEP * np.abs(values).mean())
    )
    found[:_SIDE] = found[-_SIDE:] = False
    return spectra.bands[:-1][found].tolist()


def stated_joins(spectra: Spectra) -> pd.Series:
    """Each row's joins as its file gave them, or ""."""
    cells = spectra.samples.get("joins", pd.Series("", spectra.samples.index))
    return cells.astype(object).fillna("").astype(str).str.replace(";", " ")


def steps_at(spectra: Spectra, joins: Sequence[float]) -> tuple[Array, Array]:
    """The first band after each join that lies within a run, and each spectrum's step there."""
    bands, runs = spectra.bands, run_numbers(spectra.runs)
    cuts = np.unique(np.searchsorted(bands, np.add(joins, 1e-6)))
    cuts = cuts[(cuts > 0) & (cuts < len(bands))]
    cuts = cuts[runs[cuts] == runs[cuts - 1]]
    if not len(cuts):
        return cuts, np.empty((len(spectra), 0))
    edges = np.unique([*cuts, *(run.start for run in spectra.runs), len(bands)])
    at, middle = np.searchsorted(edges, cuts), (bands[cuts - 1] + bands[cuts]) / 2
    left = local_polynomial(bands, middle, np.maximum(cuts - _SIDE, edges[at - 1]), cuts, 1, 0)
    right = local_polynomial(bands, middle, cuts, np.minimum(cuts + _SIDE, edges[at + 1]), 1, 0)
    sides = [(spectra.values[:, side.sources] * side.weights).sum(axis=2) for side in (left, right)]
    return cuts, sides[1] - sides[0]


class SpliceCorrection(Step):
    """Shift each detector's part so that the spectrum runs on without a step.

    `joins` are the last bands of the lower detectors, such as [1000, 1830]. By default they come from each
    spectrum's file and, where it gives none, from the steps that the fitted spectra show (`joins_`).
    """

    def __init__(self, joins: Sequence[float] | None = None) -> None:
        self.joins = joins

    def _learn(self, spectra: Spectra, y: Any) -> None:
        self.joins_ = find_joins(spectra) if self.joins is None else np.ravel(self.joins).tolist()

    def apply(self, spectra: Spectra) -> Spectra:
        stated = stated_joins(spectra).to_numpy() if self.joins is None else np.full(len(spectra), "")
        values = spectra.values.copy()
        for text in dict.fromkeys(stated):
            rows = np.flatnonzero(stated == text)
            cuts, steps = steps_at(spectra[rows], list(map(float, text.split())) or self._default(spectra))
            shifts = np.column_stack([np.zeros(len(rows)), steps.cumsum(axis=1)])
            stable = np.searchsorted(spectra.bands[cuts], _STABLE_NM) if spectra.unit == "nm" else 0
            for part, columns in enumerate(np.split(np.arange(len(spectra.bands)), cuts)):
                values[rows, columns[0] : columns[-1] + 1] -= (shifts[:, part] - shifts[:, stable])[:, None]
        return spectra.replace(values=values)

    def _default(self, spectra: Spectra) -> list[float]:
        if hasattr(self, "joins_"):
            return self.joins_
        return find_joins(spectra) if self.joins is None else np.ravel(self.joins).tolist()
