"""The PLS recursion, advanced for many fits at once.

It finds the same components as NIPALS. In a textbook, E and F start as the centred X and Y, and each
component takes the steps on the left. `extract_components` takes those on the right, under the same numbers.

    NIPALS                              here
    1. u = a column of F                `dual` is `y_residuals`, which is F
    2. w = Eᵀu,  t = Ew                 `score` = XXᵀu, from the kernel
    3. u = FFᵀt; back to 2, until       `_combine_responses` goes straight to where that loop ends.
       t settles                        With one response, there is nothing to do
    4. (E is X less its earlier         `_remove_earlier_scores` takes them out of `score` instead
       components)
    5. scale w or t to length 1         t is scaled
    6. c = Fᵀt / tᵀt                    `y_loading`; tᵀt is 1
    7. F = F − tcᵀ                      the same
    8. p = Eᵀt / tᵀt,  E = E − tpᵀ      not needed

Why X is never deflated: with the earlier scores T, which are orthonormal, E = X − TTᵀX. Step 7 leaves F, and
so u, orthogonal to T. Hence w = Eᵀu = Xᵀu, and t = Ew = XXᵀu − TTᵀ(XXᵀu): steps 2 and 4. The spectra enter
only through products with XXᵀ, and w and p, which have an entry for each band, can wait until they are
wanted. `Components` says how to get them.

Each fit trains on the rows of its mask: means, lengths and products of two vectors count those rows alone.
Its scores are carried along for all other rows, which gives their predictions for free. Vectors are stored
as rows, so the products in the code are the transposes of those above.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from spectra._utils.arrays import Array, safe_divide, sum_squares

# A score is only rounding error if its length is below this share of the kernel's `magnitude`.
_ROUNDING = 50 * np.finfo(float).eps
# For fewer vectors than this, BLAS is a third faster with a tall result than with a wide one.
_FEW_VECTORS = 50

# Takes vectors (fits, responses, rows). Gives XXᵀ times each, and each product's magnitude (fits, responses):
# the length to which its rounding error is proportional.
Kernel = Callable[[Array], tuple[Array, Array]]


@dataclass
class Components:
    """The components of each fit. Those past the rank are all zero, but for a 1 on the diagonal of `mixing`.

    With a row for each component, NIPALS's weights are `duals` @ X, and its X loadings are `scores` @ X, over
    the training rows. X times the weights is `mixing` @ `scores`.
    """

    scores: Array  # t: (fits, components, rows), orthonormal over the training rows
    y_loadings: Array  # c: (fits, components, responses)
    duals: Array  # u: (fits, components, rows)
    mixing: Array  # WᵀP: (fits, components, components), lower triangular
    y_means: Array  # (fits, responses)

    def predictions(self, fits: Array, rows: Array) -> Array:
        """(rows, counts of components from 1, responses), each row by its own fit."""
        scores = self.scores[fits, :, rows]  # (rows, components)
        contributions = scores[:, :, None] * self.y_loadings[fits]
        return contributions.cumsum(axis=1) + self.y_means[fits, None]

    def dual_coefficients(self, count: int) -> Array:
        """(fits, responses, rows); times X, these are the regression coefficients W(PᵀW)⁻¹Cᵀ."""
        loadings_by_weights = _transposed(self.mixing[:, :count, :count])  # PᵀW
        per_weight = np.linalg.solve(loadings_by_weights, self.y_loadings[:, :count])
        return _transposed(per_weight) @ self.duals[:, :count]


def extract_components(
    kernel: Kernel, Y: Array, masks: Array, count: int, *, scale_y: bool = False
) -> Components:
    """`count` components of each fit, by the numbered steps at the top of this file.

    `Y` is (responses, rows), or a stack of those; `masks` is (fits, rows), with 1 for a training row.
    """
    n_fits, n_rows = masks.shape
    n_responses = Y.shape[-2]
    training = masks[:, None]  # (fits, 1, rows)
    n_training = training.sum(axis=2, keepdims=True)
    # Centring costs one dimension.
    max_components = n_training[:, 0, 0] - 1
    # `vectors @ averaging` are their means over the training rows.
    averaging = _transposed(training / n_training)  # (fits, rows, 1)

    y_means = Y @ averaging
    y_residuals = (Y - y_means) * training  # (fits, responses, rows)
    y_scaling = np.ones((1, 1, 1))
    if scale_y:
        y_scaling = safe_divide(1, _lengths(y_residuals))[:, :, None]

    scores, duals = np.zeros((2, n_fits, count, n_rows))
    y_loadings = np.zeros((n_fits, count, n_responses))
    mixing = np.zeros((n_fits, count, count))

    for component in range(count):
        # 1. u = F. Any mean that rounding has left in it would be multiplied by the fit's mean spectrum.
        dual = y_residuals * y_scaling
        dual -= (dual @ averaging) * training

        # 2. t = XXᵀu
        score, magnitude = kernel(dual)

        # 3. One u and one t for all responses: from here on, both are (fits, 1, rows).
        if n_responses > 1:
            dual, score = _combine_responses(dual, score)
            magnitude = magnitude.max(axis=1, keepdims=True)

        # 4. t = t − TTᵀt. The kernel's X is not centred for each fit, so t is centred instead: before, and
        # once more against rounding.
        score -= score @ averaging
        mixing[:, component, :component] = _remove_earlier_scores(score, scores[:, :component], training)
        score -= score @ averaging

        # 5. t = t / |t|, or 0 in a fit that has run out of components.
        training_score = score * training
        length = _lengths(training_score)[:, 0]  # (fits,)
        exists = (length > _ROUNDING * magnitude[:, 0]) & (component < max_components)
        length = np.where(exists, length, 1)
        to_unit_length = (exists / length)[:, None]
        training_score *= to_unit_length[:, None]

        # 6. c = Fᵀt
        y_loading = y_residuals @ _transposed(training_score)  # (fits, responses, 1)

        # 7. F = F − tcᵀ
        y_residuals -= y_loading * training_score

        scores[:, component] = score[:, 0] * to_unit_length
        duals[:, component] = dual[:, 0] * exists[:, None]
        y_loadings[:, component] = y_loading[:, :, 0]
        mixing[:, component, component] = length

    return Components(scores, y_loadings, duals, mixing, y_means[:, :, 0])


def _combine_responses(duals: Array, scores: Array) -> tuple[Array, Array]:
    """The u and t at which NIPALS's inner loop settles, from those of each response.

    That loop is the power method: it ends at u = Fq, with q the leading eigenvector of FᵀXXᵀF.
    """
    products = duals @ _transposed(scores)  # FᵀXXᵀF: (fits, responses, responses)
    _, eigenvectors = np.linalg.eigh(products)  # in columns, the leading one last
    leading = eigenvectors[:, None, :, -1]  # (fits, 1, responses)
    return leading @ duals, leading @ scores


def _remove_earlier_scores(score: Array, earlier_scores: Array, training: Array) -> Array:
    """Make `score` orthogonal to the earlier ones, in place, and give how much of each it held.

    This is Gram-Schmidt, done twice: the second pass takes out what rounding left after the first.
    """
    as_columns = _transposed(earlier_scores)
    overlap = (score * training) @ as_columns  # (fits, 1, earlier components)
    score -= overlap @ earlier_scores
    leftover = (score * training) @ as_columns
    score -= leftover @ earlier_scores
    return (overlap + leftover)[:, 0]


def gram_kernel(gram: Array) -> Kernel:
    """From XXᵀ itself: one matrix for all fits, or a stack with one for each."""
    trace = np.trace(gram, axis1=-2, axis2=-1)[..., None]
    one_for_each_fit = gram.ndim == 3

    def product(vectors: Array) -> tuple[Array, Array]:
        result = vectors @ gram if one_for_each_fit else _times(gram, vectors)
        return result, trace * _lengths(vectors)

    return product


def direct_kernel(deviations: Array, precisions: Array | None) -> Kernel:
    """From X. `precisions` holds, for each fit that scales its columns, one over their variances."""
    # The squares of standardised values average about 1.
    total_squares = np.vdot(deviations, deviations) if precisions is None else deviations.size
    x_norm = np.sqrt(total_squares)

    def product(vectors: Array) -> tuple[Array, Array]:
        weights = _times(deviations.T, vectors)  # w = Xᵀu: (fits, responses, bands)
        scaled_weights = weights if precisions is None else weights * precisions[:, None]
        weight_lengths = np.sqrt((weights * scaled_weights).sum(axis=-1))
        return _times(deviations, scaled_weights), x_norm * weight_lengths

    return product


def _times(matrix: Array, vectors: Array) -> Array:
    """`matrix` times each of `vectors` (fits, responses, entries), in a single matrix product."""
    n_fits, n_responses, n_entries = vectors.shape
    rows = vectors.reshape(-1, n_entries)
    if len(rows) < _FEW_VECTORS:
        tall = matrix @ rows.T
        result = np.ascontiguousarray(tall.T)
    else:
        result = rows @ matrix.T
    return result.reshape(n_fits, n_responses, -1)


def _transposed(stack: Array) -> Array:
    """Each fit's matrix, transposed."""
    return stack.transpose(0, 2, 1)


def _lengths(vectors: Array) -> Array:
    return np.sqrt(sum_squares(vectors))
