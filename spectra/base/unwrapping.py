"""The one way to look inside a pipeline, a search or another wrapper of estimators."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import KFold
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from spectra._utils.arrays import Array
from spectra.base.estimator import Estimator
from spectra.base.saving import Saved
from spectra.core.input_spec import InputSpec
from spectra.samples.folds import GroupFolds

# What scikit-learn's searches take cv=None for.
_DEFAULT_INNER_FOLDS = 5


def fitted_steps(model: Any, *, through_target_transforms: bool = False) -> list[Any]:
    """The estimators that spectra pass through, in order, with the regressor last.

    Behind a transformed target, predictions are in another unit. Look there only for other facts.
    """
    if isinstance(model, Pipeline):
        parts = [step for _, step in model.steps if step not in (None, "passthrough")]
    elif hasattr(model, "best_estimator_"):
        parts = [model.best_estimator_]
    elif through_target_transforms and isinstance(model, TransformedTargetRegressor):
        parts = [model.regressor_]
    else:
        return [model]
    steps = []
    for part in parts:
        steps += fitted_steps(part, through_target_transforms=through_target_transforms)
    return steps


def final_estimator(model: Any) -> Any:
    """The regressor at the end of a pipeline or inside a search, or else the model itself."""
    return fitted_steps(model)[-1]


def input_spec_of(model: Any) -> InputSpec | None:
    """The axis and quantity that a model takes, if it knows them."""
    first = fitted_steps(model, through_target_transforms=True)[0]
    return first._input_spec if isinstance(first, Saved) else None


def fit_copy(model: Any, X: Any, y: Any, group_ids: Array) -> Any:
    """Fit a copy of any estimator so that all of its inner folds keep the groups whole."""
    model = clone(model)
    if has_fit_parameter(model, "groups"):
        return model.fit(X, y, groups=group_ids)
    has_groups = len(np.unique(group_ids)) < len(group_ids)
    with config_context(enable_metadata_routing=True):
        for part in _all_estimators(model):
            _request_groups(part, replace_folds=has_groups)
        if _takes_routed_groups(model):
            return model.fit(X, y, groups=group_ids)
    return model.fit(X, y)


def _all_estimators(model: Any) -> list[Any]:
    nested = [value for value in model.get_params(deep=True).values() if hasattr(value, "get_params")]
    return [model, *nested]


def _request_groups(estimator: Any, *, replace_folds: bool) -> None:
    """Make another library's estimator ask for groups, and give its plain folds a splitter that does."""
    if isinstance(estimator, Estimator):
        return
    if has_fit_parameter(estimator, "groups"):
        estimator.set_fit_request(groups=True)
    cv = getattr(estimator, "cv", False)
    if replace_folds and (cv is None or type(cv) in (int, KFold)):
        estimator.cv = GroupFolds(getattr(cv, "n_splits", cv) or _DEFAULT_INNER_FOLDS)


def _takes_routed_groups(model: Any) -> bool:
    try:
        return bool(get_routing_for_object(model).consumes("fit", ["groups"]))
    except NotImplementedError:  # A few of scikit-learn's ensembles route nothing.
        return False
