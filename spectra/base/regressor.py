"""What all regressors share: how they take their input and their target."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted, column_or_1d

from spectra._utils.arrays import Array
from spectra.base.assessment import Assessment, TargetLimits
from spectra.base.estimator import Estimator
from spectra.base.possible_values import possible_range
from spectra.base.predictor import Predictor
from spectra.base.seen_groups import SharedGroups
from spectra.base.seen_samples import SeenSamples
from spectra.core.frames import holds_spectra
from spectra.core.spectra import Spectra
from spectra.records.fields import INTEGER, TEXT, Field, Fields, Nullable, Record
from spectra.records.values import NOTES
from spectra.samples.design import Design, plain_array
from spectra.samples.predictors import predictors
from spectra.samples.targets import find_target
from spectra.samples.training_rows import TrainingRows, single_target, training_rows


class Regressor(Predictor, RegressorMixin, Estimator):
    """Takes Spectra, arrays and DataFrames with factors, and leaves out rows without a lab value.

    A subclass writes `_fit`, which begins with `_prepare`, and `_predict_rows`. If it has intervals, it
    also writes `_assess_rows`. Both take a matrix that has been checked and encoded.

    Attributes
    ----------
    target_ : str
        The name of the target.
    n_samples_, n_missing_ : int
        The samples used, and the rows that had no lab value.
    notes_ : tuple of str
        What was left out or decided.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.PLS(5).fit(sp.example(), "som").target_
    'som'
    """

    _target_fields = (
        Field("name", TEXT, "target_"),
        Field("unit", Nullable(TEXT), "target_unit"),
        Field("limits", Record(TargetLimits), "_target_limits"),
    )
    _fit_fields: ClassVar[Fields] = (
        Field("design", Record(Design, columns="n_columns"), "_design"),
        Field("n_samples", INTEGER, "n_samples_"),
        Field("n_missing", INTEGER, "n_missing_"),
        Field("seen", Record(SeenSamples), "_seen"),
        Field("notes", NOTES, "notes_"),
    )
    # Whether the fit holds groups out, to tune itself or for its intervals.
    _holds_out: ClassVar[bool] = True
    notes_: tuple[str, ...]

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit the model to the rows that have a lab value.

        Parameters
        ----------
        X : Spectra, DataFrame or array
            The predictors. In a DataFrame without bands, text and categorical columns are factors.
        y : str, Series or array
            A column name, or the lab values. A Series is matched to `X` by sample id.
        groups : str, list of str, Series, array or False, optional
            Samples that inner folds keep together. By default they are found from the data.

        Returns
        -------
        self
            The fitted model.

        Examples
        --------
        >>> import spectra as sp
        >>> sp.PLS(5).fit(sp.example(), "som").n_samples_
        125
        """
        self._fit(X, y, groups)
        return self

    def predict(self, X: Any) -> Array:
        """Predict the target of new samples.

        Parameters
        ----------
        X : Spectra, DataFrame or array
            Spectra are brought to the model's axis and quantity, or refused if they cannot be.

        Returns
        -------
        array
            A prediction for each row.

        Examples
        --------
        >>> import spectra as sp
        >>> soils = sp.example()
        >>> sp.PLS(5).fit(soils[:100], "som").predict(soils[100:]).shape
        (25,)
        """
        return self._predict_rows(self._matrix(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give R² on the rows that have a lab value.

        Parameters
        ----------
        X : Spectra, DataFrame or array
            The samples to predict.
        y : str, Series or array
            A column name, or the lab values, matched to `X` as in `fit`.
        sample_weight : array, optional
            A weight for each row.

        Returns
        -------
        float
            1 − SSE/SST.

        Examples
        --------
        >>> import spectra as sp
        >>> soils = sp.example()
        >>> sp.PLS(10).fit(soils[:100], "som").score(soils[:100], "som") > 0.5
        True
        """
        target = find_target(X, y)
        known = target.has_value
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(r2_score(target.values[known], self.predict(X)[known], sample_weight=weights))

    def _fit(self, X: Any, y: Any, groups: Any) -> None:
        raise NotImplementedError

    def _predict_rows(self, matrix: Array) -> Array:
        raise NotImplementedError

    def _assess_rows(self, matrix: Array, coverage: float) -> Assessment:
        return self._target_limits.assess(self._predict_rows(matrix))

    def _assess(self, X: Any, coverage: float) -> Assessment:
        return self._assess_rows(self._matrix(X), coverage)

    def _find_seen(self, X: Any, data: TrainingRows) -> Array:
        return self._seen.find_in(self._matrix(X), data)

    def _find_shared_groups(self, X: Any, lab: pd.DataFrame) -> list[SharedGroups]:
        return self._seen.find_groups_in(self._matrix(X), lab)

    def _matrix(self, X: Any) -> Array:
        """New samples, checked and encoded as those of the fit were."""
        check_is_fitted(self)
        return self._design.encode(X, self._name)

    def _prepare(
        self, X: Any, y: Any, groups: Any, *, min_samples: int = 3, allow_codes: bool = False
    ) -> tuple[Array, TrainingRows]:
        """The matrix of the rows that have a lab value, and what is known of those rows."""
        takes_many_targets = self.__sklearn_tags__().target_tags.multi_output
        is_column_vector = isinstance(y, np.ndarray) and y.ndim == 2 and y.shape[1] == 1
        if is_column_vector and not takes_many_targets:
            y = column_or_1d(y, warn=True)
        if not isinstance(X, Spectra | pd.DataFrame | pd.Series):
            X = plain_array(X, self._name)
        data = training_rows(X, y, groups, min_samples=min_samples, allow_codes=allow_codes)
        if not takes_many_targets:
            data = single_target(data, self._name)
        if isinstance(X, pd.DataFrame) and not holds_spectra(X):
            X = predictors(X, y, groups)
        return self._remember(X, data), data

    def _remember(self, X: Any, data: TrainingRows) -> Array:
        """Learn how `X` is encoded and what the target is like, and return the matrix."""
        self._design, matrix = Design.learn(data.rows_of(X), self._name)
        self._input_spec = self._design.input_spec
        self._set_feature_names()
        self.target_ = data.name
        self.n_samples_ = data.n_samples
        self.n_missing_ = data.n_missing
        self.notes_ = data.notes(held_out=self._holds_out)
        self._seen = SeenSamples.learn(matrix, data)
        self._target_limits = TargetLimits.learn(data.y, possible_range(data.y, data.name, self.target_unit))
        return matrix

    def _set_feature_names(self) -> None:
        labels = self._design.labels
        self.n_features_in_ = len(labels)
        if all(isinstance(label, str) for label in labels):
            self.feature_names_in_ = np.array(labels, object)

    def _after_loading(self) -> None:
        self._design.input_spec = self._input_spec
        self._set_feature_names()
