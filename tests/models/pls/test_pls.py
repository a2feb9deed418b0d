import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression

import spectra as sp
from tests.helpers import close, close_up_to_signs, noise

NINE = list("abcdefghi")


@pytest.mark.parametrize("kind", ["raw", "scaled"])
def test_one_response_equals_r(r, kind):
    X = r["x"][NINE]
    expected = r["pls1"][kind]
    fit = sp.PLS(3, scale=kind == "scaled", cv="loo").fit(X, r["x"].y)
    close(fit.predict(X), expected["fitted"])
    close(fit.explained_variance_["X"], expected["x_variance"][:3])


def test_many_responses_equal_r(r):
    fit = sp.PLS(4).fit(r["x"][NINE], r["Y"])
    expected = r["pls2"]
    close(fit.coef_, expected["coef"])
    close_up_to_signs(fit.x_scores_, expected["T"])
    close_up_to_signs(fit.x_loadings_, expected["P"])
    close_up_to_signs(fit.x_weights_, expected["W"])
    close_up_to_signs(fit.y_loadings_, expected["Q"])


def test_each_factor_has_its_largest_response_loading_positive(r):
    loadings = sp.PLS(4).fit(r["x"][NINE], r["Y"]).y_loadings_
    close(loadings.max(), loadings.abs().max())


def test_fifteen_samples_with_25_predictors_and_8_responses_equal_scikit_learn():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(15, 25)) * rng.uniform(0.1, 100, 25)
    Y = X[:, :8] + X[:, 8:16] + rng.normal(size=(15, 8))
    ours = sp.PLS(4, scale=True).fit(X, Y)
    theirs = PLSRegression(4, tol=1e-26, max_iter=100_000).fit(X, Y)
    close(ours.predict(X), theirs.predict(X), 1e-6)
    close_up_to_signs(ours.y_scores_, theirs.y_scores_, 1e-6)

    standardised = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    explained = ours.x_scores_.to_numpy() @ ours.x_loadings_.T.to_numpy()
    close(explained + ours.x_residuals_, standardised)
    unexplained_share = (ours.y_residuals_**2).sum().sum() / (14 * 8)
    close(ours.explained_variance_["Y_cumulative"].iloc[-1], 1 - unexplained_share)
    close(ours.distances()["q"], (ours.x_residuals_**2).sum(axis=1))
    close(ours.distances()["t2"].sum(), 4 * 14)


@pytest.mark.parametrize("scale", [False, True])
def test_all_components_give_ols_in_the_columns_own_units(r, scale):
    X = r["x"][list("abcd")] * [1, 1000, 1, 1000]
    fit = sp.PLS(4, scale).fit(X, r["x"].y)
    close(fit.coef_, sp.OLS().fit(X, r["x"].y).coef_, 1e-7)
    close(X @ fit.coef_ + fit.intercept_, fit.predict(X))


@pytest.mark.parametrize("scale", [False, True])
def test_constant_and_duplicate_columns_and_few_samples_work(r, scale):
    X = r["x"][["a", "d"]].assign(again=r["x"].a, constant=3.0)
    fit = sp.PLS(4, scale).fit(X, r["x"].y)
    assert fit.n_components_ == 2
    close(fit.predict(X), sp.OLS().fit(X[["a", "d"]], r["x"].y).predict(X))
    assert np.isfinite(sp.PLS(scale=scale).fit(noise(14, 1037), "y").errors_.rmse).all()
