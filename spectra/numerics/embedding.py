"""Turn columns into points between which distances are meaningful."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from spectra._utils.arrays import Array, centred, column_scales, evenly_spaced, sum_squares
from spectra.records.fields import Field, Fields, Nullable, Numbers

_MOST_AXES, _MOST_ROWS = 100, 5000


def principal_axes(deviations: Array, most: int) -> tuple[Array, Array]:
    """Up to `most` sums of squares, descending, and their axes in columns.

    Axes of rounding error are left out.
    """
    wide = deviations.shape[1] > len(deviations)
    products = deviations @ deviations.T if wide else deviations.T @ deviations
    squares, vectors = np.linalg.eigh(products)
    keep = np.flatnonzero(squares > 1e-12 * squares[-1])[::-1][:most]
    squares, vectors = squares[keep], vectors[:, keep]
    return squares, deviations.T @ vectors / np.sqrt(squares) if wide else vectors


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
    def learn(cls, columns: Array, whitening: float = 0, *, standardise: bool = True) -> "Embedding":
        """`whitening` evens out the principal components: not at all at 0, and fully at 1."""
        deviations = centred(columns)
        scales = column_scales(deviations) if standardise else np.ones(columns.shape[1])
        result = cls(columns[0] - deviations[0], scales)
        deviations = deviations[evenly_spaced(len(columns), _MOST_ROWS)] / scales
        if whitening and deviations.any():
            squares, axes = principal_axes(deviations, _MOST_AXES)
            result.rotation = axes * (squares + 1e-7 * squares[0]) ** (-whitening / 2)
            deviations = deviations @ result.rotation
        result.scales = scales * (np.sqrt(2 * sum_squares(deviations).mean()) or 1)
        return result

    def __call__(self, columns: Array) -> Array:
        points = columns - self.means
        points /= self.scales
        return points if self.rotation is None else points @ self.rotation
