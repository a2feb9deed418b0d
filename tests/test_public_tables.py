"""R's results on the public tables in ../shared/statistics."""

import json

import numpy as np
import pandas as pd
import pytest

import spectra as sp
from tests.helpers import close


@pytest.fixture
def want(shared):
    return json.loads((shared / "statistics/expected.json").read_text())


@pytest.fixture
def table(shared):
    return lambda name: pd.read_csv(shared / f"statistics/{name}.csv", index_col=0, keep_default_na=False)


def test_ols(table, want):
    chem, want = table("varechem"), want["ols"]
    fit = sp.OLS().fit(X := chem[["N", "pH", "Al"]], chem.Humdepth)
    figures = fit.summary().tables["Fit"]
    close([fit.intercept_, *fit.coef_], list(want["coef"].values()))
    close([*fit.se_, *fit.vif_], [*want["se"], *want["vif"].values()])
    names = {
        "r2": "r2",
        "adj_r2": "adj_r2",
        "rmse": "sigma",
        "f": "f",
        "aic": "extractAIC",
        "bic": "extractBIC",
    }
    names |= {"aic_likelihood": "AIC", "bic_likelihood": "BIC"}
    close(figures[list(names)], [want[name] for name in names.values()])
    for kind in ("prediction", "confidence"):
        close(fit.predict_interval(X[:1], kind=kind).iloc[0], want[f"first_row_{kind}_interval_95"])


def test_selection(table, want):
    X, y = table("varechem").drop(columns="Humdepth"), table("varechem").Humdepth
    for name in ("backward_aic", "backward_bic", "forward_aic", "both_aic"):
        assert set(sp.Stepwise(*name.split("_")).fit(X, y).selected_) == set(want["stepwise"][name])
    path = sp.BestSubset(5).fit(X, y).path_
    assert list(map(set, path["terms"])) == list(map(set, want["best_subset"]["subsets"]))
    close(path["r2"], want["best_subset"]["r2"])


def test_pls(shared, table, want):
    gasoline = pd.read_csv(shared / "statistics/gasoline.csv")
    X, y = gasoline.iloc[:, -401:].to_numpy(), gasoline.octane.to_numpy()
    close(sp.pls_cross_validate(X[:50], y[:50], 10, cv="loo").rmse, want["pls1"]["loo_rmse"])
    fits = [sp.PLS(count).fit(X[:50], y[:50]) for count in range(1, 11)]
    close([sp.validate(fit, X[50:], y[50:]).metrics["rmse"] for fit in fits], want["pls1"]["test_rmse"])
    close(fits[-1].explained_variance_["X"], want["pls1"]["x_variance"])
    X, Y = table("oliveoil_chemical"), table("oliveoil_sensory")
    fit = sp.PLS(4, scale=True).fit(X, Y)
    close(fit.explained_variance_["X"], want["pls2"]["x_variance"])
    close(fit.explained_variance_["Y_cumulative"], want["pls2"]["y_variance_cumulative"])
    close((fit.predict(X)[0] - Y.mean()) / Y.std(), want["pls2"]["first_row_fitted_standardised"])


def test_rda(table, want):
    Y, chem = table("varespec"), table("varechem")
    ours, theirs = sp.rda(Y, chem[["Al", "P", "K"]]), want["rda"]
    close(
        [ours.variance["total"], ours.r2, ours.adj_r2, ours.test(9).f],
        [theirs[k] for k in ("total", "r2", "adj_r2", "f")],
    )
    close(ours.eigenvalues, theirs["eigenvalues"])
    scores = {"first_site_scaling1": ("samples", 1), "first_site_scaling2": ("samples", 2)}
    scores |= {"first_response_scaling2": ("responses", 2), "Al_biplot_scaling2": ("predictors", 2)}
    for name, (which, scaling) in scores.items():
        close(ours.scores(which, scaling=scaling).iloc[0].abs(), np.abs(theirs[name]))
    ours, theirs = sp.rda(Y, chem[["Al", "P"]], condition=chem[["pH", "N"]]), want["partial_rda"]
    test = ours.test(9999)
    close(
        [ours.variance["conditioned"], ours.r2, ours.adj_r2, test.f],
        [theirs[k] for k in ("conditioned", "r2", "adj_r2", "f")],
    )
    close(ours.eigenvalues, theirs["eigenvalues"])
    assert abs(test.p_value - theirs["p_value_9999"]) < 3 * np.sqrt(2 * theirs["p_value_9999"] / 9999)
    ours, theirs = (
        sp.rda(table("dune"), table("dune_env")[["Management", "Moisture"]].astype(str)),
        want["rda_factors"],
    )
    close(
        [ours.variance["total"], ours.adj_r2, *ours.eigenvalues],
        [theirs["total"], theirs["adj_r2"], *theirs["eigenvalues"]],
    )


def test_varpart(table, want):
    found = sp.varpart(sp.hellinger(table("mite")), {"env": table("mite_env"), "pcnm": table("mite_pcnm")})
    close(
        found.fractions, [want["varpart"][name] for name in ("env_only", "pcnm_only", "shared", "residual")]
    )
