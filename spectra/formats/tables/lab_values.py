"""Turn the columns beside the spectra into numbers, where they hold measurements."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.messages import format_list, quoted, warn
from spectra._utils.missing import MISSING_CODES, detection_limit, limit_columns, upper_limit
from spectra.formats.tables.cells import MISSING_WORDS, as_text, find_decimal_mark, is_number, parse_number

# What laboratories write in place of a measurement: "<0.1", "n.d.", "trace", "#DIV/0!".
_CENSORED = re.compile(r"(?i)[<>≤≥].*|n\.?\s?[adq]\.?|b\.?d\.?l?\.?|lo[dq]|tr(ace|\.)?|missing|\?+|#.*[!?]")
_ID_NAME = re.compile(r"(?i)(^|[\W_])(id|code|uuid)($|[\W_])")
_LEADING_ZERO = re.compile(r"0\d+")
_TWO_LEVEL_LABEL = re.compile(r"\d+\.(?P<count>[1-9]\d*)")
_LABEL_NAME = re.compile(r"(?i)plot|site|block|field|profile|core|pit\b|point|sample|parcel|treatment|label")
_MAX_SPARSE_COUNT = 12
# A value is in scale with a column if it is within this factor of the column's range.
_SCALE_MARGIN = 5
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
        for label, sign in limit_columns(name).items():
            limits = _limits(column, values, sign)
            if limits is not None:
                parsed[label] = limits
                notes += (_note_on_limits(name, label, sign, limits, row_names),)
        all_notes += notes
    return parsed, all_notes


def _limits(cells: Any, values: Any, sign: str) -> Array | None:
    """For a column of text that was read as numbers: each row's limit, if any row has one."""
    was_text = isinstance(cells, list) or cells.dtype.kind not in "if"
    if not was_text or values.dtype.kind != "f":
        return None
    limit_in = detection_limit if sign == "<" else upper_limit
    limits = np.array([limit_in(cell) for cell in cells])
    return None if np.isnan(limits).all() else limits


def _note_on_limits(name: Any, label: str, sign: str, limits: Array, ids: Sequence[Any]) -> str:
    places = [
        f"'{sign}{limits[row]:g}' for sample {quoted(ids[row])}"
        for row in np.flatnonzero(limits >= 0).tolist()
    ]
    side = "below" if sign == "<" else "above"
    return warn(
        f"Column {quoted(name)} has {format_list(places, quote=False)}. It is blank there, and "
        f"{label!r} holds the limits. Models use these as values {side} a limit."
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

    if _are_numbered_labels(name, filled):
        return text, (f"Column {quoted(name)} is kept as text: it holds labels, and 1.10 is not 1.1.",)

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


def _are_numbered_labels(name: Any, cells: set[str]) -> bool:
    """Whether cells such as 1.1 and 1.10 are the first and the tenth plot of a site, and not one number."""
    parts = [_TWO_LEVEL_LABEL.fullmatch(cell) for cell in cells]
    if not parts or not all(parts):
        return False
    counts = {part["count"] for part in parts if part}
    with_closing_zero = [cell for cell in cells if cell.endswith("0")]
    has_twins = any(cell.rstrip("0") in cells for cell in with_closing_zero)
    if _LABEL_NAME.search(str(name)):
        return has_twins or (bool(with_closing_zero) and min(map(len, counts)) == 1)
    # A count leaves few numbers out, whereas the decimals of measurements scatter up to 99.
    return has_twins and max(map(int, counts)) <= max(_MAX_SPARSE_COUNT, len(counts) + 2)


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
    return numbers | _settle_thousands(name, numbers, column_decimal or table_decimal)


def _settle_thousands(name: Any, numbers: dict[str, float], decimal: str | None) -> dict[str, float]:
    """Judge by its neighbours each cell such as 2.125, which the column's decimal mark makes 2125."""
    other_mark = "." if decimal == "," else ","
    in_thousands = re.compile(rf"[+-]?[1-9]\d?\d?[{other_mark}]\d{{3}}\s*%?")
    doubtful = {cell: number for cell, number in numbers.items() if in_thousands.fullmatch(cell)}
    sizes = [abs(number) for cell, number in numbers.items() if number and cell not in doubtful]
    if not sizes:
        return {}

    lowest = min(sizes) / _SCALE_MARGIN
    highest = max(sizes) * _SCALE_MARGIN
    with_decimals = {}
    for cell, number in sorted(doubtful.items()):
        fits_in_thousands = abs(number) <= highest
        fits_with_decimals = lowest <= abs(number) / 1000 <= highest
        if fits_in_thousands:
            continue
        if not fits_with_decimals:
            raise ValueError(
                f"{cell!r} under {name!r} could be {number:g} or {number / 1000:g}, and the other values, "
                f"from {min(sizes):g} to {max(sizes):g}, do not show which. Save the table with one decimal "
                "mark, and no thousands separators."
            )
        with_decimals[cell] = float(cell.replace(",", ".").removesuffix("%"))
    return with_decimals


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
        if is_code[row] or (cell in censored and np.isnan([detection_limit(cell), upper_limit(cell)]).all()):
            places.append(f"{quoted(cell)} for sample {quoted(ids[row])}")
    if not places:
        return values, ()
    note = warn(
        f"Column {quoted(name)} has {format_list(places, quote=False)}. "
        "Such cells are no measurements, and count as missing."
    )
    return np.where(is_code, np.nan, values), (note,)
