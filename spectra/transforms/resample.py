"""Bring spectra onto other bands: by interpolation, or through a sensor's responses."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from spectra._utils.arrays import Array
from spectra._utils.messages import format_list
from spectra.bands import axis
from spectra.bands.filters import interpolation, locate
from spectra.base.step import Step
from spectra.core.input_spec import InputSpec
from spectra.core.spectra import Spectra
from spectra.records.fields import Field, Record
from spectra.transforms.thinning import thinned

# The share of a response that the spectra must cover: a band's centre may lie about a half-width from
# their end.
MIN_COVER = 0.87
_FWHM_IN_SIGMAS = 2 * np.sqrt(2 * np.log(2))
# Far tails would only slow the product down with denormal numbers.
_MIN_WEIGHT = 1e-15
# A sensor has fewer bands than this share of those that the step was fitted on.
_MAX_SENSOR_SHARE = 0.75
# Labels that agree to so many decimals name the same band.
_BAND_DECIMALS = 6
# Within the width of one response, a sensor has up to so many bands, and up to so many that the step
# does not ask for. A grid with more is a laboratory's.
_MAX_SENSOR_BANDS_IN_WIDTH = 10
_MAX_OTHER_BANDS_IN_WIDTH = 2
# It takes so many bands within its width to trace a Gaussian.
_MIN_BANDS_IN_WIDTH = 2
# Spacings that differ by no more than this factor are the same, but for rounded labels.
_SAME_SPACING = 1.01


def cell_edges(spectra: Spectra) -> tuple[Array, Array]:
    """The stretch of the axis that each band stands for: half-way to its neighbour on either side."""
    low = spectra.bands.copy()
    high = spectra.bands.copy()
    for run in spectra.runs:
        half_steps = np.diff(spectra.bands[run]) / 2
        if len(half_steps):
            # The first and last band of a run reach as far outwards as inwards.
            low[run] -= np.append(half_steps[0], half_steps)
            high[run] += np.append(half_steps, half_steps[-1])
    return low, high


def gaussian_weights(spectra: Spectra, centres: Array, fwhm: Array) -> Array:
    """(old bands, new bands): the share of each Gaussian response that falls on each old band."""

    def share_below(edges: Array) -> Array:
        return special.ndtr((edges[:, None] - centres) * _FWHM_IN_SIGMAS / fwhm)

    low, high = cell_edges(spectra)
    shares = share_below(high) - share_below(low)
    return np.where(shares > _MIN_WEIGHT, shares, 0)


class Resample(Step):
    """Bring spectra onto other bands, by linear interpolation or through Gaussian responses.

    Bands that the spectra do not cover are refused by name.

    Parameters
    ----------
    bands : array-like
        The new bands, in the axis's unit.
    fwhm : float or array-like, optional
        The full width at half maximum of the responses: one for all bands, or one for each.
        None interpolates.

    See Also
    --------
    spectra.to_sensor : Takes the bands and widths from an image or a satellite.

    Examples
    --------
    >>> import spectra as sp
    >>> line = sp.Spectra([[0.2, 0.4]], [500, 600])
    >>> sp.transforms.Resample([550]).transform(line).values.round(6)
    array([[0.3]])
    >>> sp.transforms.Resample([560, 665, 865], fwhm=30).transform(sp.example()).shape
    (125, 3)
    """

    _kind = "resample"
    _fit_fields = (
        *Step._fit_fields,
        Field("output", Record(InputSpec), "_output_spec"),
    )

    def __init__(self, bands: Any, fwhm: Any = None) -> None:
        self.bands = bands
        self.fwhm = fwhm

    def transform(self, X: Any) -> Spectra | pd.DataFrame:
        """Bring spectra onto the new bands.

        Parameters
        ----------
        X : Spectra or DataFrame
            Once the step is fitted, Spectra that already have the new bands, as the sensor's own do,
            pass through. With `fwhm`, a trimmed or another fine grid is averaged like the fitted one,
            as long as it covers the responses.

        Returns
        -------
        Spectra or DataFrame
            The kind of container that was given.

        Examples
        --------
        >>> import spectra as sp
        >>> step = sp.transforms.Resample([560, 665], fwhm=30).fit(sp.example())
        >>> step.transform(sp.Spectra([[0.2, 0.3]], [560, 665])).values
        array([[0.2, 0.3]])
        """
        if self._is_fitted() and isinstance(X, Spectra) and self._from_sensor(X):
            return self._output_spec.conform(X, self._name)
        return super().transform(X)

    def _from_sensor(self, spectra: Spectra) -> bool:
        """Whether these are the sensor's own bands, and no grid that merely has points at its centres."""
        assert self._input_spec is not None
        centres, fwhm = self._sorted_bands_and_widths()
        is_centre = np.isin(spectra.bands.round(_BAND_DECIMALS), centres.round(_BAND_DECIMALS))
        has_every_centre = is_centre.sum() == len(centres)
        has_few_bands = len(spectra.bands) < _MAX_SENSOR_SHARE * len(self._input_spec.bands)
        if not (has_every_centre and has_few_bands):
            return False
        if fwhm is None or is_centre.all():
            return True

        # A sensor may have more bands than the step asks for, but they do not crowd its responses.
        n_in_width = _mean_count_in_widths(spectra.bands, centres, fwhm)
        n_others_in_width = _mean_count_in_widths(spectra.bands[~is_centre], centres, fwhm)
        is_fine_grid = (
            n_in_width > _MAX_SENSOR_BANDS_IN_WIDTH or n_others_in_width > _MAX_OTHER_BANDS_IN_WIDTH
        )
        is_trimmed_fitted_grid = n_others_in_width >= 1 and self._as_fine_as_fitted(spectra, centres).all()
        return not (is_fine_grid or is_trimmed_fitted_grid)

    def _conform(self, X: Any) -> Spectra:
        """Spectra that cannot be brought onto the fitted axis keep their own, if the Gaussians can use it."""
        assert self._input_spec is not None
        spectra = self._input_spec.accept(X, self._name)
        try:
            spectra = self._input_spec.match_axis(spectra, self._name)
        except ValueError:
            if not self._traces_responses(spectra):
                raise
        return self._input_spec.match_quantity(spectra, self._name)

    def _traces_responses(self, spectra: Spectra) -> bool:
        """Whether the grid is fine enough for every Gaussian. `_apply` checks that it covers them."""
        centres, fwhm = self._sorted_bands_and_widths()
        if fwhm is None or spectra.unit != self._output_spec.unit:
            return False
        is_fine = _spacing_at(spectra, centres) <= fwhm / _MIN_BANDS_IN_WIDTH
        return bool((is_fine | self._as_fine_as_fitted(spectra, centres)).all())

    def _as_fine_as_fitted(self, spectra: Spectra, centres: Array) -> Array:
        assert self._input_spec is not None
        return _spacing_at(spectra, centres) <= _SAME_SPACING * _spacing_at(self._input_spec, centres)

    def _learn(self, spectra: Spectra, y: Any, groups: Any) -> None:
        self._output_spec = InputSpec.of(self._apply(thinned(spectra)))

    def _apply(self, spectra: Spectra) -> Spectra:
        bands, fwhm = self._sorted_bands_and_widths()
        if fwhm is None:
            values = _interpolate(spectra, bands)
        else:
            values = _average_through_gaussians(spectra, bands, fwhm)
        breaks = axis.gap_midpoints(spectra.bands, spectra.runs)
        return spectra.replace(values=values, bands=bands, breaks=breaks)

    def _sorted_bands_and_widths(self) -> tuple[Array, Array | None]:
        bands = np.array(self.bands, float).ravel()
        has_repeats = len(np.unique(bands)) < len(bands)
        if not len(bands) or not np.isfinite(bands).all() or has_repeats:
            raise ValueError("bands must be one or more different numbers.")
        order = np.argsort(bands)
        if self.fwhm is None:
            return bands[order], None

        if np.size(self.fwhm) not in (1, len(bands)) or not np.all(np.array(self.fwhm) > 0):
            raise ValueError(f"fwhm must be one width above 0, or one for each of the {len(bands)} bands.")
        widths = np.broadcast_to(np.array(self.fwhm, float), bands.shape)
        return bands[order], widths[order]


def _spacing_at(grid: Spectra | InputSpec, centres: Array) -> Array:
    nearest, _, _ = locate(grid.bands, grid.runs, centres)
    return axis.local_steps(grid.bands, grid.runs)[nearest]


def _mean_count_in_widths(bands: Array, centres: Array, fwhm: Array) -> float:
    """How many of `bands` lie within the full width at half maximum of a response, on average."""
    starts = np.searchsorted(bands, centres - fwhm / 2)
    stops = np.searchsorted(bands, centres + fwhm / 2, "right")
    return float(np.mean(stops - starts))


def _interpolate(spectra: Spectra, bands: Array) -> Array:
    _, _, distance_outside = locate(spectra.bands, spectra.runs, bands)
    rounding_error = 1e-9 * bands
    _refuse_uncovered(spectra, bands[distance_outside > rounding_error])
    interpolate = interpolation(spectra.bands, spectra.runs, bands, 2)
    return interpolate(spectra.values)


def _average_through_gaussians(spectra: Spectra, centres: Array, fwhm: Array) -> Array:
    weights = gaussian_weights(spectra, centres, fwhm)
    cover = weights.sum(axis=0)
    _refuse_uncovered(spectra, centres[cover < MIN_COVER])
    return spectra.values @ (weights / cover)


def _refuse_uncovered(spectra: Spectra, uncovered: Array) -> None:
    if len(uncovered):
        labels = format_list(map(axis.band_label, uncovered), 12, quote=False)
        covered = axis.describe_runs(spectra.bands, spectra.runs, spectra.unit)
        raise ValueError(
            f"The bands {labels} are not covered by these spectra ({covered}). "
            "Leave them out of bands, as to_sensor does."
        )
