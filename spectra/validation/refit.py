"""The one loop that fits again without each fold."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.parallel import map_as_jobs
from spectra.base.unwrapping import fit_copy
from spectra.core.frames import take_rows
from spectra.samples.alignment import ids_of
from spectra.samples.folds import Folds
from spectra.samples.training_rows import TrainingRows

_Outcome = TypeVar("_Outcome")


@dataclass
class Fold:
    """All rows of a fit, with the positions of those to `train` on and of those to `test`."""

    X: Any
    y: pd.Series
    group_ids: Array
    train: Array
    test: Array

    @property
    def X_test(self) -> Any:
        return take_rows(self.X, self.test)

    def fit(self, model: Any) -> Any:
        """A copy of `model`, fitted to the training rows. Their groups reach its inner folds."""
        return fit_copy(
            model, take_rows(self.X, self.train), self.y.iloc[self.train], self.group_ids[self.train]
        )


def refit_in_folds(
    work: Callable[[Fold], _Outcome], X: Any, data: TrainingRows, folds: Folds, n_jobs: int | None = None
) -> list[_Outcome]:
    """What `work` gives for each fold.

    `X` has a row for each row of `data`. Or it has all of the user's rows, and then each fold also trains on
    those that have no lab value.
    """
    if len(data.y) == len(ids_of(X)):
        y = data.target
        group_ids = data.group_ids
        jobs = (Fold(X, y, group_ids, train, test) for train, test in folds)
        return map_as_jobs(work, jobs, len(folds), n_jobs, "Folds")
    y = pd.Series(np.nan, ids_of(X), name=data.name)
    y.iloc[data.kept] = data.y
    unanalysed = np.flatnonzero(y.isna())
    group_ids = data.grouping.group_ids
    jobs = (
        Fold(X, y, group_ids, np.union1d(data.kept[train], unanalysed), data.kept[test])
        for train, test in folds
    )
    return map_as_jobs(work, jobs, len(folds), n_jobs, "Folds")
