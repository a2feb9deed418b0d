import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

import spectra as sp
from tests.helpers import close


@pytest.fixture
def table():
    """Columns of unequal scale, and a target whose mean is far from zero."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 3)) * [1, 10, 100]
    y = 50 + np.sin(2 * X[:, 0]) + rng.normal(0, 0.2, 60)
    return X, y


def test_it_equals_scikit_learn_on_standardised_columns_and_a_centred_target(table):
    X, y = table
    train = X[:50]
    y = y[:50]
    model = sp.GaussianProcess(2, whitening=0).fit(train, y)

    points = (X - train.mean(axis=0)) / train.std(axis=0)
    mean_squared_distance = 2 * pdist(points[:50], "sqeuclidean").sum() / 50**2
    points /= np.sqrt(mean_squared_distance)
    kernel = 2**2 / 1.5 * kernels.Matern(2, nu=1.5)
    peer = GaussianProcessRegressor(kernel, alpha=model.noise_, optimizer=None)
    peer.fit(points[:50], y - y.mean())
    # The model keeps its points in single precision.
    close(model.predict(X[50:]), peer.predict(points[50:]) + y.mean(), 1e-6)


def test_far_from_all_samples_it_predicts_their_mean(table):
    X, y = table
    close(sp.GaussianProcess().fit(X, y).predict(X[:1] + 1e6), [y.mean()])


def test_it_learns_soil_organic_matter(coarse):
    assert sp.cross_validate(sp.GaussianProcess(), coarse, "som", cv=5).metrics["r2"] > 0.8


@pytest.mark.parametrize("parameters", [{"whitening": -0.1}, {"whitening": 1.1}, {"length_scale": 0}])
def test_impossible_parameters_are_refused(table, parameters):
    with pytest.raises(ValueError, match="whitening must lie from 0 to 1 and length_scale above 0"):
        sp.GaussianProcess(**parameters).fit(*table)
