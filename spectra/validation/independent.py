"""The errors of a fitted model on samples that played no part in its fit."""

from typing import Any

import numpy as np

from spectra._utils.messages import format_list, warn
from spectra.base.predictor import Predictor
from spectra.base.unwrapping import fitted_steps
from spectra.samples.predictors import predictors
from spectra.samples.training_rows import single_target, training_rows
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
        Samples that played no part in the fit. If some did, the result says "Not independent".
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
    if not isinstance(regressor, Predictor):
        result = Validation(data, predicted, None, target_unit)
        result.notes += (
            f"A {type(regressor).__name__} keeps no record of its samples, so their independence was not "
            "checked.",
        )
        return result

    result = Validation(data, predicted, None, target_unit or regressor.target_unit)
    for transformer in transformers:
        X = transformer.transform(X)
    is_seen = regressor._find_seen(X, data)
    if is_seen.any():
        note = (
            f"{is_seen.sum():,} of these samples were in the model's fit "
            f"({format_list(data.ids[data.first_scans][is_seen])}), so the errors are too small. Leave them "
            "out, or use cross_validate."
        )
        result.notes += (warn(note),)
    if is_seen.mean() > _MAX_SHARE_SEEN:
        result.method = "Not independent"
    both_are_named = "y" not in (data.name, regressor.target_)
    if both_are_named and data.name != regressor.target_:
        result.notes += (
            f"The model predicts {regressor.target_!r}, and is compared here with {data.name!r}.",
        )
    return result
