"""One row of the study as a model that predicts from raw spectra."""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.results import Result, Summary
from spectra.base.assessment import Assessment
from spectra.base.predictor import Predictor
from spectra.base.saving import MODEL
from spectra.core.input_spec import InputSpec
from spectra.core.spectra import Spectra
from spectra.models.linear.ols import OLS
from spectra.records.fields import TEXT, Field, ListOf, Numbers, require_type


class BandEquation(Result, Predictor):
    """A transform of reflectance, a few bands, and a regression on them.

    Attributes
    ----------
    name : the transform, such as "(1/R)'". In the equation, X863 is that transform at 863 nm.
    bands_, equation_, coef_, intercept_
    ols_ : the fitted `OLS`, on the transformed bands.
    """

    _kind = "band_equation"
    _fit_fields = (
        Field("name", TEXT),
        Field("steps", ListOf(MODEL)),
        Field("needed_bands", Numbers("bands", kind="b"), "_needed_bands"),
        Field("regression", MODEL, "ols_"),
    )
    _input_spec: InputSpec

    def __init__(
        self, name: str, input_spec: InputSpec, steps: list[Any], needed_bands: Array, ols: OLS
    ) -> None:
        self.name = name
        self.steps = steps
        self.ols_ = ols
        self._input_spec = input_spec
        self._needed_bands = needed_bands
        self._after_loading()

    def _after_loading(self) -> None:
        ols = require_type(self.ols_, OLS)
        self.bands_ = np.array(ols._design.labels, float)
        self.equation_ = ols.equation_
        self.coef_ = ols.coef_
        self.intercept_ = ols.intercept_
        self.target_ = ols.target_
        self.target_unit = ols.target_unit
        self._seen = ols._seen

    def transform(self, spectra: Any) -> Spectra:
        """The transformed values at the equation's bands."""
        known, caller = self._input_spec, f"The equation for {self.name}"
        result = known.match_axis(known.accept(spectra, caller), caller)
        if not self._needed_bands.all():
            # Noise in a band that the equation never reads is no reason to refuse a spectrum.
            filler = np.median(result.values[:, self._needed_bands], axis=1, keepdims=True)
            result.keep_bands(self._needed_bands)._require_finite(caller)
            result = result.replace(values=np.where(self._needed_bands, result.values, np.abs(filler) + 1e-9))
        result._require_finite(caller)
        result = known.match_quantity(result, caller)
        for step in self.steps:
            result = step.transform(result)
        return result.keep_bands(np.searchsorted(result.bands, self.bands_))

    def predict(self, spectra: Any) -> Array:
        return self.transform(spectra).values @ self.coef_ + self.intercept_

    def predict_interval(
        self, spectra: Any, *, coverage: float = 0.95, kind: str = "prediction"
    ) -> pd.DataFrame:
        """As `OLS.predict_interval`, which takes the bands as given and so runs somewhat narrow."""
        return self.ols_.predict_interval(self.transform(spectra), coverage=coverage, kind=kind)

    def summary(self) -> Summary:
        return self.ols_.summary()

    def _assess(self, X: Any, coverage: float) -> Assessment:
        return self.ols_._assess(self.transform(X), coverage)

    def _title(self) -> str:
        return f"{self.equation_}, where X is {self.name} at that band in {self._input_spec.unit}"

    def _tables(self) -> dict[str, Any]:
        return self.summary().tables
