"""Decide whether an id that several sets or files use names one soil or several."""

import re

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.ids import is_row_numbers
from spectra._utils.messages import format_list, note_on_samples, warn
from spectra._utils.missing import limit_columns
from spectra.formats.tables.cells import as_text
from spectra.reading.lab_conflicts import SCAN_COLUMNS, find_conflicts, merge_rows

_ROW_NUMBER = re.compile(r"(?i)(?:row|spectrum|scan)?[ _]?(0|[1-9]\d*)")
# Row numbers still look like it after a filter has dropped some, as long as this share is left.
_MIN_SHARE_OF_ROWS = 0.25


def counts_rows(ids: pd.Index) -> bool:
    """Whether ids only number the rows of their own table, and so say nothing outside it."""
    if is_row_numbers(ids) or (ids.name == "id" and ids.dtype.kind == "i"):
        return True
    numbers = set()
    for name in as_text(ids.unique()):
        match = _ROW_NUMBER.fullmatch(name)
        if not match:
            return False
        numbers.add(int(match[1]))
    return len(numbers) >= _MIN_SHARE_OF_ROWS * max(numbers, default=0)


def settle_shared_ids(
    samples: pd.DataFrame, source_of_row: Array, numbered_sources: list[str]
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Give different soils different ids, and the scans of one soil the same lab values.

    `source_of_row` has the name of each row's set. The ids of `numbered_sources` are row numbers.
    """
    ids = pd.Index(as_text(samples.index), name=samples.index.name)
    sources_by_id = pd.Series(source_of_row, index=ids).groupby(level=0, sort=False)
    is_shared = sources_by_id.transform("nunique").to_numpy() > 1
    if not is_shared.any():
        return samples, ()

    samples = samples.set_axis(ids)
    notes: tuple[str, ...] = ()
    is_numbered = np.isin(source_of_row, numbered_sources)
    is_renamed = ids.isin(ids[is_shared & is_numbered])
    if is_renamed.any():
        is_renamed |= is_numbered
        notes += ("The ids are row numbers, which name no soil, so each has its source added.",)

    is_named = is_shared & ~is_renamed
    lab = _lab_columns(samples, source_of_row, is_named)
    different_soils, differing = _ids_of_different_soils(lab, source_of_row[is_named])
    if len(different_soils):
        is_renamed |= ids.isin(different_soils)
        reason = (
            f" are used more than once, with different {format_list(differing)}. They count as different "
            "soils, and each has its source added."
        )
        notes += (warn(note_on_samples("The ids ", different_soils, reason)),)

    is_one_soil = is_shared & ~is_renamed
    if is_one_soil.any():
        merged = merge_rows(lab)
        for name in merged.columns:
            is_blank = is_one_soil & samples[name].isna().to_numpy()
            samples[name] = samples[name].mask(is_blank, merged[name].reindex(ids).to_numpy())
        reason = " are used more than once. Their scans count as replicates, and share their lab values."
        notes += (note_on_samples("The ids ", ids[is_one_soil].unique(), reason),)

    with_source = [f"{name} ({source})" for name, source in zip(ids, source_of_row, strict=True)]
    return samples.set_axis(ids.where(~is_renamed, with_source)), notes


def _lab_columns(samples: pd.DataFrame, source_of_row: Array, rows: Array) -> pd.DataFrame:
    """The columns that describe the soil: not those that differ between its scans in one source."""
    lab = samples.drop(columns=list(SCAN_COLUMNS), errors="ignore")[rows]
    soil_in_source = pd.factorize(pd.MultiIndex.from_arrays([lab.index, source_of_row[rows]]))[0]
    conflicts = find_conflicts(lab.set_axis(soil_in_source))
    has_replicates = np.bincount(soil_in_source) > 1
    mostly_differs = conflicts[has_replicates].mean() > 0.5
    of_scans = conflicts.columns[mostly_differs]
    limits = [label for name in of_scans for label in limit_columns(name)]
    return lab.drop(columns=[*of_scans, *limits], errors="ignore")


def _ids_of_different_soils(lab: pd.DataFrame, source_of_row: Array) -> tuple[pd.Index, pd.Index]:
    """The ids, and the columns that show it."""
    conflicts = find_conflicts(lab)  # (ids, columns)
    is_conflicting = conflicts.any(axis=1)
    differing = conflicts.columns[conflicts.any(axis=0)]

    has_value = lab[differing].notna().groupby([lab.index, source_of_row]).any()
    could_conflict = (has_value.groupby(level=0).sum() > 1).any(axis=1)
    if is_conflicting.sum() > max(1, could_conflict.sum() / 2):
        # The sources evidently name their soils each in its own way, so the other ids agree by chance.
        return conflicts.index, differing
    return conflicts.index[is_conflicting], differing
