"""One Gaussian process on a few hundred rows, for checks that need many held-out errors at once.

With P the inverse of the covariance, the errors of any rows B when they are held out together are
P[B, B]⁻¹ (P y)[B]. Reference: Rasmussen and Williams (2006), section 5.4.2.
"""

import numpy as np

from spectra._utils.arrays import Array
from spectra.numerics.gp_solvers import group_batches
from spectra.numerics.matern import Matern

_LENGTH_SCALE = 5
_NOISE_LEVELS = np.logspace(-4, 1.5, 12)


class QuickGP:
    """`points` have a mean squared distance of 1. One factorisation serves every noise level."""

    def __init__(self, points: Array) -> None:
        covariance = Matern.with_length(_LENGTH_SCALE)(points, points)
        eigenvalues, self._vectors = np.linalg.eigh(covariance)
        self._inverses = 1 / (eigenvalues.clip(min=0)[:, None] + _NOISE_LEVELS)  # (rows, noise levels)
        self._diagonals = np.square(self._vectors) @ self._inverses

    def residuals(self, y: Array) -> Array:
        """Leave-one-out residuals: (rows, noise levels)."""
        along_vectors = (y - y.mean()) @ self._vectors
        return self._vectors @ (along_vectors[:, None] * self._inverses) / self._diagonals

    def precision(self, y: Array) -> Array:
        """P, at the noise level with the least absolute leave-one-out error."""
        best = np.abs(self.residuals(y)).sum(axis=0).argmin()
        root = self._vectors * np.sqrt(self._inverses[:, best])
        return root @ root.T


def group_residuals(precision: Array, y: Array, group_ids: Array) -> Array:
    """The error of each row with its whole group held out."""
    weights = precision @ (y - y.mean())
    residuals = np.empty(len(y))
    for rows in group_batches(group_ids, len(y)):
        blocks = precision[rows[:, :, None], rows[:, None, :]]
        residuals[rows] = np.linalg.solve(blocks, weights[rows, None])[..., 0]
    return residuals
