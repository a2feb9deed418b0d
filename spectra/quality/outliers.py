"""Spectra that lie far from all others."""

import numpy as np

from spectra._utils.arrays import Array, safe_divide, spaced_rows, sum_squares
from spectra.numerics.subspace import Subspace

# An outlier lies this many times the median distance off the principal components, or along them.
_TIMES_OFF_COMPONENTS = 8
_TIMES_ALONG_COMPONENTS = 6
_MIN_SPECTRA_FOR_OUTLIERS = 10
# The components come from the central spectra, so that several outliers cannot hide one another.
_CENTRAL_SHARE = 0.9
_MAX_CENTRAL_SPECTRA = 3000
_SPECTRA_PER_COMPONENT = 15
_MAX_COMPONENTS = 4


def find_outliers(values: Array) -> tuple[Array, Array]:
    """Mask of the outliers, and how many times as far from the others each spectrum is as is usual."""
    if len(values) < _MIN_SPECTRA_FOR_OUTLIERS:
        return np.zeros(len(values), bool), np.ones(len(values))
    distances = np.sqrt(_central_subspace(values).distances(values))  # (2, spectra)
    times_the_usual = safe_divide(distances, np.median(distances, axis=1, keepdims=True))
    off_components, along_components = times_the_usual
    is_outlier = (off_components > _TIMES_OFF_COMPONENTS) | (along_components > _TIMES_ALONG_COMPONENTS)
    return is_outlier, times_the_usual.max(axis=0)


def _central_subspace(values: Array) -> Subspace:
    """The principal components of the spectra that are nearest to the median spectrum."""
    n_spectra = len(values)
    distances_to_median = sum_squares(values - np.median(values, axis=0))
    nearest_first = np.argsort(distances_to_median, kind="stable")
    central = nearest_first[: int(_CENTRAL_SHARE * n_spectra)]
    central = spaced_rows(central, _MAX_CENTRAL_SPECTRA)
    n_components = int(np.clip(n_spectra // _SPECTRA_PER_COMPONENT, 1, _MAX_COMPONENTS))
    return Subspace.learn(values[central], n_components)
