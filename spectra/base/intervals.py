"""Conformal intervals whose width follows what makes a prediction harder.

Reference: Lei, G'Sell, Rinaldo, Tibshirani and Wasserman (2018), Journal of the American Statistical
Association 113, 1094–1111.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.optimize import minimize

from spectra._utils.arrays import Array
from spectra._utils.parallel import one_blas_thread
from spectra.base.assessment import conformal_quantile
from spectra.records.fields import NUMBER, Field, Fields, Nullable, Numbers

# The exponent that a small set stays near, and the weight of that pull.
_PRIOR_EXPONENT = 0.2
_PRIOR_WEIGHT = 20
_MAX_EXPONENT = 1.5
# Added to each sign of difficulty, so that no interval shrinks to nothing.
_OFFSET = 0.3

_TINY = 1e-300


@dataclass
class Intervals:
    """The expected size of an error is a product of powers of signs of difficulty.

    The signs are the predicted level above `floor`, its distance from `centre`, and any that the model adds.
    Each is taken over its `typical` value. `scores` are the held-out errors over their expected sizes, in
    ascending order. A half-width is a quantile of those, times the expected size.
    """

    floor: float
    centre: float | None
    typical: Array
    offset: float
    exponents: Array
    scores: Array

    _fields: ClassVar[Fields] = (
        Field("floor", NUMBER),
        Field("centre", Nullable(NUMBER)),
        Field("typical", Numbers("signs")),
        Field("offset", NUMBER),
        Field("exponents", Numbers("signs")),
        Field("scores", Numbers(None)),
    )

    @classmethod
    def learn(cls, y: Array, held_out: Array, errors: Array, *other_signs: Array) -> Self:
        """From the lab values, their held-out predictions, and the absolute errors of those."""
        floor = float(y.min())
        centre = float(np.median(held_out))
        typical = [
            np.mean(y - floor),
            np.mean(np.abs(y - centre)),
            *(np.median(sign) for sign in other_signs),
        ]
        intervals = cls(floor, centre, np.clip(typical, _TINY, None), _OFFSET, np.zeros(len(typical)), errors)
        log_signs = intervals._log_signs(held_out, other_signs)
        intervals.exponents = _fit_exponents(errors, log_signs)
        intervals.scores = np.sort(errors / np.exp(log_signs @ intervals.exponents))
        return intervals

    def half_widths(self, coverage: float, prediction: Array, *other_signs: Array) -> Array:
        expected_sizes = np.exp(self._log_signs(prediction, other_signs) @ self.exponents)
        return conformal_quantile(self.scores, coverage) * expected_sizes

    def _log_signs(self, prediction: Array, other_signs: Sequence[Array]) -> Array:
        level = (prediction - self.floor).clip(min=0)
        signs = [level] if self.centre is None else [level, np.abs(prediction - self.centre)]
        return np.log(np.column_stack([*signs, *other_signs]) / self.typical + self.offset)


@one_blas_thread()
def _fit_exponents(errors: Array, log_signs: Array) -> Array:
    """By the likelihood of Laplace errors, with their overall size profiled out."""
    n_rows, n_signs = log_signs.shape
    log_signs = log_signs - log_signs.mean(axis=0)

    def loss_and_gradient(exponents: Array) -> tuple[float, Array]:
        scaled_errors = errors * np.exp(-log_signs @ exponents)
        mean_error = scaled_errors.mean() + _TINY
        from_prior = exponents - _PRIOR_EXPONENT
        loss = n_rows * np.log(mean_error) + _PRIOR_WEIGHT * from_prior @ from_prior
        gradient = -scaled_errors @ log_signs / mean_error + 2 * _PRIOR_WEIGHT * from_prior
        return float(loss) / n_rows, gradient / n_rows

    # Errors may shrink with the level, as those of sand do. They never shrink with the other signs.
    ranges = [(-_MAX_EXPONENT, _MAX_EXPONENT), (0, _MAX_EXPONENT), *[(0.1, _MAX_EXPONENT)] * (n_signs - 2)]
    return minimize(loss_and_gradient, np.full(n_signs, _PRIOR_EXPONENT), jac=True, bounds=ranges).x
