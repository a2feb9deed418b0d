import numpy as np
import pandas as pd
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import cross_val_predict

import spectra as sp
from tests.helpers import close, close_up_to_signs, noise

NINE = list("abcdefghi")


@pytest.mark.parametrize("kind", ["raw", "scaled"])
def test_one_response_equals_r(r, kind):
    X, y, want, scale = r["x"][NINE], r["x"].y, r["pls1"][kind], kind == "scaled"
    close(sp.pls_cross_validate(X, y, 5, cv="loo", scale=scale).rmse, want["rmse"])
    fit = sp.PLS(3, scale, cv="loo").fit(X, y)
    close(fit.predict(X), want["fitted"])
    close(fit.explained_variance_["X"], want["x_variance"][:3])
    if not scale:
        close(fit.coefficients()["se"], want["se"])


def test_many_responses_equal_r(r):
    fit, want = sp.PLS(4).fit(r["x"][NINE], r["Y"]), r["pls2"]
    close(fit.coef_, want["coef"])
    for name, table in zip(
        "TPWQ", (fit.x_scores_, fit.x_loadings_, fit.x_weights_, fit.y_loadings_), strict=True
    ):
        close_up_to_signs(table, want[name])
    close(sp.pls_cross_validate(r["x"][NINE], r["Y"], 4, cv="loo").rmse, want["rmse"])


def test_fifteen_samples_with_25_predictors_and_8_responses_equal_scikit_learn():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(15, 25)) * rng.uniform(0.1, 100, 25)
    Y = X[:, :8] + X[:, 8:16] + rng.normal(size=(15, 8))
    ours, theirs = sp.PLS(4, scale=True).fit(X, Y), PLSRegression(4, tol=1e-26, max_iter=100_000).fit(X, Y)
    close(ours.predict(X), theirs.predict(X), 1e-6)
    close_up_to_signs(ours.y_scores_, theirs.y_scores_, 1e-6)
    standard = (X - X.mean(0)) / X.std(0, ddof=1)
    close(ours.x_scores_.to_numpy() @ ours.x_loadings_.T.to_numpy() + ours.x_residuals_, standard)
    close(
        ours.explained_variance_["Y_cumulative"].iloc[-1], 1 - (ours.y_residuals_**2).sum().sum() / (14 * 8)
    )
    close(ours.distances()["q"], (ours.x_residuals_**2).sum(axis=1))
    close(ours.distances()["t2"].sum(), 4 * 14)


@pytest.mark.parametrize("shape", [(40, 300), (300, 20)])
def test_all_folds_at_once_equal_one_fit_per_fold(soils, shape):
    rng = np.random.default_rng(0)
    X = soils.values[rng.integers(125, size=shape[0])][:, :: 2000 // shape[1]] + rng.normal(
        0, 1e-3, (shape[0], 1)
    )
    X += rng.normal(0, 1e-4, X.shape)
    y, groups = X[:, 3] / X[:, 11] + rng.normal(0, 0.01, len(X)), rng.integers(12, size=len(X))
    found = sp.pls_cross_validate(X, y, 12, groups=groups, cv=5)
    theirs = cross_val_predict(PLSRegression(12, scale=False), X, y, cv=sp.folds(X, groups=groups, cv=5))
    close(found.predictions[:, -1], theirs.ravel(), 1e-7)


@pytest.mark.parametrize("scale", [False, True])
def test_all_components_give_ols_in_the_columns_own_units(r, scale):
    X = r["x"][list("abcd")] * [1, 1000, 1, 1000]
    fit = sp.PLS(4, scale).fit(X, r["x"].y)
    close(fit.coef_, sp.OLS().fit(X, r["x"].y).coef_, 1e-7)
    close(X @ fit.coef_ + fit.intercept_, fit.predict(X))


def test_squares_of_vip_average_one(coarse):
    fit = sp.PLS(8).fit(coarse, "som")
    close([(fit.vip(count) ** 2).mean() for count in range(1, 9)], np.ones(8))


@pytest.mark.parametrize("scale", [False, True])
def test_constant_and_duplicate_columns_and_few_samples_work(r, scale):
    X = r["x"][["a", "d"]].assign(again=r["x"].a, constant=3.0)
    fit = sp.PLS(4, scale).fit(X, r["x"].y)
    assert fit.n_components_ == 2
    close(fit.predict(X), sp.OLS().fit(X[["a", "d"]], r["x"].y).predict(X))
    assert np.isfinite(sp.PLS(scale=scale).fit(noise(14, 1037), "y").errors_.rmse).all()


def test_one_standard_error_takes_no_more_components_than_the_minimum(coarse):
    least, fewer = (sp.PLS(rule=rule).fit(coarse, "som") for rule in ("minimum", "one_se"))
    assert least.n_components_ == least.errors_.rmse.idxmin() > fewer.n_components_


@pytest.mark.parametrize(
    "plot", ["scores", "t_u", "loadings", "correlation_circle", "vip", "coefficients", "errors"]
)
def test_plots_have_labels_for_spectra_and_for_tables(coarse, r, plot):
    for fit in (sp.PLS(3).fit(coarse, "som"), sp.PLS(3, True).fit(r["x"][NINE], r["Y"])):
        ax = getattr(fit, f"plot_{plot}")()
        ax.figure.canvas.draw()
        assert ax.has_data() and (ax.get_xlabel() or ax.get_ylabel())


def test_local_pls_is_pls_on_the_neighbours(coarse):
    known, new = coarse[:100], coarse[100:]
    close(sp.LocalPLS(100, 6).fit(known, "som").predict(new), sp.PLS(6).fit(known, "som").predict(new), 1e-7)
    x = pd.DataFrame({"x": np.linspace(-3, 3, 200)})
    assert np.abs(sp.LocalPLS(10, 1).fit(x, x.x**2).predict(x) - x.x**2).max() < 0.02
