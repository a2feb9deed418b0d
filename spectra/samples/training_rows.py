"""The rows of a fit: which have a lab value, which are replicates, and which must stay together."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, differs_from_first, first_rows, group_means
from spectra._utils.codes import codes_of, count_codes
from spectra._utils.messages import format_count, format_list, note_on_samples, quoted, warn
from spectra.core.frames import as_spectra, holds_spectra, take_rows
from spectra.quality.faulty_scans import faulty_scans
from spectra.samples.alignment import sample_ids
from spectra.samples.grouping import Grouping, find_grouping
from spectra.samples.replicates import Replicates
from spectra.samples.targets import find_target


@dataclass
class TrainingRows:
    """`kept` are the positions of the rows that are fitted. Only `grouping` covers the others too."""

    kept: Array
    ids: pd.Index
    y: Array
    names: list[Any]
    is_below_limit: Array
    is_above_limit: Array
    grouping: Grouping
    n_missing: int = 0
    faulty_ids: tuple[Any, ...] = ()

    @property
    def name(self) -> str:
        return str(self.names[0])

    @cached_property
    def sample_codes(self) -> Array:
        return codes_of(self.grouping.sample_codes[self.kept])

    @property
    def group_ids(self) -> Array:
        """A code for each set of rows that a fold must not divide."""
        return codes_of(self.grouping.group_ids[self.kept])

    @property
    def n_samples(self) -> int:
        return count_codes(self.sample_codes)

    @cached_property
    def first_scans(self) -> Array:
        return first_rows(self.sample_codes)

    @property
    def target(self) -> pd.Series:
        """The one target, by sample id."""
        return pd.Series(self.y, self.ids, name=self.name)

    def rows_of(self, X: Any) -> Any:
        return X if len(self.kept) == len(self.grouping.group_ids) else take_rows(X, self.kept)

    def only(self, rows: Array) -> "TrainingRows":
        return replace(
            self,
            kept=self.kept[rows],
            ids=self.ids[rows],
            y=self.y[rows],
            is_below_limit=self.is_below_limit[rows],
            is_above_limit=self.is_above_limit[rows],
        )

    def averaging_by_id(self) -> "TrainingRows":
        """The same rows, of which `average` joins only those with one id. The others still stay together.

        A model that is to predict single scans learns most from single scans.
        """
        if count_codes(self.grouping.sample_codes) == count_codes(self.grouping.by_id):
            return self
        replicates = replace(self.grouping.replicates, sample_codes=self.grouping.by_id)
        return replace(self, grouping=replace(self.grouping, replicates=replicates))

    def scan_scatter(self, predictions: Array) -> Array:
        """How far the prediction for each scan lies from the mean of its sample's."""
        return predictions - self.average(predictions)[self.sample_codes]

    def scans_of(self, samples: Array) -> tuple[Array, Array]:
        """The rows of some samples, and the place in `samples` of each such row's sample."""
        places = np.full(self.n_samples, -1)
        places[samples] = np.arange(len(samples))
        rows = np.flatnonzero(places[self.sample_codes] >= 0)
        return rows, places[self.sample_codes[rows]]

    def average(self, values: Array) -> Array:
        """One row for each sample, from a row for each kept scan."""
        return values if self.n_samples == len(values) else group_means(values, self.sample_codes)

    def averaged(self) -> "TrainingRows":
        """The same data with a row for each sample."""
        first = self.first_scans
        rows = np.arange(len(first))
        group_ids = self.group_ids[first]
        grouping = Grouping(Replicates(rows, rows), group_ids, rows, group_ids, self.grouping.grouped)
        return TrainingRows(
            rows,
            self.ids[first],
            self.y[first],
            self.names,
            self.is_below_limit[first],
            self.is_above_limit[first],
            grouping,
        )

    @property
    def note_on_missing(self) -> str:
        return (
            f"Left out: {format_count(self.n_missing, 'row')} without a value of {format_list(self.names)}."
        )

    def notes(self, *, averaged: bool = True, held_out: bool = True) -> tuple[str, ...]:
        notes = [self.note_on_missing] if self.n_missing else []
        if self.faulty_ids:
            notes.append(_note_on_faulty(self.faulty_ids))
        if self.is_below_limit.any():
            count = format_count(int(self.is_below_limit[self.first_scans].sum()), "sample")
            notes.append(
                f"For {count} below a detection limit, half of that limit stands as the measured value."
            )
        if self.is_above_limit.any():
            count = format_count(int(self.is_above_limit[self.first_scans].sum()), "sample")
            stand_ins = [f"{value:.3g}" for value in np.unique(self.y[self.is_above_limit])]
            estimates = f" ({format_list(stand_ins, quote=False)})" if len(self.names) == 1 else ""
            notes.append(
                f"For {count} above a limit, an estimate of their median{estimates} stands as the measured "
                "value. Predictions and errors above that limit are rough."
            )
        notes += self.grouping.notes(held_out=held_out)
        if averaged and self.n_samples < len(self.kept):
            notes.append(averaging_note(len(self.kept), self.n_samples))
        return tuple(notes)


def _note_on_faulty(ids: Iterable[Any]) -> str:
    return note_on_samples(
        "Left out: faulty scans of ",
        ids,
        ", which are 0 or below where the others are not, hold an impossible value, "
        "or are as white as a reference panel.",
    )


def averaging_note(n_scans: int, n_samples: int) -> str:
    return f"Replicates were averaged: {n_scans:,} scans of {n_samples:,} samples."


def training_rows(
    X: Any,
    target: Any,
    groups: Any = None,
    *,
    min_samples: int = 2,
    varying: bool = True,
    allow_codes: bool = False,
) -> TrainingRows:
    """Resolve `target` and `groups`, each a column name or values, against the rows of `X`."""
    ids = sample_ids(X, target)
    found = find_target(X, target, allow_codes=allow_codes)
    n_missing = np.count_nonzero(~found.has_value)
    is_faulty = faulty_rows(X, found.has_value)
    faulty_ids = tuple(ids[is_faulty].unique())
    if faulty_ids:
        warn(_note_on_faulty(faulty_ids))
        found.values[is_faulty] = np.nan
    kept = np.flatnonzero(found.has_value)
    grouping = find_grouping(X, groups, found, ids)
    data = TrainingRows(
        kept,
        ids[kept],
        found.values[kept],
        found.names,
        found.is_below_limit[kept],
        found.is_above_limit[kept],
        grouping,
        int(n_missing),
        faulty_ids,
    )
    columns = found.columns[kept]
    if varying and len(kept) >= min_samples:
        _require_variation(columns, found.names)
    _require_enough(data, min_samples)
    if data.n_samples < len(kept):
        require_same_in_replicates(columns, data.sample_codes, data.ids, format_list(found.names))
    return data


def faulty_rows(X: Any, has_value: Array) -> Array:
    """Mask of the rows with a lab value whose scan is faulty."""
    if not holds_spectra(X):
        return np.zeros(len(has_value), bool)
    spectra = as_spectra(X, "This")
    return faulty_scans(spectra.values, spectra.quantity) & has_value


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
