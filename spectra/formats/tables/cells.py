"""Numbers and lab values as people type them."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from spectra._utils.messages import format_list, quoted, warn
from spectra._utils.missing import MISSING_CODES

MISSING = frozenset({"", "na", "nan", "n/a", "#n/a", "null", "none", "<na>", "-", "–", "—", "."})
_NUMBER = re.compile(r"\s*[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?\s*")
# 1,234 and 1.234 mean different things in different countries; 0,234 and 1,23 do not.
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?")
_PLAIN = re.compile(r"-?\d+\.?\d*")
_CENSORED = re.compile(r"(?i)[<>≤≥].*|n\.?\s?[adq]\.?|b\.?d\.?l?\.?|lo[dq]|tr(ace|\.)?|missing|\?+|#.*[!?]")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_ID_NAME = re.compile(r"(?i)(^|[\W_])(id|code|uuid)($|[\W_])")


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of a table, judged by the cells that can be read in one way only."""
    clear = "".join(cell for cell in cells if is_number(cell) and not _GROUPED.fullmatch(cell))
    return max(".,", key=clear.count) if "." in clear or "," in clear else None


def to_number(cell: str, decimal: str | None) -> float | None:
    if decimal != "," and _PLAIN.fullmatch(cell):
        return float(cell)
    cell = re.sub("[\xa0\u202f\u2009]", " ", cell).replace("−", "-").replace("’", "'")
    if grouped := _GROUPED.fullmatch(cell):
        mark = grouped[1]
        certain = grouped[2] or mark in "' " or cell.count(mark) > 1
        if not certain and decimal is None and mark == ",":
            raise ValueError(
                f"{cell!r} could be {cell.replace(',', '.')} or {cell.replace(',', '')}, and no other cell "
                "shows which. Save the table with decimal points and no thousands separators."
            )
        if certain or mark != (decimal or "."):
            cell = cell.replace(mark, "")
    return float(cell.replace(",", ".")) if is_number(cell) else None


def escaped(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula, made to stay text."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unescaped(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def lab_values(
    name: Any, cells: Sequence[str], ids: Sequence[Any], decimal: str | None
) -> tuple[Any, tuple[str, ...]]:
    """A column as numbers if it holds measurements, and else as text; and a note on cells that are
    neither.
    """
    text = np.array([cell or None for cell in cells], object)
    filled = {cell for cell in cells if cell.lower() not in MISSING}
    if filled and (_ID_NAME.search(str(name)) or any(re.fullmatch(r"0\d+", cell) for cell in filled)):
        return text, ()
    censored = set(filter(_CENSORED.fullmatch, filled))
    plain = filled - censored
    # A column typed throughout as "2.5%" is in percent; a single such cell among others could be either.
    suffix = "%" if all(cell.endswith("%") for cell in plain) else ""
    own = decimal_mark(cell.removesuffix(suffix) for cell in plain)
    if (
        not own
        and decimal
        and plain
        and all(
            re.fullmatch(rf"[1-9]\d?\d?[^\d' {decimal}]\d{{3}}", cell) and is_number(cell) for cell in plain
        )
    ):
        raise ValueError(
            f"the numbers under {name!r}, such as {min(plain)!r}, could be in thousands or have decimals. "
            "Save the table with one decimal mark, and no thousands separators."
        )
    decimal = own or decimal
    numbers: dict[str, float] = {}
    for cell in sorted(plain, key=is_number):
        if (number := to_number(cell.removesuffix(suffix).strip(), decimal)) is None:
            return text, ()
        numbers[cell] = number
    if (
        not numbers
        and any(cells)
        and not any(cell[0] in "<>≤≥" for cell in censored)
        and (censored or "None" in cells)
    ):
        return text, ()
    values, notes = without_codes(
        name, np.array([numbers.get(cell, np.nan) for cell in cells]), ids, cells, censored
    )
    whole = np.isfinite(values).all() and all(
        cell.lstrip("-").isdigit() and len(cell) < 16 for cell in numbers
    )
    return values.astype(int) if whole else values, notes


def without_codes(
    name: Any, values: Any, ids: Sequence[Any], cells: Any, censored: Any = ()
) -> tuple[Any, tuple[str, ...]]:
    """Blank codes such as -9999, and say which cells are no measurements."""
    coded = np.isin(values, MISSING_CODES)
    rows = [row for row, cell in enumerate(cells) if coded[row] or cell in censored]
    if not rows:
        return values, ()
    places = format_list((f"{quoted(cells[row])} for sample {quoted(ids[row])}" for row in rows), quote=False)
    message = f"Column {quoted(name)} has {places}. Such cells are no measurements, and count as missing."
    return np.where(coded, np.nan, values), (warn(message),)
