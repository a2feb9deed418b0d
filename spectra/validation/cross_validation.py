"""Held-out errors for any estimator."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from spectra._utils.arrays import Array
from spectra._utils.messages import format_list, warn
from spectra._utils.progress import progress
from spectra._utils.results import Result, with_unit
from spectra.base.regressor import final_estimator
from spectra.core.frames import take_rows
from spectra.numerics.metrics import prediction_metrics
from spectra.plots.predictions import plot_predictions
from spectra.samples.alignment import predictors
from spectra.samples.folds import Folds, folds_for
from spectra.samples.training_rows import TrainingRows, single_target, training_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Validation(Result):
    """Predictions for samples that the model had not seen.

    Attributes
    ----------
    predictions : Series, by sample id, in the order of the rows that have a lab value.
    table : DataFrame with `measured`, `predicted`, `residual` and, after cross-validation, `fold`.
    metrics : Series with `r2`, `rmse`, `mae`, `bias`, `rpd`, `rpiq`, `ccc`, `n` (samples) and `n_missing`.
    """

    def __init__(self, data: TrainingRows, predicted: Array, folds: Folds | None, unit: str | None) -> None:
        rows = np.arange(len(data.y)) if folds is None else folds.rows
        order = np.argsort(rows, kind="stable")
        measured, predicted = data.y[rows[order]], predicted[order]
        columns = {"measured": measured, "predicted": predicted, "residual": measured - predicted}
        if folds is not None:
            columns["fold"] = folds.numbers[order] + 1
        self.table = pd.DataFrame(columns, data.ids[rows[order]])
        counts = {"n": len(np.unique(data.samples[rows])), "n_missing": data.n_missing}
        self.metrics = pd.Series(prediction_metrics(measured, predicted) | counts, dtype=float)
        self.target = with_unit(data.name, unit)
        self.method = "Independent set" if folds is None else f"Held out, {len(folds)} folds"
        self.notes = data.notes(averaged=False)
        if data.n_samples < len(data.y):
            self.notes += ("Errors are those of single scans; a sample's scans were held out together.",)

    @property
    def predictions(self) -> pd.Series:
        return self.table["predicted"]

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Predicted against measured values, with the 1:1 line."""
        return plot_predictions(
            self.table["measured"], self.predictions, self.target, self.metrics, self.method, ax
        )

    def _title(self) -> str:
        return f"Validation of {self.target}"

    def _tables(self) -> dict[str, Any]:
        return {self.method: self.metrics}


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
    """Refit a copy of `model` without each fold, and predict that fold.

    Replicates and `groups` stay in one fold, here and in the model's own inner folds. `cv` is a count, "loo"
    or a scikit-learn splitter. `n_jobs` spreads the folds through joblib.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from spectra import OLS, ExtremumSelector, example
    >>> result = cross_validate(make_pipeline(ExtremumSelector(), OLS()), example(), "som")
    >>> len(result.predictions)
    125
    """
    data = single_target(training_rows(spectra, target, groups, min_samples=3), "cross_validate")
    X, folds, group_ids = (
        data.rows_of(predictors(spectra, target, groups)),
        folds_for(data, cv),
        data.group_ids,
    )
    y = pd.Series(data.y, data.ids, name=data.name)
    tasks = (delayed(_fit_and_predict)(model, X, y, group_ids, train, test) for train, test in folds)
    parts = progress(Parallel(n_jobs, return_as="generator")(tasks), "Folds", len(folds))
    return Validation(data, np.concatenate(list(parts)), folds, target_unit)


def validate(model: Any, spectra: Any, target: Any, *, target_unit: str | None = None) -> Validation:
    """The errors of a fitted model on an independent set: samples that played no part in its fit."""
    data = single_target(training_rows(spectra, target, varying=False), "validate")
    predicted = model.predict(data.rows_of(predictors(spectra, target, None)))
    last = final_estimator(model)
    result = Validation(data, np.ravel(predicted), None, target_unit or getattr(last, "target_unit", None))
    seen = np.isin(data.fingerprints(), getattr(last, "_id_checksums", []))
    # Numbered samples of two sets can share a number and a rounded value by chance.
    if seen.sum() > max(2, len(seen) / 10):
        result.method = "Not independent"
        result.notes += (
            warn(
                f"{seen.sum():,} of these samples were in the model's fit "
                f"({format_list(data.ids[data.first_scans][seen])}), so the errors are too small. Leave them "
                "out, or use cross_validate."
            ),
        )
    if "y" not in (names := (data.name, getattr(last, "target_", "y"))) and names[0] != names[1]:
        result.notes += (f"The model predicts {names[1]!r}, and is compared here with {names[0]!r}.",)
    return result


def _fit_and_predict(model: Any, X: Any, y: pd.Series, group_ids: Array, train: Array, test: Array) -> Array:
    fitted = clone(model).fit(
        take_rows(X, train), y.iloc[train], **dict.fromkeys(_group_arguments(model), group_ids[train])
    )
    return np.ravel(fitted.predict(take_rows(X, test)))


def _group_arguments(model: Any) -> list[str]:
    if isinstance(model, Pipeline):
        return [
            f"{name}__{inner}"
            for name, step in model.steps
            if hasattr(step, "fit")
            for inner in _group_arguments(step)
        ]
    searches_by_group = "Group" in type(getattr(model, "cv", None)).__name__
    return ["groups"] if has_fit_parameter(model, "groups") or searches_by_group else []
