"""Tell whether new spectra lie where a model has seen any."""

from dataclasses import dataclass

import numpy as np

from spectra.core.arrays import Array, centred, column_scales, safe_divide, spread_out, sum_squares
from spectra.core.assessment import Doubt, limit_of
from spectra.core.folds import deal
from spectra.core.parallel import for_each
from spectra.models.embedding import principal_axes

_MOST_AXES, _ROWS_PER_AXIS, _MOST_ROWS, _FOLDS = 10, 6, 3000, 10


@dataclass
class Subspace:
    """The leading principal components of standardised columns."""

    means: Array
    scales: Array
    axes: Array
    variances: Array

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


@dataclass
class Guard:
    """Limits come from held-out rows: textbook limits, set on the fitted rows, flag many ordinary soils."""

    subspace: Subspace
    limits: Array
    typical: Array

    @classmethod
    def learn(cls, columns: Array, units: Array) -> "Guard":
        return cls.with_held_out(columns, units)[0]

    @classmethod
    def with_held_out(cls, columns: Array, units: Array) -> tuple["Guard", Array]:
        """The guard, and the remoteness of each row from the rows of other folds."""
        count = int(np.clip(len(columns) // _ROWS_PER_AXIS, 1, _MOST_AXES))
        distances = np.empty((2, len(columns)))

        def hold_out(fold: tuple[Array, Array]) -> None:
            some = fold[0][spread_out(len(fold[0]), _MOST_ROWS)]
            distances[:, fold[1]] = Subspace.learn(columns[some], count).distances(columns[fold[1]])

        for_each(hold_out, deal(units, _FOLDS))
        rows = columns[spread_out(len(columns), _MOST_ROWS)]
        whole = Subspace.learn(rows, count)
        # On noisy spectra the fitted rows lie farther along the components than held-out ones do.
        fitted = whole.distances(rows)
        limits = np.maximum(list(map(limit_of, distances)), list(map(limit_of, fitted)))
        guard = cls(whole, limits, np.median(distances, axis=1))
        return guard, guard._remoteness(distances)

    def _remoteness(self, distances: Array) -> Array:
        return np.sqrt(
            safe_divide(distances, self.typical[:, None]).sum(axis=0) / max(1, np.count_nonzero(self.typical))
        )

    def judge(self, columns: Array) -> tuple[Array, Array]:
        """Each row's doubts, and its remoteness: about 1 for an ordinary sample."""
        distances = self.subspace.distances(columns)
        unlike, far = distances > self.limits[:, None]
        return unlike * int(Doubt.UNLIKE) | far * int(Doubt.FAR_OUT), self._remoteness(distances)
