"""The Grünwald-Letnikov derivative of any order."""

import math

import numpy as np
from scipy import linalg

from spectra._utils.arrays import Array
from spectra.bands.filters import interpolation
from spectra.base.step import Step
from spectra.core.spectra import Spectra


class FractionalDerivative(Step):
    """A derivative of an order from 0 to 2, per nm (or cm⁻¹) to that power.

    Each value draws on all bands below it as far as the last gap, so the first bands of each stretch are
    large for orders that are not whole. Uneven bands go through an even grid and back.

    >>> line = Spectra([[0.1, 0.2, 0.3, 0.4]], [500, 510, 520, 530])
    >>> FractionalDerivative(1).transform(line).values.round(6)
    array([[0.01, 0.01, 0.01, 0.01]])
    """

    _kind = "fractional_derivative"

    def __init__(self, order: float) -> None:
        self.order = order

    def _apply(self, spectra: Spectra) -> Spectra:
        if not 0 <= self.order <= 2:
            raise ValueError(f"order must lie from 0 to 2, but is {self.order!r}.")
        if not self.order:
            return spectra.replace()
        values = np.empty(spectra.shape)
        for run in spectra.runs:
            if len(bands := spectra.bands[run]) <= math.ceil(self.order):
                raise ValueError(
                    f"A derivative needs more bands in a row than the {len(bands)} feature(s) at "
                    f"{bands[0]:g} {spectra.unit}. Remove them: DropBands([({bands[0]:g}, {bands[-1]:g})])."
                )
            values[:, run] = self._of_run(spectra.values[:, run], bands)
        return spectra.replace(
            values=values, quantity=f"derivative of order {self.order:g} of {spectra.quantity}"
        )

    def _of_run(self, values: Array, bands: Array) -> Array:
        even, step = np.linspace(bands[0], bands[-1], len(bands), retstep=True)
        whole, first = [slice(0, len(bands))], math.ceil(self.order)
        weights = np.cumprod([1, *(1 - (self.order + 1) / np.arange(1, len(bands)))]) / step**self.order
        matrix = np.triu(linalg.toeplitz(weights))
        # The first bands have too little below them for a difference.
        matrix[:, :first] = matrix[:, first, None]
        if np.allclose(even, bands, rtol=1e-9, atol=0):
            return values @ matrix
        return interpolation(even, whole, bands, 2)(interpolation(bands, whole, even, 4)(values) @ matrix)
