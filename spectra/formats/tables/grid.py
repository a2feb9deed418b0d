"""Delimited text and spreadsheet sheets as one kind of grid of cells."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from spectra._utils.arrays import Array, evenly_spaced
from spectra._utils.parallel import map_in_threads
from spectra.formats.limits import check_size
from spectra.formats.tables.block import Block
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
from spectra.formats.tables.lines import Lines
from spectra.formats.tables.outline import ELISION, Outline, read_outline
from spectra.formats.text import decode, read_unpacked

_PADDING = " \t\0\xa0"
_PADDING_AND_BYTE_ORDER_MARK = _PADDING + "\ufeff"
_CLEANED_MARKS = _PADDING_AND_BYTE_ORDER_MARK + INNER_DELIMITER + "'"
# A table's decimal mark is judged by the ends of some lines.
_SAMPLED_LINES = 40
_SAMPLED_CELLS_PER_LINE = 60
# That of a block of numbers is judged by a few of its own columns.
_SAMPLED_BLOCK_ROWS = 100
_SAMPLED_BLOCK_COLUMNS = 3
# Numbers are parsed in batches, so that little of a file is in memory at once.
_CELLS_PER_BATCH = 600_000
# Polars uses all cores itself. A second thread fetches the next batch meanwhile.
_BATCHES_AT_ONCE = 2
# How much of a cell a message quotes.
MAX_QUOTED_LENGTH = 30


class Grid:
    """The lines that are not empty, with their `line_numbers` in the file, counted from 1.

    Lines stay whole until their cells are asked for, since a string for each cell would be slow and large.
    In a large file, `lines[row]` and `row` go back to the disk: for all rows, use `width` and `column`.
    """

    def __init__(self, lines: Lines, name: str = "", notes: tuple[str, ...] = ()) -> None:
        self.lines = lines
        self.delimiter = lines.delimiter
        self.name = name
        self.notes = notes
        filled = lines.drop_blank(_PADDING + self.delimiter)
        self.line_numbers = np.array(filled, int) + 1
        self.decimal = self._table_decimal_mark()

    @classmethod
    def from_file(cls, path: Path, encoding: str | None) -> "Grid":
        outline = read_outline(path)
        texts, notes = _decode_lines(outline.data, encoding)
        lines = _outlined_lines(texts, outline) if outline.middles else _whole_lines(texts)
        if lines is None:
            texts, notes = _decode_lines(read_unpacked(path), encoding)
            lines = _whole_lines(texts)
        return cls(lines, notes=notes)

    @classmethod
    def from_lines(cls, lines: list[str]) -> "Grid":
        return cls(_whole_lines(lines))

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[Any]], name: str = "") -> "Grid":
        texts = [join_cells([_cell_text(cell) for cell in row], "\t") for row in rows]
        return cls(Lines(texts, "\t"), name)

    def row(self, row: int) -> list[str]:
        return self._clean_all(self.lines[row].split(self.delimiter))

    def width(self, row: int) -> int:
        return int(self.lines.widths[row])

    def column(self, rows: Iterable[int], position: int) -> list[str]:
        """The cells at one position."""
        return self._clean_all(self.lines.cells(rows, position))

    def rows_below(self, header: int) -> list[int]:
        """The rows under a header, without repeats of it, which come of pasting tables together."""
        return self.lines.rows_unlike(self.lines[header], range(header + 1, len(self.lines)))

    def has_unheaded_row_names(self, n_headers: int, rows: Sequence[int]) -> bool:
        """Whether `rows` have one cell more than their header: R writes nothing above its row names.

        A stray delimiter in one line must not pass for that, and nor must one at the end of every line.
        """
        if not rows or any(self.width(row) != n_headers + 1 for row in rows):
            return False
        return self.row(rows[0])[-1] != ""

    def require_width(self, rows: Iterable[int], width: int, *, pad_short_lines: bool = False) -> None:
        """Bring lines to `width` cells, refusing those whose cells could have slipped to another column."""
        all_rows = np.fromiter(rows, int)
        for row in all_rows[self.lines.widths[all_rows] != width].tolist():
            n_cells = self.width(row)
            mismatch = f"line {self.line_numbers[row]} has {n_cells} cells, where {width} are expected"
            if n_cells < width and not pad_short_lines:
                raise ValueError(f"{mismatch}. It is cut short.")
            if not self.lines.resize(row, width):
                raise ValueError(f"{mismatch}. A cell may hold a stray {self.delimiter!r}.")

    def numbers(self, rows: Array, positions: Array, headers: Sequence[str] = ()) -> Array:
        """A block of numbers, with NaN for empty cells. The `headers` are for messages."""
        check_size(len(rows), len(positions))
        rows = np.asarray(rows, int)
        widths = self.lines.widths[rows]
        min_width = positions.max() + 1
        self.require_width(rows[widths < min_width], min_width)

        values = np.empty((len(rows), len(positions)))
        decimal = self._block_decimal_mark(rows, positions.tolist())
        batch_size = max(1, _CELLS_PER_BATCH // widths.max(initial=1))

        def parse_batch(start: int) -> None:
            batch = slice(start, start + batch_size)
            self._parse_into(values[batch], rows[batch], positions, headers, decimal)

        starts = range(0, len(rows), batch_size)
        list(map_in_threads(parse_batch, starts, max_threads=_BATCHES_AT_ONCE if len(starts) > 1 else 1))
        return values

    def _parse_into(
        self, values: Array, rows: Array, positions: Array, headers: Sequence[str], decimal: str | None
    ) -> None:
        block = Block(self.lines.as_bytes(rows.tolist()), self.lines.widths[rows], self.delimiter)
        # With any other mode, NumPy would write to a copy first.
        block.plain_numbers(decimal).take(positions, axis=1, out=values, mode="clip")
        is_odd = np.isnan(values)
        if not is_odd.any():
            return

        # The odd cells are mostly the same few words, such as NA, so each is parsed once.
        odd_rows, odd_columns = np.nonzero(is_odd)
        odd_positions = positions[odd_columns]
        odd_cells = block.cells(odd_rows, odd_positions)
        parsed = {}
        for cell in dict.fromkeys(odd_cells):
            parsed[cell] = _parse_odd_cell(self._clean(cell), decimal)
            if parsed[cell] is None:
                first = odd_cells.index(cell)
                raise self._not_a_number(rows[odd_rows[first]], odd_positions[first], headers)
        values[is_odd] = [parsed[cell] for cell in odd_cells]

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

    def _clean_all(self, cells: list[str]) -> list[str]:
        # Most rows and columns are bare numbers, and one look at them all shows it.
        text = "".join(cells)
        if any(mark in text for mark in _CLEANED_MARKS):
            return list(map(self._clean, cells))
        return cells

    def _clean(self, cell: str) -> str:
        cell = cell.replace(INNER_DELIMITER, self.delimiter)
        return unescape_formula(cell.strip(_PADDING_AND_BYTE_ORDER_MARK))


def _decode_lines(data: bytes, encoding: str | None) -> tuple[list[str], tuple[str, ...]]:
    text, notes = decode(data, encoding)
    return text.splitlines(), notes


def _whole_lines(texts: list[str]) -> Lines:
    delimiter = find_delimiter(texts)
    if delimiter is None:
        return Lines([join_cells(split_at_spaces(text), "\t") for text in texts], "\t")
    unquote_in_place(texts, delimiter)
    return Lines(texts, delimiter)


def _outlined_lines(texts: list[str], outline: Outline) -> Lines | None:
    """None if the middles cannot stay in the file: spaces part the cells, or the ELISIONs are ambiguous."""
    delimiter = find_delimiter(texts)
    if delimiter is None:
        return None
    unquote_in_place(texts, delimiter)
    elided_rows = [row for row, text in enumerate(texts) if ELISION in text]
    n_elisions = sum(texts[row].count(ELISION) for row in elided_rows)
    if not len(elided_rows) == n_elisions == len(outline.middles):
        return None
    return Lines(texts, delimiter, dict(zip(elided_rows, outline.middles, strict=True)), outline.source)


def _parse_odd_cell(cell: str, decimal: str | None) -> float | None:
    """A blank, a percentage or a number in a local style; None for anything else."""
    if cell.lower() in MISSING_WORDS:
        return np.nan
    with suppress(ValueError):
        return float(cell)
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
