"""Bring spectra onto other bands: by interpolation, or through a sensor's responses."""

from typing import Any

import numpy as np
from scipy import special

from spectra._utils.arrays import Array
from spectra._utils.messages import format_list
from spectra.bands import axis
from spectra.bands.filters import interpolation, locate
from spectra.base.step import Step
from spectra.core.input_spec import InputSpec
from spectra.core.spectra import Spectra
from spectra.records.fields import Field, Record

# The share of a response that the spectra must cover: a band's centre may lie about a half-width from
# their end.
LEAST_COVER = 0.87
_FWHM_IN_SIGMAS = 2 * np.sqrt(2 * np.log(2))


def cell_edges(spectra: Spectra) -> tuple[Array, Array]:
    """The stretch of the axis that each band stands for."""
    low, high = spectra.bands.copy(), spectra.bands.copy()
    for run in spectra.runs:
        if len(halves := np.diff(spectra.bands[run]) / 2):
            low[run] -= np.append(halves[0], halves)
            high[run] += np.append(halves, halves[-1])
    return low, high


def gaussian_weights(spectra: Spectra, centres: Array, fwhm: Array) -> Array:
    """(old bands, new bands): the share of each Gaussian response that falls on each old band."""
    low, high = (
        special.ndtr((edge[:, None] - centres) * _FWHM_IN_SIGMAS / fwhm) for edge in cell_edges(spectra)
    )
    # Far tails would only slow the product down with denormal numbers.
    return np.where(high - low > 1e-15, high - low, 0)


class Resample(Step):
    """Interpolate linearly to `bands` or, given `fwhm` (one width, or one for each), average through
    Gaussians.

    Bands that the spectra do not cover are refused by name.

    >>> Resample([550]).transform(Spectra([[0.2, 0.4]], [500, 600])).values.round(6)
    array([[0.3]])
    """

    _kind = "resample"
    _fit_fields = (
        *Step._fit_fields,
        Field("output", Record(InputSpec), "_output_spec"),
    )

    def __init__(self, bands: Any, fwhm: Any = None) -> None:
        self.bands, self.fwhm = bands, fwhm

    def _targets(self) -> tuple[Array, Array | None]:
        bands = np.array(self.bands, float).ravel()
        if not len(bands) or not np.isfinite(bands).all() or len(np.unique(bands)) < len(bands):
            raise ValueError("bands must be one or more different numbers.")
        if self.fwhm is None:
            return np.sort(bands), None
        if np.size(self.fwhm) not in (1, len(bands)) or not np.all(np.array(self.fwhm) > 0):
            raise ValueError(f"fwhm must be one width above 0, or one for each of the {len(bands)} bands.")
        return np.sort(bands), np.broadcast_to(np.array(self.fwhm, float), bands.shape)[np.argsort(bands)]

    def _apply(self, spectra: Spectra) -> Spectra:
        bands, fwhm = self._targets()
        if fwhm is None:
            lacking = locate(spectra.bands, spectra.runs, bands)[2] > 1e-9 * bands
        else:
            weights = gaussian_weights(spectra, bands, fwhm)
            lacking = weights.sum(axis=0) < LEAST_COVER
        if lacking.any():
            covered = axis.describe_runs(spectra.bands, spectra.runs, spectra.unit)
            raise ValueError(
                f"The bands {format_list(map(axis.band_label, bands[lacking]), 12, quote=False)} are not covered "
                f"by these spectra ({covered}). Leave them out of bands, as to_sensor does."
            )
        if fwhm is None:
            values = interpolation(spectra.bands, spectra.runs, bands, 2)(spectra.values)
        else:
            values = spectra.values @ (weights / weights.sum(axis=0))
        return spectra.replace(values=values, bands=bands, breaks=self._breaks(spectra))

    def _breaks(self, spectra: Spectra) -> tuple[float, ...]:
        return tuple(float(spectra.bands[run.start - 1 : run.start + 1].mean()) for run in spectra.runs[1:])

    def transform(self, X: Any) -> Any:
        """Spectra that already have the new bands, as the sensor's own do, pass through."""
        if hasattr(self, "_output_spec") and isinstance(X, Spectra) and self._from_sensor(X):
            return self._output_spec.conform(X, self._name)
        return super().transform(X)

    def _from_sensor(self, spectra: Spectra) -> bool:
        there = np.isin(self._output_spec.bands.round(6), spectra.bands.round(6)).all()
        return bool(there and len(spectra.bands) < 0.75 * len(self._input_spec.bands))

    def _learn(self, spectra: Spectra, y: Any, groups: Any) -> None:
        self._output_spec = InputSpec.of(self._apply(spectra[:: max(1, len(spectra) // 100)]))
