"""Partial least-squares regression.

Reference: Wold, Sjöström and Eriksson (2001), Chemometrics and Intelligent Laboratory Systems 58, 109–130.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import linalg

from spectra._utils.arguments import check_choice, check_count
from spectra._utils.arrays import Array, column_scales, sum_squares
from spectra._utils.parallel import one_blas_thread
from spectra.base.assessment import Assessment, Flag, conformal_quantile, flag_limit
from spectra.base.regressor import Regressor
from spectra.models.pls.cross_validation import PLSErrors, prepared
from spectra.models.pls.plots import PLSPlots
from spectra.records.fields import INTEGER, NUMBER, Field, Fields, Nullable, Numbers, Record
from spectra.records.values import LABELS, SAMPLE_IDS, Plain
from spectra.samples.folds import Folds


@dataclass
class HeldOutLimits:
    """Held-out errors in ascending order, each over its expected size, and the limits of Q and T²."""

    sorted_errors: Array
    q_limit: float
    t2_limit: float

    _fields: ClassVar[Fields] = (
        Field("sorted_errors", Numbers(None)),
        Field("q_limit", NUMBER),
        Field("t2_limit", NUMBER),
    )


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

    _kind = "pls"
    _fit_fields = (
        *Regressor._fit_fields,
        Field("targets", LABELS, "targets_"),
        Field("sample_ids", SAMPLE_IDS, "_sample_ids"),
        Field("coef", Plain(np.ndarray), "coef_"),
        Field("intercept", Plain(float | np.ndarray), "intercept_"),
        Field("n_components", INTEGER, "n_components_"),
        Field("x_means", Numbers("columns"), "_x_means"),
        Field("x_scales", Numbers("columns"), "_x_scales"),
        Field("x_sums_of_squares", Numbers("columns"), "_x_sums_of_squares"),
        Field("y_means", Numbers("targets"), "_y_means"),
        Field("y_scales", Numbers("targets"), "_y_scales"),
        Field("y_deviations", Numbers("samples", "targets"), "_y_deviations"),
        Field("scores", Numbers("samples", "components"), "_scores"),
        Field("x_loadings", Numbers("columns", "components"), "_x_loadings"),
        Field("y_loadings", Numbers("targets", "components"), "_y_loadings"),
        Field("weights", Numbers("columns", "components"), "_weights"),
        Field("rotations", Numbers("columns", "components"), "_rotations"),
        Field("errors", Nullable(Record(PLSErrors)), "_errors"),
        Field("limits", Nullable(Record(HeldOutLimits)), "_limits"),
    )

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

    def _fit(self, X: Any, y: Any, groups: Any) -> None:
        check_count("max_components", self.max_components)
        check_choice("rule", self.rule, ("minimum", "one_se"))
        matrix, data = self._prepare(X, y, groups)
        self._problem, self._x_means, self._x_scales = prepared(matrix, data, self.scale)
        self._data, self._errors, self.notes_ = data, None, data.notes()
        self._limits: HeldOutLimits | None = None
        self.targets_, self._sample_ids = data.names, data.ids[data.first_scans]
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
        self.coef_ = rotations.T @ loadings / self._x_scales[:, None]
        self.intercept_ = fit.y_means[0] - self._x_means @ self.coef_
        # Weights get unit length, and each factor the sign that makes its largest response loading positive.
        y_deviations = Y - fit.y_means
        y_scales = column_scales(y_deviations)
        loadings = loadings / y_scales if self.scale else loadings
        signs = np.where(loadings[np.arange(count), np.abs(loadings).argmax(axis=1)] < 0, -1, 1)[:, None]
        lengths = np.sqrt(sum_squares(weights))[:, None] * signs
        sizes = np.diag(mixing)[:, None] / lengths
        self.n_components_, self._y_means, self._y_scales = count, fit.y_means[0], y_scales
        self._scores, self._x_loadings, self._y_loadings = (
            (scores * sizes).T,
            (x_loadings / sizes).T,
            (loadings / sizes).T,
        )
        self._weights, self._rotations = (weights / lengths).T, (rotations * sizes).T
        self._y_deviations, self._x_sums_of_squares = (
            y_deviations / y_scales if self.scale else y_deviations,
            sum_squares(X, 0),
        )

    def _before_saving(self) -> None:
        """The held-out errors need the training spectra, which are not saved."""
        with suppress(ValueError):
            self._errors = self.errors_
            self._held_out_limits()

    def _saved_params(self) -> dict[str, Any]:
        params = super()._saved_params()
        if not isinstance(self.cv, int | np.integer | str):
            params["cv"] = self.errors_.n_folds
        return params

    def _after_loading(self) -> None:
        super()._after_loading()
        if len(self.coef_) != self._design.n_columns:
            raise ValueError("coef: it does not have a row for each column")

    def _predict_rows(self, matrix: Array) -> Array:
        return matrix @ self.coef_ + self.intercept_

    def _assess_rows(self, matrix: Array, coverage: float) -> Assessment:
        if len(self.targets_) > 1:
            raise ValueError("Intervals need a model of one response. Fit a PLS for each, or use predict.")
        limits = self._held_out_limits()
        scores, t2, q = self._project(matrix)
        prediction = (
            scores @ (self._y_loadings[0] * (self._y_scales[0] if self.scale else 1)) + self._y_means[0]
        )
        half = conformal_quantile(limits.sorted_errors, coverage) * np.sqrt(1 + t2 / len(self._scores))
        flags = (q > limits.q_limit) * int(Flag.UNLIKE) | (t2 > limits.t2_limit) * int(Flag.FAR_OUT)
        return self._target_limits.assess(prediction, half, flags)

    def _held_out_limits(self) -> HeldOutLimits:
        """Scaled held-out errors in ascending order, and the limits of Q and T².

        They are made on first use.
        """
        if self._limits is None:
            problem = self._training()
            errors, t2, q = problem.held_out_distances(self._folds(), self.n_components_)
            floor = 1e-10 * self._x_sums_of_squares.sum() / len(self._scores)
            self._limits = HeldOutLimits(
                np.sort(np.abs(errors) / np.sqrt(1 + t2 / len(self._scores))),
                flag_limit(q) + floor,
                flag_limit(t2),
            )
        return self._limits

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
