"""The Grünwald-Letnikov derivative of any order."""

import math

import numpy as np
from scipy import linalg

from spectra._utils.arrays import Array
from spectra.bands.filters import interpolation
from spectra.base.step import Step
from spectra.core.spectra import Spectra

# How many points an interpolation passes through.
_LINEAR = 2
_CUBIC = 4


class FractionalDerivative(Step):
    """The Grünwald-Letnikov derivative of an order from 0 to 2, per nm (or cm⁻¹) to that power.

    Each value draws on all bands below it as far as the last gap, so the first bands of each stretch are
    large for orders that are not whole. Uneven bands go through an even grid and back.

    Parameters
    ----------
    order : float
        From 0, which changes nothing, to 2. Orders 1 and 2 are plain backward differences.

    Examples
    --------
    >>> import spectra as sp
    >>> line = sp.Spectra([[0.1, 0.2, 0.3, 0.4]], [500, 510, 520, 530])
    >>> sp.transforms.FractionalDerivative(1).transform(line).values.round(6)
    array([[0.01, 0.01, 0.01, 0.01]])
    """

    _kind = "fractional_derivative"

    def __init__(self, order: float) -> None:
        self.order = order

    def _apply(self, spectra: Spectra) -> Spectra:
        if not 0 <= self.order <= 2:
            raise ValueError(f"order must lie from 0 to 2, but is {self.order!r}.")
        if self.order == 0:
            return spectra.replace()
        values = np.empty(spectra.shape)
        for run in spectra.runs:
            bands = spectra.bands[run]
            if len(bands) <= math.ceil(self.order):
                raise ValueError(
                    f"A derivative needs more bands in a row than the {len(bands)} feature(s) at "
                    f"{bands[0]:g} {spectra.unit}. Remove them: DropBands([({bands[0]:g}, {bands[-1]:g})])."
                )
            values[:, run] = _derivative_of_run(spectra.values[:, run], bands, self.order)
        quantity = f"derivative of order {self.order:g} of {spectra.quantity}"
        return spectra.replace(values=values, quantity=quantity)


def _derivative_of_run(values: Array, bands: Array, order: float) -> Array:
    """The derivative over bands that have no gap."""
    even_bands, spacing = np.linspace(bands[0], bands[-1], len(bands), retstep=True)
    differences = _difference_matrix(len(bands), float(spacing), order)
    if np.allclose(even_bands, bands, rtol=1e-9, atol=0):
        return values @ differences

    one_run = [slice(0, len(bands))]
    to_even_grid = interpolation(bands, one_run, even_bands, _CUBIC)
    from_even_grid = interpolation(even_bands, one_run, bands, _LINEAR)
    return from_even_grid(to_even_grid(values) @ differences)


def _difference_matrix(n_bands: int, spacing: float, order: float) -> Array:
    """Column j holds the weight of each band in the derivative at band j."""
    # The band k places below has the weight w(k) = w(k − 1) × (1 − (order + 1) / k), with w(0) = 1.
    lags = np.arange(1, n_bands)
    ratios = 1 - (order + 1) / lags
    weights = np.cumprod(np.append(1, ratios)) / spacing**order
    matrix = np.triu(linalg.toeplitz(weights))

    # The first bands have too little below them for a difference, and repeat the first that has enough.
    first_complete = math.ceil(order)
    matrix[:, :first_complete] = matrix[:, [first_complete]]
    return matrix
