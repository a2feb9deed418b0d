"""Distances from a set's leading principal components."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from spectra._utils.arrays import Array, centred, column_scales, sum_squares
from spectra.numerics.embedding import principal_axes
from spectra.records.fields import Field, Fields, Numbers


@dataclass
class Subspace:
    """The leading principal components of standardised columns."""

    means: Array
    scales: Array
    axes: Array
    variances: Array

    _fields: ClassVar[Fields] = (
        Field("means", Numbers("columns")),
        Field("scales", Numbers("columns")),
        Field("axes", Numbers("columns", "components")),
        Field("variances", Numbers("components")),
    )

    @classmethod
    def learn(cls, columns: Array, count: int) -> "Subspace":
        deviations = centred(columns)
        scales = column_scales(deviations)
        squares, axes = principal_axes(deviations / scales, count)
        return cls(columns.mean(axis=0), scales, axes, squares / len(columns))

    def distances(self, columns: Array) -> Array:
        """Two rows: the squared residual off the components (Q), and Hotelling's T² within them."""
        deviations = (columns - self.means) / self.scales
        scores, total = np.square(deviations @ self.axes), sum_squares(deviations)
        # The small share of the total keeps rounding error from counting as a residual.
        return np.array(
            [(total * (1 - 1e-9) - scores.sum(axis=1)).clip(min=0), scores @ (1 / self.variances)]
        )
