"""A Gaussian process at every noise level, with the evidence for each.

With few lab values, choosing one noise level by its held-out error is mostly chance. Averaging over all of
them by their marginal likelihood is steadier.

Reference: Rasmussen and Williams (2006), Gaussian Processes for Machine Learning, sections 2.7 and 5.4.1.
"""

from typing import NamedTuple

import numpy as np

from spectra._utils.arrays import Array
from spectra.numerics.gp_solvers import solve_at_each_level


class EvidenceFit(NamedTuple):
    weights: Array  # (rows, noise levels, targets)
    residuals: Array  # (rows, noise levels, targets), each with its group left out
    log_evidence: Array  # (noise levels, targets)


def fit_at_each_noise(
    covariances: Array, noise_levels: Array, targets: Array, group_ids: Array
) -> EvidenceFit:
    """The height of the signal is unknown, and takes the value that suits each target best."""
    eigenvalues, eigenvectors = np.linalg.eigh(covariances)
    inverse_eigenvalues = 1 / (eigenvalues.clip(min=0)[:, None] + noise_levels)  # (axes, levels)
    weights, residuals = solve_at_each_level(eigenvectors, inverse_eigenvalues, targets, group_ids)

    misfit = np.einsum("rt,rlt->lt", targets, weights)  # yᵀ (K + noise)⁻¹ y
    log_determinant = -np.log(inverse_eigenvalues).sum(axis=0)
    log_evidence = -(len(targets) - 1) / 2 * np.log(misfit.clip(min=1e-300)) - log_determinant[:, None] / 2
    return EvidenceFit(weights, residuals, log_evidence)
