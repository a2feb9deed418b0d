"""What all regressors share: their inputs, and being saved."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted, column_or_1d

from spectra._utils.arrays import Array
from spectra.base.assessment import Assessment
from spectra.core.frames import holds_spectra
from spectra.core.spectra import Spectra
from spectra.samples.alignment import ids_of, predictors
from spectra.samples.design import Design, plain_array
from spectra.samples.training_rows import TrainingRows, single_target, training_rows


def final_estimator(model: Any) -> Any:
    """The regressor at the end of a pipeline or behind a study's equation, or else the model itself."""
    return model[-1] if isinstance(model, Pipeline) else getattr(model, "ols_", model)


class Regressor(RegressorMixin, BaseEstimator):
    """Takes Spectra, arrays and DataFrames with factors, and leaves out rows without a lab value."""

    def _prepare(
        self, X: Any, y: Any, groups: Any = None, *, min_samples: int = 3
    ) -> tuple[Array, TrainingRows]:
        many = self.__sklearn_tags__().target_tags.multi_output
        if not many and isinstance(y, np.ndarray) and y.ndim == 2 and y.shape[1] == 1:
            y = column_or_1d(y, warn=True)
        if not isinstance(X, Spectra | pd.DataFrame | pd.Series):
            X = plain_array(X, self._name)
        data = training_rows(X, y, groups, min_samples=min_samples)
        if isinstance(X, pd.DataFrame) and not holds_spectra(X):
            X = predictors(X, y, groups)
        self._design, matrix = Design.learn(data.rows_of(X), self._name)
        self.n_features_in_ = len(self._design.labels)
        if isinstance(X, pd.DataFrame) and all(isinstance(label, str) for label in self._design.labels):
            self.feature_names_in_ = np.array(self._design.labels, object)
        self.n_samples_, self.n_missing_, self.target_ = data.n_samples, data.n_missing, data.name
        self._id_checksums = data.fingerprints()
        self._target_range = float(data.y.min()), float(data.y.max())
        return matrix, data if many else single_target(data, self._name)

    def _matrix(self, X: Any) -> Array:
        check_is_fitted(self)
        return self._design.encode(X, self._name)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R², with `y` matched to `X` and rows without a lab value left out, as in `fit`."""
        data = training_rows(X, y, min_samples=1, varying=False)
        weights = None if sample_weight is None else np.asarray(sample_weight)[data.kept]
        return float(r2_score(data.y, self.predict(X)[data.kept], sample_weight=weights))

    def assess(self, X: Any, coverage: float = 0.9) -> pd.DataFrame:
        """`prediction`, `lower`, `upper`, `flagged` and `reason`, with a row for each row of `X`."""
        return self._assess_rows(self._matrix(X), coverage).to_frame(ids_of(X))

    def _assess_rows(self, matrix: Array, coverage: float) -> Assessment:
        """The same for encoded rows. A model that gives no intervals has NaN for them."""
        prediction = self.predict(matrix)
        return Assessment.around(
            prediction, prediction * np.nan, np.zeros(len(matrix), int), self._target_range
        )

    @property
    def _name(self) -> str:
        return type(self).__name__

    def save(self, path: str | Path) -> None:
        """Write the fitted model to a file that `spectra.load` opens."""
        from spectra.model_file.archive import save

        save(self, path)
