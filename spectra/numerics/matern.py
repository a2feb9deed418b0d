"""The Matérn-3/2 covariance function.

Reference: Rasmussen and Williams (2006), Gaussian Processes for Machine Learning, section 4.2.
"""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from spectra._utils.arrays import Array, chunks, sum_squares
from spectra._utils.parallel import run_in_threads
from spectra.records.fields import NUMBER, Field, Fields

# The weight of the linear term in a gated covariance.
_GATE_HEIGHT = 2
# A batch of this many covariances stays in the processor's cache through all its steps.
_CELLS_PER_BATCH = 50_000


@dataclass(frozen=True)
class Matern:
    """height · (1 + s) · exp(−s), where s = √3 · distance / length.

    It is meant for points whose mean squared distance is 1. If it is gated, the last column is no coordinate
    but a gate g, and a linear term is added whose slopes change smoothly with it:
    gate_height · x·x′ · exp(−(g − g′)² / 2).
    """

    length: float
    height: float
    gate_height: float = 0

    _fields: ClassVar[Fields] = (
        Field("length", NUMBER),
        Field("height", NUMBER),
        Field("gate_height", NUMBER),
    )

    @classmethod
    def with_length(cls, length: float, *, gated: bool = False) -> Self:
        # Close to a point, the covariance falls by height · 1.5 · (distance / length)². This height makes
        # that the squared distance, so that a noise level means the same for all lengths.
        height = length**2 / 1.5
        return cls(length, height, _GATE_HEIGHT if gated else 0)

    @property
    def is_gated(self) -> bool:
        return self.gate_height > 0

    def __call__(self, points: Array, anchors: Array) -> Array:
        """The covariances, as (points, anchors). They are formed in place, since the matrix can be large."""
        point_coordinates = self._coordinates(points)
        anchor_coordinates = self._coordinates(anchors)
        point_squares = sum_squares(point_coordinates)
        anchor_squares = sum_squares(anchor_coordinates)
        matrix = np.empty((len(points), len(anchors)))
        np.matmul(point_coordinates, anchor_coordinates.T, out=matrix)

        def turn_products_into_covariances(rows: slice) -> None:
            batch = matrix[rows]
            distances = _distances(batch, point_squares[rows], anchor_squares)
            linear_term = self._linear_term(batch, points[rows], anchors) if self.is_gated else None
            self._matern_term(distances, out=batch)
            if linear_term is not None:
                batch += linear_term

        run_in_threads(turn_products_into_covariances, chunks(len(points), len(anchors), _CELLS_PER_BATCH))
        return matrix

    def _coordinates(self, points: Array) -> Array:
        return points[:, :-1] if self.is_gated else points

    def _matern_term(self, distances: Array, out: Array) -> None:
        """Write height · (1 + s) · exp(−s) into `out`. Overwrites `distances`."""
        minus_s = np.multiply(distances, -np.sqrt(3) / self.length, out=distances)
        np.exp(minus_s, out=out)
        one_plus_s = np.subtract(1, minus_s, out=minus_s)
        out *= np.multiply(one_plus_s, self.height, out=one_plus_s)

    def _linear_term(self, products: Array, points: Array, anchors: Array) -> Array:
        gate_differences = points[:, -1:] - anchors[:, -1]
        return self.gate_height * products * np.exp(-0.5 * gate_differences**2)


def _distances(products: Array, point_squares: Array, anchor_squares: Array) -> Array:
    """√(|x|² + |x′|² − 2 x·x′), in one new array."""
    squares = point_squares[:, None] + anchor_squares
    squares -= products
    squares -= products
    # Rounding can leave a point's squared distance from itself a little below zero.
    np.abs(squares, out=squares)
    return np.sqrt(squares, out=squares)
