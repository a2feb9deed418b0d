"""Which rows are one sample, and which samples a fold or a split must keep together."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.codes import agreeing_in_all, codes_of, linked_by_any
from spectra._utils.ids import id_key, spelled_alike
from spectra._utils.messages import format_list, warn
from spectra.samples.alignment import align, ids_to_match, sample_ids
from spectra.samples.columns import resolve_names
from spectra.samples.replicates import find_replicates
from spectra.samples.targets import Target


@dataclass
class Grouping:
    """A code for each row: of its sample, and of its group. A group holds whole samples."""

    sample_codes: Array
    group_ids: Array
    grouped: bool
    notes: tuple[str, ...] = ()


def find_grouping(
    X: Any, groups: Any = None, target: Target | None = None, ids: pd.Index | None = None
) -> Grouping:
    """Every fit, fold and split asks this. Rows without a value of `target` need no group."""
    ids = sample_ids(X) if ids is None else ids
    values = [] if target is None else target.as_series()
    replicates = find_replicates(X, ids, values, are_targets=target is not None)
    if groups is None:
        return Grouping(replicates.sample_codes, replicates.inseparable, False, replicates.notes)

    groups = resolve_names(groups, X)
    codes = group_codes(align(groups, ids_to_match(X, groups), "groups"))
    lacking = codes < 0
    if target is not None:
        lacking &= target.has_value
    if lacking.any():
        raise ValueError(
            f"The samples {format_list(ids[lacking].unique())} have no group. Give each sample one."
        )
    group_ids = linked_by_any(replicates.inseparable, codes_of(np.where(codes < 0, np.nan, codes)))
    return Grouping(replicates.sample_codes, group_ids, True, replicates.notes)


def group_codes(groups: Any) -> Array:
    """A code for each row, and -1 where it has no group. With several columns, a group shares them all."""
    if np.ndim(groups) == 1:
        return _label_codes(np.asarray(groups))
    codings = [_label_codes(column.to_numpy()) for _, column in pd.DataFrame(groups).items()]
    is_blank = np.min(codings, axis=0) < 0
    return np.where(is_blank, -1, agreeing_in_all(*(codes + 1 for codes in codings)))


def _label_codes(labels: Array) -> Array:
    """ "Farm 1" and "farm1" are one group."""
    codes, names = pd.factorize(labels)
    alike = spelled_alike(names)
    if not alike:
        return codes
    warn(f"Groups that differ only in letter case or spaces count as one: {format_list(alike)}.")
    merged = pd.factorize(np.array([id_key(name) for name in names]))[0]
    return np.where(codes < 0, -1, merged[codes])
