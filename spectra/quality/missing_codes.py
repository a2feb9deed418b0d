"""Numbers among lab values that stand for "not measured"."""

import re

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.missing import MISSING_CODES
from spectra.quality.value_scales import ordinary_values

_CODE = re.compile(r"-?9{2,}(\.9+)?|-9(\.9+)?|-1")
_WHOLE_PARTS = np.array([1, *(10**digits - 1 for digits in range(1, 10))])
# A code lies this many times the range of the other values outside it.
_CODE_DISTANCE = 3
# A negative code lies this many times as far below 0 as any other value.
_TIMES_LOWER = 10
# Fewer distinct values may be classes, such as -1 and 1.
_MIN_DISTINCT_VALUES = 5
# 99 and 99.9 are too often measured for their size alone to condemn them.
_MIN_PLAIN_POSITIVE_CODE = 999
# Zero stands apart if the lowest ordinary value is this share of the median, and this many usual steps.
_MIN_GAP_SHARE = 0.25
_MIN_GAP_STEPS = 3


def looks_like_code(y: Array) -> Array:
    """Mask of -1, -9, 99, -999.9 and the like, whatever the other values are."""
    is_code = np.isin(np.trunc(np.abs(y)), _WHOLE_PARTS)
    candidates = np.unique(y[is_code]).tolist()
    return np.isin(y, [value for value in candidates if _CODE.fullmatch(f"{value:.9g}")])


def plain_codes(y: Array) -> Array:
    """Mask of the codes that nobody would take for measurements, even without a look at the spectra."""
    is_code = looks_like_code(y)
    if not is_code.any():
        return is_code
    is_usual_code = np.isin(y, MISSING_CODES)
    others = y[~is_code & np.isfinite(y)]
    if len(np.unique(others)) < _MIN_DISTINCT_VALUES:
        return is_usual_code
    is_far = _is_far_from(others, y) & ((y < 0) | (y >= _MIN_PLAIN_POSITIVE_CODE))
    is_far_below_zero = y < min(_TIMES_LOWER * others.min(), -1)
    return is_code & (is_far | is_far_below_zero | is_usual_code)


def sure_codes(y: Array) -> Array:
    """Mask of the plain codes, and of those that lie far from the ordinary values, however many there are."""
    is_code = looks_like_code(y)
    if is_code.all():
        return plain_codes(y)
    others = ordinary_values(y[~is_code])
    is_only_negative = (y < 0) & (others.min() > 0) & (y[~is_code].min() >= 0)
    return plain_codes(y) | (is_code & (_is_far_from(others, y) | is_only_negative))


def lone_zeros(y: Array) -> Array:
    """Mask of the zeros, if no small values lead down to them. That is so for pH, but not for carbonate."""
    is_zero = y == 0
    others = y[~is_zero]
    if not is_zero.any() or len(np.unique(others)) < _MIN_DISTINCT_VALUES:
        return np.zeros(len(y), bool)
    gap = ordinary_values(others).min()
    usual_step = np.median(np.diff(np.unique(others)))
    stands_apart = gap > max(_MIN_GAP_SHARE * np.median(others), _MIN_GAP_STEPS * usual_step)
    return is_zero & stands_apart


def _is_far_from(others: Array, y: Array) -> Array:
    reach = _CODE_DISTANCE * np.ptp(others)
    return (y < others.min() - reach) | (y > others.max() + reach)
