"""The factors of a fitted PLS model as tables, and what they explain."""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arguments import check_count
from spectra._utils.arrays import Array, safe_divide, sum_squares
from spectra.base.regressor import Regressor
from spectra.models.pls.data import PLSData


class NeedsTrainingData(ValueError, AttributeError):
    """An AttributeError too, so that hasattr answers False for a table that cannot be made."""


class PLSTables(Regressor):
    """X = T Pᵀ + E and Y = T Qᵀ + F, for centred (and perhaps scaled) X and Y."""

    scale: bool
    n_components_: int
    coef_: Any
    intercept_: Any
    _sample_ids: pd.Index
    # The arrays are described in `Factors`.
    _scores: Array
    _weights: Array
    _rotations: Array
    _x_loadings: Array
    _y_loadings: Array
    _x_means: Array
    _x_scales: Array
    _x_sums_of_squares: Array
    _y_means: Array
    _y_scales: Array
    _y_deviations: Array
    _pls_data: PLSData  # absent from a loaded model

    @property
    def x_scores_(self) -> pd.DataFrame:
        """T: the position of each sample on each factor."""
        return self._by_factor(self._scores, self._sample_ids)

    @property
    def x_loadings_(self) -> pd.DataFrame:
        """P: the slope of each column of X on each factor's scores."""
        return self._by_factor(self._x_loadings, self._design.columns)

    @property
    def x_weights_(self) -> pd.DataFrame:
        """W: the direction of each factor in what earlier ones leave of X, at unit length."""
        return self._by_factor(self._weights, self._design.columns)

    @property
    def y_loadings_(self) -> pd.DataFrame:
        """Q: the slope of each response on each factor's scores."""
        return self._by_factor(self._y_loadings, self.targets_)

    @property
    def y_scores_(self) -> pd.DataFrame:
        """U: each u is what earlier factors leave of Y, projected on that factor's q."""
        # u = (Y − Σ t qᵀ over the earlier factors) q / qᵀq, for all factors at once.
        loading_products = self._y_loadings.T @ self._y_loadings
        from_all_of_y = self._y_deviations @ self._y_loadings
        from_earlier_factors = self._scores @ np.triu(loading_products, 1)
        y_scores = safe_divide(from_all_of_y - from_earlier_factors, np.diag(loading_products))
        return self._by_factor(y_scores, self._sample_ids)

    @property
    def x_residuals_(self) -> pd.DataFrame:
        """E = X − T Pᵀ, in the units of the fit. It needs the training spectra."""
        residuals = self._require_training_data().deviations - self._scores @ self._x_loadings.T
        return pd.DataFrame(residuals, index=self._sample_ids, columns=self._design.columns)

    @property
    def y_residuals_(self) -> pd.DataFrame:
        """F = Y − T Qᵀ, in the units of the fit."""
        residuals = self._y_deviations - self._scores @ self._y_loadings.T
        return pd.DataFrame(residuals, index=self._sample_ids, columns=self.targets_)

    @property
    def explained_variance_(self) -> pd.DataFrame:
        """For each factor: its share of X, of Y and of each response, and the correlation of t with u."""
        score_squares = sum_squares(self._scores, 0)
        x_explained = score_squares * sum_squares(self._x_loadings, 0)
        x_shares = x_explained / self._x_sums_of_squares.sum()

        y_explained = score_squares * self._y_loadings**2  # (responses, factors)
        y_sums_of_squares = sum_squares(self._y_deviations, 0)
        y_shares = y_explained.sum(axis=0) / y_sums_of_squares.sum()

        columns = {
            "X": x_shares,
            "X_cumulative": x_shares.cumsum(),
            "Y": y_shares,
            "Y_cumulative": y_shares.cumsum(),
            "r_tu": self.x_scores_.corrwith(self.y_scores_).to_numpy(),
        }
        factors = self._factor_numbers()
        overall = pd.DataFrame(columns, index=factors)
        by_response = pd.DataFrame(y_explained.T / y_sums_of_squares, index=factors, columns=self.targets_)
        return pd.concat([overall, by_response], axis=1)

    @property
    def vip_(self) -> pd.Series:
        """The variable importance in the projection, over all factors. See `vip`."""
        return self.vip()

    def vip(self, n_components: int | None = None) -> pd.Series:
        """Give the variable importance in the projection (VIP).

        For p columns, VIP² = p · Σ w² SSY / Σ SSY over the factors, where w is the column's weight and SSY
        the sum of squares of Y that the factor explains. The squares average 1, so a column above 1 matters
        more than most.

        Parameters
        ----------
        n_components : int, optional
            Use only this many leading factors. By default all count.

        Returns
        -------
        Series
            The importance of each band or column.

        Examples
        --------
        >>> import spectra as sp
        >>> vip = sp.PLS(5).fit(sp.example(), "som").vip(3)
        >>> round(float((vip**2).mean()), 6)
        1.0
        """
        n_factors = self.n_components_ if n_components is None else n_components
        check_count("n_components", n_factors)
        if n_factors > self.n_components_:
            raise ValueError(f"n_components is {n_factors}, but this model has only {self.n_components_}.")
        weights = self._weights[:, :n_factors]
        scores = self._scores[:, :n_factors]
        y_loadings = self._y_loadings[:, :n_factors]
        y_explained = sum_squares(scores, 0) * sum_squares(y_loadings, 0)
        shares = weights**2 @ y_explained / y_explained.sum()
        n_columns = len(weights)
        return pd.Series(np.sqrt(n_columns * shares), index=self._design.columns, name="vip")

    def _factor_numbers(self) -> pd.RangeIndex:
        return pd.RangeIndex(1, self.n_components_ + 1, name="factor")

    def _by_factor(self, values: Array, index: Any) -> pd.DataFrame:
        return pd.DataFrame(values, index=index, columns=self._factor_numbers())

    def _in_lab_units(self, deviations: Array) -> Array:
        """Undo the centring and any scaling of the first response."""
        if self.scale:
            deviations = deviations * self._y_scales[0]
        return deviations + self._y_means[0]

    def _require_training_data(self) -> PLSData:
        if not hasattr(self, "_pls_data"):
            raise NeedsTrainingData(
                "This needs the training spectra, which a model file does not hold. Call fit first."
            )
        return self._pls_data
