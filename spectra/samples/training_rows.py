"""Which rows have a lab value, which are replicates, and which must stay together."""

from dataclasses import dataclass
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from spectra._utils.arrays import Array, differs_from_first, first_rows, group_means
from spectra._utils.ids import id_columns, id_key, spelled_alike
from spectra._utils.messages import format_count, format_list, quoted, unknown_column, warn
from spectra._utils.missing import MISSING_CODES
from spectra.core.frames import LabValues, frame_numbers, take_rows
from spectra.core.spectra import Spectra
from spectra.samples.alignment import align, ids_of, ids_to_match, lab_columns, sample_ids


@dataclass
class TrainingRows:
    """The rows of a fit. All arrays but `all_group_ids` cover only the rows with a lab value, `kept`."""

    kept: Array
    ids: pd.Index
    y: Array
    names: list[Any]
    samples: Array
    all_group_ids: Array
    grouped: bool
    implied_groups: str | None = None

    @property
    def name(self) -> str:
        return str(self.names[0])

    @property
    def group_ids(self) -> Array:
        """A code for each set of rows that a fold must not divide."""
        return pd.factorize(self.all_group_ids[self.kept])[0]

    @property
    def n_samples(self) -> int:
        return int(self.samples.max()) + 1

    @property
    def n_missing(self) -> int:
        return len(self.all_group_ids) - len(self.kept)

    @property
    def first_scans(self) -> Array:
        return first_rows(self.samples)

    def rows_of(self, X: Any) -> Any:
        return take_rows(X, self.kept) if self.n_missing else X

    def average(self, values: Array) -> Array:
        """One row for each sample, from a row for each kept scan."""
        return values if self.n_samples == len(values) else group_means(values, self.samples)

    def averaged(self) -> "TrainingRows":
        """The same data with a row for each sample."""
        first = self.first_scans
        rows = np.arange(len(first))
        return TrainingRows(
            rows, self.ids[first], self.y[first], self.names, rows, self.group_ids[first], self.grouped
        )

    def fingerprints(self) -> Array:
        """A number for each sample, from its id and its first lab value, by which to know it again."""
        first = self.first_scans
        pairs = zip(self.ids[first].tolist(), self.y.reshape(len(self.y), -1)[first, 0].tolist(), strict=True)
        return np.array([crc32(f"{name} {value:.6g}".encode()) for name, value in pairs], np.uint32)

    def notes(self, *, averaged: bool = True) -> tuple[str, ...]:
        notes = []
        if self.n_missing:
            notes.append(
                f"Left out: {format_count(self.n_missing, 'row')} without a value of {format_list(self.names)}."
            )
        if self.implied_groups:
            notes.append(
                f"Rows that share {self.implied_groups!r} have one lab value, and were held out together."
            )
        if averaged and self.n_samples < len(self.kept):
            notes.append(f"Replicates were averaged: {len(self.kept):,} scans of {self.n_samples:,} samples.")
        return tuple(notes)


def training_rows(
    X: Any, target: Any, groups: Any = None, *, min_samples: int = 2, varying: bool = True
) -> TrainingRows:
    """Resolve `target` and `groups`, each a column name or values, against the rows of `X`."""
    y, names = _target_values(X, target, ids_of(X))
    ids = sample_ids(X, target)
    kept = np.flatnonzero(~np.isnan(y if y.ndim == 1 else y.sum(axis=1)))
    samples = pd.factorize(ids[kept], use_na_sentinel=False)[0]
    count = int(samples.max(initial=-1)) + 1
    if count < min_samples:
        raise ValueError(
            f"Too few samples: at least {min_samples} are needed, but only {format_count(count, 'sample')} "
            f"{'has' if count == 1 else 'have'} a value of {format_list(names)}."
        )
    y, columns = y[kept], y[kept].reshape(len(kept), -1)
    if count < len(kept) and (differ := differs_from_first(columns, samples)).any():
        raise ValueError(
            f"Rows with the ids {format_list(ids[kept][differ].unique())} differ in {format_list(names)}, so they "
            "are no replicates of one sample. Correct the values, or give each sample its own id."
        )
    if varying and (constant := np.ptp(columns, axis=0) == 0).any():
        at = int(np.argmax(constant))
        raise ValueError(
            f"{quoted(names[at])} is constant ({columns[0, at]:g} in every sample), so there is nothing to "
            "predict. Choose a target that varies."
        )
    implied = _column_of_samples(X, kept, columns) if groups is None else None
    groups = implied or groups
    group_ids = samples if groups is None and len(kept) == len(ids) else unit_codes(X, groups, kept, ids)
    return TrainingRows(kept, ids[kept], y, names, samples, group_ids, groups is not None, implied)


def _column_of_samples(X: Any, kept: Array, y: Array) -> str | None:
    """Where each scan has an id of its own, a column such as "sample" can still show which are replicates."""
    table = lab_columns(X)
    for name in id_columns(list(table.columns), sureness=2):
        codes = pd.factorize(table[name].to_numpy()[kept])[0]
        repeats = codes.min() >= 0 and 1 < codes.max() + 1 < ids_of(X)[kept].nunique()
        if repeats and not differs_from_first(y, codes).any():
            return name
    return None


def _column(X: Any, name: str) -> pd.Series:
    table = X.samples if isinstance(X, Spectra) else LabValues.behind(X, name)
    if not isinstance(table, pd.DataFrame):
        raise ValueError(f"An array has no column {name!r}. Pass the values themselves.")
    if name not in table and name == table.index.name:
        return table.index.to_series()
    if name not in table:
        raise unknown_column(
            name, [label for label in table.columns if isinstance(label, str) and not label[:1].isdigit()]
        )
    return table[name]


def _target_values(X: Any, target: Any, ids: pd.Index) -> tuple[Array, list[Any]]:
    if target is None:
        raise ValueError(
            "This requires y to be passed, but the target y is None. Give a column name or values."
        )
    if isinstance(target, str):
        target = _column(X, target)
    elif isinstance(target, list | tuple) and target and isinstance(X, Spectra | pd.DataFrame):
        named = all(isinstance(name, str) for name in target) and len(target) != len(ids)
        target = pd.concat([_column(X, name) for name in target], axis=1) if named else target
    target = align(target, ids_to_match(X, target), "the target")
    if isinstance(target, Spectra):
        target = target.to_frame(samples=False)
    if not isinstance(target, pd.Series | pd.DataFrame):
        target = np.asarray(target)
        if np.iscomplexobj(target):
            raise ValueError("Complex data not supported: the target must hold real numbers.")
        names = ["y"] if target.ndim == 1 else [f"y{column + 1}" for column in range(target.shape[1])]
        target = pd.Series(target) if target.ndim == 1 else pd.DataFrame(target, columns=names)
    flat = isinstance(target, pd.Series)
    names = ["y" if target.name is None else target.name] if flat else list(target.columns)
    if flat and target.dtype == np.float64:
        values = target.to_numpy()[:, None]
    else:
        values = frame_numbers(pd.DataFrame(target).set_axis(ids).set_axis(names, axis=1))
    if (wrong := np.isinf(values) | np.isin(values, MISSING_CODES)).any():
        row, column = np.argwhere(wrong)[0]
        raise ValueError(
            f"Sample {quoted(ids[row])} has {values[row, column]:g} for {quoted(names[column])}, "
            "which is no measurement. Replace it with NaN to leave the sample out."
        )
    return values[:, 0] if flat else values, names


def group_codes(groups: Any) -> Array:
    """A code for each row, and -1 where it has no group. "Farm 1" and "farm1" are one group."""
    if np.size(groups) != len(groups):
        raise ValueError("Give one column of groups. To combine two, join their text: site + '/' + plot.")
    codes, names = pd.factorize(np.asarray(groups).ravel())
    if not (alike := spelled_alike(names)):
        return codes
    warn(f"Groups that differ only in letter case or spaces count as one: {format_list(alike)}.")
    return np.append(pd.factorize(np.array(list(map(id_key, names))))[0], -1)[codes]


def unit_codes(X: Any, groups: Any, needed: Array | None = None, ids: pd.Index | None = None) -> Array:
    """A code for each row, shared by rows that have the same sample id or the same group."""
    ids = sample_ids(X) if ids is None else ids
    samples = pd.factorize(ids, use_na_sentinel=False)[0]
    if groups is None:
        return samples
    groups = (
        _column(X, groups) if isinstance(groups, str) else align(groups, ids_to_match(X, groups), "groups")
    )
    codes = group_codes(groups)
    rows = np.arange(len(ids)) if needed is None else needed
    if len(lacking := rows[codes[rows] < 0]):
        raise ValueError(
            f"The samples {format_list(ids[lacking].unique())} have no group. Give each sample one."
        )
    known, size = codes >= 0, samples.max() + codes.max() + 2
    links = sparse.coo_array(
        (np.ones(known.sum()), (samples[known], samples.max() + 1 + codes[known])), (size, size)
    )
    return pd.factorize(connected_components(links, directed=False)[1][samples])[0]


def single_target(data: TrainingRows, caller: str) -> TrainingRows:
    if data.y.ndim == 2 and data.y.shape[1] > 1:
        raise ValueError(
            f"{caller} takes one target, but y has {data.y.shape[1]} columns. Fit each on its own."
        )
    data.y = data.y.ravel()
    return data
