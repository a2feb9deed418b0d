"""Numbers that stand for a missing value."""

import math
import re
from typing import Any

MISSING_CODES = (-999, -9999, -99999, -999.9, -9999.9)
# A value below a detection limit, as laboratories write it.
BELOW_LIMIT = re.compile(r"\s*(?:<=?|≤)\s*(\d*[.,]?\d+(?:[eE]-?\d+)?)\s*%?\s*")
_ABOVE_LIMIT = re.compile(r"\s*(?:>=?|≥)(.*)")


def detection_limit(cell: Any) -> float:
    """The limit in a cell such as "<0.3", and NaN for any other."""
    match = BELOW_LIMIT.fullmatch(cell) if isinstance(cell, str) else None
    return float(match[1].replace(",", ".")) if match else math.nan


def limit_column(name: Any) -> str:
    """The name of the column that holds the limits below which a lab column's blank values lie."""
    return f"{name}_below"


def upper_limit(cell: Any) -> float:
    """The limit in a cell such as ">2", and NaN for any other."""
    match = _ABOVE_LIMIT.fullmatch(cell) if isinstance(cell, str) else None
    return detection_limit(f"<{match[1]}") if match else math.nan


def upper_limit_column(name: Any) -> str:
    """The name of the column that holds the limits above which a lab column's blank values lie."""
    return f"{name}_above"


def limit_columns(name: Any) -> dict[str, str]:
    """Both columns of limits that a lab column can have, each with its sign."""
    return {limit_column(name): "<", upper_limit_column(name): ">"}
