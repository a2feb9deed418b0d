"""Choose the points whose values would most lower a Gaussian process's variance at all the others.

Reference: Cohn, Ghahramani and Jordan (1996), Journal of Artificial Intelligence Research 4, 129–145.
"""

import numpy as np

from spectra._utils.arrays import Array


def most_informative(covariances: Array, noise: float, importance: Array, done: Array, n: int) -> Array:
    """`n` points in order of use, after those that are `done`. Each variance counts by `importance`.

    A value at j lowers the variance at i by C[i, j]² / (C[j, j] + noise), where C is the covariance given
    the values so far. C is kept as `covariances` less a product of `factors`, and never formed.
    """
    variances = np.diag(covariances).copy()
    reach = importance @ covariances**2  # Σ over i of importance[i] · C[i, j]²
    factors = np.empty((len(done) + n, len(covariances)))
    taken: list[int] = []
    for step in range(len(done) + n):
        gains = reach / (variances + noise)
        gains[taken] = -np.inf
        pick = int(done[step] if step < len(done) else gains.argmax())
        taken.append(pick)

        earlier = factors[:step]
        factor = (covariances[pick] - earlier[:, pick] @ earlier) / np.sqrt(variances[pick] + noise)
        weighted = importance * factor
        overlap = covariances @ weighted - (earlier @ weighted) @ earlier  # C @ weighted
        reach += factor * (factor * (weighted @ factor) - 2 * overlap)
        variances -= factor**2
        factors[step] = factor
    return np.array(taken[len(done) :], int)
