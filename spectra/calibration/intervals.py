"""Conformal intervals whose width follows what makes a prediction harder.

Reference: Lei, G'Sell, Rinaldo, Tibshirani and Wasserman (2018), Journal of the American Statistical
Association 113, 1094–1111.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from spectra._utils.arrays import Array
from spectra.base.assessment import conformal_quantile

# For the level, the members' disagreement and the remoteness: the exponent that a small set stays near,
# and its range.
_PRIOR, _BOUNDS, _PRIOR_WEIGHT = np.array([0.2, 0.2, 0.2]), [(0, 1), (0, 1), (0.1, 1)], 20


@dataclass
class Intervals:
    """The expected size of an error is a product of powers of three signs of difficulty."""

    floor: float
    typical: Array
    exponents: Array
    scores: Array

    @classmethod
    def learn(cls, y: Array, held_out: Array, disagreement: Array, remoteness: Array) -> "Intervals":
        errors, floor = np.abs(y - held_out), float(y.min())
        typical = np.array([np.mean(y - floor), np.median(disagreement), 1]).clip(min=1e-300)
        result = cls(floor, typical, _PRIOR, errors)
        signs = result._signs(held_out, disagreement, remoteness)
        signs -= signs.mean(axis=0)

        def loss(exponents: Array) -> float:
            """Of Laplace errors, with their overall size profiled out."""
            fit = len(y) * np.log(np.mean(errors * np.exp(-signs @ exponents)) + 1e-300)
            return float(fit + _PRIOR_WEIGHT * np.sum((exponents - _PRIOR) ** 2)) / len(y)

        result.exponents = minimize(loss, _PRIOR, bounds=_BOUNDS).x
        result.scores = np.sort(errors / result._sizes(held_out, disagreement, remoteness))
        return result

    def _signs(self, prediction: Array, disagreement: Array, remoteness: Array) -> Array:
        raw = np.column_stack([(prediction - self.floor).clip(min=0), disagreement, remoteness])
        return np.log(raw / self.typical + 0.3)

    def _sizes(self, prediction: Array, disagreement: Array, remoteness: Array) -> Array:
        return np.exp(self._signs(prediction, disagreement, remoteness) @ self.exponents)

    def half_widths(
        self, coverage: float, prediction: Array, disagreement: Array, remoteness: Array
    ) -> Array:
        return conformal_quantile(self.scores, coverage) * self._sizes(prediction, disagreement, remoteness)
