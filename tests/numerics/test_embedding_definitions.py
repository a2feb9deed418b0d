import numpy as np
from scipy.spatial.distance import cdist

from spectra.numerics.embedding import Embedding
from tests.helpers import close


def test_without_standardising_all_distances_shrink_by_one_factor():
    columns = np.random.default_rng(0).normal(size=(30, 3)) * [1, 10, 100]
    points = Embedding.learn(columns, standardise=False)(columns)
    squared_distances = cdist(columns, columns, "sqeuclidean")
    close(cdist(points, points, "sqeuclidean"), squared_distances / squared_distances.mean())


def test_whitening_leaves_a_trace_of_noise_faint():
    rng = np.random.default_rng(0)
    columns = rng.normal(size=(200, 1)) + rng.normal(0, 1e-5, (200, 2))
    signal, noise = Embedding.learn(columns, 1)(columns).var(axis=0)
    assert noise < 0.01 * signal
