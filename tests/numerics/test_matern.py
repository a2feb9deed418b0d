import numpy as np
import pytest
from sklearn.gaussian_process import kernels

from spectra.numerics.matern import Matern
from tests.helpers import close

# Enough for several batches.
POINTS = np.random.default_rng(0).normal(size=(400, 4))
ANCHORS = np.random.default_rng(1).normal(size=(300, 4))


def test_it_equals_scikit_learn():
    close(Matern(3, 5)(POINTS, ANCHORS), 5 * kernels.Matern(3, nu=1.5)(POINTS, ANCHORS))


def test_a_gate_adds_a_linear_term_that_fades_with_the_last_column():
    points = POINTS[:, :-1]
    anchors = ANCHORS[:, :-1]
    smooth = 5 * kernels.Matern(3, nu=1.5)(points, anchors)
    linear = 2 * points @ anchors.T * kernels.RBF(1)(POINTS[:, -1:], ANCHORS[:, -1:])
    close(Matern(3, 5, gate_height=2)(POINTS, ANCHORS), smooth + linear)


@pytest.mark.parametrize("length", [0.7, 30])
def test_close_to_a_point_it_falls_by_the_squared_distance_at_any_length(length):
    covariance = Matern.with_length(length)
    distance = 1e-3
    fall = covariance.height - covariance(np.array([[distance]]), np.zeros((1, 1))).item()
    assert fall == pytest.approx(distance**2, rel=0.01)
