"""Measures of how much numbers look like an axis, or like spectra."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra.formats.tables.cells import MISSING_WORDS, is_number

# Smaller numbers are bands only in µm, and could as well be values or sample numbers.
MIN_SURE_BAND = 100
MIN_MEDIAN_MICROMETRES = 0.35
# The largest usual step over the smallest: in any instrument's axis, and in an even one.
_MAX_STEP_RATIO = 8
_MAX_EVEN_STEP_RATIO = 1.2
# Detectors that overlap make an axis step back, at most once in so many bands.
_BANDS_PER_STEP_BACK = 50
# Numbers that go up by one and span less than this count samples or years. Instruments cover more.
_MAX_SERIAL_SPAN = 100
_MAX_LEVEL_RATIO = 5
# The step between neighbours over the spread is √2 for values in random order, and 0.7 for five in a line.
_MAX_ROUGHNESS = 0.75
_MIN_SMOOTH_SHARE = 0.75
_MIN_BANDS_FOR_SMOOTHNESS = 5
# The next band differs from the last by no more than a few times the last step, plus noise.
_MAX_STEPS_TO_NEXT_BAND = 3
_NOISE_SHARE = 0.02
# Under a word such as "clay", fewer values than this could fit the spectra by chance.
_MIN_SPECTRA_WITHOUT_HINT = 4


def loose_numbers(cells: Sequence[str], positions: Iterable[int] | None = None) -> Array:
    """The cells, or some of them, as numbers to judge by: NaN for any that is none."""
    if positions is not None:
        cells = [cells[position] if position < len(cells) else "" for position in positions]
    cells = [cell.removesuffix("%") for cell in cells]
    return np.array([float(cell.replace(",", ".")) if is_number(cell) else np.nan for cell in cells])


def is_in_order(bands: Array) -> bool:
    """Whether numbers run one way, but for a few detector overlaps."""
    steps = np.diff(bands) * np.sign(bands[-1] - bands[0])
    return bool(np.sum(steps <= 0) <= len(steps) // _BANDS_PER_STEP_BACK)


def _step_ratio(bands: Array) -> float:
    steps = np.abs(np.diff(bands))
    # Even steps in nm are uneven in cm-1, and the other way round.
    reciprocal_steps = steps / bands[1:] / bands[:-1]
    small, large = np.percentile([steps, reciprocal_steps], [10, 90], axis=1, method="nearest")
    return float(np.min(large / small)) if small.all() else np.inf


def is_regular(bands: Array) -> bool:
    """Whether numbers could be an axis: in order, or shuffled, with steps of like size."""
    is_sure = bool(bands.min() > MIN_SURE_BAND)
    if is_sure and len(np.unique(bands)) == len(bands):
        bands = np.sort(bands)
    return (is_sure or len(bands) > 2) and is_in_order(bands) and _step_ratio(bands) < _MAX_STEP_RATIO


def is_even(bands: Array) -> bool:
    return len(bands) > 2 and is_in_order(bands) and _step_ratio(bands) < _MAX_EVEN_STEP_RATIO


def is_serial(bands: Array) -> bool:
    """Whether numbers are like 401, 402, 403: a short run, perhaps shuffled, repeated or with gaps."""
    distinct = np.unique(bands)
    if len(distinct) < 2 or np.any(distinct % 1):
        return False
    return bool(np.median(np.diff(distinct)) == 1 and np.ptp(distinct) < _MAX_SERIAL_SPAN)


def is_second_axis(values: Array, bands: Array, level: float) -> bool:
    """Whether supposed values are wavelengths, among spectra whose usual value is `level`."""
    values = values[np.isfinite(values)]
    if level > MIN_SURE_BAND or len(values) < 3 or values.min() < MIN_SURE_BAND:
        return False
    return is_similar_level(values, bands) and is_even(values)


def is_similar_level(values: Array, others: Array) -> bool:
    if np.isnan(values).all() or np.isnan(others).all():
        return False
    low, high = sorted(np.nanmedian(np.abs(numbers)) for numbers in (values, others))
    return bool(high <= _MAX_LEVEL_RATIO * low)


def is_smooth(spectra: pd.DataFrame, is_neighbour: Array) -> bool:
    """Whether, in most rows, neighbouring bands differ by far less than the row's spread.

    This is von Neumann's ratio of ranks, which spikes do not upset. `is_neighbour` says of each column
    whether it follows the one before it on the axis.
    """
    if spectra.shape[1] < _MIN_BANDS_FOR_SMOOTHNESS:
        return False
    ranks = spectra.rank(axis=1)
    steps = ranks.diff(axis=1).loc[:, is_neighbour]
    roughness = ((steps**2).mean(axis=1) / ranks.var(axis=1, ddof=0)).dropna() ** 0.5
    return len(roughness) > 0 and bool(np.mean(roughness < _MAX_ROUGHNESS) >= _MIN_SMOOTH_SHARE)


def is_lost_band(label: str, cells: Sequence[str], nearest: Array, second_nearest: Array) -> bool:
    """Whether cells that stand beside the bands carry on each spectrum, though their label is no band."""
    could_be_damaged = not label.replace(" ", "").isalpha() or label.lower() in MISSING_WORDS
    if not could_be_damaged and len(cells) < _MIN_SPECTRA_WITHOUT_HINT:
        return False
    distances = np.abs(loose_numbers(cells) - nearest)
    limits = _MAX_STEPS_TO_NEXT_BAND * np.abs(nearest - second_nearest) + _NOISE_SHARE * np.abs(nearest)
    is_close = distances <= np.minimum(limits, np.abs(nearest) / 2)
    return bool(is_close.mean() >= _MIN_SMOOTH_SHARE)
