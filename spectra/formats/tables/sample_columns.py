"""Find the sample ids among a table's columns, and turn the others into lab values."""

import re
from collections.abc import Sequence
from itertools import chain, takewhile
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.ids import id_column_among, id_columns
from spectra._utils.messages import format_list, unknown_column, warn
from spectra.formats.scans import Options
from spectra.formats.tables.cells import is_number, lab_values, without_codes

UNIT_COLUMN, QUANTITY_COLUMN = "spectra_unit", "spectra_quantity"
_SUMMARY = re.compile(
    r"(?i)(mean|average|avg|median|mittelwert|moyenne|s\.?[de]|std?\W*(dev)?|standard \w+|var(iance)?|cv|"
    r"min(imum)?|max(imum)?|range|sum|total|count|n)\W*"
)
UNNAMED = re.compile(r"(Unnamed: \d+)?")


def as_text(column: Any) -> list[str]:
    """Cells as text: 7.0 from a column of whole numbers is 7."""
    return [
        ""
        if pd.isna(cell)
        else str(cell).removesuffix(".0")
        if isinstance(cell, float)
        else str(cell).strip()
        for cell in column
    ]


def named_columns(headers: Sequence[str], cells: Sequence[list[str]]) -> dict[str, Any]:
    """Columns by name, without those that are empty and unnamed. No column hides another."""
    columns: dict[str, Any] = {}
    for position, (name, column) in enumerate(zip(headers, cells, strict=True)):
        if not name and not any(column):
            continue
        name = name or f"Unnamed: {position}"
        if columns.setdefault(name, column) != column:
            raise ValueError(f"two different columns are named {name!r}. Rename one.")
    return columns


def take_ids(columns: dict[Any, Any], options: Options) -> tuple[str, Any]:
    """Remove the id column from `columns`, and return its name and cells, or else row numbers."""
    if options.id_column not in (None, *columns) and not options.id_column_in_lab:
        raise unknown_column(options.id_column, columns)
    labels = list(columns)
    if options.id_column not in columns and UNIT_COLUMN in labels[:2]:
        return ("id", None) if labels[0] == UNIT_COLUMN else (str(labels[0]), as_text(columns.pop(labels[0])))
    # A column named "soil" or "label" may hold classes, which must not pass for replicates.
    likely = (one for one in id_columns(labels) if len(labels) == 1 or not _holds_classes(one, columns))
    name = (
        options.id_column
        if options.id_column in columns
        else next(chain(id_columns(labels, 2), likely), None)
    )
    first = next(iter(columns), None)
    numbered = len(columns) > 1 and UNNAMED.fullmatch(str(first)) and is_counter(columns[first])
    if numbered and (name is not None or _could_be_ids(labels[1], columns)):
        del columns[first]
    if name is None:
        name = next(
            (
                name
                for name in list(columns)[: 1 + (id_column_among(labels[:1]) is not None)]
                if _could_be_ids(name, columns)
            ),
            None,
        )
    if name is None:
        return "id", None
    ids = as_text(columns.pop(name))
    if lacking := [row + 1 for row, cell in enumerate(ids) if not cell]:
        warn(f"Spectra {format_list(lacking)} have no id in {name!r}, so each is named by its row.")
    return "id" if UNNAMED.fullmatch(str(name)) else str(name), [
        cell or f"row {row + 1}" for row, cell in enumerate(ids)
    ]


def is_counter(column: Any) -> bool:
    cells = as_text(column)
    return cells in ([str(n + start) for n in range(len(cells))] for start in (0, 1))


def summary_rows(ids: Sequence[str] | None) -> int:
    """How many of the last ids name a statistic. "SD" or "Max" alone could be a sample."""
    last = list(takewhile(_SUMMARY.fullmatch, reversed(ids or [])))
    sure = any(re.match(r"(?i)mean|av|med|st|tot|mitt|moy", name) for name in last)
    return len(last) if sure and len(ids or []) > len(last) + 2 else 0


def _could_be_ids(name: Any, columns: dict[Any, Any]) -> bool:
    """Words that are all different, or that repeat only where the other columns do."""
    cells = as_text(columns[name])
    if all(is_number(cell) for cell in cells if cell):
        return bool(UNNAMED.fullmatch(str(name)) or re.fullmatch(r"(?i)n[or]\W?|#|.*[\W_]id", str(name)))
    return len(set(cells)) == len(cells) or (len(columns) > 1 and not _holds_classes(name, columns))


def _holds_classes(name: Any, columns: dict[Any, Any]) -> bool:
    """Whether a column repeats too much for replicates, or where the other columns differ."""
    cells = as_text(columns[name])
    rows = set(zip(*map(as_text, columns.values()), strict=True))
    return len(set(cells)) < len(cells) and not len(rows) == len(set(cells)) > max(1, len(cells) / 12)


def typed_columns(
    columns: dict[Any, Any], ids: Any, decimal: str | None
) -> tuple[dict[Any, Any], tuple[str, ...]]:
    """Lab values from columns of text, or from a DataFrame's own columns."""
    typed, notes = {}, tuple[str, ...]()
    for name, column in columns.items():
        names = range(len(column)) if ids is None else ids
        if isinstance(column, list) or pd.api.types.infer_dtype(column) in (
            "string",
            "mixed",
            "mixed-integer",
        ):
            typed[name], said = lab_values(
                name, column if isinstance(column, list) else as_text(column), names, decimal
            )
        elif column.dtype.kind in "if" and isinstance(column.dtype, np.dtype):
            typed[name], said = without_codes(name, column.to_numpy(), names, column.tolist())
        else:
            typed[name], said = column.array, ()
        notes += said
    return typed, notes
