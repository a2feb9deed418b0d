"""The correlation of every band with a target: for the whole set, for each fold, and for shuffled targets.

Throughout, r = Sxy / √(Sxx Syy), where S is a sum of products of deviations from the mean.
"""

from typing import Any

import numpy as np

from spectra._utils.arrays import Array, centred, chunks, masked_sums_of_squares, safe_divide, sum_squares
from spectra.samples.folds import Folds

# Up to so many folds, a dense product is faster than a sparse one.
_MAX_DENSE_FOLDS = 20
# A variance below this share of a band's squared value is rounding error.
_MIN_RELATIVE_VARIANCE = 1e-24
# A fold's sum of squares comes from a subtraction, and is rounding error below this share of the whole.
_MIN_FOLD_SHARE = 1e-10


class BandCorrelations:
    """Holds centred values and their whole-set sums, from which each fold's sums are taken off.

    `deviations` is (rows, bands), and `squares` holds each band's Sxx.
    """

    def __init__(self, values: Array) -> None:
        self.deviations = centred(values)
        self.squares = sum_squares(self.deviations, 0)
        # A constant band, such as the derivative of straight lines, correlates with nothing.
        is_constant = self.squares <= _MIN_RELATIVE_VARIANCE * len(values) * values[0] ** 2
        self.squares[is_constant] = 0

    def with_targets(self, targets: Array) -> Array:
        """(targets, bands): a curve for each row of centred targets."""
        unit_targets = targets / np.sqrt(sum_squares(targets))[:, None]
        curves = unit_targets @ self.deviations
        curves *= safe_divide(1, np.sqrt(self.squares))
        return curves

    def in_folds(self, y: Array, folds: Folds) -> Array:
        """(folds, bands): a curve from the training rows of each fold, for a centred target."""
        withheld = _withheld_rows(folds)  # (folds, rows)
        n_training = len(y) - withheld.sum(axis=1)[:, None]

        # Centred values sum to 0, so the training rows' sums are these with the other sign.
        x_sums = withheld @ self.deviations
        y_sums = (withheld @ y)[:, None]

        # Each S is the whole set's, less the withheld rows' part, less a term for the fold's own means.
        withheld_xy = (withheld * y) @ self.deviations
        withheld_xx = self._withheld_squares(withheld)
        withheld_yy = (withheld @ y**2)[:, None]
        whole_yy = sum_squares(y)
        s_xy = y @ self.deviations - withheld_xy - x_sums * (y_sums / n_training)
        s_xx = self.squares - withheld_xx - x_sums**2 / n_training
        s_yy = whole_yy - withheld_yy - y_sums**2 / n_training

        band_is_constant = s_xx <= _MIN_FOLD_SHARE * self.squares
        target_is_constant = s_yy <= _MIN_FOLD_SHARE * whole_yy
        s_xx[band_is_constant | target_is_constant] = 0
        return safe_divide(s_xy, np.sqrt(s_xx * s_yy.clip(min=0)))

    def between(self, bands: Array, masks: Array | None) -> Array:
        """(fits, bands): the correlation of one band for each fit with all bands, on its training rows.

        `bands` holds a position for each fit. Without `masks`, every fit has all rows.
        """
        if masks is None:
            # Many fits have the same band, whose curve is needed only once.
            distinct_bands, curve_of_fit = np.unique(bands, return_inverse=True)
            curves = self.with_targets(self.deviations[:, distinct_bands].T)
            return curves[curve_of_fit]

        chosen = self.deviations[:, bands].T  # (fits, rows)
        training_means = (chosen * masks).sum(axis=1, keepdims=True) / masks.sum(axis=1, keepdims=True)
        chosen = (chosen - training_means) * masks
        s_xy = chosen @ self.deviations
        s_xx = masked_sums_of_squares(self.deviations, masks).clip(min=0)
        s_yy = sum_squares(chosen)[:, None]
        return safe_divide(s_xy, np.sqrt(s_xx * s_yy))

    def _withheld_squares(self, withheld: Any) -> Array:
        """(folds, bands). It goes by blocks of rows, so that a library is never squared all at once."""
        n_rows, n_bands = self.deviations.shape
        totals = np.zeros((withheld.shape[0], n_bands))
        for rows in chunks(n_rows, n_bands):
            totals += withheld[:, rows] @ np.square(self.deviations[rows])
        return totals


def _withheld_rows(folds: Folds) -> Any:
    """A dense or a sparse matrix, with a 1 for each row that a fold does not train on."""
    if len(folds) > _MAX_DENSE_FOLDS:
        return folds.withheld_matrix()
    return 1 - folds.training_masks()
