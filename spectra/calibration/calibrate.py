"""The most accurate model that we can make, validated, in one call."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, overload

import numpy as np
import pandas as pd
from sklearn.base import clone

from spectra._utils.arguments import check_choice
from spectra._utils.arrays import Array
from spectra._utils.messages import format_list, suppress_warnings, warn
from spectra._utils.parallel import limit_threads, map_as_jobs
from spectra.calibration.baseline import TunedPLS
from spectra.calibration.calibrator import Calibrator
from spectra.calibration.library import Library
from spectra.calibration.validation import VALIDATED_COVERAGE, NestedValidation
from spectra.core.frames import holds_spectra
from spectra.quality.replicate_spread import ReplicateSpread
from spectra.samples.columns import is_column_names
from spectra.samples.folds import Folds, folds_for
from spectra.samples.predictors import predictors
from spectra.samples.training_rows import single_target, training_rows
from spectra.validation.cross_validation import predict_fold
from spectra.validation.other_scores import other_scores
from spectra.validation.refit import Fold, refit_in_folds

MIN_SAMPLES = 10


@overload
def calibrate(
    spectra: Any,
    target: list[str],
    *,
    groups: Any = ...,
    cv: Any = ...,
    bounds: Any = ...,
    suspects: str = ...,
    library: Any = ...,
    target_unit: Any = ...,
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
    suspects: str = ...,
    library: Any = ...,
    target_unit: Any = ...,
    n_jobs: int | None = ...,
) -> Calibrator: ...


def calibrate(
    spectra: Any,
    target: Any,
    *,
    groups: Any = None,
    cv: Any = 5,
    bounds: Any = "auto",
    suspects: str = "drop",
    library: Any = None,
    target_unit: str | Mapping[str, str] | None = None,
    n_jobs: int | None = None,
) -> Calibrator | dict[str, Calibrator]:
    """Fit a `Calibrator`, and validate it by fitting it again, tuning and all, without each fold.

    Parameters
    ----------
    spectra : Spectra, DataFrame or array
        As measured: the model makes its own pre-treatments. It needs 10 lab values, and with few of them it
        also learns from the scans that have none.
    target : str, list of str, Series or array
        A column name, or the lab values. A list of names gives a dict of models.
    groups : str, list of str, Series, array or False, optional
        Samples that stay together, such as a profile's. By default they are found from the data. With False,
        only replicates stay together.
    cv : int, "loo", splitter or None
        The folds of the validation. None skips it.
    bounds : "auto", None or (low, high)
        Limits on predictions and intervals. "auto" bounds at 0 when no training value is negative, and at
        the whole where the unit or the name gives one, such as 100 for "%".
    suspects : "drop" or "keep"
        Whether to fit without the lab values that cannot be right. Either way `.suspects_` lists them.
    library : Spectra, optional
        Other soils with the same target, as a starting point. The local values decide how far it is trusted.
    target_unit : str or dict, optional
        A label for figures and the report. Several targets take a dict, such as {"oc": "g/kg"}.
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
    template = Calibrator(
        bounds=bounds, suspects=suspects, library=None if library is None else Library(library)
    )
    work = partial(_calibrate_one, template, spectra, groups=groups, cv=cv)
    if not is_column_names(target, spectra):
        with limit_threads(n_jobs):
            return work(target, units=target_unit, n_jobs=n_jobs)
    # A fault in the last target should not have to wait for the first.
    for name in target:
        training_rows(
            spectra, name, False if groups is None else groups, min_samples=MIN_SAMPLES, allow_codes=True
        )
    work = partial(work, units=_units_of_several(target_unit, target), n_jobs=None)
    return dict(zip(target, map_as_jobs(work, target, len(target), n_jobs, "Targets"), strict=True))


def _units_of_several(target_unit: Any, names: Sequence[str]) -> Any:
    if isinstance(target_unit, Mapping):
        for name in target_unit:
            check_choice("The target in target_unit", name, names)
    elif target_unit is not None and len(names) > 1:
        warn(
            f"target_unit={target_unit!r} may not suit all of {format_list(names)}, and is not used. Give "
            "each "
            f"its own, as in target_unit={{{names[0]!r}: {target_unit!r}}}."
        )
        return None
    return target_unit


def _calibrate_one(
    template: Calibrator, spectra: Any, target: Any, *, units: Any, groups: Any, cv: Any, n_jobs: int | None
) -> Calibrator:
    with suppress_warnings():
        data = training_rows(spectra, target, groups, min_samples=MIN_SAMPLES, allow_codes=True)
    data = single_target(data, "calibrate")
    folds = None if cv is None else folds_for(data, cv)
    if folds:
        _require_groups_to_tune_on(folds, data.group_ids)
    unit = units.get(data.name) if isinstance(units, Mapping) else units
    unfitted = clone(template).set_params(target_unit=unit)
    model = clone(unfitted).fit(spectra, target, groups)

    X = predictors(spectra, target, groups)
    if data.n_samples < len(data.y) and holds_spectra(X):
        sample_names = data.ids[data.first_scans][data.sample_codes]
        spread = ReplicateSpread(np.asarray(data.rows_of(X), float), sample_names)
        model.notes_ += tuple(warn(note) for note in spread.notes())
    if folds:
        held_out = pd.concat(refit_in_folds(partial(_assess_fold, unfitted), X, data, folds, n_jobs))
        is_wrong = np.isin(data.kept, model._wrong_rows)
        model.validation_ = NestedValidation(data, held_out, folds, unit, is_wrong)
        predict = partial(_predict_fold_quietly, unfitted)
        model.validation_.other_scores = other_scores(predict, X, data, len(folds), n_jobs, ~is_wrong)
    return model


def _require_groups_to_tune_on(folds: Folds, group_ids: Array) -> None:
    if any(len(set(group_ids[train])) < 2 for train, _ in folds):
        raise ValueError(
            "Validation needs at least three groups: one to hold out, and two to tune on. Use finer groups, "
            "or cv=None."
        )


def _assess_fold(unfitted: Calibrator, fold: Fold) -> pd.DataFrame:
    with suppress_warnings():
        model = fold.fit(unfitted)
        highest_coverage = model.n_scans_ / (model.n_scans_ + 1)
        table = model.assess(fold.X_test, min(VALIDATED_COVERAGE, highest_coverage))
        # The baseline is spared the same wrong values, so that the comparison is one of models.
        trusted = replace(fold, train=np.delete(fold.train, model._wrong_rows))
        table["baseline"] = trusted.fit(TunedPLS()).predict(fold.X_test)
    return table


def _predict_fold_quietly(unfitted: Calibrator, fold: Fold) -> Array:
    with suppress_warnings():
        return predict_fold(unfitted, fold)
