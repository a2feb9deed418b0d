"""The mean residual of each stratum, drawn towards that of all strata as far as the data suggest.

A residual is an overall bias, plus its stratum's effect, plus noise. The share of the variance that lies
between strata is unknown, so the result is averaged over all shares by their restricted likelihood.

Reference: Battese, Harter and Fuller (1988), Journal of the American Statistical Association 83, 28–36.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from spectra._utils.arrays import Array, safe_divide, sum_squares

_SHARES_BETWEEN_STRATA = np.linspace(0.025, 0.975, 20)


class StratumEffects(NamedTuple):
    means: Array
    variances: Array  # of the means
    noise_variance: float


def stratum_effects(residuals: Array, weights: Array, strata: Array, n_strata: int) -> StratumEffects:
    """`strata` are codes below `n_strata`. A stratum may have no residuals."""

    def sums(values: Array) -> Array:
        return np.bincount(strata, values, n_strata)

    observed = safe_divide(sums(weights * residuals), sums(weights))
    counts = safe_divide(sums(weights) ** 2, sums(weights**2))  # Kish's effective sizes
    within = sum_squares(residuals - observed[strata])
    freedom = len(residuals) - 1

    ratios = (_SHARES_BETWEEN_STRATA / (1 - _SHARES_BETWEEN_STRATA))[:, None]  # (shares, 1)
    precisions = counts / (1 + ratios * counts)  # (shares, strata)
    total_precision = precisions.sum(axis=1, keepdims=True)
    bias = (precisions * observed).sum(axis=1, keepdims=True) / total_precision
    between = (precisions * (observed - bias) ** 2).sum(axis=1, keepdims=True)
    noise_variance = (within + between).clip(min=1e-300) / freedom
    log_determinant = np.log1p(ratios * counts).sum(axis=1, keepdims=True) + np.log(total_precision)
    posterior = special.softmax(-(log_determinant + freedom * np.log(noise_variance)).ravel() / 2)

    own_share = ratios * precisions
    means = bias + own_share * (observed - bias)
    variances = noise_variance * ((1 - own_share) * ratios + (1 - own_share) ** 2 / total_precision)
    mean = posterior @ means
    return StratumEffects(
        mean, posterior @ (variances + (means - mean) ** 2), float(posterior @ noise_variance.ravel())
    )
