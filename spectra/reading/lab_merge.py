"""Merge tables of the same scans cell by cell: blanks are filled, and no conflict goes unsaid."""

from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.messages import format_list, quoted, warn
from spectra._utils.missing import limit_columns
from spectra.reading.lab_conflicts import comparable_cells, is_measurement, without_limit_columns
from spectra.reading.lab_units import LabSource, require_same_scale


def merge_tables(
    own: LabSource, tables: list[LabSource], *, lab_wins: bool
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The lab's columns and then the scans' `own`. With `lab_wins`, the lab may correct the latter."""
    sources = [*tables, own]
    notes = require_same_scale(sources)
    merged: dict[Any, pd.Series] = {}
    for position, source in enumerate(sources):
        lab = source.lab.reset_index(drop=True)
        for name in without_limit_columns(lab.columns):
            new = _with_limits(lab, name)
            if name not in merged:
                merged.update(new.items())
                continue

            old = _with_limits(pd.DataFrame(merged), name)
            holds_measurements = is_measurement(old[name]) or is_measurement(new[name])
            is_conflict = _differs(old, new)
            if is_conflict.any():
                if holds_measurements and not (lab_wins and source is own):
                    raise _conflict_error(name, is_conflict, sources[:position], source)
                suffix = "scans" if source is own else str(position + 1)
                kept_name = f"{name}_{suffix}"
                merged.update(new.rename(columns=_renaming(name, kept_name)).items())
                ids = format_list(own.lab.index[is_conflict].unique())
                message = (
                    f"{quoted(name)} differs for {ids} in {source.name}, whose column is now {kept_name!r}."
                )
                notes += (warn(message),)
            if holds_measurements or not is_conflict.any():
                merged.update(_fill_blanks(old, new).items())
    return pd.DataFrame(merged, index=range(len(own.lab))).set_axis(own.lab.index), notes


def _with_limits(table: pd.DataFrame, name: Any) -> pd.DataFrame:
    """A column and, if it has one, that of its detection limits: row by row, the two make one cell."""
    return table[[label for label in (name, *limit_columns(name)) if label in table]]


def _renaming(name: Any, new_name: str) -> dict[Any, str]:
    return {name: new_name} | dict(zip(limit_columns(name), limit_columns(new_name), strict=True))


def _differs(old: pd.DataFrame, new: pd.DataFrame) -> Array:
    old_cells = comparable_cells(old).iloc[:, 0]
    new_cells = comparable_cells(new).iloc[:, 0]
    return (old_cells.notna() & new_cells.notna() & (old_cells != new_cells)).to_numpy()


def _fill_blanks(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    is_filled = old.isna().all(axis=1) & new.notna().any(axis=1)
    if not is_filled.any():
        return old
    return pd.concat([old[~is_filled], new[is_filled]]).sort_index().infer_objects()


def _conflict_error(name: Any, is_conflict: Array, earlier: list[LabSource], source: LabSource) -> ValueError:
    row = int(np.argmax(is_conflict))
    versions = []
    for table in [*earlier, source]:
        if name in table.lab:
            cell = comparable_cells(_with_limits(table.lab, name)).iloc[row, 0]
            if cell is not None:
                versions.append(f"{cell} in {table.name}")
    ids = source.lab.index[is_conflict].unique()
    return ValueError(
        f"{quoted(name)} has different values for {format_list(ids)}: {quoted(ids[0])} has "
        f"{' and '.join(versions)}. Keep one value for each sample, rename one of the columns, or pass the "
        "sheet that counts as a DataFrame, with lab=."
    )
