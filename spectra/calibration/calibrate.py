"""The most accurate model that we can make, validated, in one call."""

from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from spectra._utils.messages import suppress_warnings, warn
from spectra._utils.progress import progress
from spectra.calibration.baseline import TunedPLS
from spectra.calibration.calibrator import Calibrator
from spectra.calibration.validation import COVERAGE, NestedValidation
from spectra.core.frames import holds_spectra, take_rows
from spectra.quality.replicate_spread import ReplicateSpread
from spectra.samples.alignment import predictors
from spectra.samples.folds import folds_for
from spectra.samples.training_rows import single_target, training_rows

_LEAST_SAMPLES = 15


def calibrate(
    spectra: Any,
    target: Any,
    *,
    groups: Any = None,
    cv: Any = 5,
    bounds: Any = "auto",
    target_unit: str | None = None,
    n_jobs: int | None = None,
) -> Any:
    """Fit a `Calibrator`, and validate it by fitting it again, tuning and all, without each fold.

    Parameters
    ----------
    target
        A column name or values. A list of names gives a dict of models.
    groups
        Samples that belong together, such as a field's or a profile's, and are held out together.
    cv
        A count, "loo" or a splitter; None skips the validation.
    bounds
        "auto" bounds predictions at 0 when no training value is negative. Or None, or (low, high).
    n_jobs
        Spreads the folds, or the targets, through joblib.

    Returns
    -------
    A fitted model. Its `.validation_` is as from `cross_validate`, with the intervals and flags in its
    `.table`, tuned PLS on the same folds as `.baseline`, and both in `.comparison`.

    Examples
    --------
    >>> from spectra import example
    >>> soils = example()
    >>> calibrate(soils[:60], "som", cv=None).assess(soils[60:]).columns.tolist()
    ['prediction', 'lower', 'upper', 'flagged', 'reason']
    """
    if isinstance(target, list | tuple) and target and all(isinstance(name, str) for name in target):
        for name in target:
            training_rows(spectra, name, groups, min_samples=_LEAST_SAMPLES)
        options = {"groups": groups, "cv": cv, "bounds": bounds, "target_unit": target_unit, "n_jobs": 1}
        jobs = (delayed(calibrate)(spectra, name, **options) for name in target)
        return dict(
            zip(
                target,
                progress(Parallel(n_jobs, return_as="generator")(jobs), "Targets", len(target)),
                strict=True,
            )
        )
    data = single_target(training_rows(spectra, target, groups, min_samples=_LEAST_SAMPLES), "calibrate")
    folds, group_ids = None if cv is None else folds_for(data, cv), data.group_ids
    if folds and min(len(set(group_ids[train])) for train, _ in folds) < 2:
        raise ValueError(
            "Validation needs at least three groups: one to hold out, and two to tune on. Use finer groups, "
            "or cv=None."
        )
    model = Calibrator(bounds=bounds, target_unit=target_unit).fit(spectra, target, groups)
    X, y = data.rows_of(predictors(spectra, target, groups)), pd.Series(data.y, data.ids, name=data.name)
    if data.n_samples < len(y) and holds_spectra(X):
        model.notes_ += tuple(map(warn, ReplicateSpread(np.asarray(X, float), data.ids).notes()))
    if folds:
        jobs = (delayed(_one_fold)(X, y, group_ids, train, test, model.bounds_) for train, test in folds)
        held_out = pd.concat(
            progress(Parallel(n_jobs, return_as="generator")(jobs), "Validation", len(folds))
        )
        model.validation_ = NestedValidation(data, held_out, folds, target_unit)
    return model


def _one_fold(X: Any, y: pd.Series, group_ids: Any, train: Any, test: Any, bounds: Any) -> pd.DataFrame:
    known, new = (take_rows(X, train), y.iloc[train], group_ids[train]), take_rows(X, test)
    with suppress_warnings():
        model = Calibrator(bounds=bounds).fit(*known)
        coverage = min(COVERAGE, len(train) / (len(train) + 1))
        return model.assess(new, coverage).assign(baseline=TunedPLS().fit(*known).predict(new))
