import numpy as np
import pytest
from scipy.spatial.distance import cdist

from spectra.numerics.embedding import Embedding, principal_axes
from tests.helpers import close, close_up_to_signs


def correlated_columns():
    rng = np.random.default_rng(0)
    return 7 + rng.normal(size=(40, 4)) @ rng.normal(size=(4, 4))


@pytest.mark.parametrize("shape", [(30, 8), (8, 30)])
def test_principal_axes_equal_the_singular_value_decomposition(shape):
    matrix = np.random.default_rng(0).normal(size=shape)
    _, singular_values, right_vectors = np.linalg.svd(matrix)
    sums_of_squares, axes = principal_axes(matrix, 5)
    close(sums_of_squares, singular_values[:5] ** 2)
    close_up_to_signs(axes, right_vectors[:5].T)


def test_axes_past_the_rank_are_left_out():
    _, axes = principal_axes(np.tile(correlated_columns(), 2), 8)
    assert axes.shape == (8, 4)


@pytest.mark.parametrize("whitening", [0, 0.5, 1])
def test_points_have_mean_zero_and_a_mean_squared_distance_of_one(whitening):
    columns = correlated_columns()
    points = Embedding.learn(columns, whitening)(columns)
    close(points.mean(axis=0), 0)
    close(cdist(points, points, "sqeuclidean").mean(), 1)


@pytest.mark.parametrize("whitening", [0.5, 1])
def test_whitening_takes_the_variances_of_the_components_to_a_lower_power(whitening):
    columns = correlated_columns()
    eigenvalues = np.flip(np.linalg.eigvalsh(np.corrcoef(columns.T)))
    expected = eigenvalues ** (1 - whitening)
    variances = Embedding.learn(columns, whitening)(columns).var(axis=0)
    close(variances / variances.sum(), expected / expected.sum(), 1e-3)


def test_identical_rows_map_to_the_origin():
    columns = np.full((5, 3), 0.1)
    close(Embedding.learn(columns, 0.5)(columns), 0)
