"""Distances from a set's leading principal components."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from spectra._utils.arrays import Array, centred, column_scales, sum_squares
from spectra.numerics.embedding import principal_axes
from spectra.records.fields import Field, Fields, Numbers

# A residual below this share of a row's sum of squares is rounding error.
_ROUNDING_SHARE = 1e-9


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
    def learn(cls, columns: Array, n_components: int) -> Self:
        deviations = centred(columns)
        scales = column_scales(deviations)
        sums_of_squares, axes = principal_axes(deviations / scales, n_components)
        variances = sums_of_squares / len(columns)
        return cls(columns.mean(axis=0), scales, axes, variances)

    def distances(self, columns: Array) -> Array:
        """Two rows: the squared residual off the components (Q), and Hotelling's T² within them."""
        standardised = (columns - self.means) / self.scales
        squared_scores = np.square(standardised @ self.axes)
        total_squares = sum_squares(standardised) * (1 - _ROUNDING_SHARE)
        q = (total_squares - squared_scores.sum(axis=1)).clip(min=0)
        t2 = squared_scores @ (1 / self.variances)
        return np.array([q, t2])

    def leading(self, n_components: int) -> "Subspace":
        return replace(self, axes=self.axes[:, :n_components], variances=self.variances[:n_components])
