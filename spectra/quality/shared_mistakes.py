"""Many lab values with one mistake, such as a batch in g/kg among values in %.

They hide one another from a search that takes one value at a time. So this search starts with all the
highest or all the lowest values set aside, and lets back in those that their spectra bear out.
"""

import numpy as np
from scipy import special

from spectra._utils.arrays import Array
from spectra.numerics.quick_gp import QuickGP
from spectra.quality.readings import PROBABILITY_TO_LEAVE_OUT, Judge, LabValues, Reading
from spectra.quality.value_scales import heaped

# The share of the values that a start sets aside, and that beyond which the rest could be the wrong ones.
_START_SHARE = 1 / 3
_MAX_SHARE = 0.45
_MAX_ROUNDS = 8
_MIN_SHARING = 2
# Calling values wrong always fits a little better. It must gain so much log density, and so much for each;
# more where their spectra point to them.
_MIN_GAIN = 5
_MIN_GAIN_PER_VALUE = 1.5
_MIN_GAIN_AGAINST_SPECTRA = 3.5
# Spectra point to high values if they predict more than this share of the trusted ones do. Low ones likewise.
_POINTING_SHARE = 0.85


def with_shared_mistakes(process: QuickGP, values: LabValues, first: Reading) -> Reading:
    """A reading in which many values share a mistake, if one is much likelier than `first`, or else that."""
    best = first
    y = values.y
    for is_extreme in (y > np.quantile(y, 1 - _START_SHARE), y <= np.quantile(y, _START_SHARE)):
        reading = _settle(process, values, is_extreme | best.is_aside, best)
        if reading is not None and _is_better(reading, best, values):
            best = reading
    return best


def _settle(process: QuickGP, values: LabValues, is_aside: Array, rival: Reading) -> Reading | None:
    """Set aside what looks wrong, and judge anew, until nothing changes. None if nothing new is found."""
    if is_aside.all():
        return None
    expected = np.full(len(is_aside), np.median(values.y[~is_aside]))
    for _ in range(_MAX_ROUNDS):
        believed = np.where(is_aside, expected, values.y)
        reading = Judge(process, values, believed).read(is_aside, learn_rates=True)
        looks_wrong = reading.chance_of_mistake > 0.5
        is_new = looks_wrong & ~_is_surely_wrong(rival)
        if not is_new.any() or looks_wrong.sum() < _MIN_SHARING or looks_wrong.all():
            return None
        if np.array_equal(looks_wrong, is_aside):
            break
        is_aside = looks_wrong
        expected = reading.expected
    if reading.is_aside[~values.is_code].mean() > _MAX_SHARE:
        return None
    # A heap of equal values is predicted perfectly once all others are called wrong, which proves nothing.
    return None if heaped(values.y[~reading.is_aside]).any() else reading


def _is_surely_wrong(reading: Reading) -> Array:
    return reading.is_aside & (reading.chance_of_mistake > PROBABILITY_TO_LEAVE_OUT)


def _is_better(reading: Reading, rival: Reading, values: LabValues) -> bool:
    is_new = reading.is_aside & ~_is_surely_wrong(rival)
    if not is_new.any():
        return False
    gains = special.logsumexp(reading.log_densities, axis=1) - special.logsumexp(rival.log_densities, axis=1)
    gain = gains[~values.is_code].sum()
    are_supported = _spectra_point_there(reading, is_new, values.y)
    needed_per_value = _MIN_GAIN_AGAINST_SPECTRA if are_supported else _MIN_GAIN_PER_VALUE
    return bool(gain > _MIN_GAIN + needed_per_value * is_new.sum())


def _spectra_point_there(reading: Reading, is_doubted: Array, y: Array) -> bool:
    """Whether the doubted rows are predicted at the end of the range where their values lie, like peats."""
    trusted = np.sort(reading.expected[~reading.is_aside])
    expected = reading.expected[is_doubted]
    share_below = np.searchsorted(trusted, expected) / len(trusted)
    share_passed = np.where(y[is_doubted] > expected, share_below, 1 - share_below)
    return bool(np.median(share_passed) > _POINTING_SHARE)
