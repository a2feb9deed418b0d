"""The figures of a fitted PLS model."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice
from spectra._utils.arrays import safe_divide, sum_squares
from spectra.models.pls.tables import PLSTables
from spectra.plots import components

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class PLSPlots(PLSTables):
    """Factors are numbered from 1."""

    def _names(self, factors: Any) -> list[str]:
        for factor in factors:
            check_choice("factor", factor, range(1, self.n_components_ + 1))
        return [
            f"Factor {factor} ({self.explained_variance_.iloc[factor - 1, 0]:.1%} of X)" for factor in factors
        ]

    def _along_columns(self, table: pd.DataFrame, label: str, ax: "Axes | None", **options: Any) -> "Axes":
        if (known := self._design.input_spec) is None:
            return components.plot_by_name(table, label, ax, **options)
        order = slice(None) if self._design.order is None else np.argsort(self._design.order)
        return components.plot_by_band(
            table.iloc[order].set_axis(known.bands), known.runs, known.unit, label, ax, **options
        )

    def plot_scores(
        self, factors: tuple[int, int] = (1, 2), *, color: Any = None, ax: "Axes | None" = None
    ) -> "Axes":
        """The samples on two factors, coloured by the first response or by `color`, such as
        soils.samples["field"].
        """
        names = self._names(factors)
        response = pd.Series(
            self._y_deviations[:, 0] * (self._y_scales[0] if self.scale else 1) + self._y_means[0],
            name=self.target_,
        )
        if isinstance(color, pd.Series) and self._sample_ids.isin(color.index).all():
            response = color[~color.index.duplicated()].loc[self._sample_ids]
        elif np.shape(color) == response.shape:
            response = pd.Series(color)
        elif color is not None:
            raise ValueError("color must have a value for each sample, as soils.samples['field'] has.")
        return components.plot_points(self.x_scores_[list(factors)], names, response, ax)

    def plot_t_u(self, factor: int = 1, *, ax: "Axes | None" = None) -> "Axes":
        """The response scores u against the predictor scores t of one factor."""
        self._names([factor])
        points = pd.concat([self.x_scores_[factor], self.y_scores_[factor]], axis=1)
        return components.plot_slope(points, [f"t{factor}", f"u{factor}"], ax)

    def plot_loadings(self, factors: Any = None, *, ax: "Axes | None" = None) -> "Axes":
        factors = (
            range(1, min(3, self.n_components_) + 1) if factors is None else np.atleast_1d(factors).tolist()
        )
        names = self._names(factors)
        return self._along_columns(self.x_loadings_[list(factors)].set_axis(names, axis=1), "Loading", ax)

    def plot_correlation_circle(
        self, factors: tuple[int, int] = (1, 2), *, ax: "Axes | None" = None
    ) -> "Axes":
        """The correlations of predictors and responses with two factors."""
        names, sizes = self._names(factors), np.sqrt(sum_squares(self._scores, 0))
        x = self.x_loadings_ * safe_divide(sizes, np.sqrt(self._x_sums_of_squares)[:, None])
        y = self.y_loadings_ * safe_divide(sizes, np.sqrt(sum_squares(self._y_deviations, 0))[:, None])
        unit = self._design.input_spec.unit if self._design.input_spec else None
        return components.plot_circle(x[list(factors)], y[list(factors)], names, unit, ax)

    def plot_vip(self, *, ax: "Axes | None" = None) -> "Axes":
        return self._along_columns(self.vip_.to_frame(), "VIP", ax, level=1)

    def plot_coefficients(
        self, response: Any = None, *, coverage: float = 0.95, ax: "Axes | None" = None
    ) -> "Axes":
        """Standardised coefficients with their jack-knife intervals."""
        check_choice(
            "response", response := self.targets_[0] if response is None else response, self.targets_
        )
        table = self.coefficients(coverage)
        table = table.loc[response] if len(self.targets_) > 1 else table
        label = f"Standardised coefficient for {response}"
        return self._along_columns(
            table[["standard", "standard_lower", "standard_upper"]], label, ax, interval=True
        )

    def plot_errors(self, *, ax: "Axes | None" = None) -> "Axes":
        """The held-out error against the count of components, with this model's marked."""
        return components.plot_errors(self.errors_.rmse, self.errors_.q2, self.n_components_, ax)
