"""The most accurate model that we can make, validated, in one call."""

from functools import partial
from typing import Any, overload

import numpy as np
import pandas as pd
from sklearn.base import clone

from spectra._utils.arrays import Array
from spectra._utils.messages import suppress_warnings, warn
from spectra._utils.parallel import limit_threads, map_as_jobs
from spectra.calibration.baseline import TunedPLS
from spectra.calibration.calibrator import Calibrator
from spectra.calibration.validation import VALIDATED_COVERAGE, NestedValidation
from spectra.core.frames import holds_spectra
from spectra.quality.replicate_spread import ReplicateSpread
from spectra.samples.columns import is_column_names
from spectra.samples.folds import Folds, folds_for
from spectra.samples.predictors import predictors
from spectra.samples.training_rows import single_target, training_rows
from spectra.validation.refit import Fold, refit_in_folds

_MIN_SAMPLES = 15


@overload
def calibrate(
    spectra: Any,
    target: list[str],
    *,
    groups: Any = ...,
    cv: Any = ...,
    bounds: Any = ...,
    target_unit: str | None = ...,
    n_jobs: int | None = ...,
) -> dict[str, Calibrator]: ...


@overload
def calibrate(
    spectra: Any,
    target: str | pd.Series | Array,
    *,
    groups: Any = ...,
    cv: Any = ...,
    bounds: Any = ...,
    target_unit: str | None = ...,
    n_jobs: int | None = ...,
) -> Calibrator: ...


def calibrate(
    spectra: Any,
    target: Any,
    *,
    groups: Any = None,
    cv: Any = 5,
    bounds: Any = "auto",
    target_unit: str | None = None,
    n_jobs: int | None = None,
) -> Calibrator | dict[str, Calibrator]:
    """Fit a `Calibrator`, and validate it by fitting it again, tuning and all, without each fold.

    Parameters
    ----------
    spectra : Spectra, DataFrame or array
        As measured: the model makes its own pre-treatments.
    target : str, list of str, Series or array
        A column name, or the lab values. A list of names gives a dict of models.
    groups : str, list of str, Series or array, optional
        Samples that belong together, such as a field's or a profile's, and are held out together.
    cv : int, "loo", splitter or None
        The folds of the validation. None skips it.
    bounds : "auto", None or (low, high)
        Limits on predictions and intervals. "auto" bounds at 0 when no training value is negative.
    target_unit : str, optional
        A label for figures and the report.
    n_jobs : int, optional
        How many joblib workers share the folds, or the targets. 1 keeps all work on one thread.

    Returns
    -------
    Calibrator or dict
        The fitted model. Its `.validation_` is a `NestedValidation`: as from `cross_validate`, with the
        intervals and flags in its `.table`, and tuned PLS on the same folds as `.baseline`.

    Examples
    --------
    >>> import spectra as sp
    >>> soils = sp.example()
    >>> sp.calibrate(soils[:60], "som", cv=None).assess(soils[60:]).columns.tolist()
    ['prediction', 'lower', 'upper', 'flagged', 'reason']
    """
    model = Calibrator(bounds=bounds, target_unit=target_unit)
    if not is_column_names(target, spectra):
        with limit_threads(n_jobs):
            return _calibrate_one(model, spectra, target, groups=groups, cv=cv, n_jobs=n_jobs)
    # A fault in the last target should not have to wait for the first.
    for name in target:
        training_rows(spectra, name, groups, min_samples=_MIN_SAMPLES)
    work = partial(_calibrate_one, model, spectra, groups=groups, cv=cv, n_jobs=None)
    return dict(zip(target, map_as_jobs(work, target, len(target), n_jobs, "Targets"), strict=True))


def _calibrate_one(
    template: Calibrator, spectra: Any, target: Any, *, groups: Any, cv: Any, n_jobs: int | None
) -> Calibrator:
    data = single_target(training_rows(spectra, target, groups, min_samples=_MIN_SAMPLES), "calibrate")
    folds = None if cv is None else folds_for(data, cv)
    if folds:
        _require_groups_to_tune_on(folds, data.group_ids)
    model = clone(template).fit(spectra, target, groups)

    X = data.rows_of(predictors(spectra, target, groups))
    if data.n_samples < len(data.y) and holds_spectra(X):
        sample_names = data.ids[data.first_scans][data.sample_codes]
        spread = ReplicateSpread(np.asarray(X, float), sample_names)
        model.notes_ += tuple(warn(note) for note in spread.notes())
    if folds:
        in_folds = Calibrator(bounds=model._target_limits.prediction_bounds)
        held_out = refit_in_folds(partial(_assess_fold, in_folds), X, data, folds, n_jobs)
        model.validation_ = NestedValidation(data, pd.concat(held_out), folds, model.target_unit)
    return model


def _require_groups_to_tune_on(folds: Folds, group_ids: Array) -> None:
    if any(len(set(group_ids[train])) < 2 for train, _ in folds):
        raise ValueError(
            "Validation needs at least three groups: one to hold out, and two to tune on. Use finer groups, "
            "or cv=None."
        )


def _assess_fold(model: Calibrator, fold: Fold) -> pd.DataFrame:
    highest_coverage = len(fold.train) / (len(fold.train) + 1)
    with suppress_warnings():
        table = fold.fit(model).assess(fold.X_test, min(VALIDATED_COVERAGE, highest_coverage))
        table["baseline"] = fold.fit(TunedPLS()).predict(fold.X_test)
    return table
