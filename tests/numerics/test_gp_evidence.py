import numpy as np

from spectra.numerics.gp_evidence import fit_at_each_noise
from tests.helpers import close

POINTS = np.random.default_rng(0).normal(size=(12, 20))
COVARIANCES = POINTS @ POINTS.T / 20
Y = POINTS[:, :1] + 0.3


def test_residuals_are_those_of_fits_without_the_group():
    groups = np.arange(12) // 2
    fit = fit_at_each_noise(COVARIANCES, np.array([0.2]), Y, groups)
    rest = groups != 0
    weights = np.linalg.solve(COVARIANCES[np.ix_(rest, rest)] + 0.2 * np.eye(10), Y[rest])
    close(fit.residuals[:2, 0], Y[:2] - COVARIANCES[:2, rest] @ weights)


def test_the_evidence_is_the_profiled_likelihood():
    noisy = COVARIANCES + 0.2 * np.eye(12)
    expected = -11 / 2 * np.log(Y.T @ np.linalg.solve(noisy, Y)) - np.linalg.slogdet(noisy)[1] / 2
    close(fit_at_each_noise(COVARIANCES, np.array([0.2]), Y, np.arange(12)).log_evidence, expected)
