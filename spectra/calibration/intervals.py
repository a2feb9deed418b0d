"""Conformal intervals whose width follows what makes a prediction harder.

Reference: Lei, G'Sell, Rinaldo, Tibshirani and Wasserman (2018), Journal of the American Statistical
Association 113, 1094–1111.
"""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.optimize import minimize

from spectra._utils.arrays import Array
from spectra.base.assessment import conformal_quantile
from spectra.records.fields import NUMBER, Field, Fields, Numbers

# For the level, the members' disagreement and the remoteness: the exponent that a small set stays near,
# and its range.
_PRIOR_EXPONENTS = np.array([0.2, 0.2, 0.2])
_EXPONENT_RANGES = [(0, 1), (0, 1), (0.1, 1)]
_PRIOR_WEIGHT = 20
# Added to each sign of difficulty, so that no interval shrinks to nothing.
_OFFSET = 0.3
_TINY = 1e-300


@dataclass
class Intervals:
    """The expected size of an error is a product of powers of three signs of difficulty.

    The signs are the predicted level above `floor`, the members' disagreement and the spectrum's
    remoteness, each over its `typical` value. `scores` are the held-out errors over their expected sizes,
    in ascending order. A half-width is a quantile of those, times the expected size.
    """

    floor: float
    typical: Array
    offset: float
    exponents: Array
    scores: Array

    _fields: ClassVar[Fields] = (
        Field("floor", NUMBER),
        Field("typical", Numbers("signs")),
        Field("offset", NUMBER),
        Field("exponents", Numbers("signs")),
        Field("scores", Numbers(None)),
    )

    @classmethod
    def learn(cls, y: Array, held_out: Array, disagreement: Array, remoteness: Array) -> Self:
        errors = np.abs(y - held_out)
        floor = float(y.min())
        typical = np.array([np.mean(y - floor), np.median(disagreement), 1]).clip(min=_TINY)
        intervals = cls(floor, typical, _OFFSET, _PRIOR_EXPONENTS, errors)
        log_signs = intervals._log_signs(held_out, disagreement, remoteness)
        intervals.exponents = _fit_exponents(errors, log_signs)
        intervals.scores = np.sort(errors / np.exp(log_signs @ intervals.exponents))
        return intervals

    def half_widths(
        self, coverage: float, prediction: Array, disagreement: Array, remoteness: Array
    ) -> Array:
        expected_sizes = np.exp(self._log_signs(prediction, disagreement, remoteness) @ self.exponents)
        return conformal_quantile(self.scores, coverage) * expected_sizes

    def _log_signs(self, prediction: Array, disagreement: Array, remoteness: Array) -> Array:
        level = (prediction - self.floor).clip(min=0)
        signs = np.column_stack([level, disagreement, remoteness])
        return np.log(signs / self.typical + self.offset)


def _fit_exponents(errors: Array, log_signs: Array) -> Array:
    """By the likelihood of Laplace errors, with their overall size profiled out."""
    n = len(errors)
    log_signs = log_signs - log_signs.mean(axis=0)

    def loss(exponents: Array) -> float:
        scaled_errors = errors * np.exp(-log_signs @ exponents)
        misfit = n * np.log(scaled_errors.mean() + _TINY)
        penalty = _PRIOR_WEIGHT * np.sum((exponents - _PRIOR_EXPONENTS) ** 2)
        return float(misfit + penalty) / n

    return minimize(loss, _PRIOR_EXPONENTS, bounds=_EXPONENT_RANGES).x
