"""The matrices that PLS is fitted to, and its fits in every fold at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spectra._utils.arrays import (
    Array,
    centred,
    chunks,
    column_scales,
    masked_sums_of_squares,
    safe_divide,
    sum_squares,
)
from spectra._utils.progress import progress
from spectra.numerics.pls_kernel import Components, direct_kernel, extract_components, gram_kernel
from spectra.samples.folds import Folds
from spectra.samples.training_rows import TrainingRows

# The work arrays of one batch of folds hold about this many numbers (160 MB).
_CELLS_PER_BATCH = 20_000_000
# Multiplying a matrix by fewer vectors than this is no faster, since memory sets the pace.
_MIN_VECTORS_AT_FULL_SPEED = 10
# A standardised column with less variance than this in a fold is constant there, but for rounding.
_MIN_VARIANCE = 1e-10


class FoldFits(NamedTuple):
    """A batch of folds, with a fit for each."""

    folds: Folds
    components: Components
    precisions: Array | None  # (folds, columns): 1 / variance in the training rows, if the fits are scaled

    def held_out(self) -> Array:
        """Predictions for `folds.rows`, as (rows, counts of components, responses)."""
        return self.components.predictions(self.folds.numbers, self.folds.rows)


@dataclass
class PLSData:
    """Centred predictors (standardised if `scale`), and responses in columns."""

    deviations: Array  # (samples, columns)
    Y: Array  # (samples, responses)
    scale: bool

    @property
    def n_samples(self) -> int:
        return len(self.deviations)

    @property
    def n_columns(self) -> int:
        return self.deviations.shape[1]

    @property
    def n_responses(self) -> int:
        return self.Y.shape[1]

    def fits(self, folds: Folds, n_components: int) -> Iterator[FoldFits]:
        """Fit each fold, in batches. Every fit centres and scales by its own training rows."""
        shared_kernel = None
        # Scaled folds weigh the columns differently, and so cannot share XXᵀ.
        if not self.scale and self._gram_is_faster(len(folds), n_components):
            shared_kernel = gram_kernel(self.deviations @ self.deviations.T)

        batches = list(chunks(len(folds), self._cells_per_fold(n_components), _CELLS_PER_BATCH))
        for batch in progress(batches, "Folds"):
            masks = folds[batch].training_masks()
            precisions = self._precisions(masks) if self.scale else None
            kernel = shared_kernel or direct_kernel(self.deviations, precisions)
            components = extract_components(kernel, self.Y.T, masks, n_components, scale_y=self.scale)
            yield FoldFits(folds[batch], components, precisions)

    def _gram_is_faster(self, n_folds: int, n_components: int) -> bool:
        """Whether forming XXᵀ once takes fewer multiplications than going through Xᵀ and X each time."""
        n_vectors = n_components * max(n_folds * self.n_responses, _MIN_VECTORS_AT_FULL_SPEED)
        # Both costs are for one sample. XXᵀ is symmetric, so only half of it is formed.
        gram_cost = self.n_samples * (self.n_columns / 2 + n_vectors)
        direct_cost = 2 * self.n_columns * n_vectors
        return gram_cost < direct_cost

    def _cells_per_fold(self, n_components: int) -> int:
        scores_and_duals = 2 * n_components * self.n_samples
        work_arrays = self.n_responses * (4 * self.n_samples + 3 * self.n_columns)
        return scores_and_duals + work_arrays

    def _precisions(self, masks: Array) -> Array:
        """1 / variance of each column in the rows of each mask, and 0 for a constant column."""
        n_rows = masks.sum(axis=1, keepdims=True)
        sums_of_squares = masked_sums_of_squares(self.deviations, masks)
        varies = sums_of_squares > _MIN_VARIANCE * n_rows
        return safe_divide(n_rows - 1, np.where(varies, sums_of_squares, 0))

    def held_out(self, folds: Folds, max_components: int) -> Array:
        """Predictions for `folds.rows`, as (rows, counts of components, responses)."""
        max_rank = min(max_components, self.n_columns, self.n_samples - 1)
        predictions = np.concatenate([fits.held_out() for fits in self.fits(folds, max_rank)])
        # Counts past the rank repeat the last prediction.
        count_positions = np.minimum(np.arange(max_components), max_rank - 1)
        return predictions[:, count_positions]

    def held_out_distances(self, folds: Folds, n_components: int) -> tuple[Array, Array, Array]:
        """For `folds.rows`: the error of the first response, Hotelling's T² and the Q residual."""
        errors = []
        t2 = []
        q = []
        for fits in self.fits(folds, n_components):
            predicted = fits.held_out()[:, -1, 0]
            errors.append(predicted - self.Y[fits.folds.rows, 0])
            for fold, mask in enumerate(fits.folds.training_masks()):
                fold_t2, fold_q = self._distances_in_fold(fits, fold, mask)
                t2.append(fold_t2)
                q.append(fold_q)
        return np.concatenate(errors), np.concatenate(t2), np.concatenate(q)

    def _distances_in_fold(self, fits: FoldFits, fold: int, mask: Array) -> tuple[Array, Array]:
        """T² and Q of the rows that one fold tests."""
        n_training = mask.sum()
        tested = fits.folds.tested[fold]
        scores = fits.components.scores[fold]  # (components, samples)
        tested_scores = scores[:, tested].T
        # The training scores have unit length, so the variance of each is 1 / (n − 1).
        t2 = sum_squares(tested_scores) * (n_training - 1)

        # One pass over the spectra gives both the loadings and the training means.
        products = np.vstack([scores * mask, mask / n_training]) @ self.deviations
        loadings = products[:-1]
        means = products[-1]
        residuals = self.deviations[tested] - means - tested_scores @ loadings
        if fits.precisions is None:
            return t2, sum_squares(residuals)
        return t2, residuals**2 @ fits.precisions[fold]

    def jackknife_errors(self, folds: Folds, n_components: int) -> Array:
        """Standard errors of the coefficients, as (columns, responses).

        For k folds, the variance is (k − 1) / k · Σ (coefficient of a fold − their mean)².
        """
        batches = []
        for fits in self.fits(folds, n_components):
            coefficients = fits.components.dual_coefficients(n_components) @ self.deviations
            if fits.precisions is not None:
                coefficients *= fits.precisions[:, None]
            batches.append(coefficients)
        by_fold = np.concatenate(batches)  # (folds, responses, columns)
        variances = (len(folds) - 1) * by_fold.var(axis=0)
        return np.sqrt(variances).T


def prepare_data(scans: Array, rows: TrainingRows, scale: bool) -> tuple[PLSData, Array, Array]:
    """The data with replicates averaged, and the means and scales that were taken off its columns."""
    matrix = rows.average(scans)
    deviations = centred(matrix)
    # Exactly what `centred` took off, without another pass over the spectra.
    means = matrix[0] - deviations[0]
    scales = np.ones(matrix.shape[1])
    if scale:
        scales = column_scales(deviations)
        deviations /= scales
    Y = rows.average(rows.y).reshape(len(matrix), -1)
    return PLSData(deviations, Y, scale), means, scales
