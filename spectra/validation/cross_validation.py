"""Held-out errors for any estimator."""

from functools import partial
from typing import Any

import numpy as np

from spectra._utils.arrays import Array
from spectra.samples.folds import folds_for
from spectra.samples.predictors import predictors
from spectra.samples.suspect_values import notes_on_scored_values
from spectra.samples.training_rows import single_target, training_rows
from spectra.validation.other_scores import other_scores
from spectra.validation.refit import Fold, refit_in_folds
from spectra.validation.result import Validation


def cross_validate(
    model: Any,
    spectra: Any,
    target: Any,
    *,
    groups: Any = None,
    cv: Any = 10,
    target_unit: str | None = None,
    n_jobs: int | None = None,
) -> Validation:
    """Refit a copy of a model without each fold, and predict that fold.

    Replicates and groups stay in one fold, here and in the model's own inner folds.

    Parameters
    ----------
    model : estimator
        Any scikit-learn regressor, pipeline or search. It is not changed.
    spectra : Spectra, DataFrame or array
        The predictors.
    target : str, Series or array
        A column name, or the lab values. Rows without one are left out. A code such as -99 is refused, and
        values that look mistyped are named in a note.
    groups : str, list of str, Series, array or False, optional
        Samples that stay together, such as a profile's. By default they are found from the data. With False,
        only replicates stay together.
    cv : int, "loo" or splitter
        A number of folds, leave-one-out, or a scikit-learn splitter that keeps groups whole.
    target_unit : str, optional
        A label for the figure.
    n_jobs : int, optional
        How many joblib workers share the folds.

    Returns
    -------
    Validation
        The held-out predictions and their metrics.

    See Also
    --------
    validate : The errors of a fitted model on an independent set.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> import spectra as sp
    >>> model = make_pipeline(sp.ExtremumSelector(), sp.OLS())
    >>> len(sp.cross_validate(model, sp.example(), "som").predictions)
    125
    """
    data = single_target(training_rows(spectra, target, groups, min_samples=3), "cross_validate")
    X = data.rows_of(predictors(spectra, target, groups))
    folds = folds_for(data, cv)
    predict = partial(predict_fold, model)
    predicted = np.concatenate(refit_in_folds(predict, X, data, folds, n_jobs))
    result = Validation(data, predicted, folds, target_unit)
    result.notes += notes_on_scored_values(X, data, folds.rows, predicted)
    result.other_scores = other_scores(predict, X, data, len(folds), n_jobs)
    return result


def predict_fold(model: Any, fold: Fold) -> Array:
    return np.ravel(fold.fit(model).predict(fold.X_test))
