"""Measures of fit and of held-out error, each defined once (see docs/conventions.md)."""

from typing import Any

import numpy as np

from spectra._utils.arrays import Array

# Statistics that differ by less than this share are equal but for rounding.
_TIE_TOLERANCE = 1e-8


def prediction_metrics(measured: Array, predicted: Array) -> dict[str, Any]:
    """R², RMSE, MAE, bias (predicted less measured), RPD, RPIQ and Lin's concordance."""
    errors = predicted - measured
    n_samples = len(errors)
    bias = errors.mean()
    mse = np.mean(errors**2)
    rmse = np.sqrt(mse)

    # R² and the concordance divide their variances by n; the RPD divides by n − 1.
    deviations = measured - measured.mean()
    variance = np.mean(deviations**2)
    covariance = np.mean(deviations * (predicted - predicted.mean()))
    lower_quartile, upper_quartile = np.percentile(measured, [25, 75])

    with np.errstate(divide="ignore", invalid="ignore"):
        sample_variance = variance * n_samples / (n_samples - 1)
        return {
            "r2": 1 - mse / variance if variance else np.nan,
            "rmse": rmse,
            "mae": np.mean(np.abs(errors)),
            "bias": bias,
            "rpd": np.sqrt(sample_variance / mse),
            "rpiq": (upper_quartile - lower_quartile) / rmse,
            "ccc": 2 * covariance / (variance + predicted.var() + bias**2),
        }


def adjusted_r2(r2: Any, n: Any, p: Any) -> Any:
    """Ezekiel's adjustment, for `n` samples, an intercept and `p` slopes."""
    return 1 - (1 - r2) * (n - 1) / (n - p - 1)


def f_statistic(explained: Any, df: Any, residual: Any, residual_df: Any) -> Any:
    """The ratio of two mean squares, from their sums of squares and degrees of freedom."""
    with np.errstate(divide="ignore", invalid="ignore"):
        explained_mean_square = np.divide(explained, df)
        residual_mean_square = np.divide(residual, residual_df)
        return explained_mean_square / residual_mean_square


def information_criterion(name: str, sse: Any, n: Any, p: Any) -> Any:
    """The "aic", "aicc" or "bic" of a fit with an intercept and `p` slopes, as R's extractAIC has them."""
    n_coefficients = p + 1
    with np.errstate(divide="ignore", invalid="ignore"):
        penalty = np.log(n) if name == "bic" else 2
        criterion = n * np.log(sse / n) + penalty * n_coefficients
        if name != "aicc":
            return criterion

        # The error variance counts as a parameter too.
        k = n_coefficients + 1
        correction = np.divide(2 * k * (k + 1), n - k - 1)
        return criterion + np.where(n > k + 1, correction, np.inf)


def permutation_p(observed: Any, permuted: Array) -> Any:
    """(b + 1) / (m + 1), where b of the m permutations reach the observed value, or tie with it."""
    reaches_observed = permuted >= observed * (1 - _TIE_TOLERANCE)
    return (reaches_observed.sum(axis=0) + 1) / (len(permuted) + 1)
