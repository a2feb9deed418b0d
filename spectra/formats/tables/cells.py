"""Single cells as people type them: numbers, blanks, and text that looks like a formula."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

MISSING_WORDS = frozenset({"", "na", "nan", "n/a", "#n/a", "null", "none", "<na>", "-", "–", "—", "."})
_NUMBER = re.compile(r"\s*[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?\s*")
_PLAIN_NUMBER = re.compile(r"-?\d+\.?\d*")
# 1,234 and 1.234 mean different things in different countries; 0,234 and 1,23 do not.
_IN_THOUSANDS = re.compile(
    r"[+-]?[1-9]\d{0,2}"
    r"(?P<separator>[.,' ])\d{3}(?:(?P=separator)\d{3})*"
    r"(?P<decimals>(?!(?P=separator))[.,]\d+)?"
)
# No-break and thin spaces, the minus sign, the curly apostrophe and full-width marks.
_TO_ASCII = str.maketrans(
    {"\xa0": " ", "\u202f": " ", "\u2009": " ", "−": "-", "’": "'", "．": ".", "，": ","}
)
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def find_decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of a table, judged by the cells that can be read in one way only."""
    unambiguous = "".join(cell for cell in cells if is_number(cell) and not _IN_THOUSANDS.fullmatch(cell))
    n_points = unambiguous.count(".")
    n_commas = unambiguous.count(",")
    if not n_points and not n_commas:
        return None
    return "," if n_commas > n_points else "."


def parse_number(cell: str, decimal: str | None) -> float | None:
    """The number in a cell, or None. `decimal` is the table's decimal mark, if that is known."""
    if decimal != "," and _PLAIN_NUMBER.fullmatch(cell):
        return float(cell)
    cell = _without_thousands_separators(cell.translate(_TO_ASCII), decimal)
    if not is_number(cell):
        return None
    return float(cell.replace(",", "."))


def _without_thousands_separators(cell: str, decimal: str | None) -> str:
    match = _IN_THOUSANDS.fullmatch(cell)
    if not match:
        return cell
    separator = match["separator"]
    cannot_be_decimal = match["decimals"] or separator in "' " or cell.count(separator) > 1
    if cannot_be_decimal:
        return cell.replace(separator, "")
    if decimal is None and separator == ",":
        raise ValueError(
            f"{cell!r} could be {cell.replace(',', '.')} or {cell.replace(',', '')}, and no other cell "
            "shows which. Save the table with decimal points and no thousands separators."
        )
    if separator == (decimal or "."):
        return cell
    return cell.replace(separator, "")


def as_text(column: Iterable[Any]) -> list[str]:
    """Cells as text: 7.0 from a column of whole numbers is 7."""
    texts = []
    for cell in column:
        if pd.isna(cell):
            texts.append("")
        elif isinstance(cell, float):
            texts.append(str(cell).removesuffix(".0"))
        else:
            texts.append(str(cell).strip())
    return texts


def escape_formula(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell):
        return f"'{cell}"
    return cell


def unescape_formula(cell: str) -> str:
    if cell[:1] == "'" and _FORMULA.match(cell):
        return cell[1:]
    return cell
