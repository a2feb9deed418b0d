"""One way to read a set of lab values: which of them to set aside, and what the rest predict."""

from typing import NamedTuple

import numpy as np
from scipy import special

from spectra._utils.arrays import Array
from spectra.numerics.quick_gp import QuickGP
from spectra.quality.mistakes import FIRST_MISTAKE, Explanations, with_rates_of_this_set
from spectra.quality.value_scales import best_scale, heaped, ordinary_values

PROBABILITY_TO_LEAVE_OUT = 0.8
# The median of |t| with four degrees of freedom.
_MEDIAN_T = 0.741
_MIN_ERRORS = 5
# No lab value is surer than this share of the values' spread, however well the spectra predict.
_MIN_ERROR_SHARE = 0.05
# A spectrum bears out an extreme value if it is this remote, and predicts beyond this percentile of all
# predictions. No soil has this many times the largest ordinary value.
_REMOTE = 1.5
_EXTREME_PERCENTILE = 95
_MAX_EXTREME = 50
# Where many values share a mistake, one more of the kind is likelier, and its spectrum must be more remote.
_VERY_REMOTE = 2.5


class LabValues(NamedTuple):
    """`y` has an ordinary number where `is_code`. A stand-in for a value beyond a limit `is_censored`."""

    y: Array
    is_code: Array
    is_censored: Array


class Predictions(NamedTuple):
    """Of each row from the other trusted rows, on the judge's scale."""

    expected: Array
    error_sizes: Array
    remoteness: Array  # about 1 for an ordinary spectrum


class Reading(NamedTuple):
    """What follows once the rows in `is_aside` are not trusted."""

    is_aside: Array
    predictions: Predictions
    expected: Array  # in the laboratory's unit
    standard_errors: Array
    log_probabilities: Array  # (rows, EXPLANATIONS)
    log_densities: Array  # the same, before they are scaled to sum to 1

    @property
    def chance_of_mistake(self) -> Array:
        return np.exp(self.log_probabilities[:, FIRST_MISTAKE:]).sum(axis=1)


class Judge:
    """Weighs lab values. Its scale and its noise level come from `believed`, a value for each row."""

    def __init__(self, process: QuickGP, values: LabValues, believed: Array) -> None:
        self.values = values
        self.scale = best_scale(process, believed)
        self.z = self.scale.forward(values.y)
        self.ordinary = ordinary_values(believed)
        self.explanations = Explanations(values.y, self.ordinary, self.scale)
        self.ordinary_z = self.scale.forward(self.ordinary)
        self.precision = process.precision(self.ordinary_z)

    def read(self, is_aside: Array, *, learn_rates: bool = False) -> Reading:
        """With `learn_rates`, a mistake is taken to be as common as it seems to be in this set."""
        predictions = self._predict(np.flatnonzero(is_aside))
        log_densities = self.explanations.log_densities(predictions.expected, predictions.error_sizes)
        log_densities[self.values.is_censored, 1:] = -np.inf
        if learn_rates:
            log_densities = with_rates_of_this_set(log_densities)
        min_remoteness = _VERY_REMOTE if learn_rates else _REMOTE
        return Reading(
            is_aside,
            predictions,
            self.scale.back(predictions.expected),
            np.abs(self.z - predictions.expected) / predictions.error_sizes,
            self._log_probabilities(predictions, log_densities, min_remoteness),
            log_densities,
        )

    def _predict(self, set_aside: Array) -> Predictions:
        weights = self.precision @ (self.z - self.ordinary_z.mean())
        diagonal = np.diag(self.precision).copy()
        # Taking rows out of a Gaussian process needs only their columns of its precision.
        columns_aside = self.precision[:, set_aside]
        covariance_aside = np.linalg.inv(columns_aside[set_aside])
        errors_aside = covariance_aside @ weights[set_aside]
        weights -= columns_aside @ errors_aside
        diagonal -= np.sum(columns_aside @ covariance_aside * columns_aside, axis=1)
        diagonal[set_aside] = 1 / np.diag(covariance_aside)
        errors = weights / diagonal
        errors[set_aside] = errors_aside

        relative_sizes = diagonal**-0.5
        trusted_errors = np.delete(np.abs(errors) / relative_sizes, set_aside)
        usual_error = _usual_error(trusted_errors, np.delete(self.values.y, set_aside))
        min_size = _MIN_ERROR_SHARE * (self.ordinary_z.std() or 1)
        error_sizes = (relative_sizes * usual_error).clip(min=min_size)
        return Predictions(self.z - errors, error_sizes, relative_sizes / np.median(relative_sizes))

    def _log_probabilities(
        self, predictions: Predictions, log_densities: Array, min_remoteness: float
    ) -> Array:
        log_p = special.log_softmax(log_densities, axis=1)
        # No model reaches a true extreme, such as a peat, but its spectrum is remote and points there.
        is_sure = self._points_there(predictions, log_p) & (predictions.remoteness > min_remoteness)
        log_p[is_sure | self.values.is_code] = -np.inf
        log_p[is_sure, 0] = 0
        log_p[self.values.is_code, FIRST_MISTAKE] = 0
        return log_p

    def _points_there(self, predictions: Predictions, log_p: Array) -> Array:
        """Mask of the conceivable values that lie beyond a prediction which is itself extreme."""
        y = self.values.y
        low, high = np.percentile(predictions.expected, [100 - _EXTREME_PERCENTILE, _EXTREME_PERCENTILE])
        points_up = (predictions.expected >= high) & (self.z > predictions.expected)
        points_down = (predictions.expected <= low) & (self.z < predictions.expected)
        is_conceivable = y < _MAX_EXTREME * np.abs(self.ordinary).max()
        is_conceivable &= (y >= 0) | (self.ordinary.min() < 0)
        is_conceivable &= (y == 0) | (log_p.argmax(axis=1) != FIRST_MISTAKE)
        return (points_up | points_down) & is_conceivable


def _usual_error(errors: Array, y: Array) -> float:
    """The scale of Student's t. A heap of zeros is easy to predict, and must not set it for the others."""
    median = np.median(errors)
    is_heaped = heaped(y)
    if is_heaped.any() and np.count_nonzero(~is_heaped) >= _MIN_ERRORS:
        median = max(median, np.median(errors[~is_heaped]))
    return float(median / _MEDIAN_T)
