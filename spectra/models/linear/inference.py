"""The statistics of a least-squares fit with an intercept (see docs/conventions.md)."""

from typing import Any

import numpy as np
from scipy import special

from spectra._utils.arrays import Array
from spectra.numerics import metrics

INFORMATION_CRITERIA = ("aic", "aicc", "bic")


def fit_statistics(
    sse: float | Array, total_ss: float, n_samples: int, n_slopes: int | Array
) -> dict[str, Any]:
    """R², adjusted R², the residual standard error and the information criteria, of one fit or of several."""
    r2 = 1 - sse / total_ss
    df_residual = n_samples - n_slopes - 1
    statistics = {
        "r2": r2,
        "adj_r2": metrics.adjusted_r2(r2, n_samples, n_slopes),
        "rmse": np.sqrt(sse / df_residual),
    }
    for name in INFORMATION_CRITERIA:
        statistics[name] = metrics.information_criterion(name, sse, n_samples, n_slopes)
    return statistics


def two_sided_p_values(t: Array, df_residual: int) -> Array:
    """The chance that Student's t lies at least this far from zero."""
    return 2 * special.stdtr(df_residual, -np.abs(t))
