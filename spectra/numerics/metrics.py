"""Measures of fit and of held-out error, each defined once (see docs/conventions.md)."""

from typing import Any

import numpy as np

from spectra._utils.arrays import Array


def prediction_metrics(measured: Array, predicted: Array) -> dict[str, Any]:
    """R², RMSE, MAE, bias (predicted less measured), RPD, RPIQ and Lin's concordance."""
    errors, deviations = predicted - measured, measured - measured.mean()
    mse, variance = np.mean(errors**2), np.mean(deviations**2)
    covariance = np.mean(deviations * (predicted - predicted.mean()))
    lower, upper = np.percentile(measured, [25, 75])
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            "r2": 1 - mse / variance if variance else np.nan,
            "rmse": np.sqrt(mse),
            "mae": np.mean(np.abs(errors)),
            "bias": errors.mean(),
            "rpd": np.sqrt(variance * len(errors) / (len(errors) - 1) / mse),
            "rpiq": (upper - lower) / np.sqrt(mse),
            "ccc": 2 * covariance / (variance + predicted.var() + errors.mean() ** 2),
        }


def adjusted_r2(r2: Any, n: Any, p: Any) -> Any:
    return 1 - (1 - r2) * (n - 1) / (n - p - 1)


def f_statistic(explained: Any, df: Any, residual: Any, residual_df: Any) -> Any:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(explained, df) / np.divide(residual, residual_df)


def information_criterion(name: str, sse: Any, n: Any, p: Any) -> Any:
    """ "aic", "aicc" or "bic" of a fit with an intercept and `p` slopes, as R's extractAIC has them."""
    with np.errstate(divide="ignore", invalid="ignore"):
        value = n * np.log(sse / n) + (np.log(n) if name == "bic" else 2) * (p + 1)
        if name == "aicc":
            # The error variance counts as a parameter too.
            value = value + np.where(n > p + 3, np.divide(2 * (p + 2) * (p + 3), n - p - 3), np.inf)
    return value


def permutation_p(observed: Any, permuted: Array) -> Any:
    """(b + 1) / (m + 1), where ties within rounding count as reaching the observed value."""
    reached = permuted >= observed * (1 - 1e-8)
    return (reached.sum(axis=0) + 1) / (len(permuted) + 1)
