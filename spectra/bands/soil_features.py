"""Soil's absorption features, which dip in reflectance and peak in absorbance."""

from dataclasses import dataclass

import numpy as np

from spectra._utils.arrays import Array
from spectra.bands.axis import within

# A feature counts if it points the same way in this share of the spectra, and is this many times the noise.
_MIN_AGREEMENT = 0.8
_MIN_SIGNAL_TO_NOISE = 2
# With fewer steps from band to band than this, they show the feature itself rather than noise.
_MIN_STEPS_FOR_NOISE = 7


@dataclass(frozen=True)
class Feature:
    """Soil is darker in one range of nm than in one or two others, by at least a share of its level."""

    name: str
    dark: tuple[float, float]
    bright: tuple[tuple[float, float], ...]
    contrast: float


_MAIN_FEATURES = (
    Feature("the slope from 480 to 750 nm", dark=(465, 495), bright=((735, 765),), contrast=0.06),
    Feature(
        "the water band at 1900 nm", dark=(1905, 1950), bright=((1810, 1860), (2090, 2140)), contrast=0.008
    ),
    Feature(
        "the O–H band at 3300–3600 cm-1",
        dark=(1e7 / 3600, 1e7 / 3300),
        bright=((1e7 / 3950, 1e7 / 3750),),
        contrast=0.12,
    ),
)
_CLAY_BAND = Feature(
    "the clay band at 2200 nm", dark=(2195, 2215), bright=((2120, 2145), (2255, 2275)), contrast=0.01
)
_FALL = Feature("the fall after 2140 nm", dark=(2380, 2450), bright=((2120, 2145),), contrast=0.01)


def feature_votes(values: Array, nm: Array) -> dict[str, str]:
    """For each feature that shows clearly, by its name: "reflectance" or "absorbance".

    `values` is a masked array, in which missing values are masked.
    """
    votes = {}
    for feature in _MAIN_FEATURES:
        vote = _vote(values, nm, feature)
        if vote is not None:
            votes[feature.name] = vote
    if votes:
        return votes

    # The clay band is a last resort. Peat is bright there, between two organic bands, so it counts only
    # together with the fall.
    clay_vote = _vote(values, nm, _CLAY_BAND)
    if clay_vote is not None and clay_vote == _vote(values, nm, _FALL):
        return {_CLAY_BAND.name: clay_vote}
    return {}


def _vote(values: Array, nm: Array, feature: Feature) -> str | None:
    """The quantity that one feature speaks for, or None if it is out of range or unclear."""
    windows = [within(nm, [ends]) for ends in (feature.dark, *feature.bright)]
    if not all(window.any() for window in windows):
        return None

    dark = _window_means(values, windows[0])
    bright = _continuum(values, nm, windows)
    depths = bright - dark
    levels = (np.abs(bright) + np.abs(dark)) / 2
    is_measured = np.isfinite(depths)
    if not is_measured.any():
        return None
    depths = depths[is_measured]
    levels = levels[is_measured]

    depth = np.median(depths)
    noise = _band_to_band_noise(values, windows, is_measured)
    min_depth = max(feature.contrast * np.median(levels), _MIN_SIGNAL_TO_NOISE * noise)
    agreement = max(np.mean(depths > 0), np.mean(depths < 0))
    if abs(depth) > min_depth and agreement >= _MIN_AGREEMENT:
        return "reflectance" if depth > 0 else "absorbance"
    return None


def _window_means(values: Array, window: Array) -> Array:
    return np.ma.filled(values[:, window].mean(axis=1), np.nan)


def _continuum(values: Array, nm: Array, windows: list[Array]) -> Array:
    """Each spectrum's level in the one bright window, or on the line between two, at the dark window."""
    dark_window, *bright_windows = windows
    if len(bright_windows) == 1:
        return _window_means(values, bright_windows[0])

    left_window, right_window = bright_windows
    left = _window_means(values, left_window)
    right = _window_means(values, right_window)
    nm_to_dark = nm[dark_window].mean() - nm[left_window].mean()
    nm_to_right = nm[right_window].mean() - nm[left_window].mean()
    return left + (right - left) * nm_to_dark / nm_to_right


def _band_to_band_noise(values: Array, windows: list[Array], rows: Array) -> float:
    """How large a contrast noise alone would give."""
    in_any_window = np.logical_or.reduce(windows)
    steps = np.ma.diff(values[:, in_any_window], axis=1)
    if steps.shape[1] < _MIN_STEPS_FOR_NOISE:
        return 0.0
    step_sizes = np.ma.filled(np.abs(steps), np.nan)
    return float(np.nanmedian(step_sizes[rows]))
