"""Corrections for scatter and baseline.

References: Barnes, Dhanoa and Lister (1989), Applied Spectroscopy 43, 772–777; Geladi, MacDougall and
Martens (1985), Applied Spectroscopy 39, 491–500.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from spectra.core.arrays import Array, chunks, column_means, sum_squares
from spectra.core.least_squares import residuals
from spectra.core.messages import check_count, quoted
from spectra.core.parallel import for_each
from spectra.core.spectra import Spectra
from spectra.transforms.base import Step


def rescaled(values: Array, spread: Callable[[Array], Array], level: float = 0) -> tuple[Array, Array]:
    """Each row less its mean, over its `spread`, plus `level`; and a mask of the rows without any spread."""
    result, flat = np.empty(values.shape), np.empty(len(values), bool)
    average = np.full(values.shape[1], 1 / values.shape[1])

    def work(rows: slice) -> None:
        means = values[rows] @ average
        block = np.subtract(values[rows], means[:, None], out=result[rows])
        spreads = spread(block)
        flat[rows] = np.abs(spreads) <= 1e-12 * np.abs(means)
        block *= (1 / np.where(flat[rows], np.inf, spreads))[:, None]
        if level:
            block += level

    for_each(work, chunks(len(values), values.shape[1], 100_000))
    return result, flat


def row_deviations(centred_rows: Array) -> Array:
    return np.sqrt(sum_squares(centred_rows) / max(1, centred_rows.shape[1] - 1))


def _refuse_flat(spectra: Spectra, flat: Array, who: str) -> None:
    if flat.any():
        raise ValueError(
            f"{who} divides by a spectrum's variation, but sample "
            f"{quoted(spectra.samples.index[flat.argmax()])} has none over its {len(spectra.bands)} "
            "feature(s). Leave that sample out."
        )


class SNV(Step):
    """The standard normal variate: each spectrum less its mean, over its standard deviation (with p − 1).

    >>> SNV().transform(Spectra([[0.1, 0.2, 0.3]], [500, 600, 700])).values.round(6) + 0
    array([[-1.,  0.,  1.]])
    """

    def apply(self, spectra: Spectra) -> Spectra:
        values, flat = rescaled(spectra.values, row_deviations)
        _refuse_flat(spectra, flat, "SNV")
        return spectra.replace(values=values, quantity=f"SNV of {spectra.quantity}")


class MSC(Step):
    """Multiplicative scatter correction, against the mean of the fitted spectra (`reference_`)."""

    learns = True

    def _learn(self, spectra: Spectra, y: Any) -> None:
        self.reference_ = column_means(spectra.values)
        if not np.ptp(self.reference_):
            raise ValueError(
                f"MSC needs a mean spectrum that varies, but it is flat over {len(spectra.bands)} feature(s)."
            )

    def apply(self, spectra: Spectra) -> Spectra:
        level = self.reference_.mean()
        slope = (self.reference_ - level) / sum_squares(self.reference_ - level)
        values, flat = rescaled(spectra.values, lambda block: block @ slope, level)
        _refuse_flat(spectra, flat, "MSC")
        return spectra.replace(values=values, quantity=f"MSC of {spectra.quantity}")


class Detrend(Step):
    """What is left of each spectrum after a polynomial of `degree` along the axis. It includes no SNV."""

    def __init__(self, degree: int = 2) -> None:
        self.degree = degree

    def apply(self, spectra: Spectra) -> Spectra:
        check_count("degree", self.degree, 0)
        x = (spectra.bands - spectra.bands.mean()) / (np.ptp(spectra.bands) / 2 or 1)
        basis = np.linalg.qr(np.polynomial.legendre.legvander(x, self.degree))[0]
        values = np.ascontiguousarray(residuals(spectra.values.T, basis).T)
        return spectra.replace(values=values, quantity=f"detrended {spectra.quantity}")
