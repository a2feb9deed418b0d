"""Tell factors from measurements, and code their levels as columns."""

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.ids import spelled_alike
from spectra._utils.messages import format_list, quoted

_NUMERIC_TYPES = ("floating", "integer", "mixed-integer-float", "decimal")
_FOOTNOTED_NUMBER = r"[<>~≈]?\s*[\d.,]+\s*[*†‡%?]*"


def factor_levels(column: pd.Series) -> list[str] | None:
    """The levels, with the baseline first; or None for a column of measurements."""
    cells = column.dropna()
    if isinstance(column.dtype, pd.CategoricalDtype):
        return [str(level) for level in cells.cat.remove_unused_categories().cat.categories]
    if column.dtype.kind in "mM":
        raise ValueError(f"Column {quoted(column.name)} holds times. Turn it into numbers or a category.")
    if pd.api.types.infer_dtype(cells) in _NUMERIC_TYPES or _is_measured_with_stray_text(cells.astype(str)):
        return None
    levels = sorted(cells.astype(str).unique())
    alike = spelled_alike(levels)
    if alike:
        raise ValueError(
            f"{quoted(column.name)} has levels that differ only in letter case or spaces: "
            f"{format_list(alike)}. "
            "Spell them alike or, if they do differ, use .astype('category')."
        )
    return levels


def _is_measured_with_stray_text(cells: pd.Series) -> bool:
    """Measurements with a word among them must not pass for a factor of many levels."""
    numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
    if not numbers.notna().mean() > 0.5:
        return False
    stray = cells[numbers.isna()]
    has_decimals = (numbers.dropna() % 1 != 0).any()
    has_footnotes = stray.str.fullmatch(_FOOTNOTED_NUMBER).any()
    has_few_words = 0 < len(stray) < len(cells) / 5
    has_many_values = numbers.nunique() > max(10, len(cells) / 5)
    return bool(has_decimals or has_footnotes or (has_few_words and has_many_values))


def indicator_columns(column: pd.Series, levels: list[str]) -> Array:
    """A column of 0 and 1 for each level but the first."""
    codes = pd.Index(levels).get_indexer(column.astype(str))
    if (codes < 0).any():
        raise ValueError(
            f"{quoted(column.name)} has the level {format_list(column[codes < 0].unique())}, which the fit "
            "never "
            f"saw. It knows {format_list(levels)}."
        )
    return (codes[:, None] == np.arange(1, len(levels))).astype(float)
