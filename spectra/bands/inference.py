"""Tell the scale and the quantity of unlabelled values from soil's own features."""

from dataclasses import dataclass

import numpy as np

from spectra._utils.arrays import Array, evenly_spaced
from spectra.bands.axis import in_other_unit, within
from spectra.bands.quantities import FRACTIONS, LARGEST_ABSORBANCE, LARGEST_FRACTION, median_level

SCALES = {"fraction": 1.0, "percent": 100.0, "%": 100.0}
_AGREEMENT = 0.8


@dataclass(frozen=True)
class Feature:
    """Soil is darker in one range of nm than in one or two others, by at least a share of its level."""

    name: str
    dark: tuple[float, float]
    bright: tuple[tuple[float, float], ...]
    contrast: float


_FEATURES = (
    Feature("the slope from 480 to 750 nm", (465, 495), ((735, 765),), 0.06),
    Feature("the water band at 1900 nm", (1905, 1950), ((1810, 1860), (2090, 2140)), 0.008),
    Feature("the O–H band at 3300–3600 cm-1", (1e7 / 3600, 1e7 / 3300), ((1e7 / 3950, 1e7 / 3750),), 0.12),
)
_LAST_RESORT = Feature("the clay band at 2200 nm", (2195, 2215), ((2120, 2145), (2255, 2275)), 0.01)
# Peat is bright at 2200 nm, between two organic bands, so the clay band counts only together with this.
_FALL = Feature("the fall after 2140 nm", (2380, 2450), ((2120, 2145),), 0.01)


@dataclass(frozen=True)
class Reading:
    quantity: str
    scale: float
    notes: tuple[str, ...]


def scale_named(scale: float | str) -> float:
    """The number that stands for a reflectance of 1."""
    try:
        number = SCALES.get(str(scale).lower()) or float(scale)
    except ValueError:
        number = 0
    if not 1 <= number < np.inf:
        raise ValueError(
            f"scale={scale!r} is not known. Give 'fraction', 'percent', or the number that stands for "
            "a reflectance of 1, such as 10000."
        )
    return number


def interpret(values: Array, bands: Array, unit: str, quantity: str | None, scale: float | None) -> Reading:
    """Fill in whichever of the quantity and the scale is not stated."""
    values = values[evenly_spaced(len(values), 300)]
    level, notes = median_level(values), []
    if quantity is None:
        nm = bands if unit == "nm" else in_other_unit(bands)
        quantity, reason = _quantity(values / (scale or 1), nm, scale is not None)
        remedy = "Say what they are" if quantity == "unknown" else "If that is wrong, say so"
        notes.append(f"Quantity: {quantity}, {reason}. {remedy} with read(..., quantity=...).")
    if scale is None:
        scale = _scale(level, quantity)
        if scale != 1:
            name = "percent" if scale == 100 else f"× {scale:,.0f}"
            notes.append(
                f"Scale: {name}, since the median value is {level:.4g}; the values are now fractions. "
                "If that is wrong, say so with read(..., scale=...)."
            )
    return Reading(quantity, scale, tuple(notes))


def _scale(level: float, quantity: str) -> float:
    if quantity == "unknown":
        return 100.0 if LARGEST_ABSORBANCE < level <= 110 else 1.0
    if quantity not in FRACTIONS or level <= LARGEST_FRACTION:
        return 1.0
    if level > 10_000 * LARGEST_FRACTION:
        raise ValueError(
            f"The median value is {level:.5g}, too large for {quantity} in percent or × 10,000. "
            "Give the number that stands for 1 as scale=, or quantity='counts'."
        )
    return 100.0 if level <= 100 * LARGEST_FRACTION else 10_000.0


def _quantity(values: Array, nm: Array, scaled: bool) -> tuple[str, str]:
    complete = np.isfinite(values).mean(axis=0) > 0.5
    values, nm = np.ma.masked_invalid(values[:, complete]), nm[complete]
    if not len(nm):
        return "unknown", "since most values are missing"
    typical = np.asarray(np.ma.median(values, axis=0))
    if np.mean(typical <= 0) > 0.15:
        return "unknown", "since many values are 0 or below, as after a pre-treatment"
    votes = {feature.name: vote for feature in _FEATURES if (vote := _vote(values, nm, feature))}
    if not votes and (vote := _vote(values, nm, _LAST_RESORT)) and vote == _vote(values, nm, _FALL):
        votes = {_LAST_RESORT.name: vote}
    if len(set(votes.values())) != 1:
        return "unknown", "since soil's features " + ("disagree" if votes else "do not show clearly")
    quantity, evidence, level = next(iter(votes.values())), " and ".join(votes), np.median(typical)
    if quantity == "absorbance":
        if np.percentile(typical, 95) > LARGEST_ABSORBANCE:
            return "unknown", "since the shape is that of absorbance but the values are too large for it"
        return quantity, f"judged by {evidence} (Kubelka-Munk values have the same shape)"
    if level > LARGEST_FRACTION and (scaled or could_be_counts(typical, nm)):
        return "unknown", "since the values could be raw counts or radiance"
    return quantity, f"judged by {evidence}"


def _vote(values: Array, nm: Array, feature: Feature) -> str | None:
    windows = [within(nm, [ends]) for ends in (feature.dark, *feature.bright)]
    if not all(window.any() for window in windows):
        return None
    dark, *bright = (np.ma.filled(values[:, window].mean(axis=1), np.nan) for window in windows)
    if len(bright) == 2:
        middle, left, right = (nm[window].mean() for window in windows)
        bright = [bright[0] + (bright[1] - bright[0]) * (middle - left) / (right - left)]
    depth, size = bright[0] - dark, np.abs(bright[0]) + np.abs(dark)
    known = np.isfinite(depth)
    if not known.any():
        return None
    # Band-to-band scatter says how large a contrast noise alone would give.
    steps = np.ma.filled(np.abs(np.ma.diff(values[:, np.logical_or.reduce(windows)], axis=1)), np.nan)[known]
    noise = np.nanmedian(steps) if steps.shape[1] > 6 else 0.0
    depth = depth[known]
    clear = abs(np.median(depth)) > max(feature.contrast * np.median(size[known]) / 2, 2 * noise)
    if not clear or max(np.mean(depth > 0), np.mean(depth < 0)) < _AGREEMENT:
        return None
    return "reflectance" if np.median(depth) > 0 else "absorbance"


def could_be_counts(typical: Array, nm: Array) -> bool:
    """Counts follow the lamp and the detectors: they jump at the joins and fade in the infrared."""
    order = np.argsort(nm)
    typical, nm, level = typical[order], nm[order], np.median(typical)
    dry = within(nm, [(400, 1330), (1480, 1780), (2000, 2400)])
    close = dry[1:] & dry[:-1] & (np.diff(nm) < 12)
    jumps = close.any() and np.abs(np.diff(typical))[close].max() > 0.25 * level
    ceiling = 100 if level <= 100 * LARGEST_FRACTION else 10_000
    if not dry.any():
        return ceiling > 100
    fades = typical[dry][-1] < 0.25 * typical[dry].max() if nm[dry][-1] > 1000 else ceiling > 100
    return bool(jumps or fades or np.percentile(typical[dry], 98) > 1.2 * ceiling)
