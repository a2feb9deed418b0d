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
from spectra.models.linear.inference import fit_statistics, two_sided_p_values
from spectra.numerics import metrics
from spectra.numerics.least_squares import LeastSquares
from spectra.records.fields import INTEGER, NUMBER, TEXT, Field, Numbers
from spectra.records.values import LABELS, SERIES
from spectra.samples.alignment import ids_of

# The floor on 1 − h. A sample that alone decides a coefficient has a hat value h of 1.
_MIN_HAT_COMPLEMENT = 1e-3


class OLS(Regressor):
    """Multiple linear regression, with the tests and intervals of R's `lm`.

    Replicate scans are averaged, so that n counts samples.

    Parameters
    ----------
    target_unit : str, optional
        A label for the equation and for figures, such as "g/kg".

    Attributes
    ----------
    coef_, intercept_ : array, float
        `X @ coef_ + intercept_` is the prediction. A column that is not used has 0.
    equation_ : str
        The model, with enough digits to reproduce `predict`.
    se_, t_, p_values_ : Series
        The standard error, t and two-sided p-value of the intercept and of each column used.
    vif_ : Series
        The variance inflation factor of each column used.
    r2_, adj_r2_ : float
        R² and adjusted R². They describe the fit, not new samples.
    rmse_ : float
        The residual standard error, √(SSE / `df_residual_`).
    f_, f_p_value_ : float
        The F test of all slopes together.
    aic_, aicc_, bic_ : float
        AIC and BIC as from R's `extractAIC`. AICc adds 2k(k + 1)/(n − k − 1) to AIC, where k counts the
        slopes, the intercept and the error variance.
    df_residual_ : int
        The samples less the slopes and the intercept.
    aliased_ : list
        The columns that are constant or combinations of earlier ones, and so are left out.
    n_samples_, n_missing_ : int
        The samples used, and the rows without a lab value.

    See Also
    --------
    Stepwise, BestSubset : Choose the columns first.
    PLS : For more bands than samples.

    Examples
    --------
    >>> import pandas as pd
    >>> import spectra as sp
    >>> lab = pd.DataFrame({"clay": [1, 2, 3, 4], "som": [1, 3, 2, 4]})
    >>> sp.OLS().fit(lab[["clay"]], lab["som"]).equation_
    'som = 0.5 + 0.8*clay'
    """

    _kind = "ols"
    _holds_out = False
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

    def predict_interval(self, X: Any, *, coverage: float = 0.95, kind: str = "prediction") -> pd.DataFrame:
        """Predict new samples, with intervals from Student's t.

        Parameters
        ----------
        X : Spectra, DataFrame or array
            The samples to predict.
        coverage : float
            The share of cases that an interval should cover.
        kind : "prediction" or "confidence"
            An interval for one new sample, or for the mean of all samples with these predictors.

        Returns
        -------
        DataFrame
            `prediction`, `lower` and `upper`, by sample id.

        Examples
        --------
        >>> import spectra as sp
        >>> lab = sp.example().samples
        >>> model = sp.OLS().fit(lab[["clay"]], lab["som"])
        >>> model.predict_interval(lab[["clay"]], coverage=0.9).columns.tolist()
        ['prediction', 'lower', 'upper']
        """
        check_choice("kind", kind, ("prediction", "confidence"))
        matrix = self._matrix(X)
        prediction = self._predict_rows(matrix)
        half_widths = self._half_widths(self._leverage(matrix), coverage, kind)
        table = {
            "prediction": prediction,
            "lower": prediction - half_widths,
            "upper": prediction + half_widths,
        }
        return pd.DataFrame(table, index=ids_of(X))

    def summary(self, coverage: float = 0.95) -> Summary:
        """Show the equation, the coefficients with their tests, and the statistics of the fit.

        Parameters
        ----------
        coverage : float
            The confidence level of the coefficients' intervals.

        Returns
        -------
        Summary
            With "Coefficients" and "Fit" in its `.tables`. In "Fit", `aic_likelihood` and `bic_likelihood`
            are the values of R's `AIC` and `BIC`.

        Examples
        --------
        >>> import spectra as sp
        >>> lab = sp.example().samples
        >>> summary = sp.OLS().fit(lab[["clay"]], lab["som"]).summary()
        >>> summary.tables["Coefficients"].columns.tolist()
        ['coef', 'se', 't', 'p', 'lower', 'upper', 'vif']
        """
        check_is_fitted(self)
        tables = {"Coefficients": self._coefficient_table(coverage), "Fit": self._fit_table()}
        note = (
            f"Intervals cover {coverage:.0%}. These figures describe the fit, not the error on new samples."
        )
        return Summary(self.equation_, tables, (note, *self.notes_))

    def _fit(self, X: Any, y: Any, groups: Any) -> None:
        scans, data = self._prepare(X, y, groups)
        matrix = data.average(scans)  # (samples, columns)
        target = data.average(data.y)
        target_deviations = centred(target)

        columns = self._choose_columns(centred(matrix), target_deviations)
        deviations = centred(matrix[:, columns])
        fit = LeastSquares.fit(deviations, target_deviations)
        self._used_columns = columns[fit.kept]
        self._require_residual_df(len(columns))
        self._note_aliased(np.delete(columns, fit.kept))

        used = matrix[:, self._used_columns]
        self._means = used.mean(axis=0)
        self._inverse_factor = fit.inverse_factor
        self.coef_ = np.zeros(matrix.shape[1])
        self.coef_[self._used_columns] = fit.coef
        self.intercept_ = float(target.mean() - self._means @ fit.coef)

        self._set_fit_statistics(fit.sse, total_ss=float(sum_squares(target_deviations)))
        self._set_coefficient_tests(column_ss=sum_squares(deviations[:, fit.kept], axis=0))
        self._leverage_limit = _leverage_limit(fit.basis)
        self._target_digest = _digest(target)
        all_symbols = self._design.symbols
        symbols = [all_symbols[column] for column in self._used_columns]
        name = with_unit(data.name, self.target_unit)
        self.equation_ = write_equation(name, self.intercept_, fit.coef, symbols, used)

    def _choose_columns(self, deviations: Array, y: Array) -> Array:
        """The positions of the columns to fit, from centred data. Subclasses narrow them."""
        return np.arange(deviations.shape[1])

    def _require_residual_df(self, n_columns: int) -> None:
        max_slopes = self.n_samples_ - 2
        if len(self._used_columns) > max_slopes:
            raise ValueError(
                f"{format_count(n_columns, 'column')} leave no residual degrees of freedom with "
                f"{self.n_samples_} samples: the fit would be perfect and mean nothing. Use at most "
                f"{max_slopes}, chosen with ExtremumSelector or Stepwise, or use PLS."
            )

    def _note_aliased(self, columns: Array) -> None:
        self.aliased_ = self._labels_of(columns)
        if self.aliased_:
            note = f"Left out as constant or as combinations of other columns: {format_list(self.aliased_)}."
            self.notes_ += (warn(note),)

    def _labels_of(self, columns: Array) -> list[Any]:
        labels = self._design.columns
        return [labels[column] for column in columns]

    def _set_fit_statistics(self, sse: float, total_ss: float) -> None:
        n_slopes = len(self._used_columns)
        self.df_residual_ = self.n_samples_ - n_slopes - 1
        statistics = fit_statistics(sse, total_ss, self.n_samples_, n_slopes)
        self.r2_ = float(statistics["r2"])
        self.adj_r2_ = float(statistics["adj_r2"])
        self.rmse_ = float(statistics["rmse"])
        self.aic_ = float(statistics["aic"])
        self.aicc_ = float(statistics["aicc"])
        self.bic_ = float(statistics["bic"])
        self.f_ = np.nan
        if n_slopes > 0:
            self.f_ = float(metrics.f_statistic(total_ss - sse, n_slopes, sse, self.df_residual_))
        self.f_p_value_ = float(special.fdtrc(n_slopes, self.df_residual_, self.f_))

    def _set_coefficient_tests(self, column_ss: Array) -> None:
        # Variances in units of the error variance: the diagonal of (XᵀX)⁻¹.
        intercept_variance = 1 / self.n_samples_ + sum_squares(self._means @ self._inverse_factor)
        slope_variances = sum_squares(self._inverse_factor)
        se = self.rmse_ * np.sqrt(np.append(intercept_variance, slope_variances))
        with np.errstate(divide="ignore", invalid="ignore"):
            t = self._intercept_and_slopes() / se

        names = pd.Index(["(Intercept)", *self._labels_of(self._used_columns)])
        self.se_ = pd.Series(se, index=names)
        self.t_ = pd.Series(t, index=names)
        self.p_values_ = pd.Series(two_sided_p_values(t, self.df_residual_), index=names)
        self.vif_ = pd.Series(slope_variances * column_ss, index=names[1:])

    def _intercept_and_slopes(self) -> Array:
        return np.append(self.intercept_, self.coef_[self._used_columns])

    def _predict_rows(self, matrix: Array) -> Array:
        return matrix @ self.coef_ + self.intercept_

    def _assess_rows(self, matrix: Array, coverage: float) -> Assessment:
        leverage = self._leverage(matrix)
        half_widths = self._half_widths(leverage, coverage, "prediction")
        flags = Flag.FAR_OUT.where(leverage > self._leverage_limit)
        return self._target_limits.assess(self._predict_rows(matrix), half_widths, flags)

    def _leverage(self, matrix: Array) -> Array:
        """xᵀ(XᵀX)⁻¹x for each row, with centred columns: the hat value less the intercept's 1/n."""
        deviations = matrix[:, self._used_columns] - self._means
        return sum_squares(deviations @ self._inverse_factor)

    def _half_widths(self, leverage: Array, coverage: float, kind: str) -> Array:
        # In units of the error variance. A new sample adds its own error to that of the fitted mean.
        variance = 1 / self.n_samples_ + leverage
        if kind == "prediction":
            variance += 1
        return self._t_quantile(coverage) * self.rmse_ * np.sqrt(variance)

    def _t_quantile(self, coverage: float) -> float:
        check_share("coverage", coverage)
        return float(special.stdtrit(self.df_residual_, (1 + coverage) / 2))

    def _coefficient_table(self, coverage: float) -> pd.DataFrame:
        coef = pd.Series(self._intercept_and_slopes(), index=self.se_.index)
        half_widths = self._t_quantile(coverage) * self.se_
        return pd.DataFrame(
            {
                "coef": coef,
                "se": self.se_,
                "t": self.t_,
                "p": self.p_values_,
                "lower": coef - half_widths,
                "upper": coef + half_widths,
                "vif": np.append(np.nan, self.vif_),
            }
        )

    def _fit_table(self) -> pd.Series:
        # R's AIC and BIC keep the constant of −2 log L, and charge for the error variance as a parameter.
        likelihood_constant = self.n_samples_ * (1 + np.log(2 * np.pi))
        return pd.Series(
            {
                "n": self.n_samples_,
                "r2": self.r2_,
                "adj_r2": self.adj_r2_,
                "rmse": self.rmse_,
                "f": self.f_,
                "p": self.f_p_value_,
                "aic": self.aic_,
                "bic": self.bic_,
                "aic_likelihood": self.aic_ + likelihood_constant + 2,
                "bic_likelihood": self.bic_ + likelihood_constant + np.log(self.n_samples_),
            }
        )


def _leverage_limit(basis: Array) -> float:
    """The leverage beyond which a new sample is flagged, from an orthonormal basis of the centred columns."""
    leverage = sum_squares(basis)
    hat_complement = np.maximum(1 - 1 / len(basis) - leverage, _MIN_HAT_COMPLEMENT)
    # Dividing by 1 − h gives about the leverage that a training sample would have as a new one.
    return flag_limit(leverage / hat_complement)


def _digest(target: Array) -> str:
    """A fingerprint of the lab values in any order, by which `compare_models` knows comparable fits."""
    values = np.sort(target).astype(np.float32)
    return hashlib.sha256(values.tobytes()).hexdigest()
