"""The correlation of every band with a target: for the whole set, for each fold, and for shuffled targets."""

from typing import Any

import numpy as np

from spectra._utils.arrays import Array, centred, chunks, safe_divide, sum_squares
from spectra.samples.folds import Folds

# Up to so many, a dense product is faster than a sparse one.
_FEW_FOLDS = 20


class BandCorrelations:
    """Holds centred values and their whole-set sums, from which each fold's sums are taken off."""

    def __init__(self, values: Array) -> None:
        self.deviations = centred(values)
        self.squares = sum_squares(self.deviations, 0)
        # A band whose spread is rounding error, such as the derivative of straight lines, correlates
        # with nothing.
        self.squares[self.squares <= 1e-24 * len(values) * values[0] ** 2] = 0

    def with_targets(self, targets: Array) -> Array:
        """A curve for each row of centred targets."""
        curves = (targets / np.sqrt(sum_squares(targets))[:, None]) @ self.deviations
        curves *= safe_divide(1, np.sqrt(self.squares))
        return curves

    def in_folds(self, y: Array, folds: Folds) -> Array:
        """A curve from the training rows of each fold, for a centred target."""
        out: Any = folds.withheld_matrix() if len(folds) > _FEW_FOLDS else 1 - folds.training_masks()
        n = (len(y) - out.sum(axis=1))[:, None]
        sums, y_sums = out @ self.deviations, (out @ y)[:, None]
        products = y @ self.deviations - (out * y) @ self.deviations - sums * (y_sums / n)
        parts = chunks(len(y), len(self.squares))
        squares = (
            self.squares
            - sum(out[:, rows] @ np.square(self.deviations[rows]) for rows in parts)
            - sums**2 / n
        )
        y_squares = sum_squares(y) - (out @ y**2)[:, None] - y_sums**2 / n
        squares[(squares <= 1e-10 * self.squares) | (y_squares <= 1e-10 * sum_squares(y))] = 0
        return safe_divide(products, np.sqrt(squares * y_squares.clip(min=0)))

    def between(self, bands: Array, masks: Array | None) -> Array:
        """The correlation of one band for each fit with all bands, on that fit's training rows."""
        values = self.deviations
        if masks is None:
            distinct, back = np.unique(bands, return_inverse=True)
            return self.with_targets(values[:, distinct].T)[back]
        n = masks.sum(axis=1, keepdims=True)
        chosen = values[:, bands].T
        chosen = (chosen - (chosen * masks).sum(axis=1, keepdims=True) / n) * masks
        squares = (masks @ np.square(values) - (masks @ values) ** 2 / n).clip(min=0)
        return safe_divide(chosen @ values, np.sqrt(squares * sum_squares(chosen)[:, None]))
