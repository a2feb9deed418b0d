"""Predictions with bounds and flags, from any fitted model."""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_share
from spectra.base.assessment import Assessment, TargetLimits
from spectra.base.predictor import Predictor
from spectra.base.unwrapping import fitted_steps
from spectra.samples.alignment import ids_of


def assess(model: Any, spectra: Any, coverage: float = 0.9) -> pd.DataFrame:
    """Predict with any model, with an interval and a flag for each row.

    Parameters
    ----------
    model : estimator, Pipeline, search or dict
        A fitted model, a study's equation, or a dict of those.
    spectra : Spectra, DataFrame or array
        The new samples.
    coverage : float
        The share of lab values that the intervals should hold.

    Returns
    -------
    DataFrame
        By sample id: `prediction`, `lower`, `upper`, `flagged`, and the `reason` for a flag. A model that
        gives no intervals has NaN for them. A dict of models gives these columns for each, after its name.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> import spectra as sp
    >>> soils = sp.example()
    >>> model = make_pipeline(sp.transforms.SNV(), sp.PLS()).fit(soils[:100], "som")
    >>> sp.assess(model, soils[100:]).shape
    (25, 5)
    """
    check_share("coverage", coverage)
    if isinstance(model, dict):
        tables = [assess(one, spectra, coverage).add_prefix(f"{name}_") for name, one in model.items()]
        return pd.concat(tables, axis=1)
    return assessment(model, spectra, coverage).to_frame(ids_of(spectra))


def assessment(model: Any, X: Any, coverage: float) -> Assessment:
    *transformers, regressor = fitted_steps(model)
    if not hasattr(regressor, "predict"):
        raise ValueError(
            f"A {type(regressor).__name__} predicts nothing. Pass a fitted model, or load(path)."
        )
    for transformer in transformers:
        X = transformer.transform(X)
    if isinstance(regressor, Predictor):
        return regressor._assess(X, coverage)
    prediction = np.asarray(regressor.predict(X), float).reshape(len(X), -1)
    if prediction.shape[1] > 1:
        raise ValueError("This needs a model of one response. Fit one for each.")
    return TargetLimits().assess(prediction[:, 0])
