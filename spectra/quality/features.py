"""A few numbers for each scan, between which distances tell similar soils from different ones."""

import numpy as np

from spectra._utils.arrays import Array, centred, column_scales, safe_divide

_MAX_BINS = 100
_MIN_BINS_FOR_SLOPES = 12


def coarse_spectra(values: Array) -> Array:
    """Means of neighbouring bands. What is no number counts as 0."""
    n_bands = values.shape[1]
    starts = np.linspace(0, n_bands, min(n_bands, _MAX_BINS), endpoint=False).astype(int)
    with np.errstate(invalid="ignore", over="ignore"):
        sums = np.add.reduceat(values, starts, axis=1)
    return np.nan_to_num(sums / np.diff(starts, append=n_bands), posinf=0, neginf=0)


def shape_features(coarse: Array) -> Array:
    """Standardised slopes of each spectrum over its own spread, which repacking a soil barely changes."""
    if coarse.shape[1] >= _MIN_BINS_FOR_SLOPES:
        slopes = np.diff(coarse, axis=1)
        coarse = safe_divide(slopes, coarse.std(axis=1, keepdims=True))
    deviations = centred(coarse)
    return deviations / column_scales(deviations)
