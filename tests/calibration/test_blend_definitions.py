import numpy as np
import pytest

import spectra as sp
from spectra.calibration.blend import pool
from tests.helpers import close


def test_pooling_gives_the_weighted_mean_and_standard_deviation():
    predictions = np.random.default_rng(0).normal(5, 2, (6, 4))
    weights = np.array([0.1, 0, 0.6, 0.3])
    mean, spread = pool(predictions, weights)
    close(mean, np.average(predictions, axis=1, weights=weights))
    close(spread**2, np.diag(np.cov(predictions, aweights=weights, ddof=0)))


@pytest.mark.parametrize("offset", [20, -20])
def test_a_target_without_noise_is_recovered(offset):
    X = np.random.default_rng(0).uniform(-1, 1, (100, 3))
    y = offset + X @ [3, -2, 1]
    predicted = sp.Calibrator().fit(X[:80], y[:80]).assess(X[80:])["prediction"]
    assert np.abs(predicted - y[80:]).mean() < 0.05


def test_the_table_of_members_names_three_kinds_and_gives_each_stage_half(coarse):
    members = sp.Calibrator().fit(coarse, "som").members_
    weights = members.groupby("kind")["weight"].sum()
    assert set(weights.index) == {"plain", "refocused", "gated"}
    close(weights["plain"], 0.5)
    assert members.loc[members["kind"] == "plain", "rmse_inner"].notna().all()
