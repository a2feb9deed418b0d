"""Tell whether new spectra lie where a model has seen any."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from spectra._utils.arrays import Array, evenly_spaced, safe_divide
from spectra._utils.parallel import run_in_threads
from spectra.base.assessment import Flag, flag_limit
from spectra.numerics.subspace import Subspace
from spectra.records.fields import Field, Fields, Numbers, Record
from spectra.samples.folds import assign_folds

_MAX_COMPONENTS = 10
_ROWS_PER_COMPONENT = 6
_MAX_ROWS = 3000
_N_FOLDS = 10


@dataclass
class ApplicabilityDomain:
    """Limits on the residual off the principal components (Q), and on Hotelling's T² within them.

    Limits come from held-out rows: textbook limits, set on the fitted rows, flag many ordinary soils.
    """

    subspace: Subspace
    limits: Array  # of Q and T²
    typical: Array  # the median held-out Q and T²

    _fields: ClassVar[Fields] = (
        Field("subspace", Record(Subspace)),
        Field("limits", Numbers(2)),
        Field("typical", Numbers(2)),
    )

    @classmethod
    def learn(cls, columns: Array, group_ids: Array) -> tuple[Self, Array]:
        """The domain, and the remoteness of each row from the rows of other folds."""
        n_components = int(np.clip(len(columns) // _ROWS_PER_COMPONENT, 1, _MAX_COMPONENTS))
        held_out = np.empty((2, len(columns)))

        def hold_out(fold: tuple[Array, Array]) -> None:
            train, test = fold
            train = train[evenly_spaced(len(train), _MAX_ROWS)]
            held_out[:, test] = Subspace.learn(columns[train], n_components).distances(columns[test])

        run_in_threads(hold_out, assign_folds(group_ids, _N_FOLDS))
        rows = columns[evenly_spaced(len(columns), _MAX_ROWS)]
        subspace = Subspace.learn(rows, n_components)
        held_out_limits = [flag_limit(distances) for distances in held_out]
        # On noisy spectra the fitted rows lie farther along the components than held-out ones do.
        fitted_limits = [flag_limit(distances) for distances in subspace.distances(rows)]
        domain = cls(subspace, np.maximum(held_out_limits, fitted_limits), np.median(held_out, axis=1))
        return domain, domain._remoteness(held_out)

    def check(self, columns: Array) -> tuple[Array, Array]:
        """Each row's flags, and its remoteness: about 1 for an ordinary sample."""
        distances = self.subspace.distances(columns)
        unlike, far_out = distances > self.limits[:, None]
        flags = Flag.UNLIKE.where(unlike) | Flag.FAR_OUT.where(far_out)
        return flags, self._remoteness(distances)

    def _remoteness(self, distances: Array) -> Array:
        relative = safe_divide(distances, self.typical[:, None])
        return np.sqrt(relative.sum(axis=0) / max(1, np.count_nonzero(self.typical)))
