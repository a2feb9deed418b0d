"""Where rows that go by one id contradict each other, and how they merge where they do not."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

from spectra._utils.ids import id_column_among
from spectra._utils.missing import limit_columns

# What readers record of a scan. It may differ between the scans of one soil.
SCAN_COLUMNS = ("file", "scan", "name", "time", "instrument", "joins", "comment", "n_scans", "replicate_sd")
# Each of a laboratory's sheets may number its own rows and batches.
_BOOKKEEPING = re.compile(r"(?i)(n[or]|#|row|batch|run|tray|position|unnamed: \d+)\W*(n[or]\W?)?")
# Values that went through single precision still agree to so many digits.
_SIGNIFICANT_DIGITS = 6


def is_measurement(column: pd.Series) -> bool:
    """Whether a column holds numbers that are neither ids nor facts of the scan."""
    if column.dtype.kind not in "iuf" or column.name in SCAN_COLUMNS:
        return False
    return id_column_among([column.name]) is None and not _BOOKKEEPING.fullmatch(str(column.name))


def without_limit_columns(names: Iterable[Any]) -> list[Any]:
    names = list(names)
    limit_names = {label for name in names for label in limit_columns(name)}
    return [name for name in names if name not in limit_names]


def comparable_cells(table: pd.DataFrame) -> pd.DataFrame:
    """Each cell as text, or None. A value below a limit is "<0.3" again, in its own column."""
    columns = {}
    for name in without_limit_columns(table.columns):
        cells = [_comparable(cell) for cell in table[name]]
        for label, sign in limit_columns(name).items():
            for row, limit in enumerate(table.get(label, ())):
                if cells[row] is None and pd.notna(limit):
                    cells[row] = f"{sign}{_comparable(limit)}"
        columns[name] = cells
    return pd.DataFrame(columns, index=table.index, dtype=object)


def _comparable(cell: Any) -> str | None:
    if pd.isna(cell):
        return None
    if pd.api.types.is_float(cell):
        return str(int(cell)) if float(cell).is_integer() else f"{cell:.{_SIGNIFICANT_DIGITS}g}"
    return str(cell).strip() or None


def find_conflicts(table: pd.DataFrame) -> pd.DataFrame:
    """For each id and column, whether its rows differ. A blank differs from nothing."""
    return comparable_cells(table).groupby(level=0, sort=False).nunique() > 1


def merge_rows(table: pd.DataFrame) -> pd.DataFrame:
    """One row for each id, with the first value that each column has for it."""
    if not table.index.has_duplicates:
        return table
    merged = table.groupby(level=0, sort=False).first()
    for name in table.columns:
        labels = [label for label in limit_columns(name) if label in table]
        if labels:
            # A value and its limit are one cell, so both come from one row.
            pair = table[[name, *labels]].dropna(how="all")
            merged[pair.columns] = pair[~pair.index.duplicated()].reindex(merged.index)
    return merged
