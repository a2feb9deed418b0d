"""Transforms of each value on its own."""

from typing import Any, ClassVar

import numpy as np

from spectra.base.step import Step
from spectra.core.conversion import convert, require_positive
from spectra.core.frames import is_unlabelled_frame
from spectra.core.spectra import Spectra


class Log(Step):
    """The logarithm to base 10. Values of 0 or below are refused.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.transforms.Log().transform(sp.Spectra([[0.1, 1.0]], [500, 600])).values
    array([[-1.,  0.]])
    """

    _kind = "log"

    def _apply(self, spectra: Spectra) -> Spectra:
        require_positive(spectra, "log(R)")
        return spectra.replace(values=np.log10(spectra.values), quantity=f"log({spectra.quantity})")


class Reciprocal(Step):
    """One over each value, 1/R. Values of 0 or below are refused.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.transforms.Reciprocal().transform(sp.Spectra([[0.25, 0.5]], [500, 600])).values
    array([[4., 2.]])
    """

    _kind = "reciprocal"

    def _apply(self, spectra: Spectra) -> Spectra:
        require_positive(spectra, "1/R")
        return spectra.replace(values=1 / spectra.values, quantity=f"1/({spectra.quantity})")


class Sqrt(Step):
    """The square root. Values below 0 are refused.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.transforms.Sqrt().transform(sp.Spectra([[0.04, 0.25]], [500, 600])).values
    array([[0.2, 0.5]])
    """

    _kind = "sqrt"

    def _apply(self, spectra: Spectra) -> Spectra:
        require_positive(spectra, "sqrt(R)", or_zero=True)
        return spectra.replace(values=np.sqrt(spectra.values), quantity=f"sqrt({spectra.quantity})")


class _Conversion(Step):
    """A change from one measured quantity to another."""

    _assumed_quantity: ClassVar[str] = "reflectance"
    _output_quantity: ClassVar[str]

    def _spectra(self, X: Any) -> Spectra:
        spectra = super()._spectra(X)
        # A frame has no way to state its quantity, so the choice of step states it.
        if spectra.quantity == "unknown" and is_unlabelled_frame(X):
            spectra.quantity = self._assumed_quantity
        return spectra

    def _apply(self, spectra: Spectra) -> Spectra:
        converted = convert(spectra, self._output_quantity, self._name)
        # A copy, since spectra that need no conversion come back as the user's own object.
        return converted.replace()


class Absorbance(_Conversion):
    """Apparent absorbance, log(1/R) to base 10. Absorbance passes through unchanged.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.transforms.Absorbance().transform(sp.Spectra([[0.01, 0.1]], [500, 600])).values
    array([[2., 1.]])
    """

    _kind = "absorbance"
    _output_quantity = "absorbance"


class Reflectance(_Conversion):
    """Reflectance from absorbance or Kubelka-Munk values. Reflectance passes through unchanged.

    Examples
    --------
    >>> import spectra as sp
    >>> absorbance = sp.Spectra([[2.0, 1.0]], [500, 600], quantity="absorbance")
    >>> sp.transforms.Reflectance().transform(absorbance).values.round(6)
    array([[0.01, 0.1 ]])
    """

    _kind = "reflectance"
    _assumed_quantity = "absorbance"
    _output_quantity = "reflectance"


class KubelkaMunk(_Conversion):
    """The Kubelka-Munk function, (1 − R)² / 2R, of reflectance as a fraction.

    Examples
    --------
    >>> import spectra as sp
    >>> sp.transforms.KubelkaMunk().transform(sp.Spectra([[0.2, 0.5]], [500, 600])).values.round(6)
    array([[1.6 , 0.25]])
    """

    _kind = "kubelka_munk"
    _output_quantity = "kubelka_munk"
