"""Rules that decide whether a term earns its place in a regression.

As in docs/conventions.md, `n` counts samples and `p` slopes. The numbers may be arrays, to judge many moves
at once.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from spectra._utils.arguments import check_choice, check_share
from spectra.models.linear.inference import INFORMATION_CRITERIA
from spectra.numerics import metrics

# These score a model by itself. The F test can only compare two nested models.
LOSS_CRITERIA = (*INFORMATION_CRITERIA, "adj_r2")
CRITERIA = (*LOSS_CRITERIA, "f")

# A smaller fall in the loss is rounding error, and no reason to move.
_MIN_IMPROVEMENT = 1e-9
# Smaller p-values are about to underflow to 0. They rank below the second number, as log(1e-300) is −691.
_MIN_P_VALUE = 1e-300
_LOG_OF_UNDERFLOW = -700


@dataclass(frozen=True)
class Criterion:
    """One of `CRITERIA`. `enter` and `leave` are the p-values at which terms do so, for "f"."""

    name: str
    enter: float = 0.05
    leave: float = 0.05

    def __post_init__(self) -> None:
        check_choice("criterion", self.name, CRITERIA)
        check_share("The p-value to enter", self.enter)
        check_share("The p-value to leave", self.leave)

    def loss(self, sse: Any, n: Any, p: Any) -> Any:
        """A model's score by one of `LOSS_CRITERIA`. Lower is better."""
        if self.name != "adj_r2":
            return metrics.information_criterion(self.name, sse, n, p)
        # Adjusted R² rises as the residual variance falls.
        with np.errstate(divide="ignore"):
            residual_variance = sse / (n - p - 1)
            return np.log(residual_variance)

    def gain(self, sse: Any, new_sse: Any, n: Any, p: Any, new_p: Any, *, adding: bool) -> Any:
        """Above 0 where the move from one model to another is an improvement; the more so the higher."""
        with np.errstate(divide="ignore", invalid="ignore"):
            if self.name != "f":
                gain = self.loss(sse, n, p) - self.loss(new_sse, n, new_p) - _MIN_IMPROVEMENT
            elif adding:
                gain = np.log(self.enter) - _log_p_value(sse, new_sse, n, p, new_p)
            else:
                gain = _log_p_value(sse, new_sse, n, p, new_p) - np.log(self.leave)
        # A move that cannot be scored is no improvement.
        return np.where(np.isnan(gain), -np.inf, gain)


def partial_f(sse: Any, new_sse: Any, n: Any, p: Any, new_p: Any) -> tuple[Any, Any]:
    """F and its p-value, for two nested models in either order."""
    extra_ss = np.abs(sse - new_sse)
    extra_df = np.abs(new_p - p)
    # The residuals are those of the larger model.
    residual_ss = np.minimum(sse, new_sse)
    df_residual = n - np.maximum(p, new_p) - 1
    f = metrics.f_statistic(extra_ss, extra_df, residual_ss, df_residual)
    return f, special.fdtrc(extra_df, df_residual, f)


def _log_p_value(sse: Any, new_sse: Any, n: Any, p: Any, new_p: Any) -> Any:
    f, p_value = partial_f(sse, new_sse, n, p, new_p)
    # F breaks the tie between p-values too small to be told from 0.
    return np.where(p_value > _MIN_P_VALUE, np.log(p_value), _LOG_OF_UNDERFLOW - np.log1p(f))
