"""Rules that decide whether a term earns its place in a regression."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from spectra._utils.arguments import check_choice, check_share
from spectra.numerics import metrics

CRITERIA = ("aic", "aicc", "bic", "adj_r2", "f")


@dataclass(frozen=True)
class Criterion:
    name: str
    enter: float = 0.05
    leave: float = 0.05

    def __post_init__(self) -> None:
        check_choice("criterion", self.name, CRITERIA)
        check_share("The p-value to enter", self.enter)
        check_share("The p-value to leave", self.leave)

    def loss(self, sse: Any, n: Any, p: Any) -> Any:
        """Lower is better. Adjusted R² rises as the residual variance falls."""
        if self.name == "adj_r2":
            with np.errstate(divide="ignore"):
                return np.log(sse / (n - p - 1))
        return metrics.information_criterion(self.name, sse, n, p)

    def gain(self, sse: Any, new_sse: Any, n: Any, p: Any, new_p: Any, *, adding: bool) -> Any:
        """Above 0 where the move from one model to another is an improvement; the more so the higher."""
        with np.errstate(divide="ignore", invalid="ignore"):
            if self.name != "f":
                gain = self.loss(sse, n, p) - self.loss(new_sse, n, new_p) - 1e-9
            else:
                f, p_value = partial_f(sse, new_sse, n, p, new_p)
                # F breaks the tie between p-values too small to be told from 0.
                log_p = np.where(p_value > 1e-300, np.log(p_value), -700 - np.log1p(f))
                gain = np.log(self.enter) - log_p if adding else log_p - np.log(self.leave)
        return np.where(np.isnan(gain), -np.inf, gain)


def partial_f(sse: Any, new_sse: Any, n: Any, p: Any, new_p: Any) -> tuple[Any, Any]:
    """The F test between two nested models, in either order."""
    df, residual_df = np.abs(new_p - p), n - np.maximum(p, new_p) - 1
    f = metrics.f_statistic(np.abs(sse - new_sse), df, np.minimum(sse, new_sse), residual_df)
    return f, special.fdtrc(df, residual_df, f)
