"""Turn columns into points between which distances are meaningful."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from spectra._utils.arrays import Array, centred, column_scales, evenly_spaced, sum_squares
from spectra.records.fields import Field, Fields, Nullable, Numbers

# These bound the time that a large library takes.
_MAX_AXES = 100
_MAX_ROWS = 5000
# An axis with less than this share of the first one's sum of squares is rounding error.
_MIN_AXIS_SHARE = 1e-12
# Whitening adds this share of the first sum of squares to each, so that the faintest axes stay faint.
_WHITENING_FLOOR = 1e-7


def principal_axes(deviations: Array, max_axes: int) -> tuple[Array, Array]:
    """Up to `max_axes` sums of squares, descending, and their axes in columns.

    Axes of rounding error are left out.
    """
    n_rows, n_columns = deviations.shape
    is_wide = n_columns > n_rows
    # XXᵀ and XᵀX have the same eigenvalues, so the smaller one is decomposed.
    products = deviations @ deviations.T if is_wide else deviations.T @ deviations
    eigenvalues, eigenvectors = np.linalg.eigh(products)  # ascending

    above_rounding = np.flatnonzero(eigenvalues > _MIN_AXIS_SHARE * eigenvalues[-1])
    kept = np.flip(above_rounding)[:max_axes]
    sums_of_squares = eigenvalues[kept]
    vectors = eigenvectors[:, kept]
    if is_wide:
        # The eigenvectors of XXᵀ are the scores, at unit length.
        return sums_of_squares, deviations.T @ vectors / np.sqrt(sums_of_squares)
    return sums_of_squares, vectors


@dataclass
class Embedding:
    """An affine map after which the training rows have mean 0 and a mean squared distance of 1."""

    means: Array
    scales: Array
    rotation: Array | None = None

    _fields: ClassVar[Fields] = (
        Field("means", Numbers("columns")),
        Field("scales", Numbers("columns")),
        Field("rotation", Nullable(Numbers("columns", None))),
    )

    @classmethod
    def learn(cls, columns: Array, whitening: float = 0, *, standardise: bool = True) -> Self:
        """`whitening` evens out the principal components: not at all at 0, and fully at 1."""
        deviations = centred(columns)
        # Exactly what `centred` took off, so that a constant column maps to zero.
        means = columns[0] - deviations[0]
        scales = column_scales(deviations) if standardise else np.ones(columns.shape[1])
        points = deviations[evenly_spaced(len(columns), _MAX_ROWS)] / scales

        rotation = None
        if whitening and points.any():
            sums_of_squares, axes = principal_axes(points, _MAX_AXES)
            floor = _WHITENING_FLOOR * sums_of_squares[0]
            rotation = axes * (sums_of_squares + floor) ** (-whitening / 2)
            points = points @ rotation

        # The mean squared distance between points is twice that from their centre.
        typical_distance = np.sqrt(2 * sum_squares(points).mean())
        if typical_distance > 0:
            scales = scales * typical_distance
        return cls(means, scales, rotation)

    def __call__(self, columns: Array) -> Array:
        points = columns - self.means
        points /= self.scales
        return points if self.rotation is None else points @ self.rotation
