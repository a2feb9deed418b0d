"""Transforms of each value on its own."""

from typing import Any, ClassVar

import numpy as np

from spectra.base.step import Step
from spectra.core.conversion import convert, require_positive
from spectra.core.frames import is_unlabelled_frame
from spectra.core.spectra import Spectra


class Log(Step):
    """The logarithm to base 10.

    >>> Log().transform(Spectra([[0.1, 1.0]], [500, 600])).values
    array([[-1.,  0.]])
    """

    _kind = "log"

    def _apply(self, spectra: Spectra) -> Spectra:
        require_positive(spectra, "log(R)")
        return spectra.replace(values=np.log10(spectra.values), quantity=f"log({spectra.quantity})")


class Reciprocal(Step):
    """1/R."""

    _kind = "reciprocal"

    def _apply(self, spectra: Spectra) -> Spectra:
        require_positive(spectra, "1/R")
        return spectra.replace(values=1 / spectra.values, quantity=f"1/({spectra.quantity})")


class Sqrt(Step):
    """The square root."""

    _kind = "sqrt"

    def _apply(self, spectra: Spectra) -> Spectra:
        require_positive(spectra, "sqrt(R)", or_zero=True)
        return spectra.replace(values=np.sqrt(spectra.values), quantity=f"sqrt({spectra.quantity})")


class _Conversion(Step):
    source: ClassVar[str] = "reflectance"
    result: ClassVar[str]

    def _spectra(self, X: Any) -> Spectra:
        spectra = super()._spectra(X)
        # A frame has no way to state its quantity, so the choice of step states it.
        if spectra.quantity == "unknown" and is_unlabelled_frame(X):
            spectra.quantity = self.source
        return spectra

    def _apply(self, spectra: Spectra) -> Spectra:
        return convert(spectra, self.result, self._name).replace()


class Absorbance(_Conversion):
    """Apparent absorbance, log(1/R). Absorbance passes through unchanged."""

    result = "absorbance"

    _kind = "absorbance"


class Reflectance(_Conversion):
    """Reflectance from absorbance or Kubelka-Munk values. Reflectance passes through unchanged."""

    source, result = "absorbance", "reflectance"

    _kind = "reflectance"


class KubelkaMunk(_Conversion):
    """The Kubelka-Munk function, (1 − R)² / 2R, of reflectance as a fraction."""

    result = "kubelka_munk"

    _kind = "kubelka_munk"
