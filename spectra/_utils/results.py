"""What every result shares: it shows itself as a title, tables and notes."""

from html import escape
from typing import Any

import pandas as pd


class Result:
    """Subclasses give `_title` and `_tables`, and may hold `notes`."""

    notes: tuple[str, ...] = ()

    def _title(self) -> str:
        raise NotImplementedError

    def _tables(self) -> dict[str, Any]:
        return {}

    def _frames(self) -> dict[str, pd.DataFrame]:
        return {
            caption: table.to_frame("").T if isinstance(table, pd.Series) else table
            for caption, table in self._tables().items()
        }

    def __repr__(self) -> str:
        parts = [self._title()]
        for caption, frame in self._frames().items():
            parts.append(f"{caption}\n{frame.to_string(float_format=format_number, max_rows=40, na_rep='')}")
        return "\n\n".join([*parts, *(["\n".join(self.notes)] if self.notes else [])])

    def _repr_html_(self) -> str:
        parts = [f"<p><strong>{escape(self._title())}</strong></p>"]
        for caption, frame in self._frames().items():
            with pd.option_context("display.max_colwidth", None):
                table = frame.to_html(float_format=format_number, max_rows=40, na_rep="", border=0)
            parts.append(f"<p>{escape(caption)}</p>{table}")
        parts += [f"<p><small>{escape(note)}</small></p>" for note in self.notes]
        return f"<div>{''.join(parts)}</div>"


class Summary(Result):
    """A fitted model's tables, under their captions in `.tables`."""

    def __init__(self, title: str, tables: dict[str, Any], notes: tuple[str, ...] = ()) -> None:
        self.title, self.tables, self.notes = title, tables, notes

    def _title(self) -> str:
        return self.title

    def _tables(self) -> dict[str, Any]:
        return self.tables


def format_number(value: float) -> str:
    return f"{value:.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.4g}"


def with_unit(name: str, unit: str | None) -> str:
    return f"{name} ({unit})" if unit and not name.endswith((f"({unit})", f"[{unit}]", f" {unit}")) else name
