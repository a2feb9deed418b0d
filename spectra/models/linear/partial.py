"""What some predictors explain once others are allowed for."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from spectra._utils.arguments import check_choice
from spectra._utils.arrays import sum_squares
from spectra._utils.messages import format_list
from spectra._utils.results import Result
from spectra.numerics.least_squares import LeastSquares, orthonormal_basis, residuals
from spectra.numerics.metrics import f_statistic
from spectra.plots.components import plot_slope
from spectra.samples.sample_tables import SampleTables, require_residual_df

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class PartialRegression(Result):
    """The result of `partial_regression`.

    Attributes
    ----------
    partial_r2 : the share that X explains of what the conditions leave.
    semi_partial_r2 : the share of the whole variance that X adds.
    f, p_value : the test of X after the conditions.
    coefficients : DataFrame; each column of X after the conditions and the other columns.
    table : Series of the figures above.
    """

    def __init__(self, data: SampleTables) -> None:
        target, X = data.numbers("y"), data.tables["X"]
        if target.deviations.shape[1] > 1:
            raise ValueError("partial_regression takes one response. For many, use rda(Y, X, condition=...).")
        y, given = target.deviations[:, 0], orthonormal_basis(data.tables["condition"].deviations)[0]
        basis, kept = orthonormal_basis(X.deviations, given)
        df = require_residual_df(len(y), given.shape[1] + len(kept), "X and the conditions")
        if not len(kept):
            raise ValueError(
                "X is constant, or holds nothing beyond the conditions, so there is nothing to test."
            )
        self._rest = residuals(y, given)
        self._fit = fit = LeastSquares.on_basis(X.deviations, self._rest, basis, kept)
        left = float(sum_squares(self._rest))
        self.partial_r2, self.semi_partial_r2 = 1 - fit.sse / left, (left - fit.sse) / float(sum_squares(y))
        self.f = float(f_statistic(left - fit.sse, len(kept), fit.sse, df))
        self.p_value = float(special.fdtrc(len(kept), df, self.f))
        se = np.sqrt(sum_squares(fit.inverse_factor) * fit.sse / df)
        t, names = fit.coef / se, [X.design.columns[at] for at in kept]
        columns = {"coef": fit.coef, "se": se, "t": t, "p": 2 * special.stdtr(df, -np.abs(t))}
        self.coefficients = pd.DataFrame(columns | {"partial_r": t / np.sqrt(t**2 + df)}, names)
        figures = {name: getattr(self, name) for name in ("partial_r2", "semi_partial_r2", "f", "p_value")}
        self.table = pd.Series(figures | {"df": len(kept), "df_residual": df, "n": len(y)})
        self._ids, self._target, self.notes = data.ids, target.design.columns[0], data.notes
        if aliased := [name for name in X.design.columns if name not in names]:
            self.notes += (f"These add nothing to the columns before them: {format_list(aliased)}.",)

    def plot(self, column: Any = None, *, ax: "Axes | None" = None) -> "Axes":
        """The added-variable plot of one column of X (the first by default). Its slope is the coefficient."""
        names, fit = list(self.coefficients.index), self._fit
        check_choice("column", column := names[0] if column is None else column, names)
        row = fit.inverse_factor[names.index(column)]
        x = fit.basis @ row / (row @ row)
        points = pd.DataFrame(
            {"x": x, "y": residuals(self._rest, fit.basis) + fit.coef[names.index(column)] * x}, self._ids
        )
        return plot_slope(points, [f"{name}, others allowed for" for name in (column, self._target)], ax)

    def _title(self) -> str:
        return f"Partial regression of {self._target}"

    def _tables(self) -> dict[str, Any]:
        return {"X after the conditions": self.table, "Coefficients": self.coefficients}


def partial_regression(y: Any, X: Any, *, condition: Any) -> PartialRegression:
    """Regress `y` on `X` with `condition` held constant. Tables are matched by sample id.

    >>> from spectra import example
    >>> lab = example().samples
    >>> partial_regression(lab["som"], lab["ph"], condition=lab["clay"]).coefficients.index.tolist()
    ['ph']
    """
    if condition is None:
        raise ValueError("partial_regression needs a condition. Without one, use OLS.")
    return PartialRegression(SampleTables({"y": y, "X": X, "condition": condition}))
