"""What every result shares: it shows itself as a title, tables and notes."""

from html import escape
from typing import Any

import pandas as pd

_MAX_ROWS_SHOWN = 40


class Result:
    """Subclasses give `_title` and `_tables`, and may hold `notes`."""

    notes: tuple[str, ...] = ()

    def _title(self) -> str:
        raise NotImplementedError

    def _tables(self) -> dict[str, Any]:
        return {}

    def _frames(self) -> dict[str, pd.DataFrame]:
        """The tables, with each Series as one row."""
        frames = {}
        for caption, table in self._tables().items():
            frames[caption] = table.to_frame("").T if isinstance(table, pd.Series) else table
        return frames

    def __repr__(self) -> str:
        parts = [self._title()]
        for caption, frame in self._frames().items():
            table = frame.to_string(float_format=format_number, max_rows=_MAX_ROWS_SHOWN, na_rep="")
            parts.append(f"{caption}\n{table}")
        if self.notes:
            parts.append("\n".join(self.notes))
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        parts = [f"<p><strong>{escape(self._title())}</strong></p>"]
        for caption, frame in self._frames().items():
            with pd.option_context("display.max_colwidth", None):
                table = frame.to_html(
                    float_format=format_number, max_rows=_MAX_ROWS_SHOWN, na_rep="", border=0
                )
            parts.append(f"<p>{escape(caption)}</p>{table}")
        return f"<div>{''.join(parts)}{html_notes(self.notes)}</div>"


class Summary(Result):
    """A fitted model's tables and notes, which print as a page.

    Attributes
    ----------
    title : str
        The first line.
    tables : dict
        Each DataFrame or Series under its caption.
    notes : tuple of str
        What was left out or decided.

    Examples
    --------
    >>> import spectra as sp
    >>> lab = sp.example().samples
    >>> list(sp.OLS().fit(lab[["clay"]], lab["som"]).summary().tables)
    ['Coefficients', 'Fit']
    """

    def __init__(self, title: str, tables: dict[str, Any], notes: tuple[str, ...] = ()) -> None:
        self.title = title
        self.tables = tables
        self.notes = notes

    def _title(self) -> str:
        return self.title

    def _tables(self) -> dict[str, Any]:
        return self.tables


def format_number(value: float) -> str:
    """Four digits, and no exponent for thousands and millions."""
    return f"{value:.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.4g}"


def with_unit(name: str, unit: str | None) -> str:
    """A label such as "som (%)". A name that already ends in its unit stays as it is."""
    if not unit or name.endswith((f"({unit})", f"[{unit}]", f" {unit}")):
        return name
    return f"{name} ({unit})"


def html_notes(notes: tuple[str, ...]) -> str:
    return "".join(f"<p><small>{escape(note)}</small></p>" for note in notes)
