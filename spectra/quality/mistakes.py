"""How likely each kind of mistake is, for lab values and what their spectra predict.

Bayes' rule weighs an honest error, which has heavy tails, against a slipped decimal point, a code for
"missing", a number that is simply wild, and the value of another sample.
"""

import re

import numpy as np
from scipy import special

from spectra._utils.arrays import Array
from spectra._utils.missing import MISSING_CODES
from spectra.quality.value_scales import PowerScale, ordinary_values

_DEGREES_OF_FREEDOM = 4
# How often each mistake is made, before the evidence. A slip is named by the factor that it puts on a value.
_PRIOR_OF_SLIP = {10: 5e-3, 0.1: 5e-3, 100: 5e-4, 0.01: 5e-4, 1000: 2e-4, 0.001: 2e-4}
_PRIOR_OF_CODE = 2e-3
_PRIOR_OF_WILD = 1e-3
_PRIOR_OF_SWAP = 5e-3
# Wild numbers are spread evenly over so many units of their natural logarithm.
_WILD_RANGE = 20
_CODE = re.compile(r"-?9{2,}(\.9+)?|-9(\.9+)?|-1")
# A sure code lies this many times the range of the ordinary values outside it.
_CODE_DISTANCE = 3
# A typed value stands for this share of the values' standard deviation.
_RESOLUTION = 0.05

HONEST = "honest"
SWAP = "far from what the spectrum predicts, as if swapped with another sample's"
CODE = "a code for a missing value"
WILD = "an impossible value"


def _slip_name(factor: float) -> str:
    size = f"{factor:g} times too large" if factor > 1 else f"{1 / factor:g} times too small"
    return f"a slipped decimal point: {size}"


EXPLANATIONS = (HONEST, SWAP, CODE, WILD, *(_slip_name(factor) for factor in _PRIOR_OF_SLIP))


def _looks_like_code(y: Array) -> Array:
    is_code = (y <= -1) | (y >= 99)
    is_code[is_code] = [bool(_CODE.fullmatch(f"{value:.9g}")) for value in y[is_code].tolist()]
    return is_code


def sure_codes(y: Array) -> Array:
    """Mask of numbers such as -99 and 9999 that lie far from all other values, however many there are."""
    is_code = _looks_like_code(y)
    if is_code.all():
        return np.isin(y, MISSING_CODES)
    others = ordinary_values(y[~is_code])
    reach = _CODE_DISTANCE * np.ptp(others)
    is_far = (y < others.min() - reach) | (y > others.max() + reach)
    is_only_negative = (y < 0) & (others.min() > 0) & (y[~is_code].min() >= 0)
    return is_code & (is_far | is_only_negative | np.isin(y, MISSING_CODES))


class Explanations:
    """For the values `y` of one set. All but the honest error and the slips can be worked out at once."""

    def __init__(self, y: Array, scale: PowerScale) -> None:
        self.scale = scale
        self.factors = np.array([1, *_PRIOR_OF_SLIP])
        ordinary = ordinary_values(y)
        spread = ordinary.std() or 1

        is_code = _looks_like_code(y)
        as_code = np.where(is_code, np.log(_PRIOR_OF_CODE / (_RESOLUTION * spread)), -np.inf)
        as_wild = np.log(_PRIOR_OF_WILD / (_WILD_RANGE * (np.abs(y) + spread)))
        z = scale.forward(ordinary)
        standard = (scale.forward(y) - z.mean()) / (z.std() or 1)
        as_swap = np.log(_PRIOR_OF_SWAP / (z.std() or 1)) + _log_normal(standard) + scale.log_slope(y)
        self._whatever_the_spectrum = np.column_stack([as_swap, as_code, as_wild])

        true_values = y[:, None] / self.factors  # (rows, no slip and each slip)
        self._true_z = scale.forward(true_values)
        priors = np.array([1, *_PRIOR_OF_SLIP.values()])
        self._log_weights = np.log(priors / self.factors) + scale.log_slope(true_values)

    def log_probabilities(self, expected_z: Array, error_scales: Array) -> Array:
        """(rows, EXPLANATIONS), given each row's prediction and the size of its honest error."""
        standard_errors = (self._true_z - expected_z[:, None]) / error_scales[:, None]
        by_spectrum = self._log_weights + _log_student(standard_errors) - np.log(error_scales)[:, None]
        joint = np.column_stack([by_spectrum[:, 0], self._whatever_the_spectrum, by_spectrum[:, 1:]])
        return special.log_softmax(joint, axis=1)


def _log_student(x: Array) -> Array:
    df = _DEGREES_OF_FREEDOM
    return -(df + 1) / 2 * np.log1p(x**2 / df) - special.betaln(df / 2, 0.5) - np.log(df) / 2


def _log_normal(x: Array) -> Array:
    return -(x**2 + np.log(2 * np.pi)) / 2
