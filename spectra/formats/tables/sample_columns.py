"""The columns beside the spectra: which holds the ids, and what the others add to the scans."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np

from spectra._utils.arrays import Array, evenly_spaced
from spectra._utils.ids import id_column_among, id_columns
from spectra._utils.messages import format_list, unknown_column, warn
from spectra.formats.roles import BASELINE, DARK, REFERENCE, role_of
from spectra.formats.scans import ReadOptions, Scans
from spectra.formats.tables.cells import as_text, is_number
from spectra.formats.tables.gaps import parse_gaps
from spectra.formats.tables.lab_values import parse_lab_columns

# Our own files state these in two columns, after the ids.
UNIT_COLUMN = "spectra_unit"
QUANTITY_COLUMN = "spectra_quantity"
# And in a third, where there are any, the gaps that the spacing does not show.
GAPS_COLUMN = "spectra_gaps"
# A column of ids repeats each for its replicates, but hardly more often than this.
MAX_REPLICATES = 12

_UNNAMED = re.compile(r"(Unnamed: \d+)?")
_NAME_OF_NUMBERED_IDS = re.compile(r"(?i)n[or]\W?|#|.*[\W_]id")
# The kinds of name, in `id_columns`, that mean ids whatever the column holds.
_SURE_NAME_KINDS = 2
_STATISTIC = re.compile(
    r"(?i)(mean|average|avg|median|mittelwert|moyenne|s\.?[de]|std?\W*(dev)?|standard \w+|var(iance)?|cv|"
    r"min(imum)?|max(imum)?|range|sum|total|count|n)\W*"
)
# "SD" or "Max" alone could be a sample.
_SURE_STATISTIC = re.compile(r"(?i)mean|av|med|st|tot|mitt|moy")
_MIN_SUMMARISED_ROWS = 3
# A row named as a dark or a reference is one only if it is so far below, or above, every other row.
_MAX_SHARE_OF_LOWEST = 0.25
_MIN_TIMES_HIGHEST = 1.5
_PROBED_BANDS = 15


def is_unnamed(name: Any) -> bool:
    return _UNNAMED.fullmatch(str(name)) is not None


def is_counter(column: Any) -> bool:
    """Whether a column just numbers the rows, from 0 or from 1."""
    cells = as_text(column)
    counter = [str(number) for number in range(len(cells) + 1)]
    return cells in (counter[:-1], counter[1:])


def columns_by_name(headers: Sequence[str], cells: Sequence[list[str]]) -> dict[str, Any]:
    """Columns by name, without those that are empty and unnamed. No column hides another."""
    columns: dict[str, Any] = {}
    for position, (header, column) in enumerate(zip(headers, cells, strict=True)):
        if not header and not any(column):
            continue
        name = header or f"Unnamed: {position}"
        if name in columns and columns[name] != column:
            raise ValueError(f"two different columns are named {name!r}. Rename one.")
        columns[name] = column
    return columns


def pop_ids(columns: dict[Any, Any], options: ReadOptions) -> tuple[str, list[str] | None]:
    """Remove the id column from `columns`, and return its name and cells, or else ("id", None)."""
    is_chosen = options.id_column in columns
    if options.id_column is not None and not is_chosen and not options.id_column_in_lab:
        raise unknown_column(options.id_column, columns)

    names = list(columns)
    is_our_own_file = UNIT_COLUMN in names[:2]
    if is_our_own_file and not is_chosen:
        if names[0] == UNIT_COLUMN:
            return "id", None
        return str(names[0]), as_text(columns.pop(names[0]))

    id_name = options.id_column if is_chosen else _id_column_by_name(columns)
    begins_with_row_numbers = len(names) > 1 and is_unnamed(names[0]) and is_counter(columns[names[0]])
    if begins_with_row_numbers and (id_name is not None or _could_be_ids(names[1], columns)):
        del columns[names[0]]
    if id_name is None:
        # A first column that is named like ids, and was passed over, holds classes. The next may hold ids.
        n_candidates = 1 if id_column_among(names[:1]) is None else 2
        candidates = list(columns)[:n_candidates]
        id_name = next((name for name in candidates if _could_be_ids(name, columns)), None)
    if id_name is None:
        return "id", None

    ids = _fill_missing_ids(as_text(columns.pop(id_name)), id_name)
    return "id" if is_unnamed(id_name) else str(id_name), ids


def _id_column_by_name(columns: dict[Any, Any]) -> Any:
    names = list(columns)
    surely_named = next(id_columns(names, _SURE_NAME_KINDS), None)
    if surely_named is not None:
        return surely_named
    for name in id_columns(names):
        # A column named "soil" or "label" may hold classes, which must not pass for replicates.
        if len(names) == 1 or not _holds_classes(name, columns):
            return name
    return None


def _could_be_ids(name: Any, columns: dict[Any, Any]) -> bool:
    """Words that are all different, or that repeat only where the other columns do."""
    cells = as_text(columns[name])
    if all(is_number(cell) for cell in cells if cell):
        return is_unnamed(name) or _NAME_OF_NUMBERED_IDS.fullmatch(str(name)) is not None
    if len(set(cells)) == len(cells):
        return True
    return len(columns) > 1 and not _holds_classes(name, columns)


def _holds_classes(name: Any, columns: dict[Any, Any]) -> bool:
    """Whether a column repeats too much for replicates, or where the other columns differ."""
    cells = as_text(columns[name])
    n_distinct = len(set(cells))
    if n_distinct == len(cells):
        return False
    if n_distinct <= max(1, len(cells) / MAX_REPLICATES):
        return True
    distinct_rows = set(zip(*map(as_text, columns.values()), strict=True))
    return len(distinct_rows) != n_distinct


def _fill_missing_ids(ids: list[str], id_name: Any) -> list[str]:
    lacking = [row for row, cell in enumerate(ids, start=1) if not cell]
    if lacking:
        warn(f"Spectra {format_list(lacking)} have no id in {id_name!r}, so each is named by its row.")
    return [cell or f"row {row}" for row, cell in enumerate(ids, start=1)]


def attach_sample_columns(scans: Scans, columns: dict[Any, Any], decimal: str | None) -> Scans:
    """Give the scans their lab values, and the unit and quantity that our own files state."""
    if UNIT_COLUMN in columns and QUANTITY_COLUMN in columns:
        units = set(columns.pop(UNIT_COLUMN))
        quantities = set(columns.pop(QUANTITY_COLUMN))
        if len(units) > 1 or len(quantities) > 1:
            raise ValueError(
                f"its rows differ in unit or quantity: {format_list(sorted(units | quantities))}."
            )
        scans.unit = units.pop()
        scans.quantity = quantities.pop()
        scans.scale = 1.0
        if GAPS_COLUMN in columns:
            scans.breaks = parse_gaps(columns.pop(GAPS_COLUMN))
    else:
        columns = _drop_summary_rows(scans, columns)
        columns = _drop_standard_rows(scans, columns)
    lab_values, notes = parse_lab_columns(columns, scans.ids, decimal)
    scans.columns |= lab_values
    scans.notes += notes
    return scans


def _drop_summary_rows(scans: Scans, columns: dict[Any, Any]) -> dict[Any, Any]:
    """Remove last rows such as "Mean" and "SD" from the scans, and return the columns without them."""
    ids = scans.ids or []
    statistics = list(takewhile(_STATISTIC.fullmatch, reversed(ids)))
    n_kept = len(ids) - len(statistics)
    if n_kept < _MIN_SUMMARISED_ROWS or not any(map(_SURE_STATISTIC.match, statistics)):
        return columns
    scans.notes += (warn(f"Left out as summaries of the other spectra: {format_list(ids[n_kept:])}."),)
    return _keep_rows(scans, columns, np.arange(n_kept))


def _drop_standard_rows(scans: Scans, columns: dict[Any, Any]) -> dict[Any, Any]:
    """The same for darks and references. A soil may be called "Dark" too, so the values must bear it out."""
    if not scans.ids:
        return columns
    probes = scans.values[:, evenly_spaced(len(scans.bands), _PROBED_BANDS)]
    levels = np.median(np.abs(np.nan_to_num(probes)), axis=1)
    # Only the few rows that stand out have their names looked at.
    unusual = np.flatnonzero(_is_beyond(levels, np.median(levels, keepdims=True)))
    named = np.array([row for row in unusual if role_of(scans.ids[row]) in (DARK, REFERENCE, BASELINE)], int)
    if len(named) in (0, len(levels)):
        return columns
    standards = named[_is_beyond(levels[named], np.delete(levels, named))]
    if len(standards):
        names = format_list([scans.ids[row] for row in standards])
        scans.notes += (warn(f"Left out as darks or references: {names}."),)
    return _keep_rows(scans, columns, np.delete(np.arange(len(levels)), standards))


def _is_beyond(levels: Array, others: Array) -> Array:
    return (levels < _MAX_SHARE_OF_LOWEST * others.min()) | (levels > _MIN_TIMES_HIGHEST * others.max())


def _keep_rows(scans: Scans, columns: dict[Any, Any], rows: Array) -> dict[Any, Any]:
    scans.values = scans.values[rows]
    scans.ids = [scans.ids[row] for row in rows]
    return {name: [column[row] for row in rows] for name, column in columns.items()}
