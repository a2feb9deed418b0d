"""What all transformers share: containers in and out, and the check of new spectra."""

from typing import Any, ClassVar, Self

import pandas as pd
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from spectra._utils.arguments import check_choice
from spectra.base.estimator import Estimator
from spectra.core.frames import LabValues, as_spectra, in_container_of
from spectra.core.input_spec import InputSpec
from spectra.core.spectra import Spectra
from spectra.records.fields import INTEGER, Field, Fields


class Step(TransformerMixin, Estimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """A step that learns nothing works unfitted. Once fitted, it holds new spectra to the fitted axis.

    A subclass gives its `_kind` and writes `_apply`. If it learns, it sets `_needs_fit`, writes `_learn`,
    and adds what it learns to `_fit_fields`.

    Attributes
    ----------
    n_features_in_ : int
        The number of bands that it was fitted on.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.transforms.SNV().fit(sp.example()).n_features_in_
    2081
    """

    _needs_fit = False
    _allows_nan: ClassVar[bool] = False
    _fit_fields: ClassVar[Fields] = (Field("n_features", INTEGER, "n_features_in_"),)

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Learn what the step needs, and remember the axis and the quantity.

        Parameters
        ----------
        X : Spectra or DataFrame
            The spectra to learn from.
        y : str, Series or array, optional
            A column name or the lab values, for steps that choose bands.
        groups : str, Series or array, optional
            Samples that belong together, for steps that choose bands.

        Returns
        -------
        self
            The fitted step.

        Examples
        --------
        >>> import spectra as sp
        >>> sp.transforms.MSC().fit(sp.example()).reference_.shape
        (2081,)
        """
        self._fit(self._spectra(X), y, groups)
        return self

    def transform(self, X: Any) -> Spectra | pd.DataFrame:
        """Apply the step.

        Parameters
        ----------
        X : Spectra or DataFrame
            A fitted step first brings them to its own axis and quantity, or refuses them.

        Returns
        -------
        Spectra or DataFrame
            The kind of container that was given.

        Examples
        --------
        >>> import spectra as sp
        >>> sp.transforms.Absorbance().transform(sp.example()).quantity
        'absorbance'
        """
        if self._needs_fit:
            check_is_fitted(self)
        spectra = self._checked(self._conform(X)) if self._is_fitted() else self._spectra(X)
        return self._output(X, self._apply(spectra))

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None) -> Spectra | pd.DataFrame:
        """Fit the step, and apply it to the same spectra.

        Parameters
        ----------
        X : Spectra or DataFrame
            The spectra to learn from and to transform.
        y : str, Series or array, optional
            A column name or the lab values, for steps that choose bands.
        groups : str, Series or array, optional
            Samples that belong together, for steps that choose bands.

        Returns
        -------
        Spectra or DataFrame
            The kind of container that was given.

        Examples
        --------
        >>> import spectra as sp
        >>> sp.transforms.MSC().fit_transform(sp.example()).quantity
        'MSC of reflectance'
        """
        spectra = self._spectra(X)
        self._fit(spectra, y, groups)
        return self._output(X, self._apply(spectra))

    def set_output(self, *, transform: str | None = None) -> Self:
        """Choose the container that the step returns, as a Pipeline may ask it to.

        Parameters
        ----------
        transform : "default", "pandas" or None
            "pandas" gives a DataFrame of the bands alone, and "default" the kind of container that was
            given. None changes nothing.

        Returns
        -------
        self
            The step.

        Examples
        --------
        >>> import spectra as sp
        >>> sp.transforms.SNV().set_output(transform="pandas").transform(sp.example()).shape
        (125, 2081)
        """
        check_choice("transform", transform, ("default", "pandas", None))
        if transform is not None:
            # scikit-learn's clone keeps an attribute of this name.
            self._sklearn_output_config = {"transform": transform}
        return self

    def _output(self, X: Any, spectra: Spectra) -> Spectra | pd.DataFrame:
        wants_frame = getattr(self, "_sklearn_output_config", {}).get("transform") == "pandas"
        hides_lab_values = LabValues.of(X) is not None or (wants_frame and isinstance(X, Spectra))
        if not hides_lab_values:
            return in_container_of(X, spectra)
        # Lab columns would become predictors in another library's step, so they ride along unseen.
        frame = spectra.to_frame(samples=False)
        frame.attrs["lab"] = LabValues(spectra.samples)
        return frame

    def _apply(self, spectra: Spectra) -> Spectra:
        """The step itself, on spectra that are known to be sound."""
        raise NotImplementedError

    def _learn(self, spectra: Spectra, y: Any, groups: Any) -> None:
        pass

    def _needed(self, spectra: Spectra) -> Spectra:
        """The part of the fitted spectra that new ones must cover."""
        return spectra

    def _fit(self, spectra: Spectra, y: Any, groups: Any) -> None:
        if not len(spectra):
            raise ValueError(f"{self._name} needs at least one spectrum, but got none.")
        self._learn(spectra, y, groups)
        self._input_spec = InputSpec.of(self._needed(spectra))
        self.n_features_in_ = len(spectra.bands)

    def _conform(self, X: Any) -> Spectra:
        assert self._input_spec is not None
        return self._input_spec.conform(X, self._name)

    def _spectra(self, X: Any) -> Spectra:
        return self._checked(as_spectra(X, self._name))

    def _checked(self, spectra: Spectra) -> Spectra:
        if not self._allows_nan:
            spectra._require_finite(self._name)
        return spectra

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = self._needs_fit
        tags.input_tags.allow_nan = self._allows_nan
        return tags
