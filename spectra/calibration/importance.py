"""Which parts of the spectrum a blend's predictions rest on."""

from collections.abc import Callable

import numpy as np

from spectra._utils.arrays import Array
from spectra.calibration.binning import Binning

_N_WINDOWS = 50
_MIN_WINDOW_BANDS = 3


def band_importance(predict: Callable[[Array], Array], probes: Array, binning: Binning | None) -> Array:
    """How far predictions for the `probes` move when the detail around each band is wiped out."""
    mean_spectrum = probes.mean(axis=0)
    before = predict(probes)
    importance = np.empty(probes.shape[1])
    for window in _windows(probes.shape[1], binning):
        wiped = _without_detail(probes - mean_spectrum, window) + mean_spectrum
        after = predict(wiped)
        importance[window] = np.sqrt(np.mean((after - before) ** 2))
    return importance


def _windows(n_bands: int, binning: Binning | None) -> list[Array]:
    positions = np.arange(n_bands)
    if binning is None or not binning.is_continuous:
        return list(positions[:, None])
    width = max(_MIN_WINDOW_BANDS, n_bands // _N_WINDOWS)
    windows = []
    for run in binning.runs:
        windows += np.array_split(positions[run], max(1, len(positions[run]) // width))
    return windows


def _without_detail(deviations: Array, window: Array) -> Array:
    """Each spectrum keeps its level, and takes the mean spectrum's shape within the window."""
    if len(window) == 1:
        deviations[:, window] = 0
        return deviations
    ends = np.array([window[0] - 1, window[-1] + 1]).clip(0, deviations.shape[1] - 1)
    share_of_right_end = np.interp(window, ends, [0, 1])
    deviations[:, window] = deviations[:, ends] @ np.array([1 - share_of_right_end, share_of_right_end])
    return deviations
