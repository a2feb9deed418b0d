"""Partial least-squares regression.

Reference: Wold, Sjöström and Eriksson (2001), Chemometrics and Intelligent Laboratory Systems 58, 109–130.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from spectra._utils.arguments import check_choice, check_count
from spectra._utils.arrays import Array, sum_squares
from spectra.base.assessment import Assessment, Flag, flag_limit
from spectra.base.intervals import Intervals
from spectra.base.regressor import Regressor
from spectra.models.pls.cross_validation import RULES, PLSErrors
from spectra.models.pls.data import prepare_data
from spectra.models.pls.factors import fit_factors
from spectra.models.pls.plots import PLSPlots
from spectra.records.fields import INTEGER, NUMBER, Field, Fields, Nullable, Numbers, Record
from spectra.records.values import LABELS, SAMPLE_IDS, Plain

# The limit of Q is raised by this share of a sample's mean sum of squares. Otherwise, where the factors
# leave no residual, rounding error would be flagged.
_Q_ROUNDING_SHARE = 1e-10


@dataclass
class HeldOutLimits:
    """The intervals of a sample at the centre of the factors, and the limits of Q and T²."""

    intervals: Intervals
    q_limit: float
    t2_limit: float

    _fields: ClassVar[Fields] = (
        Field("intervals", Record(Intervals)),
        Field("q_limit", NUMBER),
        Field("t2_limit", NUMBER),
    )


class PLS(PLSPlots):
    """Partial least-squares regression for one or many responses. Scans with one id are averaged.

    The model is X = T Pᵀ + E and Y = T Qᵀ + F, for centred (and perhaps scaled) X and Y. Its factors, also
    called components, are numbered from 1.

    Parameters
    ----------
    n_components : int, optional
        By default the count is chosen by cross-validation. More than the data's rank are capped at it.
    scale : bool
        Scale predictors and responses to unit variance, as columns in different units need.
    cv : int, "loo" or a scikit-learn splitter
        The folds that choose the count, and that give held-out errors, intervals and jack-knife errors.
    max_components : int
        The highest count that cross-validation tries.
    rule : {"minimum", "one_se"}
        Choose the count with the least held-out error, or the fewest within one standard error of it.
    target_unit : str, optional
        The unit of the lab values, such as "g/kg", for labels and the model file.

    Attributes
    ----------
    n_components_ : int
        The count of factors in the model.
    targets_ : list
        The names of the responses.
    coef_ : array
        In the columns' own units, so that `X @ coef_ + intercept_` is the prediction. With many responses
        it has a column for each.
    intercept_ : float or array
        One for each response.
    x_scores_, y_scores_ : DataFrame
        T and U, with a row for each sample and a column for each factor.
    x_loadings_, y_loadings_, x_weights_ : DataFrame
        P, Q and W, with a column for each factor.
    x_residuals_, y_residuals_ : DataFrame
        E and F, in the units of the fit (standard ones if `scale`).
    explained_variance_ : DataFrame
        For each factor: its share of X, of Y and of each response, and the correlation of t with u.
    vip_ : Series
        The variable importance in the projection of each column.
    q2_ : float or Series
        The held-out R² of each response.
    errors_ : PLSErrors
        The held-out errors for each count of components.

    See Also
    --------
    pls_cross_validate : The held-out errors alone.
    LocalPLS : A model for each new spectrum, on its nearest neighbours.

    Examples
    --------
    >>> import spectra as sp
    >>> model = sp.PLS(5).fit(sp.example(), "som")
    >>> model.x_scores_.shape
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
        self.n_components = n_components
        self.scale = scale
        self.cv = cv
        self.max_components = max_components
        self.rule = rule
        self.target_unit = target_unit

    def _fit(self, X: Any, y: Any, groups: Any) -> None:
        check_count("max_components", self.max_components)
        check_choice("rule", self.rule, RULES)
        matrix, rows = self._prepare(X, y, groups)
        rows = rows.averaging_by_id()
        self.notes_ = rows.notes()
        self._training_rows = rows
        self._pls_data, self._x_means, self._x_scales = prepare_data(matrix, rows, self.scale)
        self.targets_ = rows.names
        self._sample_ids = rows.ids[rows.first_scans]
        # These two need cross-validation, and are made on first use.
        self._errors = None
        self._limits: HeldOutLimits | None = None

        self._fit_factors(self._wanted_components())
        if self.n_components is not None and self.n_components_ < self.n_components:
            self.notes_ += (
                f"The data support only {self.n_components_} of the {self.n_components} components asked "
                "for.",
            )
        has_replicates = rows.n_samples < len(matrix)
        self._scan_scatter = (
            rows.scan_scatter(matrix @ self.coef_[:, 0]) if has_replicates else np.zeros(len(matrix))
        )
        if rows.y.ndim == 1:
            self.coef_ = self.coef_[:, 0]
            self.intercept_ = float(self.intercept_[0])

    def _wanted_components(self) -> int:
        if self.n_components is None:
            return self.errors_.best(self.rule)
        check_count("n_components", self.n_components)
        return self.n_components

    def _fit_factors(self, n_components: int) -> None:
        data = self._pls_data
        factors = fit_factors(data, min(n_components, data.n_samples, data.n_columns))
        self.n_components_ = factors.scores.shape[1]
        self.coef_ = factors.coefficients / self._x_scales[:, None]
        self.intercept_ = factors.y_means - self._x_means @ self.coef_
        self._scores = factors.scores
        self._weights = factors.weights
        self._rotations = factors.rotations
        self._x_loadings = factors.x_loadings
        self._y_loadings = factors.y_loadings
        self._y_means = factors.y_means
        self._y_scales = factors.y_scales
        self._y_deviations = factors.y_deviations
        self._x_sums_of_squares = sum_squares(data.deviations, 0)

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
        prediction = self._in_lab_units(scores @ self._y_loadings[0])
        half_width = limits.intervals.half_widths(coverage, prediction) * self._expected_error_size(t2)
        flags = Flag.UNLIKE.where(q > limits.q_limit) | Flag.FAR_OUT.where(t2 > limits.t2_limit)
        return self._target_limits.assess(prediction, half_width, flags)

    def _expected_error_size(self, t2: Array) -> Array:
        """√(1 + leverage): errors grow with the distance from the centre, as in least squares."""
        leverage = t2 / len(self._scores)
        return np.sqrt(1 + leverage)

    def _held_out_limits(self) -> HeldOutLimits:
        if self._limits is None:
            data = self._require_training_data()
            folds = self._folds()
            errors, t2, q = data.held_out_distances(folds, self.n_components_)
            # Intervals are for single scans, which scatter around their sample's mean.
            scans, places = self._training_rows.scans_of(folds.rows)
            y = data.Y[folds.rows[places], 0]
            held_out = (y + errors[places] + self._scan_scatter[scans]).clip(
                *self._target_limits.prediction_bounds
            )
            relative_errors = np.abs(y - held_out) / self._expected_error_size(t2[places])
            self._limits = HeldOutLimits(
                intervals=Intervals.learn(y, held_out, relative_errors),
                q_limit=flag_limit(q) + _Q_ROUNDING_SHARE * self._mean_sum_of_squares(),
                t2_limit=flag_limit(t2),
            )
        return self._limits

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
