"""Tell whether new spectra lie where a model has seen any."""

from dataclasses import dataclass

import numpy as np

from spectra._utils.arrays import Array, evenly_spaced, safe_divide
from spectra._utils.parallel import run_in_threads
from spectra.base.assessment import Flag, flag_limit
from spectra.numerics.subspace import Subspace
from spectra.samples.folds import assign_folds

_MOST_AXES, _ROWS_PER_AXIS, _MOST_ROWS, _FOLDS = 10, 6, 3000, 10


@dataclass
class ApplicabilityDomain:
    """Limits come from held-out rows: textbook limits, set on the fitted rows, flag many ordinary soils."""

    subspace: Subspace
    limits: Array
    typical: Array

    @classmethod
    def learn(cls, columns: Array, group_ids: Array) -> "ApplicabilityDomain":
        return cls.with_held_out(columns, group_ids)[0]

    @classmethod
    def with_held_out(cls, columns: Array, group_ids: Array) -> tuple["ApplicabilityDomain", Array]:
        """The guard, and the remoteness of each row from the rows of other folds."""
        count = int(np.clip(len(columns) // _ROWS_PER_AXIS, 1, _MOST_AXES))
        distances = np.empty((2, len(columns)))

        def hold_out(fold: tuple[Array, Array]) -> None:
            some = fold[0][evenly_spaced(len(fold[0]), _MOST_ROWS)]
            distances[:, fold[1]] = Subspace.learn(columns[some], count).distances(columns[fold[1]])

        run_in_threads(hold_out, assign_folds(group_ids, _FOLDS))
        rows = columns[evenly_spaced(len(columns), _MOST_ROWS)]
        whole = Subspace.learn(rows, count)
        # On noisy spectra the fitted rows lie farther along the components than held-out ones do.
        fitted = whole.distances(rows)
        limits = np.maximum(list(map(flag_limit, distances)), list(map(flag_limit, fitted)))
        guard = cls(whole, limits, np.median(distances, axis=1))
        return guard, guard._remoteness(distances)

    def _remoteness(self, distances: Array) -> Array:
        return np.sqrt(
            safe_divide(distances, self.typical[:, None]).sum(axis=0) / max(1, np.count_nonzero(self.typical))
        )

    def check(self, columns: Array) -> tuple[Array, Array]:
        """Each row's doubts, and its remoteness: about 1 for an ordinary sample."""
        distances = self.subspace.distances(columns)
        unlike, far = distances > self.limits[:, None]
        return unlike * int(Flag.UNLIKE) | far * int(Flag.FAR_OUT), self._remoteness(distances)
