"""Ordinary least squares with its inference."""

import hashlib
from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from sklearn.utils.validation import check_is_fitted

from spectra._utils.arguments import check_choice, check_share
from spectra._utils.arrays import Array, centred, sum_squares
from spectra._utils.messages import format_count, format_list, warn
from spectra._utils.results import Summary, with_unit
from spectra.base.assessment import Assessment, Flag, flag_limit
from spectra.base.regressor import Regressor
from spectra.models.linear.equations import write_equation
from spectra.numerics import metrics
from spectra.numerics.least_squares import LeastSquares
from spectra.records.fields import INTEGER, NUMBER, TEXT, Field, Numbers
from spectra.records.values import LABELS, SERIES
from spectra.samples.alignment import ids_of
from spectra.samples.training_rows import TrainingRows


class OLS(Regressor):
    """Multiple linear regression. Replicate scans are averaged, so that n counts samples.

    Attributes
    ----------
    coef_, intercept_ : `X @ coef_ + intercept_` is the prediction; a column that is not used has 0.
    equation_ : str, with enough digits to reproduce `predict`.
    se_, t_, p_values_, vif_ : Series, by column. The first three include the intercept.
    r2_, adj_r2_, rmse_, f_, f_p_value_, aic_, aicc_, bic_ : statistics of the fit, not of new samples.
    aliased_ : the columns that are combinations of earlier ones, and so are left out.
    n_samples_, n_missing_ : the samples used, and the rows without a lab value.

    Examples
    --------
    >>> OLS().fit(pd.DataFrame({"clay": [1, 2, 3, 4]}), pd.Series([1, 3, 2, 4], name="som")).equation_
    'som = 0.5 + 0.8*clay'
    """

    _kind = "ols"
    _fit_fields = (
        *Regressor._fit_fields,
        Field("coef", Numbers("columns"), "coef_"),
        Field("intercept", NUMBER, "intercept_"),
        Field("equation", TEXT, "equation_"),
        Field("aliased", LABELS, "aliased_"),
        Field("used_columns", Numbers("used", kind="i"), "_used_columns"),
        Field("means", Numbers("used"), "_means"),
        Field("inverse_factor", Numbers("used", "used"), "_inverse_factor"),
        Field("leverage_limit", NUMBER, "_leverage_limit"),
        Field("target_digest", TEXT, "_target_digest"),
        Field("df_residual", INTEGER, "df_residual_"),
        Field("r2", NUMBER, "r2_"),
        Field("adj_r2", NUMBER, "adj_r2_"),
        Field("rmse", NUMBER, "rmse_"),
        Field("f", NUMBER, "f_"),
        Field("f_p_value", NUMBER, "f_p_value_"),
        Field("aic", NUMBER, "aic_"),
        Field("aicc", NUMBER, "aicc_"),
        Field("bic", NUMBER, "bic_"),
        Field("se", SERIES, "se_"),
        Field("t", SERIES, "t_"),
        Field("p_values", SERIES, "p_values_"),
        Field("vif", SERIES, "vif_"),
    )

    def __init__(self, *, target_unit: str | None = None) -> None:
        self.target_unit = target_unit

    def _fit(self, X: Any, y: Any, groups: Any) -> None:
        scans, data = self._prepare(X, y, groups)
        matrix, target = data.average(scans), data.average(data.y)
        columns = self._choose(centred(matrix), centred(target))
        self._solve(matrix, target, columns, data)

    def _choose(self, deviations: Array, y: Array) -> Array:
        """The columns to fit; selectors narrow them."""
        return np.arange(deviations.shape[1])

    def _solve(self, matrix: Array, y: Array, columns: Array, data: TrainingRows) -> None:
        deviations, n = centred(matrix[:, columns]), len(y)
        fit = LeastSquares.fit(deviations, centred(y))
        used, p = columns[fit.kept], len(fit.kept)
        if n - p - 1 < 1:
            raise ValueError(
                f"{format_count(len(columns), 'column')} leave no residual degrees of freedom with {n} samples: "
                f"the fit would be perfect and mean nothing. Use at most {n - 2}, chosen with "
                "ExtremumSelector or Stepwise, or use PLS."
            )
        labels = self._design.columns
        self.aliased_ = [labels[column] for column in np.delete(columns, fit.kept)]
        if self.aliased_:
            self.notes_ += (
                warn(
                    f"Left out as constant or as combinations of other columns: {format_list(self.aliased_)}."
                ),
            )
        self._used_columns, self._means, self._inverse_factor = (
            used,
            matrix[:, used].mean(axis=0),
            fit.inverse_factor,
        )
        self.coef_ = np.zeros(matrix.shape[1])
        self.coef_[used] = fit.coef
        self.intercept_ = float(y.mean() - self._means @ fit.coef)
        self._score(fit.sse, float(sum_squares(centred(y))), n, p)

        names = pd.Index(["(Intercept)", *(labels[column] for column in used)])
        variances = np.append(
            1 / n + sum_squares(self._means @ fit.inverse_factor), sum_squares(fit.inverse_factor)
        )
        self.se_ = pd.Series(self.rmse_ * np.sqrt(variances), names)
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.append(self.intercept_, fit.coef) / self.se_.to_numpy()
        self.t_, self.p_values_ = (
            pd.Series(t, names),
            pd.Series(2 * special.stdtr(self.df_residual_, -np.abs(t)), names),
        )
        self.vif_ = pd.Series(variances[1:] * sum_squares(deviations[:, fit.kept], 0), names[1:])
        leverage = sum_squares(fit.basis)
        self._leverage_limit = flag_limit(leverage / np.maximum(1 - 1 / n - leverage, 1e-3))
        self._target_digest = hashlib.sha256(np.sort(y).astype(np.float32).tobytes()).hexdigest()
        symbols = self._design.symbols
        self.equation_ = write_equation(
            with_unit(data.name, self.target_unit),
            self.intercept_,
            fit.coef,
            [symbols[column] for column in used],
            matrix[:, used],
        )

    def _score(self, sse: float, sst: float, n: int, p: int) -> None:
        self.df_residual_ = n - p - 1
        self.r2_ = 1 - sse / sst
        self.adj_r2_ = metrics.adjusted_r2(self.r2_, n, p)
        self.rmse_ = float(np.sqrt(sse / self.df_residual_))
        self.f_ = float(metrics.f_statistic(sst - sse, p, sse, self.df_residual_)) if p else np.nan
        self.f_p_value_ = float(special.fdtrc(p, self.df_residual_, self.f_))
        self.aic_, self.aicc_, self.bic_ = (
            float(metrics.information_criterion(name, sse, n, p)) for name in ("aic", "aicc", "bic")
        )

    def _predict_rows(self, matrix: Array) -> Array:
        return matrix @ self.coef_ + self.intercept_

    def predict_interval(self, X: Any, *, coverage: float = 0.95, kind: str = "prediction") -> pd.DataFrame:
        """`prediction`, `lower` and `upper`: for a new sample, or for the mean if `kind="confidence"`."""
        check_choice("kind", kind, ("prediction", "confidence"))
        prediction, half, _ = self._intervals(self._matrix(X), coverage, new_sample=kind == "prediction")
        return pd.DataFrame(
            {"prediction": prediction, "lower": prediction - half, "upper": prediction + half}, ids_of(X)
        )

    def _intervals(
        self, matrix: Array, coverage: float, *, new_sample: bool = True
    ) -> tuple[Array, Array, Array]:
        """Predictions, the half-widths of their intervals, and leverages, for encoded rows."""
        leverage = sum_squares((matrix[:, self._used_columns] - self._means) @ self._inverse_factor)
        half = self._t_quantile(coverage) * self.rmse_ * np.sqrt(new_sample + 1 / self.n_samples_ + leverage)
        return matrix @ self.coef_ + self.intercept_, half, leverage

    def _assess_rows(self, matrix: Array, coverage: float) -> Assessment:
        prediction, half, leverage = self._intervals(matrix, coverage)
        return self._target_limits.assess(
            prediction, half, Flag.FAR_OUT.where(leverage > self._leverage_limit)
        )

    def _t_quantile(self, coverage: float) -> float:
        check_share("coverage", coverage)
        return float(special.stdtrit(self.df_residual_, (1 + coverage) / 2))

    def summary(self, coverage: float = 0.95) -> Summary:
        """The equation, with the tables "Coefficients" and "Fit" in `.tables`."""
        check_is_fitted(self)
        coef = pd.Series(np.append(self.intercept_, self.coef_[self._used_columns]), self.se_.index)
        half = self._t_quantile(coverage) * self.se_
        table = {"coef": coef, "se": self.se_, "t": self.t_, "p": self.p_values_}
        table |= {"lower": coef - half, "upper": coef + half, "vif": np.append(np.nan, self.vif_)}
        n, constant = self.n_samples_, self.n_samples_ * (1 + np.log(2 * np.pi))
        fit = {
            "n": n,
            "r2": self.r2_,
            "adj_r2": self.adj_r2_,
            "rmse": self.rmse_,
            "f": self.f_,
            "p": self.f_p_value_,
        }
        fit |= {"aic": self.aic_, "bic": self.bic_}
        fit |= {
            "aic_likelihood": self.aic_ + constant + 2,
            "bic_likelihood": self.bic_ + constant + np.log(n),
        }
        notes = (
            f"Intervals cover {coverage:.0%}. These figures describe the fit, not the error on new samples.",
        )
        return Summary(
            self.equation_, {"Coefficients": pd.DataFrame(table), "Fit": pd.Series(fit)}, notes + self.notes_
        )
