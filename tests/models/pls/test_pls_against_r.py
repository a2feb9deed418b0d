import pandas as pd
import pytest

import spectra as sp
from tests.helpers import close
from tests.public_tables import r_results, read_table

N_BANDS = 401
TRAIN = slice(None, 50)
TEST = slice(50, None)


@pytest.fixture
def gasoline(shared):
    table = pd.read_csv(shared / "statistics/gasoline.csv")
    return table.iloc[:, -N_BANDS:].to_numpy(), table["octane"].to_numpy()


def test_leave_one_out_errors_equal_r(shared, gasoline):
    X, y = gasoline
    errors = sp.pls_cross_validate(X[TRAIN], y[TRAIN], 10, cv="loo")
    close(errors.rmse, r_results(shared, "pls1")["loo_rmse"])


def test_errors_on_a_test_set_equal_r(shared, gasoline):
    X, y = gasoline
    errors = []
    for n_components in range(1, 11):
        fit = sp.PLS(n_components).fit(X[TRAIN], y[TRAIN])
        errors.append(sp.validate(fit, X[TEST], y[TEST]).metrics["rmse"])
    close(errors, r_results(shared, "pls1")["test_rmse"])


def test_the_explained_variance_of_the_spectra_equals_r(shared, gasoline):
    X, y = gasoline
    fit = sp.PLS(10).fit(X[TRAIN], y[TRAIN])
    close(fit.explained_variance_["X"], r_results(shared, "pls1")["x_variance"])


def test_a_scaled_fit_of_several_responses_equals_r(shared):
    X = read_table(shared, "oliveoil_chemical")
    Y = read_table(shared, "oliveoil_sensory")
    expected = r_results(shared, "pls2")
    fit = sp.PLS(4, scale=True).fit(X, Y)
    close(fit.explained_variance_["X"], expected["x_variance"])
    close(fit.explained_variance_["Y_cumulative"], expected["y_variance_cumulative"])
    first_row = fit.predict(X)[0]
    close((first_row - Y.mean()) / Y.std(), expected["first_row_fitted_standardised"])
