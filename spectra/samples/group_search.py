"""Find the columns, such as a profile or a site, whose levels must be held out together."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array, first_rows
from spectra._utils.codes import codes_of, count_codes, linked_by_any
from spectra._utils.parallel import one_blas_thread
from spectra.core.spectra import Spectra
from spectra.quality.features import coarse_spectra
from spectra.quality.group_effect import GroupEffect
from spectra.quality.scan_clusters import cluster_codes
from spectra.samples.columns import lab_columns, measurements_among, normalised_labels, spectral_values
from spectra.samples.labels import DerivedName, has_decimals, possible_groups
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
# Searching more rows for clusters would double the time of a PLS fit, so their first rows must show some.
_MAX_ROWS_ALWAYS_SEARCHED = 900
_N_TRIAL_ROWS = 300
_CLUSTERS = DerivedName("look-alike scans")


@dataclass
class GroupColumn:
    """`group_ids` has a code for each row. Holding its groups out raises the error `ratio` times.

    Each of `n_blank` samples has no label, and is a group beside the `n_groups`. Groups that the spectra
    alone show have no `labels`, and without lab values no `ratio`.
    """

    name: Any
    group_ids: Array
    n_groups: int
    ratio: float | None
    labels: pd.Series | None = None
    n_blank: int = 0


@dataclass
class FoundGroups:
    """The columns that are `held_out` together, from fine to coarse, and those with a few `large` groups."""

    held_out: list[GroupColumn] = field(default_factory=list)
    large: list[GroupColumn] = field(default_factory=list)


@one_blas_thread()
def find_groups(X: Any, replicates: Replicates, target: Target | None, ids: pd.Index) -> FoundGroups:
    spectra = spectral_values(X)
    if spectra is None:
        return FoundGroups()
    lab = [column for _, column in lab_columns(X).items()]
    lab_values, has_values = _lab_values_to_predict(lab, target, len(spectra))
    rows = np.flatnonzero(has_values)[first_rows(replicates.sample_codes[has_values])]
    found = FoundGroups()
    effect = None
    if len(rows) >= _MIN_SAMPLES:
        quantity = X.quantity if isinstance(X, Spectra) else "unknown"
        effect = GroupEffect(spectra, rows, quantity, lab_values[rows])
        candidates = possible_groups(lab, ids, rows)
        found = _try_labels(candidates, replicates.inseparable, rows, lab_values[rows], effect)
    if not found.held_out:
        found.held_out = _try_clusters(spectra, replicates.inseparable, rows, effect)
    return found


def _try_labels(
    candidates: list[pd.Series], group_ids: Array, rows: Array, lab_values: Array, effect: GroupEffect
) -> FoundGroups:
    """From the finest labels up. `rows` are one for each sample, and `lab_values` are theirs."""
    found = FoundGroups()
    tried = set()
    for labels in sorted(candidates, key=lambda labels: -labels.nunique()):
        linked = linked_by_any(group_ids, codes_of(normalised_labels(labels.to_numpy())))
        levels = codes_of(linked[rows])
        smaller_groups = codes_of(group_ids[rows])
        n_levels = count_codes(levels)
        largest_share = np.bincount(levels).max() / len(rows)
        adds_nothing = n_levels == count_codes(smaller_groups) or levels.tobytes() in tried
        tried.add(levels.tobytes())
        if adds_nothing or largest_share > _MAX_SHARE_OF_ONE_LEVEL:
            continue
        if all(_is_a_class_of(levels, values) for values in lab_values.T):
            continue
        is_labelled = np.isin(linked[rows], linked[labels.notna().to_numpy()])
        ratio = effect.error_ratio(levels, smaller_groups, is_labelled)
        n_groups = len(np.unique(levels[is_labelled]))
        grouped = GroupColumn(labels.name, linked, n_groups, ratio, labels, int((~is_labelled).sum()))
        is_few = n_levels < _MIN_LEVELS or largest_share > _MAX_SHARE_TO_HOLD_OUT
        is_large = len(rows) / n_levels > _MAX_SAMPLES_PER_LEVEL
        if is_few or (is_large and found.held_out):
            if ratio >= _MIN_RATIO_TO_REPORT:
                found.large.append(grouped)
        elif ratio >= _MIN_RATIO_TO_HOLD_OUT:
            found.held_out.append(grouped)
            group_ids = linked
    found.large = sorted(found.large, key=lambda column: -(column.ratio or 1))[:_MAX_LARGE_COLUMNS]
    return found


def _try_clusters(
    spectra: Array, group_ids: Array, rows: Array, effect: GroupEffect | None
) -> list[GroupColumn]:
    """The last resort. Without lab values there is no `effect` to test, and clear clusters suffice."""
    firsts = first_rows(group_ids)
    is_long = effect is not None and len(firsts) > _MAX_ROWS_ALWAYS_SEARCHED
    if is_long and cluster_codes(coarse_spectra(spectra[firsts[:_N_TRIAL_ROWS]])) is None:
        return []
    clusters = cluster_codes(coarse_spectra(spectra)[firsts])
    if clusters is None:
        return []
    linked = clusters[group_ids]
    if effect is None:
        return [GroupColumn(_CLUSTERS, linked, count_codes(linked), None)]
    levels = codes_of(linked[rows])
    ratio = effect.error_ratio(levels, codes_of(group_ids[rows]), np.ones(len(rows), bool))
    if ratio < _MIN_RATIO_TO_HOLD_OUT:
        return []
    return [GroupColumn(_CLUSTERS, linked, count_codes(levels), ratio)]


def _lab_values_to_predict(lab: list[pd.Series], target: Target | None, n_rows: int) -> tuple[Array, Array]:
    """The target or else the likeliest measurements, in columns; and a mask of the rows that have them."""
    if target is not None:
        return target.columns[:, :_MAX_LAB_VALUES], target.has_value
    filled = [column for column in measurements_among(lab) if column.notna().mean() >= _MIN_SHARE_WITH_VALUES]
    with_decimals = [column for column in filled if has_decimals(column)]
    finest_first = sorted(with_decimals or filled, key=lambda column: -column.nunique())
    if not finest_first:
        return np.empty((n_rows, 0)), np.zeros(n_rows, bool)
    values = np.column_stack(
        [column.to_numpy(float, na_value=np.nan) for column in finest_first[:_MAX_LAB_VALUES]]
    )
    return values, np.isfinite(values.sum(axis=1))


def _is_a_class_of(levels: Array, values: Array) -> bool:
    """Whether the levels are ranges of the values, as "low" and "high" are, or the values in another unit."""
    levels_by_value = levels[np.argsort(values, kind="stable")]
    n_changes = np.count_nonzero(np.diff(levels_by_value))
    return bool(n_changes < count_codes(levels))
