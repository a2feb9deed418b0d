"""Three ways to find a Gaussian process's weights, each with leave-group-out residuals in closed form.

With A = (K + noise · I)⁻¹, the weights are A y. If the rows g of one group are left out of the fit, their
residuals are (A[g, g])⁻¹ weights[g], so nothing is refitted.

Reference: Rasmussen and Williams (2006), Gaussian Processes for Machine Learning, sections 5.4 and 8.3.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.linalg import blas, lapack

from spectra._utils.arrays import Array, chunks, sum_squares
from spectra.numerics.matern import Matern

# The noise variances that are tried: three to each power of ten.
NOISE_LEVELS = np.logspace(-4.5, 1.5, 19)
# This share of the covariance's height on the diagonal lets repeated anchors be factorised.
_JITTER = 1e-9


class Solution(NamedTuple):
    noise: Array  # (targets,)
    weights: Array  # (anchors, targets)
    residuals: Array  # (rows, targets), each with its group left out


def solve_with_best_noise(covariances: Array, targets: Array, group_ids: Array) -> Solution:
    """Each target takes the noise level with the least held-out error."""
    eigenvalues, eigenvectors = np.linalg.eigh(covariances)
    inverse_eigenvalues = 1 / (eigenvalues.clip(min=0)[:, None] + NOISE_LEVELS)  # (axes, levels)
    weights, residuals = solve_at_each_level(eigenvectors, inverse_eigenvalues, targets, group_ids)
    best_levels = sum_squares(residuals, 0).argmin(axis=0)
    each_target = np.arange(targets.shape[1])
    return Solution(
        noise=NOISE_LEVELS[best_levels],
        weights=weights[:, best_levels, each_target],
        residuals=residuals[:, best_levels, each_target],
    )


def solve_at_each_level(
    eigenvectors: Array, inverse_eigenvalues: Array, targets: Array, group_ids: Array
) -> tuple[Array, Array]:
    """The weights and the held-out residuals, each as (rows, noise levels, targets).

    With K = V diag(λ) Vᵀ, A = V diag(1 / (λ + noise)) Vᵀ, so one eigendecomposition serves all levels.
    """
    n_rows, n_levels = inverse_eigenvalues.shape
    rotated_targets = eigenvectors.T @ targets  # (axes, targets)
    rotated_weights = rotated_targets[:, None] * inverse_eigenvalues[..., None]  # (axes, levels, targets)
    weights = eigenvectors @ rotated_weights.reshape(n_rows, -1)
    weights = weights.reshape(n_rows, n_levels, -1)
    residuals = np.empty_like(weights)
    for rows in group_batches(group_ids, n_rows * n_levels):
        residuals[rows] = _residuals_at_each_level(eigenvectors[rows], inverse_eigenvalues, weights[rows])
    return weights, residuals


def _residuals_at_each_level(eigenvector_rows: Array, inverse_eigenvalues: Array, weights: Array) -> Array:
    """(A[g, g])⁻¹ weights[g] for a batch of groups of one size.

    `eigenvector_rows` is (groups, size, axes). `weights` and the result are (groups, size, levels, targets).
    """
    group_size = eigenvector_rows.shape[1]
    if group_size == 1:
        diagonal = eigenvector_rows[:, 0] ** 2 @ inverse_eigenvalues  # (groups, levels)
        return weights / diagonal[:, None, :, None]
    vectors = eigenvector_rows[:, None]  # (groups, 1, size, axes)
    scaled_vectors = vectors * inverse_eigenvalues.T[:, None]  # (groups, levels, size, axes)
    blocks = scaled_vectors @ _transposed(vectors)  # (groups, levels, size, size)
    residuals = np.linalg.solve(blocks, weights.swapaxes(1, 2))  # (groups, levels, size, targets)
    return residuals.swapaxes(1, 2)


def solve_exactly(covariances: Array, noise: float, targets: Array, group_ids: Array) -> Solution:
    """For one noise level, from a Cholesky factor. Overwrites `covariances`."""
    inverse_factor = _inverse_factor(covariances, noise)
    weights = inverse_factor @ (inverse_factor.T @ targets)
    residuals = np.empty_like(targets)
    for rows in group_batches(group_ids, len(inverse_factor)):
        factor_rows = inverse_factor[rows]  # (groups, size, rows)
        blocks = factor_rows @ _transposed(factor_rows)  # A[g, g]
        residuals[rows] = np.linalg.solve(blocks, weights[rows])
    return Solution(np.full(targets.shape[1], noise), weights, residuals)


def solve_through_anchors(
    covariance: Matern, points: Array, anchors: Array, noise: float, targets: Array, group_ids: Array
) -> Solution:
    """Ridge regression on features whose products approximate the covariance (the Nyström method)."""
    whitening = _inverse_factor(covariance(anchors, anchors), _JITTER * covariance.height)
    features = _times_upper_triangle(covariance(points, anchors), whitening)
    inverse_factor = _inverse_factor(features.T @ features, noise)
    # The hat matrix of the ridge regression is hat_factor @ hat_factor.T.
    hat_factor = _times_upper_triangle(features, inverse_factor)
    projected_targets = hat_factor.T @ targets
    weights = whitening @ (inverse_factor @ projected_targets)

    residuals = targets - hat_factor @ projected_targets
    for rows in group_batches(group_ids, len(anchors)):
        residuals[rows] = _held_out_from_fitted(residuals[rows], hat_factor[rows])
    return Solution(np.full(targets.shape[1], noise), weights, residuals)


def _held_out_from_fitted(residuals: Array, factor_rows: Array) -> Array:
    """(I − H[g, g])⁻¹ residuals[g] for a batch of groups, where H[g, g] = factor_rows @ factor_rowsᵀ."""
    _, group_size, n_anchors = factor_rows.shape
    factor_columns = _transposed(factor_rows)
    if group_size <= n_anchors:
        return np.linalg.solve(np.eye(group_size) - factor_rows @ factor_columns, residuals)
    # The Woodbury identity gives the same from a system that is no larger than the anchors.
    smaller_system = np.eye(n_anchors) - factor_columns @ factor_rows
    return residuals + factor_rows @ np.linalg.solve(smaller_system, factor_columns @ residuals)


def group_batches(group_ids: Array, cells_per_row: int) -> list[Array]:
    """Row numbers as (groups, size): groups of one size are stacked, so that they are solved in one call."""
    sizes = np.bincount(group_ids)
    rows_by_group = np.argsort(group_ids, kind="stable")
    starts = np.cumsum(sizes) - sizes
    batches = []
    for size in np.unique(sizes[sizes > 0]):
        positions = starts[sizes == size, None] + np.arange(size)
        rows = rows_by_group[positions]
        for batch in chunks(len(rows), size * cells_per_row):
            batches.append(rows[batch])
    return batches


def _inverse_factor(matrix: Array, ridge: float) -> Array:
    """The upper triangular U for which U Uᵀ = (matrix + ridge · I)⁻¹. Overwrites `matrix`."""
    matrix[np.diag_indices_from(matrix)] += ridge
    # The transpose of a symmetric matrix is the same matrix, in the order that LAPACK needs no copy of.
    cholesky = linalg.cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    inverse, _ = lapack.dtrtri(cholesky, lower=1, overwrite_c=1)
    return inverse.T


def _times_upper_triangle(matrix: Array, triangle: Array) -> Array:
    """matrix @ triangle, with half the work of a full product. Overwrites `matrix`."""
    return blas.dtrmm(1, triangle.T, matrix.T, lower=1, overwrite_b=1).T


def _transposed(stack: Array) -> Array:
    return stack.swapaxes(-1, -2)
