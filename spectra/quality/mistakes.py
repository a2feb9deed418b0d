"""How likely each kind of mistake is, for lab values and what their spectra predict.

Bayes' rule weighs an honest error, which has heavy tails, against a slipped decimal point, a code for
"missing", a number that is simply wild, and the value of another sample.
"""

import numpy as np
from scipy import special

from spectra._utils.arrays import Array
from spectra.quality.missing_codes import lone_zeros, looks_like_code
from spectra.quality.value_scales import PowerScale

_DEGREES_OF_FREEDOM = 4
# How often each mistake is made, before the evidence. A slip is named by the factor that it puts on a value.
_PRIOR_OF_SLIP = {10: 5e-3, 0.1: 5e-3, 100: 5e-4, 0.01: 5e-4, 1000: 2e-4, 0.001: 2e-4}
_PRIOR_OF_CODE = 2e-3
_PRIOR_OF_WILD = 1e-3
_PRIOR_OF_SWAP = 5e-3
# Wild numbers are spread evenly over so many units of their natural logarithm.
_WILD_RANGE = 20
# A typed value stands for this share of the values' standard deviation.
_RESOLUTION = 0.05
# The priors count for as much as this many values of the set at hand.
_WEIGHT_OF_PRIORS = 50
_RATE_ROUNDS = 5

HONEST = "honest"
SWAP = "far from what the spectrum predicts, as if swapped with another sample's"
CODE = "a code for a missing value"
WILD = "an impossible value"


def _slip_name(factor: float) -> str:
    size = f"{factor:g} times too large" if factor > 1 else f"{1 / factor:g} times too small"
    return f"a slipped decimal point: {size}"


EXPLANATIONS = (HONEST, SWAP, CODE, WILD, *(_slip_name(factor) for factor in _PRIOR_OF_SLIP))
FIRST_MISTAKE = EXPLANATIONS.index(CODE)
# The mistakes that a whole batch can share.
_SHARED = [FIRST_MISTAKE, *range(EXPLANATIONS.index(WILD) + 1, len(EXPLANATIONS))]


class Explanations:
    """For the values `y` of one set. All but the honest error and the slips can be worked out at once."""

    def __init__(self, y: Array, ordinary: Array, scale: PowerScale) -> None:
        self.scale = scale
        self.factors = np.array([1, *_PRIOR_OF_SLIP])
        spread = ordinary.std() or 1

        as_code = np.where(looks_like_code(y), np.log(_PRIOR_OF_CODE / (_RESOLUTION * spread)), -np.inf)
        # Unlike -99, an exact 0 is also what an honest small value is rounded to, so it proves less.
        as_code[lone_zeros(y)] = np.log(_PRIOR_OF_CODE / spread)
        as_wild = np.log(_PRIOR_OF_WILD / (_WILD_RANGE * (np.abs(y) + spread)))
        z = scale.forward(ordinary)
        standard = (scale.forward(y) - z.mean()) / (z.std() or 1)
        as_swap = np.log(_PRIOR_OF_SWAP / (z.std() or 1)) + _log_normal(standard) + scale.log_slope(y)
        self._whatever_the_spectrum = np.column_stack([as_swap, as_code, as_wild])

        true_values = y[:, None] / self.factors  # (rows, no slip and each slip)
        self._true_z = scale.forward(true_values)
        priors = np.array([1, *_PRIOR_OF_SLIP.values()])
        self._log_weights = np.log(priors / self.factors) + scale.log_slope(true_values)
        # No slip of the decimal point makes 0 of another number.
        self._log_weights[y == 0, 1:] = -np.inf

    def log_densities(self, expected_z: Array, error_scales: Array) -> Array:
        """(rows, EXPLANATIONS), given each row's prediction and the size of its honest error."""
        standard_errors = (self._true_z - expected_z[:, None]) / error_scales[:, None]
        by_spectrum = self._log_weights + _log_student(standard_errors) - np.log(error_scales)[:, None]
        return np.column_stack([by_spectrum[:, 0], self._whatever_the_spectrum, by_spectrum[:, 1:]])


def with_rates_of_this_set(log_densities: Array) -> Array:
    """The same densities, with each slip and code as common as it is among the other rows (by EM)."""
    priors = np.array([_PRIOR_OF_CODE, *_PRIOR_OF_SLIP.values()])
    total_weight = _WEIGHT_OF_PRIORS + len(log_densities) - 1
    updated = log_densities.copy()
    for _ in range(_RATE_ROUNDS):
        probabilities = special.softmax(updated, axis=1)[:, _SHARED]
        counts_in_others = probabilities.sum(axis=0) - probabilities
        rates = (_WEIGHT_OF_PRIORS * priors + counts_in_others) / total_weight
        updated[:, _SHARED] = log_densities[:, _SHARED] + np.log(rates / priors)
        updated[:, 0] = log_densities[:, 0] + np.log1p(-rates.sum(axis=1))
    return updated


def _log_student(x: Array) -> Array:
    df = _DEGREES_OF_FREEDOM
    return -(df + 1) / 2 * np.log1p(x**2 / df) - special.betaln(df / 2, 0.5) - np.log(df) / 2


def _log_normal(x: Array) -> Array:
    return -(x**2 + np.log(2 * np.pi)) / 2
