import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression

import spectra as sp
from tests.helpers import close

NINE = list("abcdefghi")


def vip_by_definition(weights, explained_by_factor):
    weighted_squares = np.square(weights) @ explained_by_factor
    return np.sqrt(len(weights) * weighted_squares / np.sum(explained_by_factor))


@pytest.mark.parametrize("n_components", [2, 5])
def test_vip_weighs_each_factor_by_its_gain_in_r2(coarse, n_components):
    X = coarse.values
    y = coarse.samples["som"]
    r2 = [0]
    for count in range(1, n_components + 1):
        peer = PLSRegression(count, scale=False).fit(X, y)
        r2.append(peer.score(X, y))
    expected = vip_by_definition(peer.x_weights_, np.diff(r2))
    close(sp.PLS(5).fit(coarse, "som").vip(n_components), expected)


def test_vip_of_many_responses_follows_from_the_factors_of_r(r):
    factors = r["pls2"]
    explained_by_factor = []
    for scores, loadings in zip(np.transpose(factors["T"]), np.transpose(factors["Q"]), strict=True):
        explained_by_factor.append(np.sum(np.outer(scores, loadings) ** 2))
    expected = vip_by_definition(factors["W"], explained_by_factor)
    close(sp.PLS(4).fit(r["x"][NINE], r["Y"]).vip_, expected)


def test_squares_of_vip_average_one(coarse):
    fit = sp.PLS(8).fit(coarse, "som")
    close([(fit.vip(count) ** 2).mean() for count in range(1, 9)], np.ones(8))


def test_the_shares_of_a_response_add_up_to_its_r2(r):
    X = r["x"][NINE]
    Y = r["Y"]
    fit = sp.PLS(4).fit(X, Y)
    r2 = 1 - (Y - fit.predict(X)).var() / Y.var()
    close(fit.explained_variance_[Y.columns].sum(), r2)
