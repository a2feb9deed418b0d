"""The errors of a fitted model on samples that played no part in its fit."""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.messages import format_count, format_list, warn
from spectra.base.predictor import Predictor
from spectra.base.unwrapping import fitted_steps
from spectra.samples.columns import lab_columns
from spectra.samples.predictors import predictors
from spectra.samples.suspect_values import notes_on_scored_values
from spectra.samples.training_rows import TrainingRows, single_target, training_rows
from spectra.validation.result import Validation

# So few samples barely move the errors, and can be alike by chance. They are still named.
_MAX_SHARE_SEEN = 0.02


def validate(model: Any, spectra: Any, target: Any, *, target_unit: str | None = None) -> Validation:
    """Give the errors of a fitted model on an independent set.

    Parameters
    ----------
    model : estimator
        A fitted regressor, pipeline or search.
    spectra : Spectra, DataFrame or array
        Samples that played no part in the fit. If some did, or belong to a group that did, such as a
        profile, the result says "Not independent".
    target : str, Series or array
        A column name, or the lab values. Rows without one are left out.
    target_unit : str, optional
        A label for the figure. By default, the model's.

    Returns
    -------
    Validation
        The predictions and their metrics.

    See Also
    --------
    split : Keep back an independent set.

    Examples
    --------
    >>> import spectra as sp
    >>> soils = sp.example()
    >>> sp.validate(sp.PLS().fit(soils[:100], "som"), soils[100:], "som").method
    'Independent set'
    """
    data = single_target(training_rows(spectra, target, groups=False, varying=False), "validate")
    X = data.rows_of(predictors(spectra, target))
    *transformers, regressor = fitted_steps(model, through_target_transforms=True)
    predicted = np.ravel(model.predict(X))
    value_notes = notes_on_scored_values(X, data, np.arange(len(predicted)), predicted)
    if not isinstance(regressor, Predictor):
        result = Validation(data, predicted, None, target_unit)
        result.notes += (
            *value_notes,
            f"A {type(regressor).__name__} keeps no record of its samples, so their independence was not "
            "checked.",
        )
        return result

    result = Validation(data, predicted, None, target_unit or regressor.target_unit)
    result.notes += value_notes
    for transformer in transformers:
        X = transformer.transform(X)
    _check_independence(result, regressor, X, data, _lab_table(spectra, data))
    both_are_named = "y" not in (data.name, regressor.target_)
    if both_are_named and data.name != regressor.target_:
        result.notes += (
            f"The model predicts {regressor.target_!r}, and is compared here with {data.name!r}.",
        )
    return result


def _lab_table(spectra: Any, data: TrainingRows) -> pd.DataFrame:
    lab = lab_columns(spectra)
    return pd.DataFrame(index=data.ids) if lab.empty else lab.iloc[data.kept].set_axis(data.ids)


def _check_independence(
    result: Validation, model: Predictor, X: Any, data: TrainingRows, lab: pd.DataFrame
) -> None:
    """Name the samples that the fit has met, themselves or by their group, and say so in the heading."""
    ids = data.ids[data.first_scans]
    is_met = model._find_seen(X, data)
    if is_met.any():
        note = (
            f"{is_met.sum():,} of these samples were in the model's fit ({format_list(ids[is_met])}), so the "
            "errors are too small. Leave them out, or use cross_validate."
        )
        result.notes += (warn(note),)
    for groups in model._find_shared_groups(X, lab):
        is_shared = groups.rows[data.first_scans] & ~is_met
        if not is_shared.any():
            continue
        shared = f"{is_shared.sum():,} of these samples share {groups.name} with the model's fit"
        if groups.are_alike:
            note = (
                f"{shared} ({format_list(ids[is_shared])}), so the errors hold only within known groups. "
                "For those of new groups, keep whole groups back, as split does."
            )
            result.notes += (warn(note),)
            is_met = is_met | is_shared
        else:
            result.notes += (f"{shared}, but their spectra are unlike, so they count as new groups.",)
    if is_met.mean() > _MAX_SHARE_SEEN:
        result.method = "Not independent"
    elif is_met.any():
        result.method = f"Independent but for {format_count(int(is_met.sum()), 'sample')}"
