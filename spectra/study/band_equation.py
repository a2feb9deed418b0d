"""One row of the study as a model that predicts from raw spectra."""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.results import Result, Summary
from spectra.base.assessment import Assessment
from spectra.base.intervals import Intervals
from spectra.base.predictor import Predictor
from spectra.base.saving import MODEL
from spectra.base.seen_groups import SharedGroups
from spectra.base.seen_samples import SeenSamples
from spectra.core.input_spec import InputSpec
from spectra.core.spectra import Spectra
from spectra.models.linear.ols import OLS
from spectra.records.fields import TEXT, Field, ListOf, Nullable, Numbers, Record, require_type
from spectra.samples.training_rows import TrainingRows

# A logarithm or a reciprocal needs values above 0.
_MIN_FILLER = 1e-9


class BandEquation(Result, Predictor):
    """A transform of reflectance, a few bands, and a regression on them.

    `compare_transforms` gives one for each transform. It takes raw spectra, and transforms them itself.

    Attributes
    ----------
    name : str
        The transform, such as "(1/R)'". In the equation, X863 is that transform at 863 nm.
    steps : list
        The transformers that lead from reflectance to that transform.
    bands_ : array
        The bands of the equation, ascending.
    equation_ : str
        The equation as text.
    coef_ : array
        The slope for each of `bands_`.
    intercept_ : float
        The constant of the equation.
    ols_ : OLS
        The regression on the transformed bands, with all its statistics.
    target_ : str
        The name of the predicted property.
    target_unit : str or None
        Its unit, if one was given.

    Examples
    --------
    >>> import spectra as sp
    >>> soils = sp.example()
    >>> model = sp.compare_transforms(soils[:100], "som", transforms=["R'"], permutations=0).best
    >>> model.name
    "R'"
    """

    _kind = "band_equation"
    _fit_fields = (
        Field("name", TEXT),
        Field("steps", ListOf(MODEL)),
        Field("needed_bands", Numbers("bands", kind="b"), "_needed_bands"),
        Field("regression", MODEL, "ols_"),
        Field("intervals", Nullable(Record(Intervals)), "_intervals"),
        Field("seen", Record(SeenSamples), "_seen"),
    )
    _input_spec: InputSpec

    def __init__(
        self,
        name: str,
        input_spec: InputSpec,
        steps: list[Any],
        needed_bands: Array,
        ols: OLS,
        seen: SeenSamples,
    ) -> None:
        self.name = name
        self.steps = steps
        self.ols_ = ols
        self._input_spec = input_spec
        self._needed_bands = needed_bands
        self._intervals: Intervals | None = None
        self._seen = seen
        self._after_loading()

    def _after_loading(self) -> None:
        ols = require_type(self.ols_, OLS)
        self.bands_ = np.array(ols._design.labels, float)
        self.equation_ = ols.equation_
        self.coef_ = ols.coef_
        self.intercept_ = ols.intercept_
        self.target_ = ols.target_
        self.target_unit = ols.target_unit

    def transform(self, spectra: Any) -> Spectra:
        """Give the transformed values that go into the equation.

        Parameters
        ----------
        spectra : Spectra or DataFrame
            Raw spectra, as reflectance or absorbance.

        Returns
        -------
        Spectra
            The transform at `bands_`.

        Examples
        --------
        >>> import spectra as sp
        >>> soils = sp.example()
        >>> model = sp.compare_transforms(soils[:100], "som", transforms=["R'"], permutations=0).best
        >>> model.transform(soils[100:]).bands.tolist() == model.bands_.tolist()
        True
        """
        result = self._reflectance(spectra)
        for step in self.steps:
            result = step.transform(result)
        return result.keep_bands(np.searchsorted(result.bands, self.bands_))

    def predict(self, spectra: Any) -> Array:
        """Apply the transform and the equation.

        Parameters
        ----------
        spectra : Spectra or DataFrame
            Raw spectra, as reflectance or absorbance.

        Returns
        -------
        array
            A prediction for each spectrum.

        Examples
        --------
        >>> import spectra as sp
        >>> soils = sp.example()
        >>> model = sp.compare_transforms(soils[:100], "som", transforms=["R'"], permutations=0).best
        >>> model.predict(soils[100:]).shape
        (25,)
        """
        return self.transform(spectra).values @ self.coef_ + self.intercept_

    def predict_interval(
        self, spectra: Any, *, coverage: float = 0.95, kind: str = "prediction"
    ) -> pd.DataFrame:
        """Predict, with the intervals of `OLS`, which take the bands as given. Prefer those of `assess`.

        Parameters
        ----------
        spectra : Spectra or DataFrame
            Raw spectra, as reflectance or absorbance.
        coverage : float
            The share of values that the intervals should hold.
        kind : "prediction" or "confidence"
            An interval for a new lab value, or for the mean of all soils with such a spectrum.

        Returns
        -------
        DataFrame
            By sample id: `prediction`, `lower` and `upper`.

        Examples
        --------
        >>> import spectra as sp
        >>> soils = sp.example()
        >>> model = sp.compare_transforms(soils[:100], "som", transforms=["R'"], permutations=0).best
        >>> model.predict_interval(soils[100:]).columns.tolist()
        ['prediction', 'lower', 'upper']
        """
        return self.ols_.predict_interval(self.transform(spectra), coverage=coverage, kind=kind)

    def summary(self) -> Summary:
        """Give the regression's coefficients and fit statistics.

        Returns
        -------
        Summary
            As from `OLS`. Its p-values ignore that the bands were chosen, and are too small.

        Examples
        --------
        >>> import spectra as sp
        >>> soils = sp.example()
        >>> model = sp.compare_transforms(soils[:100], "som", transforms=["R'"], permutations=0).best
        >>> list(model.summary().tables)
        ['Coefficients', 'Fit']
        """
        return self.ols_.summary()

    def _reflectance(self, spectra: Any) -> Spectra:
        """New spectra on the study's own axis and in its quantity."""
        caller = f"The equation for {self.name}"
        spectra = self._input_spec.accept(spectra, caller)
        spectra = self._input_spec.match_axis(spectra, caller)
        spectra.keep_bands(self._needed_bands)._require_finite(caller)
        spectra = self._fill_unneeded_bands(spectra)
        return self._input_spec.match_quantity(spectra, caller)

    def _fill_unneeded_bands(self, spectra: Spectra) -> Spectra:
        """Noise in a band that the equation never reads is no reason to refuse a spectrum."""
        if self._needed_bands.all():
            return spectra
        typical = np.median(spectra.values[:, self._needed_bands], axis=1, keepdims=True)
        filler = np.abs(typical) + _MIN_FILLER
        return spectra.replace(values=np.where(self._needed_bands, spectra.values, filler))

    def _assess(self, X: Any, coverage: float) -> Assessment:
        found = self.ols_._assess(self.transform(X), coverage)
        if self._intervals is None:
            return found
        half_widths = self._intervals.half_widths(coverage, found.prediction)
        return self.ols_._target_limits.assess(found.prediction, half_widths, found.flags)

    def _find_seen(self, X: Any, data: TrainingRows) -> Array:
        return self._seen.find_in(self._input_spec.conform(X, "validate").values, data)

    def _find_shared_groups(self, X: Any, lab: pd.DataFrame) -> list[SharedGroups]:
        return self._seen.find_groups_in(self._input_spec.conform(X, "validate").values, lab)

    def _title(self) -> str:
        return f"{self.equation_}, where X is {self.name} at that band in {self._input_spec.unit}"

    def _tables(self) -> dict[str, Any]:
        return self.summary().tables
