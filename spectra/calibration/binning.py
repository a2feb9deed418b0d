"""Bring spectra onto a grid no finer than soil's features need."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from spectra._utils.arrays import Array
from spectra.bands.axis import gap_midpoints, unbroken_runs
from spectra.bands.filters import BandMap
from spectra.bands.headers import MANY_BANDS
from spectra.bands.quantities import from_reflectance, to_reflectance
from spectra.core.input_spec import InputSpec
from spectra.records.fields import NUMBER, TEXT, Field, Fields, Numbers, TupleOf

# In nm or cm-1.
_BIN_WIDTH = 5
_MAX_BINS = 900
_MIN_BINS = 2 * MANY_BANDS
_MIN_BINS_IN_RUN = 3
# Reflectance below this is noise, and its logarithm would drown all else.
_MIN_REFLECTANCE = 1e-3
_TURNED_INTO_ABSORBANCE = ("reflectance", "transmittance", "kubelka_munk")


@dataclass
class Binning:
    """Means of neighbouring bands, as absorbance where the quantity allows."""

    quantity: str
    sources: Array  # (bins, bands in the widest bin)
    weights: Array
    bands: Array
    breaks: tuple[float, ...]
    min_reflectance: float = _MIN_REFLECTANCE

    _fields: ClassVar[Fields] = (
        Field("quantity", TEXT),
        Field("sources", Numbers("bins", "width", kind="i")),
        Field("weights", Numbers("bins", "width")),
        Field("bands", Numbers("bins")),
        Field("breaks", TupleOf(NUMBER)),
        Field("min_reflectance", NUMBER),
    )

    @classmethod
    def learn(cls, input_spec: InputSpec) -> Self:
        bands = input_spec.bands
        bands_per_bin = _bands_per_bin(bands)
        bins = []
        for run in input_spec.runs:
            positions = np.arange(run.start, run.stop)
            n_bins = max(min(_MIN_BINS_IN_RUN, len(positions)), len(positions) // bands_per_bin)
            bins += np.array_split(positions, n_bins)
        starts = np.array([positions[0] for positions in bins])[:, None]
        sizes = np.array([len(positions) for positions in bins])[:, None]
        # A narrow bin repeats its last band, with a weight of 0.
        offsets = np.arange(sizes.max())
        sources = starts + np.minimum(offsets, sizes - 1)
        weights = (offsets < sizes) / sizes
        centres = (bands[sources] * weights).sum(axis=1)
        return cls(input_spec.quantity, sources, weights, centres, gap_midpoints(bands, input_spec.runs))

    def __call__(self, values: Array) -> Array:
        binned = self._averaging(values)
        if self.quantity not in _TURNED_INTO_ABSORBANCE:
            return binned
        reflectance = to_reflectance(binned.clip(min=0), self.quantity)
        return from_reflectance(reflectance.clip(min=self.min_reflectance), "absorbance")

    def unbinned(self, rows: Array, bands: Array) -> Array:
        """Smooth spectra on the original `bands`, in the original quantity."""
        values = np.array([np.interp(bands, self.bands, row) for row in rows])
        if self.quantity not in _TURNED_INTO_ABSORBANCE:
            return values
        return from_reflectance(to_reflectance(values, "absorbance"), self.quantity)

    @cached_property
    def _averaging(self) -> BandMap:
        return BandMap(self.sources, self.weights)

    @property
    def runs(self) -> list[slice]:
        return unbroken_runs(self.bands, self.breaks)

    @property
    def is_absorbance(self) -> bool:
        return self.quantity in (*_TURNED_INTO_ABSORBANCE, "absorbance")

    @property
    def is_continuous(self) -> bool:
        """Whether derivatives make sense, as they do not for a satellite's few bands."""
        lengths = [run.stop - run.start for run in self.runs]
        return sum(length for length in lengths if length >= _MIN_BINS_IN_RUN) >= MANY_BANDS


def _bands_per_bin(bands: Array) -> int:
    if len(bands) < 2:
        return 1
    spacing = np.median(np.diff(bands))
    count = max(1, round(_BIN_WIDTH / spacing), math.ceil(len(bands) / _MAX_BINS))
    return count if len(bands) // count >= _MIN_BINS else 1
