"""The labels that could name a sample or a group: columns, pairs of coordinates, and the stems of ids."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, evenly_spaced
from spectra._utils.messages import quoted

# What follows the last separator, or else one letter after a number, as in "12a".
_STEM = re.compile(r"(.*[^\W_])[\W_]+[^\W_]+\W*|(.*\d)[^\W\d_]")
# An id such as "P7_B_2" can end in a horizon and a scan.
_MAX_PARTS_DROPPED = 2
# One or two stems are the prefixes of a project or a laboratory.
_MIN_STEMS = 3
_N_TRIAL_NAMES = 100
# A column of words is a column of names if it has a different one for over this share of the rows.
_MIN_SHARE_OF_NAMES = 0.5
_MAX_DECIMALS = 8
_MIN_SHARE_ROUNDED = 0.8
# A value's repeats are set against those of the values that can be written this many steps up and down.
_N_STEPS = 10
# A measurement gives 1 or less, plots 1.1 to 1.5, 2.1 … over 1.5, and coordinates hundreds.
_MIN_EXCESS = 1.25


@dataclass(frozen=True)
class DerivedName:
    """The name of labels that are no column of the user's. It is shown without quotes."""

    text: str

    def __str__(self) -> str:
        return self.text


def possible_groups(lab: list[pd.Series], ids: pd.Index, rows: Array) -> list[pd.Series]:
    """Labels that repeat among `rows`, which are one for each sample. The user's own columns come first."""
    columns = [column for column in lab if _holds_labels(column, rows)]
    decimals = {column.name for column in columns if has_decimals(column)}
    pairs = [_paired([left, right]) for left, right in pairwise(lab) if {left.name, right.name} <= decimals]
    stems = stems_of_names(lab, ids)
    return columns + pairs + stems


def labels_named(name: str, lab: list[pd.Series], ids: pd.Index) -> pd.Series | None:
    """The labels that another set has under the name that `quoted` gave them in a fit."""
    for column in lab:
        if quoted(column.name) == name:
            return column
    by_name = {quoted(column.name): column for column in lab}
    parts = name.split(" with ")
    if all(part in by_name for part in parts):
        return _paired([by_name[part] for part in parts])
    stems = (labels for names in _name_columns(lab, ids) for labels in _stems(names))
    return next((labels for labels in stems if str(labels.name) == name), None)


def stated_labels(given: pd.Series | pd.DataFrame) -> pd.Series:
    """The labels of the user's own `groups`, which can be several columns."""
    if isinstance(given, pd.Series):
        return given
    return _paired([column for _, column in given.items()])


def stems_of_names(lab: list[pd.Series], ids: pd.Index) -> list[pd.Series]:
    """The ids, and any columns of names, without their last parts: "AU 6" from "AU 6_2"."""
    stems = []
    for names in _name_columns(lab, ids):
        if not _has_several_stems(names):
            continue
        n_names = names.nunique()
        if n_names <= _MIN_SHARE_OF_NAMES * len(names) and names.name is not None:
            continue
        for labels in _stems(names):
            n_stems = labels.nunique()
            if n_stems < _MIN_STEMS:
                break
            if n_stems < n_names:
                stems.append(labels)
            n_names = n_stems
    return stems


def label_text(label: Any) -> str:
    """A number reads the same whether a file gave it as 7 or as 7.0."""
    return f"{label:.12g}" if isinstance(label, int | float | np.number) else str(label)


def has_decimals(column: pd.Series) -> bool:
    return column.dtype.kind == "f" and bool((column.dropna() % 1).any())


def _name_columns(lab: list[pd.Series], ids: pd.Index) -> list[pd.Series]:
    """The ids have no name."""
    columns = [pd.Series(ids.array, name=None), *lab]
    return [column for column in columns if column.dtype.kind == "O"]


def _has_several_stems(names: pd.Series) -> bool:
    """A quick look at a few names spares most sets the work on all."""
    some_names = map(str, names.iloc[evenly_spaced(len(names), _N_TRIAL_NAMES)].tolist())
    return len({_stem(name) for name in some_names if _stem(name) != name}) >= _MIN_STEMS


def _stems(names: pd.Series) -> Iterator[pd.Series]:
    codes, stems = pd.factorize(names.to_numpy(object))
    source = "the ids" if names.name is None else quoted(names.name)
    for n_parts in range(1, _MAX_PARTS_DROPPED + 1):
        stems = [_stem(str(name)) for name in stems]
        kind = "stems" if n_parts == 1 else "short stems"
        labels = np.array([*stems, None], object)[codes]
        yield pd.Series(labels, dtype=object, name=DerivedName(f"{kind} of {source}"))


def _stem(name: str) -> str:
    match = _STEM.fullmatch(name.strip())
    return name if match is None else match[1] or match[2]


def _paired(columns: list[pd.Series]) -> pd.Series:
    """Rows share a label if they agree in all the columns, as a latitude with a longitude."""
    texts = [map(label_text, column.tolist()) for column in columns]
    labels = ["|".join(parts) for parts in zip(*texts, strict=True)]
    name = DerivedName(" with ".join(quoted(column.name) for column in columns))
    is_blank = np.any([column.isna().to_numpy() for column in columns], axis=0)
    return pd.Series(labels, dtype=object, name=name).mask(is_blank)


def _holds_labels(column: pd.Series, rows: Array) -> bool:
    """Words, dates or whole numbers, some of which repeat; or decimals that repeat as no measurement does."""
    if not has_decimals(column):
        return 1 < column.nunique() < column.count()
    values = column.to_numpy(float, na_value=np.nan)[rows]
    values = values[np.isfinite(values)]
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) < 2 or np.median(counts) == 1:
        return False
    return _stand_in_runs(values, len(levels)) or _excess_of_repeats(levels, counts) >= _MIN_EXCESS


def _stand_in_runs(values: Array, n_levels: int) -> bool:
    """Whether equal values follow each other, as the rows of plots 1.1 to 1.9 do, which leave no gaps."""
    n_runs = 1 + np.count_nonzero(np.diff(values))
    return bool(n_runs == n_levels)


def _excess_of_repeats(levels: Array, counts: Array) -> float:
    """How many times as often the usual value repeats as a measurement would, given its decimals."""
    steps = np.round(levels / _precision(np.repeat(levels, counts)))
    lowest = (steps - _N_STEPS).clip(min=steps[0])
    highest = (steps + _N_STEPS).clip(max=steps[-1])
    running_count = np.append(0, counts.cumsum())
    n_near = running_count[np.searchsorted(steps, highest, "right")]
    n_near = n_near - running_count[np.searchsorted(steps, lowest)]
    expected_repeats = n_near / (highest - lowest + 1)
    # The median, since a measurement too can have a heap at 0 or at a detection limit.
    return float(np.median((counts - 1) / expected_repeats))


def _precision(values: Array) -> float:
    """The last decimal place that is in common use. Single precision leaves a small error."""
    for decimals in range(1, _MAX_DECIMALS):
        if np.isclose(values, values.round(decimals), rtol=1e-7, atol=0).mean() >= _MIN_SHARE_ROUNDED:
            return 10.0**-decimals
    return 10.0**-_MAX_DECIMALS
