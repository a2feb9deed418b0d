"""Continuum removal.

Reference: Clark and Roush (1984), Journal of Geophysical Research 89, 6329–6340.
"""

import numpy as np

from spectra.base.step import Step
from spectra.core.conversion import convert
from spectra.core.spectra import Spectra


class ContinuumRemoval(Step):
    """Reflectance over its upper convex hull: 1 on the hull, and less in absorption features.

    Absorbance and Kubelka-Munk values become reflectance first.

    >>> ContinuumRemoval().transform(Spectra([[0.2, 0.15, 0.4]], [500, 600, 700])).values.round(6)
    array([[1. , 0.5, 1. ]])
    """

    _kind = "continuum_removal"

    def _apply(self, spectra: Spectra) -> Spectra:
        from spectral.algorithms.continuum import spectral_continuum

        if spectra.quantity in ("absorbance", "kubelka_munk"):
            spectra = convert(spectra, "reflectance", self._name)
        values = spectra.values
        hull = spectral_continuum(values, spectra.bands) if len(spectra.bands) > 2 and len(values) else values
        below = values < hull
        if (undefined := below & (hull <= 0)).any():
            raise ValueError(
                f"ContinuumRemoval needs a hull above 0, but {spectra._describe_first(undefined)}. Trim the noisy "
                "ends, and apply this step before any that makes values negative."
            )
        removed = np.divide(values, hull, out=np.ones_like(values), where=below)
        return spectra.replace(values=removed, quantity=f"continuum-removed {spectra.quantity}")
