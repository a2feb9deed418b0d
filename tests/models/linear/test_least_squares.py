import numpy as np
import pandas as pd
import pytest

import spectra as sp
from tests.helpers import close, thrice


def test_ols_equals_r_with_a_factor_and_an_aliased_column(r):
    X, want = r["x"][["a", "b", "ab", "d", "use"]], r["ols"]
    with pytest.warns(sp.SpectraWarning, match="'ab'"):
        fit = sp.OLS().fit(X, r["x"].y)
    table, figures = fit.summary().tables.values()
    close(table["coef"], list(want["coef"].values()))
    close(table["se"], want["se"])
    close(table["p"], want["p"])
    close(
        figures[["adj_r2", "f", "aic", "aic_likelihood", "bic_likelihood"]],
        [want[k] for k in ("adj_r2", "f", "aic", "AIC", "BIC")],
    )
    close(fit.predict_interval(X[:3]), want["intervals"])


def test_vif_equals_r(r):
    X = r["x"][list("abcd")]
    close(sp.OLS().fit(X, r["x"].y).vif_, r["ols"]["vif"])
    close(sp.collinearity(X).vif, r["ols"]["vif"])
    close(sp.collinearity(X).condition_indices.iloc[-1], np.sqrt(np.linalg.cond(X.corr())))


def test_collinearity_names_the_columns_of_an_exact_dependency(r):
    found = sp.collinearity(r["x"][["a", "b", "h", "ab"]])
    assert found.involved == ["a", "b", "ab"]
    assert np.isfinite(found.vif).tolist() == [False, False, True, False]


def test_partial_regression_equals_r_and_its_plot_has_the_coefficient_as_slope(r):
    x = r["x"].rename(index="s{}".format)
    found = sp.partial_regression(x.y, x[["a", "d"]][::-1], condition=x[["b", "use"]])
    close([found.f, found.p_value, found.partial_r2], list(r["partial"].values()))
    with_, without = (sp.OLS().fit(x[columns], x.y).r2_ for columns in (["a", "d", "b", "use"], ["b", "use"]))
    close(found.semi_partial_r2, with_ - without)
    points = np.asarray(found.plot("d").collections[0].get_offsets())
    close(np.polyfit(*points.T, 1)[0], found.coefficients.loc["d", "coef"])


def test_a_printed_equation_reproduces_predict_on_collinear_bands(soils):
    few = soils.keep_bands(np.arange(700, 705))
    fit = sp.OLS().fit(few, "som")
    printed = eval(
        fit.equation_.split("=")[1], {f"X{band:g}": few.values[:, at] for at, band in enumerate(few.bands)}
    )
    close(printed, fit.predict(few), 1e-6)


def test_replicates_do_not_count_as_samples(coarse):
    few = coarse.keep_bands(np.array([5, 40, 80]))
    once, repeated = sp.OLS().fit(few, "som"), sp.OLS().fit(thrice(few), "som")
    for name in ("n_samples_", "f_", "aic_", "adj_r2_"):
        close(getattr(repeated, name), getattr(once, name))


def test_rows_without_a_lab_value_are_left_out_and_counted(r):
    y = r["x"].y.where(r["x"].index > 2)
    fit = sp.OLS().fit(r["x"][["a"]], y)
    assert (fit.n_samples_, fit.n_missing_) == (33, 3)
    close(fit.coef_[0], np.polyfit(r["x"].a[3:], y[3:], 1)[0])


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        (pd.DataFrame({"a": [1, 2, 4]}, list("pqr")), pd.Series([1, 2, 3], list("pqz")), "lacks 'r'.*'z'"),
        (pd.DataFrame({"a": [1, None, 4, 5]}, list("pqrs")), [1, 2, 3, 5], "'q'.*missing.*'a'"),
        (np.eye(4), [1, 2, 3, 5], "no residual degrees of freedom"),
        (pd.DataFrame({"a": [1, 2, 4, 5]}, list("ppqr")), [1, 2, 3, 5], "'p' differ"),
        (pd.DataFrame({"a": [1, 2, 4, 5]}, list("pqrs")), [1, -9999, 3, 5], "'q' has -9999"),
    ],
)
def test_bad_tables_are_refused_by_name(X, y, cause):
    with pytest.raises(ValueError, match=cause):
        sp.OLS().fit(X, y)
