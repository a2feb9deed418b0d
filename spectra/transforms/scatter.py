"""Corrections for scatter and baseline.

References: Barnes, Dhanoa and Lister (1989), Applied Spectroscopy 43, 772–777; Geladi, MacDougall and
Martens (1985), Applied Spectroscopy 39, 491–500.
"""

from typing import Any

import numpy as np

from spectra._utils.arguments import check_count
from spectra._utils.arrays import Array, chunks, column_means, sum_squares
from spectra._utils.messages import quoted
from spectra._utils.parallel import run_in_threads
from spectra.base.step import Step
from spectra.core.spectra import Spectra
from spectra.numerics.least_squares import residuals
from spectra.records.fields import Field, Numbers

_BLOCK = 100_000


def _inverses(spreads: Array, means: Array) -> Array:
    """One over each spread, and 0 where that is rounding error or no number."""
    return 1 / np.where(np.abs(spreads) > 1e-12 * np.abs(means), spreads, np.inf)


def standard_rows(values: Array) -> tuple[Array, Array]:
    """Each row less its mean, over its standard deviation; and the factors, which are 0 for a flat row."""
    result, factors = np.empty(values.shape), np.empty(len(values))
    average = np.full(width := values.shape[1], 1 / width)

    def work(rows: slice) -> None:
        means = values[rows] @ average
        block = np.subtract(values[rows], means[:, None], out=result[rows])
        factors[rows] = _inverses(np.sqrt(sum_squares(block) / max(1, width - 1)), means)
        block *= factors[rows, None]

    run_in_threads(work, chunks(len(values), width, _BLOCK))
    return result, factors


class _Rescaling(Step):
    def _checked(self, spectra: Spectra) -> Spectra:
        """A NaN shows in its row's spread, which saves a pass over the data."""
        return spectra


def _refuse_flat(spectra: Spectra, factors: Array, caller: str) -> None:
    if (flat := factors == 0).any():
        spectra._require_finite(caller)
        raise ValueError(
            f"{caller} divides by a spectrum's variation, but sample "
            f"{quoted(spectra.samples.index[flat.argmax()])} has none over its {len(spectra.bands)} "
            "feature(s). Leave that sample out."
        )


class SNV(_Rescaling):
    """The standard normal variate: each spectrum less its mean, over its standard deviation (with p − 1).

    >>> SNV().transform(Spectra([[0.1, 0.2, 0.3]], [500, 600, 700])).values.round(6) + 0
    array([[-1.,  0.,  1.]])
    """

    _kind = "snv"

    def _apply(self, spectra: Spectra) -> Spectra:
        values, factors = standard_rows(spectra.values)
        _refuse_flat(spectra, factors, "SNV")
        return spectra.replace(values=values, quantity=f"SNV of {spectra.quantity}")


class MSC(_Rescaling):
    """Multiplicative scatter correction, against the mean of the fitted spectra (`reference_`)."""

    _needs_fit = True

    _kind = "msc"
    _fit_fields = (
        *Step._fit_fields,
        Field("reference", Numbers("bands"), "reference_"),
    )

    def _learn(self, spectra: Spectra, y: Any, groups: Any) -> None:
        self.reference_ = column_means(spectra.values)
        if not np.isfinite(self.reference_).all():
            spectra._require_finite("MSC")
        if not np.ptp(self.reference_):
            raise ValueError(
                f"MSC needs a mean spectrum that varies, but it is flat over {len(spectra.bands)} feature(s)."
            )

    def _apply(self, spectra: Spectra) -> Spectra:
        level = self.reference_.mean()
        slope = (self.reference_ - level) / sum_squares(self.reference_ - level)
        values, factors, average = (
            np.empty(spectra.shape),
            np.empty(len(spectra)),
            np.full(len(slope), 1 / len(slope)),
        )

        def work(rows: slice) -> None:
            means, slopes = np.dot(spectra.values[rows], average), np.dot(spectra.values[rows], slope)
            factors[rows] = _inverses(slopes, means)
            np.subtract(spectra.values[rows], (means - level * slopes)[:, None], out=values[rows])
            values[rows] *= factors[rows, None]

        run_in_threads(work, chunks(len(values), len(slope), _BLOCK))
        _refuse_flat(spectra, factors, "MSC")
        return spectra.replace(values=values, quantity=f"MSC of {spectra.quantity}")


class Detrend(Step):
    """What is left of each spectrum after a polynomial of `degree` along the axis. It includes no SNV."""

    _kind = "detrend"

    def __init__(self, degree: int = 2) -> None:
        self.degree = degree

    def _apply(self, spectra: Spectra) -> Spectra:
        check_count("degree", self.degree, 0)
        x = (spectra.bands - spectra.bands.mean()) / (np.ptp(spectra.bands) / 2 or 1)
        basis = np.linalg.qr(np.polynomial.legendre.legvander(x, self.degree))[0]
        values = np.ascontiguousarray(residuals(spectra.values.T, basis).T)
        return spectra.replace(values=values, quantity=f"detrended {spectra.quantity}")
