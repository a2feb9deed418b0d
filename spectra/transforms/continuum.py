"""Continuum removal."""

import numpy as np

from spectra._utils.arrays import Array
from spectra.base.step import Step
from spectra.core.conversion import convert
from spectra.core.spectra import Spectra


class ContinuumRemoval(Step):
    """Reflectance over its upper convex hull: 1 on the hull, and less in absorption features.

    Absorbance and Kubelka-Munk values become reflectance first.

    References
    ----------
    Clark and Roush (1984), Journal of Geophysical Research 89, 6329–6340.

    Examples
    --------
    >>> import spectra as sp
    >>> dip = sp.Spectra([[0.2, 0.15, 0.4]], [500, 600, 700])
    >>> sp.transforms.ContinuumRemoval().transform(dip).values.round(6)
    array([[1. , 0.5, 1. ]])
    """

    _kind = "continuum_removal"

    def _apply(self, spectra: Spectra) -> Spectra:
        if spectra.quantity in ("absorbance", "kubelka_munk"):
            spectra = convert(spectra, "reflectance", self._name)
        hull = _upper_hull(spectra)
        below_hull = spectra.values < hull
        undefined = below_hull & (hull <= 0)
        if undefined.any():
            raise ValueError(
                f"ContinuumRemoval needs a hull above 0, but {spectra._describe_first(undefined)}. "
                "Trim the noisy ends, and apply this step before any that makes values negative."
            )
        removed = np.ones_like(spectra.values)
        np.divide(spectra.values, hull, out=removed, where=below_hull)
        return spectra.replace(values=removed, quantity=f"continuum-removed {spectra.quantity}")


def _upper_hull(spectra: Spectra) -> Array:
    """The height of each spectrum's convex hull at every band."""
    from spectral.algorithms.continuum import spectral_continuum

    # One or two points are their own hull.
    if len(spectra.bands) <= 2 or not len(spectra):
        return spectra.values
    return spectral_continuum(spectra.values, spectra.bands)
