import numpy as np
import pytest
from scipy import stats
from sklearn.cross_decomposition import PLSRegression

import spectra as sp
from tests.helpers import close

NINE = list("abcdefghi")


def test_jackknife_errors_equal_r(r):
    fit = sp.PLS(3, cv="loo").fit(r["x"][NINE], r["x"].y)
    close(fit.coefficients()["se"], r["pls1"]["raw"]["se"])


def test_scaled_jackknife_intervals_equal_refits_by_scikit_learn(r):
    X = r["x"][NINE].to_numpy()
    y = r["x"].y.to_numpy()
    refits = []
    for train, _ in sp.folds(X, cv=5):
        refits.append(PLSRegression(3).fit(X[train], y[train]).coef_.ravel())
    deviations = refits - np.mean(refits, axis=0)
    se = np.sqrt(4 / 5 * np.sum(deviations**2, axis=0))
    upper = PLSRegression(3).fit(X, y).coef_.ravel() + stats.t.ppf(0.95, 4) * se

    table = sp.PLS(3, scale=True, cv=5).fit(X, y).coefficients(0.9)
    close(table["se"], se)
    close(table["upper"], upper)
    close(table["standard_upper"], upper * X.std(axis=0) / y.std())


@pytest.mark.parametrize("offset", [0, 10_000])
def test_distances_of_new_samples_equal_scikit_learn(coarse, offset):
    train = coarse.values[:100] + offset
    new = coarse.values[100:] + offset
    y = coarse.samples["som"].to_numpy()[:100]
    peer = PLSRegression(4, scale=False).fit(train, y)
    scores = peer.transform(new)
    residuals = new - peer.inverse_transform(scores)

    distances = sp.PLS(4).fit(train, y).distances(new)
    close(distances["t2"], np.sum(scores**2 / peer.x_scores_.var(axis=0, ddof=1), axis=1), 1e-6)
    close(distances["q"], np.sum(residuals**2, axis=1), 1e-6)
