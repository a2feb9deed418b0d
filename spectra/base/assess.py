"""Predictions with bounds and flags, from any fitted model."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from spectra._utils.arguments import check_share
from spectra.base.assessment import Assessment
from spectra.base.regressor import Regressor
from spectra.samples.alignment import ids_of
from spectra.study.band_equation import BandEquation


def assess(model: Any, spectra: Any, coverage: float = 0.9) -> pd.DataFrame:
    """`prediction`, `lower`, `upper`, `flagged` and `reason` from a model, a pipeline or a study's equation.

    A model that gives no intervals has NaN for them. A dict of models gives these columns for each,
    after its name.

    >>> from sklearn.pipeline import make_pipeline
    >>> from spectra import PLS, example, transforms
    >>> soils = example()
    >>> assess(make_pipeline(transforms.SNV(), PLS()).fit(soils[:100], "som"), soils[100:]).shape
    (25, 5)
    """
    check_share("coverage", coverage)
    if isinstance(model, dict):
        tables = [assess(one, spectra, coverage).add_prefix(f"{name}_") for name, one in model.items()]
        return pd.concat(tables, axis=1)
    return assessment(model, spectra, coverage).to_frame(ids_of(spectra))


def assessment(model: Any, X: Any, coverage: float) -> Assessment:
    if isinstance(model, Pipeline):
        for _, step in model.steps[:-1]:
            X = step.transform(X) if hasattr(step, "transform") else X
        return assessment(model[-1], X, coverage)
    if isinstance(model, BandEquation):
        return assessment(model.ols_, model.transform(X), coverage)
    if isinstance(model, Regressor):
        return model._assess_rows(model._matrix(X), coverage)
    if not hasattr(model, "predict"):
        raise ValueError(f"A {type(model).__name__} predicts nothing. Pass a fitted model, or load(path).")
    prediction = np.asarray(model.predict(X), float).reshape(len(X), -1)
    if prediction.shape[1] > 1:
        raise ValueError("This needs a model of one response. Fit one for each.")
    return Assessment.around(
        prediction[:, 0], np.full(len(X), np.nan), np.zeros(len(X), int), (-np.inf, np.inf)
    )
