"""Corrections for scatter and baseline."""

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

# A block of so many values stays in the processor's cache between its passes.
_VALUES_PER_BLOCK = 100_000
# A spread below this share of a spectrum's mean is rounding error.
_MIN_RELATIVE_SPREAD = 1e-12


class _Rescaling(Step):
    """A step that divides each spectrum by a measure of its variation."""

    def _checked(self, spectra: Spectra) -> Spectra:
        """A NaN shows in its row's spread, which saves a pass over the data."""
        return spectra


class SNV(_Rescaling):
    """The standard normal variate: each spectrum less its mean, over its standard deviation.

    With p bands, the standard deviation has p − 1 in its denominator.

    References
    ----------
    Barnes, Dhanoa and Lister (1989), Applied Spectroscopy 43, 772–777.

    Examples
    --------
    >>> import spectra as sp
    >>> scan = sp.Spectra([[0.25, 0.25, 0.25, 0.75]], [500, 600, 700, 800])
    >>> sp.transforms.SNV().transform(scan).values
    array([[-0.5, -0.5, -0.5,  1.5]])
    """

    _kind = "snv"

    def _apply(self, spectra: Spectra) -> Spectra:
        values, factors = standard_rows(spectra.values)
        _refuse_flat(spectra, factors, "SNV")
        return spectra.replace(values=values, quantity=f"SNV of {spectra.quantity}")


class MSC(_Rescaling):
    """Multiplicative scatter correction, against the mean of the fitted spectra.

    Each spectrum is regressed on that mean, as offset + slope × mean, and becomes
    (spectrum − offset) / slope.

    Attributes
    ----------
    reference_ : ndarray
        The mean of the fitted spectra, at each band.

    References
    ----------
    Geladi, MacDougall and Martens (1985), Applied Spectroscopy 39, 491–500.

    Examples
    --------
    >>> import spectra as sp
    >>> dark_and_bright = sp.Spectra([[0.1, 0.2, 0.3], [0.3, 0.6, 0.9]], [500, 600, 700])
    >>> sp.transforms.MSC().fit_transform(dark_and_bright).values.round(6)
    array([[0.2, 0.4, 0.6],
           [0.2, 0.4, 0.6]])
    """

    _kind = "msc"
    _needs_fit = True
    _fit_fields = (
        *Step._fit_fields,
        Field("reference", Numbers("bands"), "reference_"),
    )

    def _learn(self, spectra: Spectra, y: Any, groups: Any) -> None:
        self.reference_ = column_means(spectra.values)
        if not np.isfinite(self.reference_).all():
            spectra._require_finite("MSC")
        if np.ptp(self.reference_) == 0:
            raise ValueError(
                f"MSC needs a mean spectrum that varies, but it is flat over {len(spectra.bands)} feature(s)."
            )

    def _apply(self, spectra: Spectra) -> Spectra:
        values, factors = _match_to_reference(spectra.values, self.reference_)
        _refuse_flat(spectra, factors, "MSC")
        return spectra.replace(values=values, quantity=f"MSC of {spectra.quantity}")


class Detrend(Step):
    """What is left of each spectrum after a polynomial along the axis is taken off.

    It includes no SNV. For the method of Barnes et al., put `SNV` before it.

    Parameters
    ----------
    degree : int, default 2
        The degree of the polynomial, which is fitted to each spectrum by least squares.

    References
    ----------
    Barnes, Dhanoa and Lister (1989), Applied Spectroscopy 43, 772–777.

    Examples
    --------
    >>> import spectra as sp
    >>> dip = sp.Spectra([[0.3, 0.1, 0.5]], [500, 600, 700])
    >>> sp.transforms.Detrend(1).transform(dip).values.round(6)
    array([[ 0.1, -0.2,  0.1]])
    """

    _kind = "detrend"

    def __init__(self, degree: int = 2) -> None:
        self.degree = degree

    def _apply(self, spectra: Spectra) -> Spectra:
        check_count("degree", self.degree, 0)
        # Legendre polynomials on an axis from about −1 to 1 keep high degrees accurate.
        half_range = np.ptp(spectra.bands) / 2 or 1
        positions = (spectra.bands - spectra.bands.mean()) / half_range
        polynomials = np.polynomial.legendre.legvander(positions, self.degree)
        basis, _ = np.linalg.qr(polynomials)
        detrended = residuals(spectra.values.T, basis).T
        return spectra.replace(
            values=np.ascontiguousarray(detrended), quantity=f"detrended {spectra.quantity}"
        )


def standard_rows(values: Array) -> tuple[Array, Array]:
    """Each row less its mean, over its standard deviation; and the factors, which are 0 for a flat row."""
    n_rows, n_bands = values.shape
    standardised = np.empty(values.shape)
    factors = np.empty(n_rows)
    mean_weights = np.full(n_bands, 1 / n_bands)

    def standardise(rows: slice) -> None:
        means = values[rows] @ mean_weights
        deviations = np.subtract(values[rows], means[:, None], out=standardised[rows])
        variances = sum_squares(deviations) / max(1, n_bands - 1)
        factors[rows] = _inverse_spreads(np.sqrt(variances), means)
        standardised[rows] *= factors[rows, None]

    run_in_threads(standardise, chunks(n_rows, n_bands, _VALUES_PER_BLOCK))
    return standardised, factors


def _match_to_reference(values: Array, reference: Array) -> tuple[Array, Array]:
    """Each row less its offset, over its slope on `reference`; and the factors, 0 for a flat row."""
    n_rows, n_bands = values.shape
    corrected = np.empty(values.shape)
    factors = np.empty(n_rows)

    # A row's mean and its least-squares slope are both weighted sums of its values.
    reference_mean = reference.mean()
    reference_deviations = reference - reference_mean
    slope_weights = reference_deviations / sum_squares(reference_deviations)
    mean_weights = np.full(n_bands, 1 / n_bands)

    def correct(rows: slice) -> None:
        means = np.dot(values[rows], mean_weights)
        slopes = np.dot(values[rows], slope_weights)
        offsets = means - reference_mean * slopes
        factors[rows] = _inverse_spreads(slopes, means)
        np.subtract(values[rows], offsets[:, None], out=corrected[rows])
        corrected[rows] *= factors[rows, None]

    run_in_threads(correct, chunks(n_rows, n_bands, _VALUES_PER_BLOCK))
    return corrected, factors


def _inverse_spreads(spreads: Array, means: Array) -> Array:
    """One over each spread, and 0 where that is rounding error or no number."""
    varies = np.abs(spreads) > _MIN_RELATIVE_SPREAD * np.abs(means)
    return 1 / np.where(varies, spreads, np.inf)


def _refuse_flat(spectra: Spectra, factors: Array, caller: str) -> None:
    is_flat = factors == 0
    if is_flat.any():
        # A row with a NaN has a factor of 0 too, and gets its own message.
        spectra._require_finite(caller)
        sample = spectra.samples.index[is_flat.argmax()]
        raise ValueError(
            f"{caller} divides by a spectrum's variation, but sample {quoted(sample)} has none over its "
            f"{len(spectra.bands)} feature(s). Leave that sample out."
        )
