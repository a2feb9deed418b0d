import numpy as np
from sklearn.decomposition import PCA

from spectra.numerics.subspace import Subspace
from tests.helpers import close

TRAIN = np.random.default_rng(0).normal(5, [1, 2, 30, 400], (40, 4))
NEW = np.random.default_rng(1).normal(5, [1, 2, 30, 400], (10, 4))


def standardised(rows):
    return (rows - TRAIN.mean(axis=0)) / TRAIN.std(axis=0, ddof=1)


def test_distances_equal_those_from_scikit_learn():
    peer = PCA(2).fit(standardised(TRAIN))
    scores = peer.transform(standardised(NEW))
    residuals = standardised(NEW) - peer.inverse_transform(scores)
    variances = peer.transform(standardised(TRAIN)).var(axis=0)
    q, t2 = Subspace.learn(TRAIN, 2).distances(NEW)
    close(q, np.sum(residuals**2, axis=1), 1e-6)
    close(t2, np.sum(scores**2 / variances, axis=1))


def test_all_components_leave_a_residual_of_exactly_zero():
    q, _ = Subspace.learn(TRAIN, 4).distances(NEW)
    assert not q.any()
