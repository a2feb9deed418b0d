"""Tell whether new spectra lie where a model has seen any."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from spectra._utils.arrays import Array, safe_divide, spaced_rows
from spectra._utils.parallel import run_in_threads
from spectra.base.assessment import Flag, flag_limit
from spectra.numerics.subspace import Subspace
from spectra.records.fields import NUMBER, Field, Fields, Nullable, Numbers, Record
from spectra.samples.folds import assign_folds

_MAX_COMPONENTS = 10
_ROWS_PER_COMPONENT = 6
_MAX_FINE_COMPONENTS = 80
_ROWS_PER_FINE_COMPONENT = 3
_COLUMNS_PER_FINE_COMPONENT = 2
# The fine residual is mostly noise, which differs between ordinary scans too, so its limit is wider.
_FINE_MARGIN = 1.5
_MAX_ROWS = 3000
_N_FOLDS = 10


@dataclass
class FineResidual:
    """What many components leave of a spectrum: the noise and fine features of an instrument."""

    subspace: Subspace
    limit: float

    _fields: ClassVar[Fields] = (Field("subspace", Record(Subspace)), Field("limit", NUMBER))

    def is_exceeded(self, columns: Array) -> Array:
        q, _ = self.subspace.distances(columns)
        return q > self.limit


@dataclass
class ApplicabilityDomain:
    """Limits on the residual off the principal components (Q), and on Hotelling's T² within them.

    Limits come from held-out rows: textbook limits, set on the fitted rows, flag many ordinary soils.
    """

    subspace: Subspace
    limits: Array  # of Q and T²
    typical: Array  # the median held-out Q and T²
    fine: FineResidual | None = None

    _fields: ClassVar[Fields] = (
        Field("subspace", Record(Subspace)),
        Field("limits", Numbers(2)),
        Field("typical", Numbers(2)),
        Field("fine", Nullable(Record(FineResidual))),
    )

    @classmethod
    def learn(cls, columns: Array, group_ids: Array) -> tuple[Self, Array]:
        """The domain, and the remoteness of each row from the rows of other folds."""
        n_rows, n_columns = columns.shape
        n_components = int(np.clip(n_rows // _ROWS_PER_COMPONENT, 1, _MAX_COMPONENTS))
        n_fine = min(
            _MAX_FINE_COMPONENTS, n_rows // _ROWS_PER_FINE_COMPONENT, n_columns // _COLUMNS_PER_FINE_COMPONENT
        )
        n_fine = max(n_fine, n_components)
        held_out = np.empty((2, n_rows))
        held_out_fine = np.empty(n_rows)

        def hold_out(fold: tuple[Array, Array]) -> None:
            train, test = fold
            fine = Subspace.learn(columns[spaced_rows(train, _MAX_ROWS)], n_fine)
            held_out[:, test] = fine.leading(n_components).distances(columns[test])
            held_out_fine[test], _ = fine.distances(columns[test])

        run_in_threads(hold_out, assign_folds(group_ids, _N_FOLDS))
        rows = spaced_rows(columns, _MAX_ROWS)
        fine = Subspace.learn(rows, n_fine)
        subspace = fine.leading(n_components)
        held_out_limits = [flag_limit(distances) for distances in held_out]
        # On noisy spectra the fitted rows lie farther along the components than held-out ones do.
        fitted_limits = [flag_limit(distances) for distances in subspace.distances(rows)]
        domain = cls(subspace, np.maximum(held_out_limits, fitted_limits), np.median(held_out, axis=1))
        if len(fine.variances) > n_components:
            domain.fine = FineResidual(fine, _FINE_MARGIN * flag_limit(held_out_fine))
        return domain, domain._remoteness(held_out)

    def check(self, columns: Array) -> tuple[Array, Array]:
        """Each row's flags, and its remoteness: about 1 for an ordinary sample."""
        distances = self.subspace.distances(columns)
        unlike, far_out = distances > self.limits[:, None]
        flags = Flag.UNLIKE.where(unlike) | Flag.FAR_OUT.where(far_out)
        if self.fine:
            flags |= Flag.FINE_DETAIL.where(self.fine.is_exceeded(columns) & ~unlike)
        return flags, self._remoteness(distances)

    def _remoteness(self, distances: Array) -> Array:
        relative = safe_divide(distances, self.typical[:, None])
        return np.sqrt(relative.sum(axis=0) / max(1, np.count_nonzero(self.typical)))
