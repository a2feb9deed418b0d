"""Tell a faulty scan from bands that are noisy in many scans."""

import numpy as np
from scipy import ndimage

from spectra._utils.arrays import Array, evenly_spaced
from spectra.bands.quantities import FRACTIONS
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


def faulty_scans(values: Array, quantity: str) -> Array:
    """Mask of the scans that have no signal over bands where the others have one."""
    is_faulty = np.zeros(len(values), bool)
    if quantity not in (*FRACTIONS, "absorbance") or not len(values):
        return is_faulty
    doubtful = np.flatnonzero(values.min(axis=1) <= 0)
    if not len(doubtful):
        return is_faulty
    # Absorbance can be negative, but is exactly 0 in many bands only where it was not measured.
    is_blank = values[doubtful] == 0 if quantity == "absorbance" else values[doubtful] <= 0

    is_noisy = is_blank.sum(axis=0) >= max(_MIN_NOISY_SCANS, _NOISY_SHARE * len(values))
    is_noisy[[0, -1]] = True
    reach = int(_NOISE_REACH * len(is_noisy))
    is_near_noise = ndimage.maximum_filter1d(is_noisy, 2 * reach + 1)
    min_blank_bands = max(2, reach) if quantity == "absorbance" else 1
    is_faulty[doubtful] = is_blank[:, ~is_near_noise].sum(axis=1) >= min_blank_bands
    if is_faulty.sum() > max(1, _MAX_FAULTY_SHARE * len(values)):
        is_faulty[:] = False
    return is_faulty


def unsound_scans(values: Array, quantity: str) -> Array:
    """Mask of the scans that are faulty, lack a number, or are far from any soil, as a leaf or a panel is."""
    is_unsound = ~np.isfinite(values.sum(axis=1)) | faulty_scans(values, quantity)
    rows = np.flatnonzero(~is_unsound)
    _, times_the_usual = find_outliers(
        values[np.ix_(rows, evenly_spaced(values.shape[1], _MAX_COMPARED_BANDS))]
    )
    is_unsound[rows] = times_the_usual > _TIMES_FOR_NO_SOIL
    return is_unsound
