"""Find the columns, such as a profile or a site, whose levels must be held out together."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, first_rows
from spectra._utils.codes import codes_of, count_codes, linked_by_any
from spectra._utils.parallel import one_blas_thread
from spectra.core.spectra import Spectra
from spectra.quality.group_effect import GroupEffect
from spectra.samples.columns import lab_columns, measurements_among, normalised_labels, spectral_values
from spectra.samples.replicates import Replicates
from spectra.samples.targets import Target

_MIN_SAMPLES = 12
# In trials, real profiles, cores and sites raised the error 1.3 to 2.5 times, and depths or random labels
# at most 1.15 times.
_MIN_RATIO_TO_HOLD_OUT = 1.2
_MIN_RATIO_TO_REPORT = 1.1
# Fewer levels than this give too few folds for a steady score. So do large ones, once smaller are known.
_MIN_LEVELS = 10
_MAX_SAMPLES_PER_LEVEL = 20
_MAX_SHARE_TO_HOLD_OUT = 0.5
_MAX_SHARE_OF_ONE_LEVEL = 0.8
_MAX_LARGE_COLUMNS = 2
_MAX_LAB_VALUES = 3
_MIN_SHARE_WITH_VALUES = 0.7


@dataclass
class GroupColumn:
    """`group_ids` has a code for each row. Holding its groups out raises the error `ratio` times."""

    name: Any
    group_ids: Array
    n_groups: int
    ratio: float


@dataclass
class FoundGroups:
    """The columns that are `held_out` together, from fine to coarse, and those with a few `large` groups."""

    held_out: list[GroupColumn] = field(default_factory=list)
    large: list[GroupColumn] = field(default_factory=list)


@one_blas_thread()
def find_groups(X: Any, replicates: Replicates, target: Target | None) -> FoundGroups:
    found = FoundGroups()
    lab = [column for _, column in lab_columns(X).items()]
    candidates = [column for column in lab if _holds_labels(column)]
    if not candidates:
        return found
    lab_values, has_values = _lab_values_to_predict(lab, target)
    rows = np.flatnonzero(has_values)[first_rows(replicates.sample_codes[has_values])]
    spectra = spectral_values(X)
    if spectra is None or len(rows) < _MIN_SAMPLES:
        return found
    quantity = X.quantity if isinstance(X, Spectra) else "unknown"
    effect = GroupEffect(spectra, rows, quantity, lab_values[rows])

    group_ids = replicates.inseparable
    for column in sorted(candidates, key=lambda column: -column.nunique()):
        linked = linked_by_any(group_ids, codes_of(normalised_labels(column.to_numpy())))
        levels = codes_of(linked[rows])
        smaller_groups = codes_of(group_ids[rows])
        largest_share = np.bincount(levels).max() / len(rows)
        adds_nothing = count_codes(levels) == count_codes(smaller_groups)
        if adds_nothing or largest_share > _MAX_SHARE_OF_ONE_LEVEL:
            continue
        if all(_is_a_class_of(levels, values) for values in lab_values[rows].T):
            continue
        grouped = GroupColumn(
            column.name, linked, count_codes(levels), effect.error_ratio(levels, smaller_groups)
        )
        is_few = grouped.n_groups < _MIN_LEVELS or largest_share > _MAX_SHARE_TO_HOLD_OUT
        is_large = len(rows) / grouped.n_groups > _MAX_SAMPLES_PER_LEVEL
        if is_few or (is_large and found.held_out):
            if grouped.ratio >= _MIN_RATIO_TO_REPORT:
                found.large.append(grouped)
        elif grouped.ratio >= _MIN_RATIO_TO_HOLD_OUT:
            found.held_out.append(grouped)
            group_ids = linked
    found.large = sorted(found.large, key=lambda column: -column.ratio)[:_MAX_LARGE_COLUMNS]
    return found


def _holds_labels(column: pd.Series) -> bool:
    """Words, dates or whole numbers, some of which repeat."""
    if column.dtype.kind == "f" and (column.dropna() % 1).any():
        return False
    return 1 < column.nunique() < column.count()


def _lab_values_to_predict(lab: list[pd.Series], target: Target | None) -> tuple[Array, Array]:
    """The target or else the likeliest measurements, in columns; and a mask of the rows that have them."""
    if target is not None:
        return target.columns[:, :_MAX_LAB_VALUES], target.has_value
    filled = [column for column in measurements_among(lab) if column.notna().mean() >= _MIN_SHARE_WITH_VALUES]
    with_decimals = [column for column in filled if (column.dropna() % 1).any()]
    finest_first = sorted(with_decimals or filled, key=lambda column: -column.nunique())
    if not finest_first:
        return np.empty((len(lab[0]), 0)), np.zeros(len(lab[0]), bool)
    values = np.column_stack(
        [column.to_numpy(float, na_value=np.nan) for column in finest_first[:_MAX_LAB_VALUES]]
    )
    return values, np.isfinite(values.sum(axis=1))


def _is_a_class_of(levels: Array, values: Array) -> bool:
    """Whether the levels are ranges of the values, as "low" and "high" are, or the values in another unit."""
    levels_by_value = levels[np.argsort(values, kind="stable")]
    n_changes = np.count_nonzero(np.diff(levels_by_value))
    return bool(n_changes < count_codes(levels))
