"""The rows of a fit: which have a lab value, which are replicates, and which must stay together."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, differs_from_first, first_rows, group_means
from spectra._utils.codes import count_codes
from spectra._utils.messages import format_count, format_list, quoted
from spectra.core.frames import take_rows
from spectra.samples.alignment import sample_ids
from spectra.samples.grouping import find_grouping
from spectra.samples.targets import find_target


@dataclass
class TrainingRows:
    """`kept` are the positions of the rows with a lab value. Only `all_group_ids` covers the others too."""

    kept: Array
    ids: pd.Index
    y: Array
    names: list[Any]
    sample_codes: Array
    all_group_ids: Array
    grouped: bool
    grouping_notes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return str(self.names[0])

    @property
    def group_ids(self) -> Array:
        """A code for each set of rows that a fold must not divide."""
        return pd.factorize(self.all_group_ids[self.kept])[0]

    @property
    def n_samples(self) -> int:
        return count_codes(self.sample_codes)

    @property
    def n_missing(self) -> int:
        return len(self.all_group_ids) - len(self.kept)

    @cached_property
    def first_scans(self) -> Array:
        return first_rows(self.sample_codes)

    @property
    def target(self) -> pd.Series:
        """The one target, by sample id."""
        return pd.Series(self.y, self.ids, name=self.name)

    def rows_of(self, X: Any) -> Any:
        return X if len(self.kept) == len(self.all_group_ids) else take_rows(X, self.kept)

    def average(self, values: Array) -> Array:
        """One row for each sample, from a row for each kept scan."""
        return values if self.n_samples == len(values) else group_means(values, self.sample_codes)

    def averaged(self) -> "TrainingRows":
        """The same data with a row for each sample."""
        first = self.first_scans
        rows = np.arange(len(first))
        return TrainingRows(
            rows, self.ids[first], self.y[first], self.names, rows, self.group_ids[first], self.grouped
        )

    def notes(self, *, averaged: bool = True) -> tuple[str, ...]:
        notes = []
        if self.n_missing:
            notes.append(
                f"Left out: {format_count(self.n_missing, 'row')} without a value of "
                f"{format_list(self.names)}."
            )
        notes += self.grouping_notes
        if averaged and self.n_samples < len(self.kept):
            notes.append(averaging_note(len(self.kept), self.n_samples))
        return tuple(notes)


def averaging_note(n_scans: int, n_samples: int) -> str:
    return f"Replicates were averaged: {n_scans:,} scans of {n_samples:,} samples."


def training_rows(
    X: Any, target: Any, groups: Any = None, *, min_samples: int = 2, varying: bool = True
) -> TrainingRows:
    """Resolve `target` and `groups`, each a column name or values, against the rows of `X`."""
    ids = sample_ids(X, target)
    found = find_target(X, target)
    kept = np.flatnonzero(found.has_value)
    grouping = find_grouping(X, groups, found, ids)
    data = TrainingRows(
        kept=kept,
        ids=ids[kept],
        y=found.values[kept],
        names=found.names,
        sample_codes=pd.factorize(grouping.sample_codes[kept])[0],
        all_group_ids=grouping.group_ids,
        grouped=grouping.grouped,
        grouping_notes=grouping.notes,
    )
    columns = found.columns[kept]
    if varying and len(kept) >= min_samples:
        _require_variation(columns, found.names)
    _require_enough(data, min_samples)
    if data.n_samples < len(kept):
        require_same_in_replicates(columns, data.sample_codes, data.ids, format_list(found.names))
    return data


def _require_enough(data: TrainingRows, min_samples: int) -> None:
    if data.n_samples < min_samples:
        verb = "has" if data.n_samples == 1 else "have"
        raise ValueError(
            f"Too few samples: at least {min_samples} are needed, but only "
            f"{format_count(data.n_samples, 'sample')} {verb} a value of {format_list(data.names)}."
        )


def _require_variation(columns: Array, names: list[Any]) -> None:
    is_constant = np.ptp(columns, axis=0) == 0
    if is_constant.any():
        column = int(np.argmax(is_constant))
        raise ValueError(
            f"{quoted(names[column])} is constant ({columns[0, column]:g} in every sample), so there is "
            "nothing "
            "to predict. Choose a target that varies."
        )


def require_same_in_replicates(values: Array, sample_codes: Array, ids: pd.Index, name: str) -> None:
    differs = differs_from_first(values, sample_codes)
    if differs.any():
        raise ValueError(
            f"Rows with the ids {format_list(ids[differs].unique())} differ in {name}, so they are no "
            "replicates of one sample. Correct the values, or give each sample its own id."
        )


def single_target(data: TrainingRows, caller: str) -> TrainingRows:
    if len(data.names) > 1:
        raise ValueError(
            f"{caller} takes one target, but y has {len(data.names)} columns. Fit each on its own."
        )
    return replace(data, y=data.y.ravel())
