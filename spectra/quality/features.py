"""A few numbers for each scan, between which distances tell similar soils from different ones."""

import numpy as np

from spectra._utils.arrays import Array, centred, column_scales, safe_divide
from spectra.bands.quantities import FRACTIONS
from spectra.numerics.embedding import Embedding

_MAX_BINS = 100
_MAX_MODEL_BINS = 150
_MIN_REFLECTANCE = 1e-3
_MIN_BINS_FOR_SLOPES = 12


def coarse_spectra(values: Array, max_bins: int = _MAX_BINS) -> Array:
    """Means of neighbouring bands. What is no number counts as 0."""
    n_bands = values.shape[1]
    starts = np.linspace(0, n_bands, min(n_bands, max_bins), endpoint=False).astype(int)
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


def soil_features(values: Array, quantity: str) -> Array:
    """Points for a quick model of any soil property: the level and the slopes of absorbance, side by side.

    Their mean squared distance is 1.
    """
    coarse = coarse_spectra(values, _MAX_MODEL_BINS)
    if quantity in FRACTIONS:
        coarse = np.log(coarse.clip(min=_MIN_REFLECTANCE))
    views = [Embedding.learn(coarse, whitening=0.5)(coarse)]
    if coarse.shape[1] >= _MIN_BINS_FOR_SLOPES:
        slopes = np.diff(coarse, axis=1)
        views.append(Embedding.learn(slopes, whitening=0.3)(slopes))
    return np.hstack(views) / np.sqrt(len(views))
