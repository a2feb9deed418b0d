"""Turn the columns beside the spectra into numbers, where they hold measurements."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.messages import format_list, quoted, warn
from spectra._utils.missing import BELOW_LIMIT, MISSING_CODES, detection_limit, limit_column
from spectra.formats.tables.cells import MISSING_WORDS, as_text, find_decimal_mark, is_number, parse_number

# What laboratories write in place of a measurement: "<0.1", "n.d.", "trace", "#DIV/0!".
_CENSORED = re.compile(r"(?i)[<>≤≥].*|n\.?\s?[adq]\.?|b\.?d\.?l?\.?|lo[dq]|tr(ace|\.)?|missing|\?+|#.*[!?]")
_ID_NAME = re.compile(r"(?i)(^|[\W_])(id|code|uuid)($|[\W_])")
_LEADING_ZERO = re.compile(r"0\d+")
# A float holds whole numbers of this many digits exactly.
_MAX_EXACT_DIGITS = 15
_TEXT_DTYPES = ("string", "mixed", "mixed-integer")


def parse_lab_columns(
    columns: dict[Any, Any], ids: Sequence[Any] | None, decimal: str | None
) -> tuple[dict[Any, Any], tuple[str, ...]]:
    """Lab values from lists of text or from a DataFrame's own columns, and notes on the cells left out."""
    parsed = {}
    all_notes: tuple[str, ...] = ()
    for name, column in columns.items():
        row_names = range(len(column)) if ids is None else ids
        if isinstance(column, list):
            values, notes = _parse_text(name, column, row_names, decimal)
        elif pd.api.types.infer_dtype(column) in _TEXT_DTYPES:
            values, notes = _parse_text(name, as_text(column), row_names, decimal)
        elif column.dtype.kind in "if" and isinstance(column.dtype, np.dtype):
            values, notes = _blank_non_measurements(name, column.to_numpy(), row_names, column.tolist())
        else:
            values = column.array
            notes = ()
        parsed[name] = values
        limits = _detection_limits(column, values)
        if limits is not None:
            parsed[limit_column(name)] = limits
            notes += (_note_on_limits(name, limits, row_names),)
        all_notes += notes
    return parsed, all_notes


def _detection_limits(cells: Any, values: Any) -> Array | None:
    """For a column of text that was read as numbers: each row's limit, if any row has one."""
    was_text = isinstance(cells, list) or cells.dtype.kind not in "if"
    if not was_text or values.dtype.kind != "f":
        return None
    limits = np.array([detection_limit(cell) for cell in cells])
    return None if np.isnan(limits).all() else limits


def _note_on_limits(name: Any, limits: Array, ids: Sequence[Any]) -> str:
    places = [
        f"'<{limits[row]:g}' for sample {quoted(ids[row])}" for row in np.flatnonzero(limits >= 0).tolist()
    ]
    return warn(
        f"Column {quoted(name)} has {format_list(places, quote=False)}. It is blank there, and "
        f"{limit_column(name)!r} holds the limits. Models use these as values below a limit."
    )


def _parse_text(
    name: Any, cells: Sequence[str], ids: Sequence[Any], decimal: str | None
) -> tuple[Any, tuple[str, ...]]:
    """A column as numbers if it holds measurements, and else as text."""
    text = np.array([cell or None for cell in cells], object)
    filled = {cell for cell in cells if cell.lower() not in MISSING_WORDS}
    holds_codes = _ID_NAME.search(str(name)) or any(map(_LEADING_ZERO.fullmatch, filled))
    if filled and holds_codes:
        return text, ()

    censored = set(filter(_CENSORED.fullmatch, filled))
    numbers = _parse_numbers(name, filled - censored, decimal)
    if numbers is None:
        return text, ()
    # With no number among them, words such as "trace" and "None" are classes. "<0.1" never is.
    has_limits = any(cell[0] in "<>≤≥" for cell in censored)
    if not numbers and not has_limits and (censored or "None" in cells):
        return text, ()

    values = np.array([numbers.get(cell, np.nan) for cell in cells])
    values, notes = _blank_non_measurements(name, values, ids, cells, censored)
    if np.isfinite(values).all() and all(map(_is_whole_number, numbers)):
        values = values.astype(int)
    return values, notes


def _is_whole_number(cell: str) -> bool:
    return cell.lstrip("-").isdigit() and len(cell) <= _MAX_EXACT_DIGITS


def _parse_numbers(name: Any, cells: set[str], table_decimal: str | None) -> dict[str, float] | None:
    """The number in each cell; None if any of them is a word."""
    # A column typed throughout as "2.5%" is in percent; a single such cell among others could be either.
    suffix = "%" if all(cell.endswith("%") for cell in cells) else ""
    column_decimal = find_decimal_mark(cell.removesuffix(suffix) for cell in cells)
    if table_decimal and not column_decimal:
        _refuse_ambiguous_thousands(name, cells, table_decimal)

    numbers = {}
    # Words come first, so that a column of text is not refused for an ambiguous number in it.
    for cell in sorted(cells, key=is_number):
        number = parse_number(cell.removesuffix(suffix).strip(), column_decimal or table_decimal)
        if number is None:
            return None
        numbers[cell] = number
    return numbers


def _refuse_ambiguous_thousands(name: Any, cells: set[str], table_decimal: str) -> None:
    """Refuse a column of numbers like 3.512 in a table that has decimal commas, and the other way round."""
    with_other_mark = re.compile(rf"[1-9]\d?\d?[^\d' {table_decimal}]\d{{3}}")
    if cells and all(with_other_mark.fullmatch(cell) and is_number(cell) for cell in cells):
        raise ValueError(
            f"the numbers under {name!r}, such as {min(cells)!r}, could be in thousands or have decimals. "
            "Save the table with one decimal mark, and no thousands separators."
        )


def _blank_non_measurements(
    name: Any, values: Array, ids: Sequence[Any], cells: Sequence[Any], censored: Collection[str] = ()
) -> tuple[Any, tuple[str, ...]]:
    """Blank codes such as -9999, and say which cells are no measurements."""
    is_code = np.isin(values, MISSING_CODES)
    places = []
    for row, cell in enumerate(cells):
        if is_code[row] or (cell in censored and not BELOW_LIMIT.fullmatch(cell)):
            places.append(f"{quoted(cell)} for sample {quoted(ids[row])}")
    if not places:
        return values, ()
    note = warn(
        f"Column {quoted(name)} has {format_list(places, quote=False)}. "
        "Such cells are no measurements, and count as missing."
    )
    return np.where(is_code, np.nan, values), (note,)
