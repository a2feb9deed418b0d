"""PLS as a careful analyst would tune it, to show what the blend gains."""

from typing import Any

import numpy as np

from spectra._utils.arrays import Array, centred, sum_squares
from spectra.calibration.inputs import BinnedRegressor
from spectra.calibration.pretreatments import (
    AS_BINNED,
    FIRST_DERIVATIVE,
    FIRST_DERIVATIVE_OF_SNV,
    NORMAL_VARIATE,
    SECOND_DERIVATIVE,
    Pretreated,
)
from spectra.calibration.target_transforms import TargetTransforms
from spectra.models.pls.data import PLSData
from spectra.models.pls.factors import fit_factors
from spectra.samples.folds import Folds, assign_folds

_PRETREATMENTS = (AS_BINNED, NORMAL_VARIATE, FIRST_DERIVATIVE, FIRST_DERIVATIVE_OF_SNV, SECOND_DERIVATIVE)
_N_INNER_FOLDS = 5
_LARGE_SET = 1000


class TunedPLS(BinnedRegressor):
    """The pre-treatment, target transform and count of components with the least error in inner folds."""

    target_unit = None

    def _fit(self, X: Any, y: Any, groups: Any) -> None:
        matrix, data = self._prepare_spectra(X, y, groups)
        treated = Pretreated(self._binned(matrix), self._binning)
        folds = assign_folds(data.group_ids, _N_INNER_FOLDS)
        self._targets = TargetTransforms.learn(data.y)

        has_derivatives = self._binning and self._binning.is_continuous
        candidates = _PRETREATMENTS if has_derivatives else (AS_BINNED,)
        errors = {
            candidate: self._held_out_sse(treated[candidate], data.y, folds) for candidate in candidates
        }
        self._pretreatment = min(errors, key=lambda candidate: errors[candidate].min())
        best_errors = errors[self._pretreatment]
        component, self._transform = np.unravel_index(best_errors.argmin(), best_errors.shape)

        target = self._targets.forward(data.y)[:, self._transform]
        # Like the blend, it is fitted to single scans, since those are what it predicts.
        columns = treated[self._pretreatment]
        factors = fit_factors(PLSData(centred(columns), target[:, None], False), int(component) + 1)
        self._coef = factors.coefficients[:, 0]
        self._intercept = factors.y_means[0] - columns.mean(axis=0) @ self._coef

    def _held_out_sse(self, columns: Array, y: Array, folds: Folds) -> Array:
        """(counts of components, target transforms)"""
        max_components = 25 if len(y) < _LARGE_SET else 50
        deviations = centred(columns)
        held_out = []
        for target in self._targets.forward(y).T:
            held_out.append(PLSData(deviations, target[:, None], False).held_out(folds, max_components))
        predicted = self._targets.back(np.dstack(held_out))
        return sum_squares(predicted - y[folds.rows, None, None], 0)

    def _predict_rows(self, matrix: Array) -> Array:
        treated = Pretreated(self._binned(matrix), self._binning)
        transformed = treated[self._pretreatment] @ self._coef + self._intercept
        return self._targets.back(transformed[:, None])[:, self._transform]
