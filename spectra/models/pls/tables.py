"""The tables of a fitted PLS model."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from sklearn.utils.validation import check_is_fitted

from spectra._utils.arguments import check_count, check_share
from spectra._utils.arrays import Array, safe_divide, sum_squares
from spectra._utils.results import Summary
from spectra.base.regressor import Regressor
from spectra.models.pls.cross_validation import PLSData, PLSErrors
from spectra.samples.alignment import ids_of
from spectra.samples.folds import Folds, folds_for
from spectra.samples.training_rows import TrainingRows

# Beyond this ratio of squared mean to variance, rounding would show in the residuals.
_FAR_FROM_ZERO = 1000


class PLSTables(Regressor):
    """X = T Pᵀ + E and Y = T Qᵀ + F, for centred (and perhaps scaled) X and Y."""

    n_components_: int
    coef_: Any
    intercept_: Any
    _scores: Array
    _x_loadings: Array
    _y_loadings: Array
    _weights: Array
    _y_deviations: Array
    _problem: PLSData
    _data: TrainingRows
    _errors: PLSErrors | None

    def _by_factor(self, name: str, index: Any) -> pd.DataFrame:
        return pd.DataFrame(
            getattr(self, name), index, pd.RangeIndex(1, self.n_components_ + 1, name="factor")
        )

    def _training(self) -> PLSData:
        if not hasattr(self, "_problem"):
            raise NeedsTrainingData(
                "This needs the training spectra, which a model file does not hold. Call fit first."
            )
        return self._problem

    def _folds(self) -> Folds:
        return folds_for(self._data, self.cv).recoded(self._data.sample_codes)

    @property
    def x_scores_(self) -> pd.DataFrame:
        return self._by_factor("_scores", self._sample_ids)

    @property
    def x_loadings_(self) -> pd.DataFrame:
        return self._by_factor("_x_loadings", self._design.columns)

    @property
    def x_weights_(self) -> pd.DataFrame:
        return self._by_factor("_weights", self._design.columns)

    @property
    def y_loadings_(self) -> pd.DataFrame:
        return self._by_factor("_y_loadings", self.targets_)

    @property
    def y_scores_(self) -> pd.DataFrame:
        """Each u is what earlier factors leave of Y, projected on that factor's q."""
        products = self._y_loadings.T @ self._y_loadings
        scores = safe_divide(
            self._y_deviations @ self._y_loadings - self._scores @ np.triu(products, 1), np.diag(products)
        )
        return pd.DataFrame(scores, self._sample_ids, self.x_scores_.columns)

    @property
    def x_residuals_(self) -> pd.DataFrame:
        return pd.DataFrame(
            self._training().deviations - self._scores @ self._x_loadings.T,
            self._sample_ids,
            self._design.columns,
        )

    @property
    def y_residuals_(self) -> pd.DataFrame:
        return pd.DataFrame(
            self._y_deviations - self._scores @ self._y_loadings.T, self._sample_ids, self.targets_
        )

    @property
    def explained_variance_(self) -> pd.DataFrame:
        sizes, y_squares, U = sum_squares(self._scores, 0), sum_squares(self._y_deviations, 0), self.y_scores_
        x, y = (
            sizes * sum_squares(self._x_loadings, 0) / self._x_sums_of_squares.sum(),
            sizes * self._y_loadings**2,
        )
        overall = y.sum(axis=0) / y_squares.sum()
        table = {"X": x, "X_cumulative": x.cumsum(), "Y": overall, "Y_cumulative": overall.cumsum()}
        table["r_tu"] = self.x_scores_.corrwith(U).to_numpy()
        each = pd.DataFrame((y / y_squares[:, None]).T, U.columns, self.targets_)
        return pd.concat([pd.DataFrame(table, U.columns), each], axis=1)

    @property
    def vip_(self) -> pd.Series:
        return self.vip()

    def vip(self, n_components: int | None = None) -> pd.Series:
        """Variable importance in the projection, for the first `n_components` or for all."""
        check_count("n_components", count := n_components or self.n_components_)
        explained = (sum_squares(self._scores, 0) * sum_squares(self._y_loadings, 0))[:count]
        shares = self._weights[:, :count] ** 2 @ explained / explained.sum()
        return pd.Series(np.sqrt(len(shares) * shares), self._design.columns, name="vip")

    @property
    def errors_(self) -> PLSErrors:
        if self._errors is None:
            problem = self._training()
            most = min(max(self.max_components, self.n_components or 0), *problem.deviations.shape)
            self._errors = PLSErrors(problem, self._data.averaged(), self._folds(), most)
        return self._errors

    @property
    def q2_(self) -> Any:
        return self.errors_.q2.loc[self.n_components_]

    def coefficients(self, coverage: float = 0.95) -> pd.DataFrame:
        """`coef` with its jack-knife `se`, `lower` and `upper`; and the same in `standard` units.

        For many responses the index is (response, column). The intervals are approximate: PLS is biased.
        """
        check_share("coverage", coverage)
        problem, folds = self._training(), self._folds()
        se = problem.jackknife_errors(folds, self.n_components_) / self._x_scales[:, None]
        coef, half = self.coef_.reshape(se.shape), special.stdtrit(len(folds) - 1, (1 + coverage) / 2) * se
        spreads = np.sqrt(self._x_sums_of_squares / (len(self._scores) - 1)) * self._x_scales
        ratio = spreads[:, None] / self._y_scales
        columns = {
            "coef": coef,
            "se": se,
            "lower": coef - half,
            "upper": coef + half,
            "standard": coef * ratio,
        }
        columns |= {"standard_lower": (coef - half) * ratio, "standard_upper": (coef + half) * ratio}
        tables = {
            name: pd.DataFrame({key: values[:, at] for key, values in columns.items()}, self._design.columns)
            for at, name in enumerate(self.targets_)
        }
        return pd.concat(tables) if len(tables) > 1 else tables[self.targets_[0]]

    def _project(self, matrix: Array) -> tuple[Array, Array, Array]:
        """Scores, Hotelling's T² and Q residuals of encoded rows."""
        both, means = np.hstack([self._rotations, self._x_loadings]), self._x_means
        if self.scale or means @ means > _FAR_FROM_ZERO * self._x_sums_of_squares.sum() / len(self._scores):
            matrix, means = (matrix - means) / self._x_scales, np.zeros(len(means))
        # Otherwise the means come off the products, which spares a map a copy of every pixel.
        products = matrix @ np.column_stack([both, means])
        scores, along = np.hsplit(products[:, :-1] - means @ both, 2)
        squares = sum_squares(matrix) - 2 * products[:, -1] + means @ means
        # The residual's length without forming it, which would take most of the time of a map.
        q = squares + np.einsum(
            "ij,ij->i", scores, scores @ (self._x_loadings.T @ self._x_loadings) - 2 * along
        )
        return scores, scores**2 @ ((len(self._scores) - 1) / sum_squares(self._scores, 0)), q.clip(min=0)

    def distances(self, X: Any = None) -> pd.DataFrame:
        """Hotelling's `t2` within the factors and the squared residual `q` off them, for `X` or the
        training set.
        """
        matrix = (
            self._training().deviations * self._x_scales + self._x_means if X is None else self._matrix(X)
        )
        _, t2, q = self._project(matrix)
        return pd.DataFrame({"t2": t2, "q": q}, self._sample_ids if X is None else ids_of(X))

    def summary(self) -> Summary:
        check_is_fitted(self)
        tables = {"Variance explained by each factor, in the fit": self.explained_variance_}
        errors = {"rmse_cv": self.errors_.rmse.loc[self.n_components_], "q2": self.q2_}
        tables["Held out"] = pd.DataFrame(errors, self.targets_)
        chosen = ("The count was chosen on these folds, so the held-out figures are slightly optimistic.",)
        title = f"PLS with {self.n_components_} components on {self.n_samples_} samples"
        return Summary(title, tables, self.notes_ + chosen * (self.n_components is None))


class NeedsTrainingData(ValueError, AttributeError):
    """An AttributeError too, so that hasattr answers False for a table that cannot be made."""
