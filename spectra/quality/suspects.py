"""Lab values that their spectra speak against.

Each value is predicted from all others. The likeliest mistake is set aside, the predictions are updated,
and the search goes on, so that one mistake does not make its neighbours look wrong.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from spectra._utils.arrays import Array
from spectra._utils.parallel import map_in_threads
from spectra._utils.seed import SEED
from spectra.numerics.quick_gp import QuickGP
from spectra.quality.mistakes import CODE, EXPLANATIONS, SWAP, Explanations, sure_codes
from spectra.quality.value_scales import best_scale, ordinary_values

_MIN_SAMPLES = 10
_MAX_BLOCK = 300
_MAX_SHARE_SET_ASIDE = 0.15
_PROBABILITY_TO_LEAVE_OUT = 0.8
_PROBABILITY_TO_LIST = 0.3
_FAR_ABOVE = 1.5
# The median of |t| with four degrees of freedom.
_MEDIAN_T = 0.741
# No lab value is surer than this share of the values' spread, however well the spectra predict.
_MIN_ERROR_SHARE = 0.05
# A spectrum bears out an extreme value if it is this remote, and predicts beyond this percentile of all
# predictions. No soil has this many times the largest ordinary value.
_REMOTE = 1.5
_EXTREME_PERCENTILE = 95
_MAX_EXTREME = 50
_FIRST_MISTAKE = EXPLANATIONS.index(CODE)


@dataclass
class Suspect:
    """`doubt` is the log of the odds against the value. A `used` one is doubted, but not surely wrong."""

    row: int
    value: float
    expected: float
    reason: str
    used: bool
    doubt: float


def find_suspects(features: Array, y: Array, is_below_limit: Array) -> list[Suspect]:
    """The most suspect first. Each row is a sample. Large sets are judged in random blocks."""
    is_code = sure_codes(y)
    if np.count_nonzero(~is_code) < _MIN_SAMPLES:
        return [Suspect(row, y[row], np.nan, CODE, False, np.inf) for row in np.flatnonzero(is_code).tolist()]
    shuffled = np.random.default_rng(SEED).permutation(len(y))
    blocks = [np.sort(rows) for rows in np.array_split(shuffled, math.ceil(len(y) / _MAX_BLOCK))]
    # The search needs a number in every row, though it then sets the codes aside.
    numbers = np.where(is_code, np.median(y[~is_code]), y)

    def search(rows: Array) -> list[Suspect]:
        found = _Search(features[rows], numbers[rows], is_code[rows], is_below_limit[rows]).run()
        return [replace(suspect, row=int(rows[suspect.row]), value=y[rows[suspect.row]]) for suspect in found]

    suspects = [suspect for found in map_in_threads(search, blocks) for suspect in found]
    return sorted(suspects, key=lambda suspect: (suspect.used, -suspect.doubt))


class _Predictions(NamedTuple):
    """Of each row from the other trusted rows, on the search's scale."""

    expected: Array
    error_sizes: Array
    remoteness: Array  # about 1 for an ordinary spectrum


class _Search:
    def __init__(self, features: Array, y: Array, is_code: Array, is_below_limit: Array) -> None:
        process = QuickGP(features)
        self.y = y
        self.is_code = is_code
        self.is_below_limit = is_below_limit
        self.scale = best_scale(process, y)
        self.z = self.scale.forward(y)
        self.explanations = Explanations(y, self.scale)
        self.ordinary_z = self.scale.forward(ordinary_values(y))
        self.precision = process.precision(self.ordinary_z)

    def run(self) -> list[Suspect]:
        set_aside = np.flatnonzero(self.is_code).tolist()
        for _ in range(math.ceil(_MAX_SHARE_SET_ASIDE * len(self.y))):
            predictions = self._predict(set_aside)
            probabilities = np.exp(self._log_probabilities(predictions))
            is_doubtful = probabilities[:, _FIRST_MISTAKE:].sum(axis=1) > _PROBABILITY_TO_LIST
            is_doubtful[set_aside] = False
            if not is_doubtful.any():
                break
            # The mistake that misleads the other predictions most goes first.
            standard_errors = np.abs(self.z - predictions.expected) / predictions.error_sizes
            set_aside.append(int(np.argmax(standard_errors * is_doubtful)))
        return self._suspects(self._predict(set_aside))

    def _predict(self, set_aside: list[int]) -> _Predictions:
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
        usual_error = np.median(np.delete(np.abs(errors) / relative_sizes, set_aside)) / _MEDIAN_T
        min_size = _MIN_ERROR_SHARE * (self.ordinary_z.std() or 1)
        error_sizes = (relative_sizes * usual_error).clip(min=min_size)
        return _Predictions(self.z - errors, error_sizes, relative_sizes / np.median(relative_sizes))

    def _log_probabilities(self, predictions: _Predictions) -> Array:
        log_p = self.explanations.log_probabilities(predictions.expected, predictions.error_sizes)
        is_sure = self.is_below_limit | self._is_borne_out(predictions, log_p)
        log_p[is_sure | self.is_code] = -np.inf
        log_p[is_sure, 0] = 0
        log_p[self.is_code, _FIRST_MISTAKE] = 0
        return log_p

    def _is_borne_out(self, predictions: _Predictions, log_p: Array) -> Array:
        """No model reaches a true extreme, such as a peat, but its spectrum is remote and points there."""
        low, high = np.percentile(predictions.expected, [100 - _EXTREME_PERCENTILE, _EXTREME_PERCENTILE])
        points_up = (predictions.expected >= high) & (self.z > predictions.expected)
        points_down = (predictions.expected <= low) & (self.z < predictions.expected)
        ordinary = ordinary_values(self.y)
        is_conceivable = (self.y < _MAX_EXTREME * np.abs(ordinary).max()) & (
            (self.y >= 0) | (ordinary.min() < 0)
        )
        is_conceivable &= log_p.argmax(axis=1) != _FIRST_MISTAKE
        return (points_up | points_down) & (predictions.remoteness > _REMOTE) & is_conceivable

    def _suspects(self, predictions: _Predictions) -> list[Suspect]:
        expected = self.scale.back(predictions.expected)
        log_p = self._log_probabilities(predictions)
        probabilities = np.exp(log_p)
        is_listed = probabilities[:, 0] < 1 - _PROBABILITY_TO_LIST
        # A wrong value far above all others would ruin the fit, so less doubt is enough to leave it out.
        is_far_above = np.abs(self.y) > _FAR_ABOVE * np.abs(self.y[~is_listed]).max(initial=0)
        needed = np.where(is_far_above, _PROBABILITY_TO_LIST, _PROBABILITY_TO_LEAVE_OUT)
        suspects = []
        for row in np.flatnonzero(is_listed).tolist():
            reason = EXPLANATIONS[1 + probabilities[row, 1:].argmax()]
            is_wrong = probabilities[row, _FIRST_MISTAKE:].sum() > needed[row]
            if not is_wrong and reason != SWAP:
                reason = f"perhaps {reason}"
            suspects.append(Suspect(row, self.y[row], expected[row], reason, not is_wrong, -log_p[row, 0]))
        return suspects
