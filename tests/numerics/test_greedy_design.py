import numpy as np

from spectra.numerics.greedy_design import most_informative


def test_each_pick_lowers_the_weighted_variance_most():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(30, 8))
    covariances = points @ points.T
    importance = rng.uniform(0.5, 2, 30)

    def variance_left(rows):
        known = covariances[np.ix_(rows, rows)] + 0.1 * np.eye(len(rows))
        explained = covariances[:, rows] @ np.linalg.solve(known, covariances[rows])
        return importance @ np.diag(covariances - explained)

    taken = [4, 7]
    for _ in range(6):
        taken.append(min(set(range(30)) - set(taken), key=lambda row: variance_left([*taken, row])))
    assert most_informative(covariances, 0.1, importance, np.array([4, 7]), 6).tolist() == taken[2:]
