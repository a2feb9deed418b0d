"""What all transformers share: containers in and out, and the check of new spectra."""

from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from spectra.core.frames import as_spectra, in_container_of
from spectra.core.input_spec import InputSpec
from spectra.core.spectra import Spectra


class Step(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """A step that learns nothing works unfitted. Once fitted, it holds new spectra to the fitted axis."""

    _learns: ClassVar[bool] = False
    _allows_nan: ClassVar[bool] = False

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(self._spectra(X), y)
        return self

    def transform(self, X: Any) -> Any:
        if self._learns:
            check_is_fitted(self)
        if not hasattr(self, "_input_spec"):
            return in_container_of(X, self._apply(self._spectra(X)))
        return in_container_of(X, self._apply(self._checked(self._conform(X))))

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        spectra = self._spectra(X)
        self._fit(spectra, y)
        return in_container_of(X, self._apply(spectra))

    def _apply(self, spectra: Spectra) -> Spectra:
        """The step itself, on spectra that are known to be sound."""
        raise NotImplementedError

    def _learn(self, spectra: Spectra, y: Any) -> None:
        pass

    def _needed(self, spectra: Spectra) -> Spectra:
        """The part of the fitted spectra that new ones must cover."""
        return spectra

    def _conform(self, X: Any) -> Spectra:
        return self._input_spec.conform(X, self._name)

    def _fit(self, spectra: Spectra, y: Any) -> None:
        if not len(spectra):
            raise ValueError(f"{self._name} needs at least one spectrum, but got none.")
        self._learn(spectra, y)
        self._input_spec = InputSpec.of(self._needed(spectra))
        self.n_features_in_ = len(spectra.bands)

    def _spectra(self, X: Any) -> Spectra:
        return self._checked(as_spectra(X, self._name))

    def _checked(self, spectra: Spectra) -> Spectra:
        if not self._allows_nan:
            spectra._require_finite(self._name)
        return spectra

    @property
    def _name(self) -> str:
        return type(self).__name__

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = self._learns
        tags.input_tags.allow_nan = self._allows_nan
        return tags
