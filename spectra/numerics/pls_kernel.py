"""The PLS recursion, advanced for many fits at once.

Each fit trains on the rows of its mask, and its scores are carried along for all other rows, which gives
their predictions for free. The spectra enter only through products with XXᵀ.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from spectra._utils.arrays import Array, safe_divide, sum_squares

_ROUNDING = 50 * np.finfo(float).eps
# Takes vectors (fits, responses, rows); gives XXᵀ times each, and the length of that product's rounding
# error.
Kernel = Callable[[Array], tuple[Array, Array]]


@dataclass
class Components:
    """For each fit: orthonormal `scores` and their `y_loadings`. Components past the rank are all zero.

    The weights of a component are Xᵀ times its `duals`, and X times those weights is `mixing` @ `scores`.
    """

    scores: Array
    y_loadings: Array
    duals: Array
    mixing: Array
    y_means: Array

    def predictions(self, fits: Array, rows: Array) -> Array:
        """(rows, counts of components from 1, responses), each row by its own fit."""
        steps = self.scores[fits, :, rows][..., None] * self.y_loadings[fits]
        return steps.cumsum(axis=1) + self.y_means[fits][:, None]

    def dual_coefficients(self, count: int) -> Array:
        """(fits, responses, rows); times X, these are the regression coefficients."""
        mixed = np.linalg.solve(self.mixing[:, :count, :count].transpose(0, 2, 1), self.y_loadings[:, :count])
        return mixed.transpose(0, 2, 1) @ self.duals[:, :count]


def _times(matrix: Array, vectors: Array) -> Array:
    """`matrix` times each of a stack of vectors.

    For a few of them, BLAS is a third faster with a tall result.
    """
    rows = vectors.reshape(-1, matrix.shape[1])
    result = np.ascontiguousarray((matrix @ rows.T).T) if len(rows) < 50 else rows @ matrix.T
    return result.reshape(*vectors.shape[:2], -1)


def gram_kernel(gram: Array) -> Kernel:
    """From XXᵀ itself: one matrix for all fits, or a stack with one for each."""
    size = np.trace(gram, axis1=-2, axis2=-1)[..., None]

    def product(vectors: Array) -> tuple[Array, Array]:
        result = vectors @ gram if gram.ndim == 3 else _times(gram, vectors)
        return result, size * np.sqrt(sum_squares(vectors))

    return product


def direct_kernel(deviations: Array, precisions: Array | None) -> Kernel:
    """From X. `precisions` holds, for each fit that scales its columns, one over their variances."""
    size = np.sqrt(np.vdot(deviations, deviations) if precisions is None else deviations.size)

    def product(vectors: Array) -> tuple[Array, Array]:
        weights = _times(deviations.T, vectors)
        scaled = weights if precisions is None else weights * precisions[:, None]
        return _times(deviations, scaled), size * np.sqrt((weights * scaled).sum(axis=-1))

    return product


def extract_components(
    kernel: Kernel, Y: Array, masks: Array, count: int, *, scale_y: bool = False
) -> Components:
    """`count` components of each fit.

    `Y` is (responses, rows), or a stack of those; `masks` is (fits, rows).
    """
    fits, n = masks.shape
    sizes, masks = masks.sum(axis=1)[:, None, None], masks[:, None]
    averages = (masks / sizes).transpose(0, 2, 1)
    means = Y @ averages
    rest = (Y - means) * masks
    emphasis = safe_divide(1, np.sqrt(sum_squares(rest)))[..., None] if scale_y else np.ones((1, 1, 1))
    scores, duals = np.zeros((2, fits, count, n))
    mixing, loadings = np.zeros((fits, count, count)), np.zeros((fits, count, rest.shape[1]))
    for a in range(count):
        dual = rest * emphasis
        # Any mean that rounding leaves here would be multiplied by the fit's mean spectrum.
        dual -= dual @ averages * masks
        score, noise = kernel(dual)
        if rest.shape[1] > 1:
            blend = np.linalg.eigh(dual @ score.transpose(0, 2, 1))[1][:, None, :, -1]
            dual, score, noise = blend @ dual, blend @ score, noise.max(axis=1, keepdims=True)
        earlier = scores[:, :a]
        score -= score @ averages
        for _ in range(2):
            overlap = (score * masks) @ earlier.transpose(0, 2, 1)
            score -= overlap @ earlier
            mixing[:, a, :a] += overlap[:, 0]
        score -= score @ averages
        trained = score * masks
        length = np.sqrt(sum_squares(trained))
        alive = (length > _ROUNDING * noise) & (a < sizes[:, 0] - 1)
        mixing[:, a, a] = np.where(alive, length, 1)[:, 0]
        factor = (alive / mixing[:, a, a, None])[..., None]
        trained *= factor
        scores[:, a], duals[:, a] = (score * factor)[:, 0], dual[:, 0] * alive
        loading = rest @ trained.transpose(0, 2, 1)
        rest -= loading * trained
        loadings[:, a] = loading[..., 0]
    return Components(scores, loadings, duals, mixing, means[..., 0])
