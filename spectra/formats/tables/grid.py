"""Delimited text and spreadsheet sheets as one kind of grid of cells."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from spectra._utils.arrays import Array, evenly_spaced
from spectra.formats.limits import check_size
from spectra.formats.tables.cells import (
    MISSING_WORDS,
    escape_formula,
    find_decimal_mark,
    is_number,
    parse_number,
    unescape_formula,
)
from spectra.formats.tables.delimiters import (
    INNER_DELIMITER,
    find_delimiter,
    join_cells,
    split_at_spaces,
    unquote_in_place,
)
from spectra.formats.text import decode_file

_PADDING = " \t\0\xa0"
_PADDING_AND_BYTE_ORDER_MARK = _PADDING + "\ufeff"
# A table's decimal mark is judged by the ends of some lines.
_SAMPLED_LINES = 40
_SAMPLED_CELLS_PER_LINE = 60
# That of a block of numbers is judged by a few of its own columns.
_SAMPLED_BLOCK_ROWS = 100
_SAMPLED_BLOCK_COLUMNS = 3
# Numbers are parsed in batches, so that an odd cell sends only its own batch down the slow path.
_CELLS_PER_BATCH = 200_000
# How much of a cell a message quotes.
MAX_QUOTED_LENGTH = 30


@dataclass
class Grid:
    """The lines that are not empty, with their `line_numbers` in the file, counted from 1.

    Lines stay whole until their cells are asked for, since a string for each cell would be slow and large.
    """

    lines: list[str]
    line_numbers: Array
    delimiter: str
    name: str = ""
    notes: tuple[str, ...] = ()
    decimal: str | None = field(init=False)

    def __post_init__(self) -> None:
        blank = _PADDING + self.delimiter
        filled = [row for row, line in enumerate(self.lines) if line.lstrip(blank)]
        self.lines = [self.lines[row] for row in filled]
        self.line_numbers = self.line_numbers[filled]
        self.decimal = self._table_decimal_mark()

    @classmethod
    def from_file(cls, path: Path, encoding: str | None) -> "Grid":
        text, notes = decode_file(path, encoding)
        lines = text.splitlines()
        del text  # A large file would be held twice.
        grid = cls.from_lines(lines)
        grid.notes = notes
        return grid

    @classmethod
    def from_lines(cls, lines: list[str]) -> "Grid":
        delimiter = find_delimiter(lines)
        if delimiter is None:
            delimiter = "\t"
            lines = [join_cells(split_at_spaces(line), delimiter) for line in lines]
        else:
            unquote_in_place(lines, delimiter)
        return cls(lines, np.arange(1, len(lines) + 1), delimiter)

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[Any]], name: str = "") -> "Grid":
        lines = [join_cells([_cell_text(cell) for cell in row], "\t") for row in rows]
        return cls(lines, np.arange(1, len(lines) + 1), "\t", name)

    def row(self, row: int) -> list[str]:
        return list(map(self._clean, self.lines[row].split(self.delimiter)))

    def width(self, row: int) -> int:
        return self.lines[row].count(self.delimiter) + 1

    def column(self, rows: Iterable[int], position: int, width: int | None = None) -> list[str]:
        """The cells at one position. With the lines' `width`, a late one is found from the right."""
        lines = (self.lines[row] for row in rows)
        mark = self.delimiter
        if width and position > width / 2:
            return [self._clean(line.rsplit(mark, width - position)[1]) for line in lines]
        # split would copy the long rest of each line.
        any_cell = f"[^{mark}]*"
        wanted_cell = re.compile(f"(?:{any_cell}[{mark}]){{{position}}}({any_cell})")
        return [self._clean(match[1]) if match else "" for match in map(wanted_cell.match, lines)]

    def rows_below(self, header: int) -> list[int]:
        """The rows under a header, without repeats of it, which come of pasting tables together."""
        header_line = self.lines[header]
        return [row for row in range(header + 1, len(self.lines)) if self.lines[row] != header_line]

    def has_unheaded_row_names(self, n_headers: int, rows: Sequence[int]) -> bool:
        """Whether `rows` have one cell more than their header: R writes nothing above its row names.

        A stray delimiter in one line must not pass for that, and nor must one at the end of every line.
        """
        if not rows or any(self.width(row) != n_headers + 1 for row in rows):
            return False
        return self.row(rows[0])[-1] != ""

    def require_width(self, rows: Iterable[int], width: int, *, pad_short_lines: bool = False) -> None:
        """Bring lines to `width` cells, refusing those whose cells could have slipped to another column."""
        for row in rows:
            n_cells = self.width(row)
            if n_cells == width:
                continue
            cells = self.lines[row].split(self.delimiter)
            mismatch = f"line {self.line_numbers[row]} has {n_cells} cells, where {width} are expected"
            if n_cells < width and not pad_short_lines:
                raise ValueError(f"{mismatch}. It is cut short.")
            if any(cell.strip() for cell in cells[width:]):
                raise ValueError(f"{mismatch}. A cell may hold a stray {self.delimiter!r}.")
            padded = cells + [""] * width
            self.lines[row] = self.delimiter.join(padded[:width])

    def numbers(self, rows: Array, positions: Array, headers: Sequence[str] = ()) -> Array:
        """A block of numbers, with NaN for empty cells. The `headers` are for messages."""
        check_size(len(rows), len(positions))
        values = np.empty((len(rows), len(positions)))
        columns = positions.tolist()
        batch_size = max(1, _CELLS_PER_BATCH // len(columns))
        decimal = self._block_decimal_mark(rows, columns)
        for start in range(0, len(rows), batch_size):
            batch = slice(start, start + batch_size)
            try:
                values[batch] = self._parse_plain_numbers(rows[batch], columns, decimal)
            except ValueError:
                values[batch] = [
                    self._parse_cell_by_cell(row, columns, headers, decimal) for row in rows[batch]
                ]
        return values

    def _parse_plain_numbers(self, rows: Array, columns: list[int], decimal: str | None) -> Array:
        lines = [self.lines[row] for row in rows]
        if decimal == ",":
            decimal_comma = INNER_DELIMITER if self.delimiter == "," else ","
            lines = [line.replace(decimal_comma, ".") for line in lines]
        return np.loadtxt(lines, delimiter=self.delimiter, usecols=columns, comments=None, ndmin=2)

    def _parse_cell_by_cell(
        self, row: int, columns: list[int], headers: Sequence[str], decimal: str | None
    ) -> list[float]:
        cells = self.lines[row].split(self.delimiter)
        values = []
        for column in columns:
            try:
                values.append(float(cells[column]))
            except ValueError:
                value = _parse_odd_cell(self._clean(cells[column]), decimal)
                if value is None:
                    raise self._not_a_number(row, column, headers) from None
                values.append(value)
        return values

    def _not_a_number(self, row: int, column: int, headers: Sequence[str]) -> ValueError:
        cells = [cell[:MAX_QUOTED_LENGTH] for cell in self.row(row)]
        place = f"under {headers[column]!r}" if headers else f"in column {column + 1}"
        return ValueError(
            f"line {self.line_numbers[row]} ({cells[0]!r}) has {cells[column]!r} {place}, "
            "where a number belongs. Correct that cell or empty it."
        )

    def _table_decimal_mark(self) -> str | None:
        cells: list[str] = []
        for row in evenly_spaced(len(self.lines), _SAMPLED_LINES):
            # The first cell is left out: an id such as 1.1 says nothing of the numbers.
            _, *last_cells = self.lines[row].rsplit(self.delimiter, _SAMPLED_CELLS_PER_LINE)
            cells += map(self._clean, last_cells)
        decimal = find_decimal_mark(cells)
        # Semicolons are used where the comma is the decimal mark.
        if (
            decimal is None
            and self.delimiter == ";"
            and any("," in cell and is_number(cell) for cell in cells)
        ):
            return ","
        return decimal

    def _block_decimal_mark(self, rows: Array, columns: list[int]) -> str | None:
        sampled_rows = rows[evenly_spaced(len(rows), _SAMPLED_BLOCK_ROWS)]
        cells = []
        for number in evenly_spaced(len(columns), _SAMPLED_BLOCK_COLUMNS):
            cells += self.column(sampled_rows, columns[number])
        return find_decimal_mark(cells) or self.decimal

    def _clean(self, cell: str) -> str:
        cell = cell.replace(INNER_DELIMITER, self.delimiter)
        return unescape_formula(cell.strip(_PADDING_AND_BYTE_ORDER_MARK))


def _parse_odd_cell(cell: str, decimal: str | None) -> float | None:
    """A blank, a percentage or a number in a local style; None for anything else."""
    if cell.lower() in MISSING_WORDS:
        return np.nan
    value = parse_number(cell.removesuffix("%").strip(), decimal)
    if value is not None and cell.endswith("%"):
        return value / 100
    return value


def _cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        # A spreadsheet holds the id 7 as 7.0.
        return str(cell).removesuffix(".0")
    if cell is None:
        return ""
    text = str(cell)
    # A sheet's cells are not escaped as text files' are, so they must survive being unescaped.
    return escape_formula(text) if text.startswith("'") else text
