import numpy as np
import pandas as pd
import pytest

import spectra as sp
from tests.helpers import close, thrice


def test_aicc_equals_a_case_worked_by_hand():
    # The residuals from y = x are orthogonal to x and to the intercept, so SSE = 8 = n and n log(SSE/n) = 0.
    x = np.arange(1.0, 9.0)
    residuals = np.array([1, -1, -1, 1, 1, -1, -1, 1])
    fit = sp.OLS().fit(x[:, None], x + residuals)
    # AIC is 2 × 2 coefficients. With the error variance k = 3, and 2k(k + 1)/(n − k − 1) = 24/4.
    close(fit.aicc_, 4 + 6)


@pytest.mark.parametrize("n_slopes", [1, 2, 4])
def test_aicc_equals_the_form_of_hurvich_and_tsai(r, n_slopes):
    X = r["x"][["a", "b", "c", "d"][:n_slopes]]
    y = r["x"]["y"]
    n = len(y)
    design = np.column_stack([np.ones(n), X])
    n_coefficients = design.shape[1]
    sse = np.linalg.lstsq(design, y, rcond=None)[1].item()
    aicc = n * np.log(sse / n) + n * (n + n_coefficients) / (n - n_coefficients - 2)
    # R's extractAIC leaves out n, and the 2 that the error variance costs.
    close(sp.OLS().fit(X, y).aicc_, aicc - n - 2)


@pytest.mark.parametrize(("n_samples", "is_finite"), [(3, False), (4, False), (5, True)])
def test_aicc_of_one_slope_needs_five_samples(r, n_samples, is_finite):
    table = r["x"][:n_samples]
    assert np.isfinite(sp.OLS().fit(table[["a"]], table["y"]).aicc_) == is_finite


def test_a_printed_equation_reproduces_predict_on_collinear_bands(soils):
    few = soils.keep_bands(np.arange(700, 705))
    fit = sp.OLS().fit(few, "som")
    symbols = {f"X{band:g}": column for band, column in zip(few.bands, few.values.T, strict=True)}
    right_side = fit.equation_.split("=")[1]
    close(eval(right_side, symbols), fit.predict(few), 1e-6)


@pytest.mark.parametrize("name", ["n_samples_", "f_", "aic_", "adj_r2_"])
def test_replicates_do_not_count_as_samples(coarse, name):
    few = coarse.keep_bands(np.array([5, 40, 80]))
    once = sp.OLS().fit(few, "som")
    repeated = sp.OLS().fit(thrice(few), "som")
    close(getattr(repeated, name), getattr(once, name))


def test_rows_without_a_lab_value_are_left_out_and_counted(r):
    table = r["x"]
    y = table["y"].where(table.index > 2)
    fit = sp.OLS().fit(table[["a"]], y)
    slope, _ = np.polyfit(table["a"][3:], y[3:], 1)
    assert fit.n_samples_ == 33
    assert fit.n_missing_ == 3
    close(fit.coef_[0], slope)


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
