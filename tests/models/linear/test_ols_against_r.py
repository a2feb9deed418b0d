import pytest

import spectra as sp
from tests.helpers import close
from tests.public_tables import r_results, read_table

# Our name for each statistic, and the reference's.
R_NAMES = {
    "r2": "r2",
    "adj_r2": "adj_r2",
    "rmse": "sigma",
    "f": "f",
    "aic": "extractAIC",
    "bic": "extractBIC",
    "aic_likelihood": "AIC",
    "bic_likelihood": "BIC",
}


@pytest.fixture
def X(shared):
    return read_table(shared, "varechem")[["N", "pH", "Al"]]


@pytest.fixture
def fit(shared, X):
    return sp.OLS().fit(X, read_table(shared, "varechem")["Humdepth"])


@pytest.fixture
def expected(shared):
    return r_results(shared, "ols")


def test_coefficients_and_standard_errors_equal_r(fit, expected):
    close([fit.intercept_, *fit.coef_], list(expected["coef"].values()))
    close(fit.se_, expected["se"])


def test_variance_inflation_factors_equal_r(fit, expected):
    close(fit.vif_, list(expected["vif"].values()))


@pytest.mark.parametrize(("name", "r_name"), R_NAMES.items())
def test_each_fit_statistic_equals_r(fit, expected, name, r_name):
    close(fit.summary().tables["Fit"][name], expected[r_name])


@pytest.mark.parametrize("kind", ["prediction", "confidence"])
def test_intervals_equal_r(fit, X, expected, kind):
    intervals = fit.predict_interval(X[:1], kind=kind)
    close(intervals.iloc[0], expected[f"first_row_{kind}_interval_95"])


@pytest.fixture
def awkward_X(r):
    """`use` is a factor, and `ab` is a combination of `a` and `b`."""
    return r["x"][["a", "b", "ab", "d", "use"]]


@pytest.fixture
def awkward_fit(r, awkward_X):
    with pytest.warns(sp.SpectraWarning, match="'ab'"):
        return sp.OLS().fit(awkward_X, r["x"]["y"])


def test_coefficients_equal_r_with_a_factor_and_an_aliased_column(r, awkward_fit):
    table = awkward_fit.summary().tables["Coefficients"]
    close(table["coef"], list(r["ols"]["coef"].values()))
    close(table["se"], r["ols"]["se"])
    close(table["p"], r["ols"]["p"])


@pytest.mark.parametrize(
    ("name", "r_name"),
    [("adj_r2", "adj_r2"), ("f", "f"), ("aic", "aic"), ("aic_likelihood", "AIC"), ("bic_likelihood", "BIC")],
)
def test_fit_statistics_equal_r_with_a_factor_and_an_aliased_column(r, awkward_fit, name, r_name):
    close(awkward_fit.summary().tables["Fit"][name], r["ols"][r_name])


def test_intervals_equal_r_with_a_factor_and_an_aliased_column(r, awkward_X, awkward_fit):
    close(awkward_fit.predict_interval(awkward_X[:3]), r["ols"]["intervals"])


def test_variance_inflation_factors_equal_r_on_simulated_columns(r):
    fit = sp.OLS().fit(r["x"][["a", "b", "c", "d"]], r["x"]["y"])
    close(fit.vif_, r["ols"]["vif"])
