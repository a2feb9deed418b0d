"""Keep or remove ranges of bands."""

from collections.abc import Sequence

import numpy as np

from spectra._utils.arrays import Array
from spectra.bands.axis import as_ranges, within
from spectra.base.step import Step
from spectra.core.spectra import Spectra


class _KeepBands(Step):
    _allows_nan = True

    def _mask(self, bands: Array) -> Array:
        raise NotImplementedError

    def _apply(self, spectra: Spectra) -> Spectra:
        keep = self._mask(spectra.bands)
        if not keep.any():
            raise ValueError(
                f"{self!r} leaves no bands: these spectra run from {spectra.bands[0]:g} to "
                f"{spectra.bands[-1]:g} {spectra.unit}. Give the range in {spectra.unit}."
            )
        return spectra.keep_bands(keep)

    def _needed(self, spectra: Spectra) -> Spectra:
        return self._apply(spectra[:: max(1, len(spectra) // 100)])


class Trim(_KeepBands):
    """Keep the bands from `low` to `high`, both included. None leaves that end as it is."""

    _kind = "trim"

    def __init__(self, low: float | None, high: float | None) -> None:
        self.low, self.high = low, high

    def _mask(self, bands: Array) -> Array:
        return within(
            bands, [(-np.inf if self.low is None else self.low, np.inf if self.high is None else self.high)]
        )


class DropBands(_KeepBands):
    """Remove ranges of bands, ends included. No later window reaches across the cut.

    >>> DropBands([(1350, 1450)]).transform(Spectra([[0.3, 0.2, 0.3]], [1300, 1400, 1500])).bands
    array([1300., 1500.])
    """

    _kind = "drop_bands"

    def __init__(self, ranges: Sequence[tuple[float, float]]) -> None:
        self.ranges = ranges

    def _mask(self, bands: Array) -> Array:
        return ~within(bands, as_ranges(self.ranges, "ranges"))
