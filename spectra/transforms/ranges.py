"""Keep or remove ranges of bands."""

from collections.abc import Sequence

import numpy as np

from spectra._utils.arrays import Array
from spectra.bands.axis import as_ranges, within
from spectra.base.step import Step
from spectra.core.spectra import Spectra
from spectra.transforms.thinning import thinned


class _KeepBands(Step):
    """A step that only leaves bands out. New spectra need not have those bands."""

    _allows_nan = True

    def _is_kept(self, bands: Array) -> Array:
        raise NotImplementedError

    def _apply(self, spectra: Spectra) -> Spectra:
        is_kept = self._is_kept(spectra.bands)
        if not is_kept.any():
            raise ValueError(
                f"{self!r} leaves no bands: these spectra run from {spectra.bands[0]:g} to "
                f"{spectra.bands[-1]:g} {spectra.unit}. Give the range in {spectra.unit}."
            )
        return spectra.keep_bands(is_kept)

    def _needed(self, spectra: Spectra) -> Spectra:
        return self._apply(thinned(spectra))


class Trim(_KeepBands):
    """Keep the bands from `low` to `high`, both included.

    Parameters
    ----------
    low, high : float or None
        The ends of the range, in the axis's unit. None leaves that end as it is.

    Examples
    --------
    >>> import spectra as sp
    >>> scan = sp.Spectra([[0.1, 0.2, 0.3]], [350, 400, 450])
    >>> sp.transforms.Trim(400, None).transform(scan).bands
    array([400., 450.])
    """

    _kind = "trim"

    def __init__(self, low: float | None, high: float | None) -> None:
        self.low = low
        self.high = high

    def _is_kept(self, bands: Array) -> Array:
        low = -np.inf if self.low is None else self.low
        high = np.inf if self.high is None else self.high
        return within(bands, [(low, high)])


class DropBands(_KeepBands):
    """Remove ranges of bands, ends included. No later window reaches across the cut.

    Parameters
    ----------
    ranges : list of (low, high)
        The ranges to remove, in the axis's unit.

    Examples
    --------
    >>> import spectra as sp
    >>> scan = sp.Spectra([[0.3, 0.2, 0.3]], [1300, 1400, 1500])
    >>> sp.transforms.DropBands([(1350, 1450)]).transform(scan).bands
    array([1300., 1500.])
    """

    _kind = "drop_bands"

    def __init__(self, ranges: Sequence[tuple[float, float]]) -> None:
        self.ranges = ranges

    def _is_kept(self, bands: Array) -> Array:
        return ~within(bands, as_ranges(self.ranges, "ranges"))
