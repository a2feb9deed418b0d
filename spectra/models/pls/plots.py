"""The figures of a fitted PLS model."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_choice
from spectra._utils.arrays import Array, safe_divide, sum_squares
from spectra.models.pls.diagnostics import PLSDiagnostics
from spectra.plots import components

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# More curves than this are hard to tell apart.
_DEFAULT_N_LOADINGS = 3


class PLSPlots(PLSDiagnostics):
    """Factors are numbered from 1."""

    def plot_scores(
        self, factors: tuple[int, int] = (1, 2), *, color: Any = None, ax: "Axes | None" = None
    ) -> "Axes":
        """Plot the samples on two factors.

        Parameters
        ----------
        factors : (int, int)
            The factors on the horizontal and the vertical axis, numbered from 1.
        color : Series or array, optional
            A value for each sample, such as `soils.samples["field"]`. By default the first response.
        ax : matplotlib Axes, optional
            Where to draw. By default a new figure is made.

        Returns
        -------
        matplotlib Axes
            The axes drawn on.

        Examples
        --------
        >>> import spectra as sp
        >>> soils = sp.example()
        >>> ax = sp.PLS(5).fit(soils, "som").plot_scores(color=soils.samples["clay"])
        """
        labels = self._factor_labels(factors)
        return components.plot_points(self.x_scores_[list(factors)], labels, self._sample_colors(color), ax)

    def plot_t_u(self, factor: int = 1, *, ax: "Axes | None" = None) -> "Axes":
        """Plot the response scores u against the predictor scores t of one factor.

        Parameters
        ----------
        factor : int
            The factor, numbered from 1.
        ax : matplotlib Axes, optional
            Where to draw. By default a new figure is made.

        Returns
        -------
        matplotlib Axes
            The axes drawn on.

        Examples
        --------
        >>> import spectra as sp
        >>> soils = sp.example()
        >>> ax = sp.PLS(5).fit(soils, "som").plot_t_u(2)
        """
        self._check_factor(factor)
        points = pd.concat([self.x_scores_[factor], self.y_scores_[factor]], axis=1)
        return components.plot_slope(points, [f"t{factor}", f"u{factor}"], ax)

    def plot_loadings(self, factors: Any = None, *, ax: "Axes | None" = None) -> "Axes":
        """Plot the X loadings by band or column.

        Parameters
        ----------
        factors : int or list of int, optional
            The factors to show, numbered from 1. By default the first three.
        ax : matplotlib Axes, optional
            Where to draw. By default a new figure is made.

        Returns
        -------
        matplotlib Axes
            The axes drawn on.

        Examples
        --------
        >>> import spectra as sp
        >>> soils = sp.example()
        >>> ax = sp.PLS(5).fit(soils, "som").plot_loadings([1, 2])
        """
        if factors is None:
            factors = self._factor_numbers()[:_DEFAULT_N_LOADINGS]
        factors = np.atleast_1d(factors).tolist()
        labels = self._factor_labels(factors)
        loadings = self.x_loadings_[factors].set_axis(labels, axis=1)
        return self._plot_along_columns(loadings, "Loading", ax)

    def plot_correlation_circle(
        self, factors: tuple[int, int] = (1, 2), *, ax: "Axes | None" = None
    ) -> "Axes":
        """Plot the correlations of predictors and responses with two factors.

        Parameters
        ----------
        factors : (int, int)
            The factors on the horizontal and the vertical axis, numbered from 1.
        ax : matplotlib Axes, optional
            Where to draw. By default a new figure is made.

        Returns
        -------
        matplotlib Axes
            The axes drawn on.

        Examples
        --------
        >>> import spectra as sp
        >>> soils = sp.example()
        >>> ax = sp.PLS(5).fit(soils, "som").plot_correlation_circle()
        """
        labels = self._factor_labels(factors)
        x_correlations = self._correlations(self.x_loadings_, self._x_sums_of_squares)
        y_correlations = self._correlations(self.y_loadings_, sum_squares(self._y_deviations, 0))
        input_spec = self._design.input_spec
        unit = None if input_spec is None else input_spec.unit
        shown = list(factors)
        return components.plot_circle(x_correlations[shown], y_correlations[shown], labels, unit, ax)

    def plot_vip(self, *, ax: "Axes | None" = None) -> "Axes":
        """Plot the variable importance by band or column, with a line at 1.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw. By default a new figure is made.

        Returns
        -------
        matplotlib Axes
            The axes drawn on.

        Examples
        --------
        >>> import spectra as sp
        >>> soils = sp.example()
        >>> ax = sp.PLS(5).fit(soils, "som").plot_vip()
        """
        return self._plot_along_columns(self.vip_.to_frame(), "VIP", ax, level=1)

    def plot_coefficients(
        self, response: Any = None, *, coverage: float = 0.95, ax: "Axes | None" = None
    ) -> "Axes":
        """Plot the standardised coefficients with their jack-knife intervals.

        Parameters
        ----------
        response : str, optional
            One of `targets_`. By default the first.
        coverage : float
            The confidence level of the intervals.
        ax : matplotlib Axes, optional
            Where to draw. By default a new figure is made.

        Returns
        -------
        matplotlib Axes
            The axes drawn on.

        Examples
        --------
        >>> import spectra as sp
        >>> soils = sp.example()
        >>> ax = sp.PLS(5).fit(soils, "som").plot_coefficients()
        """
        if response is None:
            response = self.targets_[0]
        check_choice("response", response, self.targets_)
        table = self.coefficients(coverage)
        if len(self.targets_) > 1:
            table = table.loc[response]
        standardised = table[["standard", "standard_lower", "standard_upper"]]
        label = f"Standardised coefficient for {response}"
        return self._plot_along_columns(standardised, label, ax, interval=True)

    def plot_errors(self, *, ax: "Axes | None" = None) -> "Axes":
        """Plot the held-out error against the count of components, and mark this model's.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw. By default a new figure is made.

        Returns
        -------
        matplotlib Axes
            The axes drawn on.

        Examples
        --------
        >>> import spectra as sp
        >>> soils = sp.example()
        >>> ax = sp.PLS(5).fit(soils, "som").plot_errors()
        """
        return components.plot_errors(self.errors_.rmse, self.errors_.q2, self.n_components_, ax)

    def _check_factor(self, factor: int) -> None:
        check_choice("factor", factor, range(1, self.n_components_ + 1))

    def _factor_labels(self, factors: Iterable[int]) -> list[str]:
        """Axis labels. A factor that the model lacks is refused."""
        labels = []
        for factor in factors:
            self._check_factor(factor)
            x_share = self.explained_variance_.iloc[factor - 1, 0]
            labels.append(f"Factor {factor} ({x_share:.1%} of X)")
        return labels

    def _sample_colors(self, color: Any) -> pd.Series:
        if color is None:
            return pd.Series(self._in_lab_units(self._y_deviations[:, 0]), name=self.target_)
        if isinstance(color, pd.Series) and self._sample_ids.isin(color.index).all():
            first_of_each_sample = color[~color.index.duplicated()]
            return first_of_each_sample.loc[self._sample_ids]
        if np.shape(color) == (len(self._scores),):
            return pd.Series(color)
        raise ValueError("color must have a value for each sample, as soils.samples['field'] has.")

    def _correlations(self, loadings: pd.DataFrame, sums_of_squares: Array) -> pd.DataFrame:
        """A loading is a slope on the scores, so r = loading · |scores| / |variable|."""
        score_lengths = np.sqrt(sum_squares(self._scores, 0))
        variable_lengths = np.sqrt(sums_of_squares)
        return loadings * safe_divide(score_lengths, variable_lengths[:, None])

    def _plot_along_columns(
        self, table: pd.DataFrame, label: str, ax: "Axes | None", **options: Any
    ) -> "Axes":
        """Along the axis for a model of spectra, and otherwise by the columns' names."""
        input_spec = self._design.input_spec
        if input_spec is None:
            return components.plot_by_name(table, label, ax, **options)
        if self._design.order is not None:
            table = table.iloc[np.argsort(self._design.order)]
        by_band = table.set_axis(input_spec.bands)
        return components.plot_by_band(by_band, input_spec.runs, input_spec.unit, label, ax, **options)
