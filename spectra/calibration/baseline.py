"""PLS as a careful analyst would tune it, to show what the blend gains."""

from typing import Any, Self

import numpy as np

from spectra._utils.arrays import Array, centred, sum_squares
from spectra.calibration.blend import Targets
from spectra.calibration.inputs import BinnedRegressor
from spectra.calibration.pretreatments import Pretreated
from spectra.models.pls.cross_validation import PLSData
from spectra.models.pls.estimator import PLS
from spectra.samples.folds import assign_folds

_TREATMENTS = ("plain", "snv", "first", "first_of_snv", "second")


class TunedPLS(BinnedRegressor):
    """The pre-treatment, target transform and count of components with the least error in five inner
    folds.
    """

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        rows, data = self._prepare_binned(X, y, groups)
        treated, folds, self.targets_ = (
            Pretreated(rows, self.binning_),
            assign_folds(data.group_ids, 5),
            Targets.learn(data.y),
        )
        transformed, most, errors = self.targets_.forward(data.y), 25 if len(rows) < 1000 else 50, {}
        for name in _TREATMENTS if self.binning_ and self.binning_.is_continuous else _TREATMENTS[:1]:
            deviations = centred(getattr(treated, name))
            held_out = np.dstack(
                [
                    PLSData(deviations, column[:, None], False).held_out(folds, most)
                    for column in transformed.T
                ]
            )
            predicted = self.targets_.back(held_out.reshape(-1, held_out.shape[2])).reshape(held_out.shape)
            errors[name] = sum_squares(predicted - data.y[folds.rows, None, None], 0)
        self.treatment_ = min(errors, key=lambda name: errors[name].min())
        count, self.transform_ = np.unravel_index(
            errors[self.treatment_].argmin(), errors[self.treatment_].shape
        )
        self.pls_ = PLS(int(count) + 1).fit(
            getattr(treated, self.treatment_), transformed[:, self.transform_]
        )
        return self

    def predict(self, X: Any) -> Array:
        values = self.pls_.predict(
            getattr(Pretreated(self._binned(self._matrix(X)), self.binning_), self.treatment_)
        )
        return self.targets_.back(np.tile(values[:, None], len(self.targets_.names)))[:, self.transform_]
