"""What some predictors explain once others are allowed for."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from spectra._utils.arguments import check_choice
from spectra._utils.arrays import sum_squares
from spectra._utils.messages import format_list
from spectra._utils.results import Result
from spectra.models.linear.inference import two_sided_p_values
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
    partial_r2 : float
        The share that X explains of what the conditions leave.
    semi_partial_r2 : float
        The share of the whole variance that X adds.
    f, p_value : float
        The F test of X after the conditions.
    coefficients : DataFrame
        `coef`, `se`, `t`, `p` and `partial_r` of each column of X, after the conditions and the other
        columns.
    table : Series
        The four figures above, with `df`, `df_residual` and `n`.
    notes : tuple of str
        The columns that were left out, and what was decided about replicate scans.

    Examples
    --------
    >>> import spectra as sp
    >>> lab = sp.example().samples
    >>> result = sp.partial_regression(lab["som"], lab["ph"], condition=lab["clay"])
    >>> result.semi_partial_r2 < result.partial_r2
    True
    """

    def __init__(self, data: SampleTables) -> None:
        target = data.numbers("y")
        if target.deviations.shape[1] > 1:
            raise ValueError("partial_regression takes one response. For many, use rda(Y, X, condition=...).")
        y = target.deviations[:, 0]
        predictors = data.tables["X"]

        condition_basis, _ = orthonormal_basis(data.tables["condition"].deviations)
        added_basis, kept = orthonormal_basis(predictors.deviations, condition_basis)
        n_slopes = condition_basis.shape[1] + len(kept)
        df_residual = require_residual_df(len(y), n_slopes, "X and the conditions")
        if len(kept) == 0:
            raise ValueError(
                "X is constant, or holds nothing beyond the conditions, so there is nothing to test."
            )

        # Regress what the conditions leave of y on what they leave of X.
        self._y_after_conditions = residuals(y, condition_basis)
        self._fit = LeastSquares.on_basis(predictors.deviations, self._y_after_conditions, added_basis, kept)
        self._set_statistics(float(sum_squares(y)), df_residual)
        names = predictors.design.columns
        kept_names = [names[column] for column in kept]
        self.coefficients = _coefficient_table(self._fit, df_residual, kept_names)

        self._ids = data.ids
        self._target_name = target.design.columns[0]
        self.notes = data.notes
        aliased = [name for name in names if name not in kept_names]
        if aliased:
            self.notes += (f"These add nothing to the columns before them: {format_list(aliased)}.",)

    def plot(self, column: Any = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the added-variable plot of one column of X, whose slope is that column's coefficient.

        Both axes show residuals from the conditions and the other columns.

        Parameters
        ----------
        column : str or float, optional
            A name or band in `coefficients`. The default is the first.
        ax : matplotlib Axes, optional
            Where to draw.

        Returns
        -------
        matplotlib Axes
            The axes drawn on.

        Examples
        --------
        >>> import spectra as sp
        >>> lab = sp.example().samples
        >>> result = sp.partial_regression(lab["som"], lab["ph"], condition=lab["clay"])
        >>> result.plot("ph").get_xlabel()
        'ph, others allowed for'
        """
        names = list(self.coefficients.index)
        if column is None:
            column = names[0]
        check_choice("column", column, names)
        position = names.index(column)

        # The coefficient is weights @ y. The column's residual from all others is weights / |weights|².
        weights = self._fit.basis @ self._fit.inverse_factor[position]
        x_residuals = weights / sum_squares(weights)
        full_residuals = residuals(self._y_after_conditions, self._fit.basis)
        y_residuals = full_residuals + self._fit.coef[position] * x_residuals

        points = pd.DataFrame({"x": x_residuals, "y": y_residuals}, index=self._ids)
        labels = [f"{name}, others allowed for" for name in (column, self._target_name)]
        return plot_slope(points, labels, ax)

    def _set_statistics(self, total_ss: float, df_residual: int) -> None:
        df = len(self._fit.kept)
        sse_without_x = float(sum_squares(self._y_after_conditions))
        sse_with_x = self._fit.sse
        explained_ss = sse_without_x - sse_with_x
        self.partial_r2 = 1 - sse_with_x / sse_without_x
        self.semi_partial_r2 = explained_ss / total_ss
        self.f = float(f_statistic(explained_ss, df, sse_with_x, df_residual))
        self.p_value = float(special.fdtrc(df, df_residual, self.f))
        self.table = pd.Series(
            {
                "partial_r2": self.partial_r2,
                "semi_partial_r2": self.semi_partial_r2,
                "f": self.f,
                "p_value": self.p_value,
                "df": df,
                "df_residual": df_residual,
                "n": len(self._y_after_conditions),
            }
        )

    def _title(self) -> str:
        return f"Partial regression of {self._target_name}"

    def _tables(self) -> dict[str, Any]:
        return {"X after the conditions": self.table, "Coefficients": self.coefficients}


def partial_regression(y: Any, X: Any, *, condition: Any) -> PartialRegression:
    """Regress `y` on `X` with `condition` held constant.

    Tables are matched by sample id, and replicate scans are averaged. Where one table is Spectra, the others
    may be names of its sample columns.

    Parameters
    ----------
    y : Series, array or str
        The one response.
    X : Spectra, DataFrame, Series, array, str or list of str
        The predictors to test. Text and categorical columns are factors.
    condition : Spectra, DataFrame, Series, array, str or list of str
        The predictors to allow for first.

    Returns
    -------
    PartialRegression
        The partial R², the test of `X`, and its coefficients.

    See Also
    --------
    rda : For several responses.

    Examples
    --------
    >>> import spectra as sp
    >>> lab = sp.example().samples
    >>> sp.partial_regression(lab["som"], lab["ph"], condition=lab["clay"]).coefficients.index.tolist()
    ['ph']
    """
    if condition is None:
        raise ValueError("partial_regression needs a condition. Without one, use OLS.")
    return PartialRegression(SampleTables({"y": y, "X": X, "condition": condition}))


def _coefficient_table(fit: LeastSquares, df_residual: int, names: list[Any]) -> pd.DataFrame:
    error_variance = fit.sse / df_residual
    se = np.sqrt(error_variance * sum_squares(fit.inverse_factor))
    t = fit.coef / se
    table = {
        "coef": fit.coef,
        "se": se,
        "t": t,
        "p": two_sided_p_values(t, df_residual),
        "partial_r": t / np.sqrt(t**2 + df_residual),
    }
    return pd.DataFrame(table, index=names)
