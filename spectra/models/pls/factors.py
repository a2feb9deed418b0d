"""The factors of one PLS fit, with the lengths and signs in which they are reported.

Reference: Wold, Sjöström and Eriksson (2001), Chemometrics and Intelligent Laboratory Systems 58, 109–130.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from spectra._utils.arrays import Array, column_scales, sum_squares
from spectra._utils.parallel import one_blas_thread
from spectra.models.pls.data import PLSData
from spectra.samples.folds import Folds


@dataclass
class Factors:
    """X = T Pᵀ + E and Y = T Qᵀ + F, for centred (and perhaps scaled) X and Y."""

    scores: Array  # T, (samples, factors)
    weights: Array  # W, (columns, factors), each of unit length
    rotations: Array  # W (PᵀW)⁻¹, which gives T from X
    x_loadings: Array  # P, (columns, factors)
    y_loadings: Array  # Q, (responses, factors)
    y_deviations: Array  # the Y of the equation above
    y_means: Array
    y_scales: Array  # standard deviations, whether or not the fit is scaled
    coefficients: Array  # (columns, responses), from the X above to the responses' own units


def fit_factors(data: PLSData, max_factors: int) -> Factors:
    """Fit all samples. There are fewer factors than `max_factors` if the rank is lower."""
    fit = next(data.fits(Folds.none(data.n_samples), max_factors)).components
    # Components past the rank are all zero.
    n_factors = int(fit.scores[0].any(axis=1).sum())
    if n_factors == 0:
        raise ValueError("PLS finds nothing to fit: the predictors are the same for every sample.")

    # The recursion gives a row for each factor, and scores of unit length.
    scores = fit.scores[0, :n_factors]
    duals = fit.duals[0, :n_factors]
    y_loadings = fit.y_loadings[0, :n_factors]
    mixing = fit.mixing[0, :n_factors, :n_factors]  # WᵀP, lower triangular
    # One pass over the spectra gives both.
    weights, x_loadings = np.split(np.vstack([duals, scores]) @ data.deviations, 2)
    with one_blas_thread():
        rotations = linalg.solve_triangular(mixing, weights, lower=True, check_finite=False)
    coefficients = rotations.T @ y_loadings

    y_means = fit.y_means[0]
    y_deviations = data.Y - y_means
    y_scales = column_scales(y_deviations)
    if data.scale:
        y_deviations = y_deviations / y_scales
        y_loadings = y_loadings / y_scales

    # In the paper it is the weights that have unit length. Each score grows to match, and its loadings
    # shrink, so that T Pᵀ and T Qᵀ stay the same.
    weight_lengths = np.sqrt(sum_squares(weights)) * _signs(y_loadings)
    score_lengths = np.diag(mixing) / weight_lengths
    return Factors(
        scores=scores.T * score_lengths,
        weights=weights.T / weight_lengths,
        rotations=rotations.T * score_lengths,
        x_loadings=x_loadings.T / score_lengths,
        y_loadings=y_loadings.T / score_lengths,
        y_deviations=y_deviations,
        y_means=y_means,
        y_scales=y_scales,
        coefficients=coefficients,
    )


def _signs(y_loadings: Array) -> Array:
    """For each factor (a row), the sign that makes its largest response loading positive."""
    largest_response = np.abs(y_loadings).argmax(axis=1)
    largest_loadings = y_loadings[np.arange(len(y_loadings)), largest_response]
    return np.where(largest_loadings < 0, -1, 1)
