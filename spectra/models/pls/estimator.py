"""Partial least-squares regression.

Reference: Wold, Sjöström and Eriksson (2001), Chemometrics and Intelligent Laboratory Systems 58, 109–130.
"""

from typing import Any, Self

import numpy as np
from scipy import linalg

from spectra._utils.arguments import check_choice, check_count
from spectra._utils.arrays import Array, column_scales, sum_squares
from spectra._utils.parallel import one_blas_thread
from spectra.base.assessment import Assessment, Flag, conformal_quantile, flag_limit
from spectra.models.pls.cross_validation import prepared
from spectra.models.pls.plots import PLSPlots
from spectra.samples.folds import Folds


class PLS(PLSPlots):
    """PLS for one or many responses. Replicate scans are averaged.

    Parameters
    ----------
    n_components : int, optional
        None chooses by cross-validation. More than the data's rank are capped at it.
    scale : bool
        Scale predictors and responses to unit variance, as columns in different units need.
    cv, max_components, rule
        Of that cross-validation. `rule` is "minimum", or "one_se" for the fewest components within one
        standard error of it.

    Attributes
    ----------
    n_components_
    coef_, intercept_ : in the columns' own units, so that `X @ coef_ + intercept_` is the prediction.
    x_scores_, y_scores_, x_loadings_, y_loadings_, x_weights_ : T, U, P, Q and W, as DataFrames.
    x_residuals_, y_residuals_ : E and F, in the units of the fit (standard ones if `scale`).
    explained_variance_ : the share of X, of Y and of each response for each factor, and the correlation
        of t with u.
    vip_, q2_, errors_ : variable importance; held-out R²; and the errors for each count of components.

    Examples
    --------
    >>> from spectra import example
    >>> PLS(5).fit(example(), "som").x_scores_.shape
    (125, 5)
    """

    def __init__(
        self,
        n_components: int | None = None,
        scale: bool = False,
        *,
        cv: Any = 10,
        max_components: int = 30,
        rule: str = "minimum",
        target_unit: str | None = None,
    ) -> None:
        self.n_components, self.scale, self.cv = n_components, scale, cv
        self.max_components, self.rule, self.target_unit = max_components, rule, target_unit

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        check_count("max_components", self.max_components)
        check_choice("rule", self.rule, ("minimum", "one_se"))
        matrix, data = self._prepare(X, y, groups)
        self._problem, self.x_means_, self.x_scales_ = prepared(matrix, data, self.scale)
        self._data, self._errors, self.notes_ = data, None, data.notes()
        self._limits: tuple[Array, list[float]] | None = None
        self.targets_, self.ids_ = data.names, data.ids[data.first_scans]
        if self.n_components is not None:
            check_count("n_components", self.n_components)
        self._extract(min(self.n_components or self.errors_.best(self.rule), *self._problem.deviations.shape))
        if self.n_components_ < (self.n_components or 0):
            self.notes_ += (
                f"The data support only {self.n_components_} of the {self.n_components} components asked "
                "for.",
            )
        if data.y.ndim == 1:
            self.coef_, self.intercept_ = self.coef_[:, 0], float(self.intercept_[0])
        return self

    def _extract(self, count: int) -> None:
        X, Y = self._problem.deviations, self._problem.Y
        _, fit, _ = next(self._problem.fits(Folds.none(len(X)), count))
        count = int(fit.scores[0].any(axis=1).sum())
        if not count:
            raise ValueError("PLS finds nothing to fit: the predictors are the same for every sample.")
        scores, mixing, loadings = (
            fit.scores[0, :count],
            fit.mixing[0, :count, :count],
            fit.y_loadings[0, :count],
        )
        weights, x_loadings = np.split(np.vstack([fit.duals[0, :count], scores]) @ X, 2)
        with one_blas_thread():
            rotations = linalg.solve_triangular(mixing, weights, lower=True, check_finite=False)
        self.coef_ = rotations.T @ loadings / self.x_scales_[:, None]
        self.intercept_ = fit.y_means[0] - self.x_means_ @ self.coef_
        # Weights get unit length, and each factor the sign that makes its largest response loading positive.
        y_deviations = Y - fit.y_means
        y_scales = column_scales(y_deviations)
        loadings = loadings / y_scales if self.scale else loadings
        signs = np.where(loadings[np.arange(count), np.abs(loadings).argmax(axis=1)] < 0, -1, 1)[:, None]
        lengths = np.sqrt(sum_squares(weights))[:, None] * signs
        sizes = np.diag(mixing)[:, None] / lengths
        self.n_components_, self.y_means_, self.y_scales_ = count, fit.y_means[0], y_scales
        self.T_, self.P_, self.Q_ = (scores * sizes).T, (x_loadings / sizes).T, (loadings / sizes).T
        self.W_, self.rotations_ = (weights / lengths).T, (rotations * sizes).T
        self.Y_, self.x_squares_ = y_deviations / y_scales if self.scale else y_deviations, sum_squares(X, 0)

    def predict(self, X: Any) -> Array:
        return self._matrix(X) @ self.coef_ + self.intercept_

    def _assess_rows(self, matrix: Array, coverage: float) -> Assessment:
        if len(self.targets_) > 1:
            raise ValueError("Intervals need a model of one response. Fit a PLS for each, or use predict.")
        errors, limits = self.held_out_limits()
        scores, t2, q = self.project(matrix)
        prediction = scores @ (self.Q_[0] * (self.y_scales_[0] if self.scale else 1)) + self.y_means_[0]
        half = conformal_quantile(errors, coverage) * np.sqrt(1 + t2 / len(self.T_))
        flags = (q > limits[0]) * int(Flag.UNLIKE) | (t2 > limits[1]) * int(Flag.FAR_OUT)
        return Assessment.around(prediction, half, flags, self._target_range)

    def held_out_limits(self) -> tuple[Array, list[float]]:
        """Scaled held-out errors in ascending order, and the limits of Q and T².

        They are made on first use.
        """
        if self._limits is None:
            problem = self._training()
            errors, t2, q = problem.held_out_distances(self._folds(), self.n_components_)
            floor = 1e-10 * self.x_squares_.sum() / len(self.T_)
            self._limits = (
                np.sort(np.abs(errors) / np.sqrt(1 + t2 / len(self.T_))),
                [flag_limit(q) + floor, flag_limit(t2)],
            )
        return self._limits

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
