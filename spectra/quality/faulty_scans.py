"""Tell a faulty scan from bands that are noisy in many scans."""

import numpy as np
from scipy import ndimage

from spectra._utils.arrays import Array, evenly_spaced
from spectra.bands.quantities import FRACTIONS, LARGEST_FRACTION, median_level, typical_values
from spectra.quality.outliers import find_outliers

# Bands are noisy, and no fault of a scan, where this share of the scans and this many are 0 or below.
_NOISY_SHARE = 0.1
_MIN_NOISY_SCANS = 3
# Noise spreads from such bands, and from both ends, over this share of the bands.
_NOISE_REACH = 0.05
# More faulty scans than this share are a property of the set.
_MAX_FAULTY_SHARE = 0.1
# Unusual soils, such as peats, lie up to about this many times the usual distance from the others.
_TIMES_FOR_NO_SOIL = 12
_MAX_COMPARED_BANDS = 300
# Neither noise nor glint gives a reflectance or an absorbance of this size.
_IMPOSSIBLE_SIZE = 20
# Nor this reflectance, except at the noisy ends.
_IMPOSSIBLE_FRACTION = 2
# A white reference lies this near to a reflectance of 1, in this share of some bands across the range.
_WHITE_TOLERANCE = 0.1
_WHITE_SHARE = 0.9
_PROBED_BANDS = 20
# In a set that is usually nearer to white than this, such as one of gypsum, a white scan may be a sample.
_MIN_SOIL_FROM_WHITE = 0.3


def faulty_scans(values: Array, quantity: str) -> Array:
    """Mask of the few scans that lack a signal, hold an impossible value, or show a white reference."""
    is_faulty = np.zeros(len(values), bool)
    if quantity not in (*FRACTIONS, "absorbance") or not values.size:
        return is_faulty
    lowest = values.min(axis=1)
    for has_fault in (
        _without_signal(values, quantity, lowest),
        _with_impossible_values(values, quantity, lowest),
        _white_references(values, quantity),
    ):
        if has_fault.sum() <= max(1, _MAX_FAULTY_SHARE * len(values)):
            is_faulty |= has_fault
    return is_faulty


def _without_signal(values: Array, quantity: str, lowest: Array) -> Array:
    is_faulty = np.zeros(len(values), bool)
    doubtful = np.flatnonzero(lowest <= 0)
    if not len(doubtful):
        return is_faulty
    # Absorbance can be negative, but is exactly 0 in many bands only where it was not measured.
    is_blank = values[doubtful] == 0 if quantity == "absorbance" else values[doubtful] <= 0
    min_blank_bands = max(2, int(_NOISE_REACH * values.shape[1])) if quantity == "absorbance" else 1
    is_faulty[doubtful] = _count_in_quiet_bands(is_blank, len(values)) >= min_blank_bands
    return is_faulty


def _with_impossible_values(values: Array, quantity: str, lowest: Array) -> Array:
    is_faulty = np.zeros(len(values), bool)
    sizes = np.maximum(values.max(axis=1), -lowest)
    # Infinity, and a whole scan on another scale, are refused elsewhere with their own remedies.
    doubtful = np.flatnonzero(np.isfinite(sizes) & (sizes > _IMPOSSIBLE_FRACTION))
    if not len(doubtful):
        return is_faulty
    is_faulty[doubtful] = sizes[doubtful] > _IMPOSSIBLE_SIZE
    if quantity not in FRACTIONS:
        return is_faulty & (abs(median_level(values)) < _IMPOSSIBLE_FRACTION)
    if median_level(values) > LARGEST_FRACTION:
        return np.zeros(len(values), bool)
    is_too_high = values[doubtful] > _IMPOSSIBLE_FRACTION
    is_faulty[doubtful] |= _count_in_quiet_bands(is_too_high, len(values)) > 0
    is_faulty[doubtful] &= typical_values(values[doubtful]) <= LARGEST_FRACTION
    return is_faulty


def _white_references(values: Array, quantity: str) -> Array:
    """Mask of the scans that are white throughout, among soils that are far from it."""
    if values.shape[1] < _PROBED_BANDS:
        return np.zeros(len(values), bool)
    probes = values[:, evenly_spaced(values.shape[1], _PROBED_BANDS)]
    # Near white, a small change in absorbance is ln(10) times as large in reflectance.
    from_white = np.abs(probes - 1) if quantity in FRACTIONS else np.abs(probes) * np.log(10)
    is_white = np.mean(from_white < _WHITE_TOLERANCE, axis=1) >= _WHITE_SHARE
    if not is_white.any():
        return is_white
    return is_white & (np.median(from_white) > _MIN_SOIL_FROM_WHITE)


def _count_in_quiet_bands(is_bad: Array, n_scans: int) -> Array:
    """Each row's bad cells, without those near the ends or near bands that are bad in many scans."""
    is_noisy = is_bad.sum(axis=0) >= max(_MIN_NOISY_SCANS, _NOISY_SHARE * n_scans)
    is_noisy[[0, -1]] = True
    reach = int(_NOISE_REACH * len(is_noisy))
    is_near_noise = ndimage.maximum_filter1d(is_noisy, 2 * reach + 1)
    return is_bad[:, ~is_near_noise].sum(axis=1)


def unsound_scans(values: Array, quantity: str) -> Array:
    """Mask of the scans that are faulty, lack a number, or are far from any soil, as a leaf or a panel is."""
    is_unsound = ~np.isfinite(values.sum(axis=1)) | faulty_scans(values, quantity)
    rows = np.flatnonzero(~is_unsound)
    _, times_the_usual = find_outliers(
        values[np.ix_(rows, evenly_spaced(values.shape[1], _MAX_COMPARED_BANDS))]
    )
    is_unsound[rows] = times_the_usual > _TIMES_FOR_NO_SOIL
    return is_unsound
