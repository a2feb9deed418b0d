import numpy as np
import pytest
from scipy import stats
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import cross_val_predict

import spectra as sp
from tests.helpers import close

NINE = list("abcdefghi")


@pytest.mark.parametrize("kind", ["raw", "scaled"])
def test_errors_of_one_response_equal_r(r, kind):
    errors = sp.pls_cross_validate(r["x"][NINE], r["x"].y, 5, cv="loo", scale=kind == "scaled")
    close(errors.rmse, r["pls1"][kind]["rmse"])


def test_errors_of_many_responses_equal_r(r):
    close(sp.pls_cross_validate(r["x"][NINE], r["Y"], 4, cv="loo").rmse, r["pls2"]["rmse"])


@pytest.mark.parametrize(("n_samples", "n_bands"), [(40, 300), (300, 20)])
def test_all_folds_at_once_equal_one_fit_per_fold(soils, n_samples, n_bands):
    rng = np.random.default_rng(0)
    rows = rng.integers(125, size=n_samples)
    band_step = 2000 // n_bands
    X = soils.values[rows, ::band_step] + rng.normal(0, 1e-3, (n_samples, 1))
    X += rng.normal(0, 1e-4, X.shape)
    y = X[:, 3] / X[:, 11] + rng.normal(0, 0.01, n_samples)
    groups = rng.integers(12, size=n_samples)
    ours = sp.pls_cross_validate(X, y, 12, groups=groups, cv=5)
    theirs = cross_val_predict(PLSRegression(12, scale=False), X, y, cv=sp.folds(X, groups=groups, cv=5))
    close(ours.predictions[:, -1], theirs.ravel(), 1e-7)


def test_one_standard_error_takes_fewer_components_than_the_minimum(coarse):
    at_minimum = sp.PLS(rule="minimum").fit(coarse, "som")
    within_one_se = sp.PLS(rule="one_se").fit(coarse, "som")
    assert at_minimum.n_components_ == at_minimum.errors_.rmse.idxmin()
    assert within_one_se.n_components_ < at_minimum.n_components_


def test_one_se_takes_the_fewest_components_within_a_standard_error_of_the_least_error(coarse):
    X = coarse.values
    y = coarse.samples["som"].to_numpy()
    squared_errors = {}
    for count in range(1, 21):
        predicted = cross_val_predict(PLSRegression(count, scale=False), X, y, cv=sp.folds(X, cv=5))
        squared_errors[count] = (predicted.ravel() - y) ** 2
    at_minimum = min(squared_errors.values(), key=np.mean)
    limit = at_minimum.mean() + stats.sem(at_minimum)
    expected = min(count for count, squares in squared_errors.items() if squares.mean() <= limit)

    assert sp.pls_cross_validate(X, y, 20, cv=5).best("one_se") == expected
    assert sp.PLS(cv=5, max_components=20, rule="one_se").fit(X, y).n_components_ == expected


def test_counts_past_the_rank_repeat_the_last_error(r):
    rmse = sp.pls_cross_validate(r["x"][["a", "d"]], r["x"].y, 4).rmse
    close(rmse.loc[[3, 4]], rmse.loc[[2, 2]])
