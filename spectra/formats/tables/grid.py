"""Delimited text and spreadsheet sheets as one kind of grid of cells."""

import csv
import gzip
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from spectra._utils.arrays import Array, evenly_spaced
from spectra.formats.scans import LARGEST_FILE, NotSpectra, check_size
from spectra.formats.tables.cells import MISSING, decimal_mark, escaped, is_number, to_number, unescaped

# Stands in for a delimiter inside a cell, so that every line can be cut with str.split.
_INNER = "\x1f"
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "gb18030", "cp932"]
_DELIMITERS = ("\t", ";", ",", "|")
_SPACED_CELL = re.compile(r'"([^"]*)"|(\S+)')


def text_of(path: Path, encoding: str | None) -> tuple[str, tuple[str, ...]]:
    """A file's text, and a note if its encoding had to be guessed."""
    from charset_normalizer import from_bytes

    if path.suffix.lower() == ".gz":
        with gzip.open(path) as stream:
            unpacked = io.BytesIO()
            while unpacked.write(stream.read(2**24)):
                if unpacked.tell() > LARGEST_FILE:
                    raise ValueError(f"it unpacks to over {LARGEST_FILE // 2**30} GB. Read it in parts.")
        data = unpacked.getvalue()
    else:
        data = path.read_bytes()
    if encoding:
        return data.decode(encoding).removeprefix("\ufeff"), ()
    # Tables hold too few words to judge by: left to itself, the library takes valid UTF-8 for Korean.
    matches = from_bytes(data, threshold=100, cp_isolation=_ENCODINGS)
    match = min(matches, key=lambda one: "utf_8" not in one.could_be_from_charset, default=None)
    if match is None or "\1" in str(match)[:5000]:
        raise NotSpectra("it is neither text nor an instrument format that is known here.")
    note = (
        f"The text was read as {match.encoding}. If letters look wrong, say so with read(..., encoding=...)."
    )
    return str(match), () if match.encoding.startswith("utf") else (note,)


@dataclass
class Grid:
    """Lines that are not empty, with their `places` in the file, counted from 1."""

    lines: list[str]
    places: Array
    delimiter: str
    name: str = ""
    notes: tuple[str, ...] = ()
    decimal: str | None = field(init=False)

    def __post_init__(self) -> None:
        blank = f" \t\0\xa0{self.delimiter}"
        filled = [number for number, line in enumerate(self.lines) if line.lstrip(blank)]
        self.lines, self.places = [self.lines[number] for number in filled], self.places[filled]
        # The first cell is left out: an id such as 1.1 says nothing of the numbers.
        ends = (self.lines[row].rsplit(self.delimiter, 60)[1:] for row in evenly_spaced(len(self.lines), 40))
        cells = [self._clean(cell) for end in ends for cell in end]
        commas = self.delimiter == ";" and any("," in cell and is_number(cell) for cell in cells)
        self.decimal = decimal_mark(cells) or ("," if commas else None)

    @classmethod
    def of_file(cls, path: Path, encoding: str | None) -> "Grid":
        text, notes = text_of(path, encoding)
        lines = text.splitlines()
        del text
        grid = cls.of_lines(lines)
        grid.notes = notes
        return grid

    @classmethod
    def of_lines(cls, lines: list[str]) -> "Grid":
        places, delimiter = np.arange(1, len(lines) + 1), _delimiter(lines)
        if delimiter is None:
            return cls([_joined(_spaced(line), "\t") for line in lines], places, "\t")
        number = 0
        while number < len(lines):
            first = number
            if '"' in lines[first]:
                # The reader takes further lines only while a quoted cell is open.
                reader = csv.reader(
                    map("{} ".format, map(lines.__getitem__, range(first, len(lines)))),
                    delimiter=delimiter,
                    skipinitialspace=True,
                )
                cells = next(reader)
                number += reader.line_num - 1
                if reader.line_num > 1 and number == len(lines) - 1 and '"' not in lines[-1]:
                    raise ValueError(f"line {first + 1} opens a quotation mark that never closes.")
                lines[first : number + 1] = [_joined(cells, delimiter)] + [""] * (number - first)
            number += 1
        return cls(lines, places, delimiter)

    @classmethod
    def of_rows(cls, rows: Iterable[Sequence[Any]], name: str = "") -> "Grid":
        lines = [_joined([_cell_text(cell) for cell in row], "\t") for row in rows]
        return cls(lines, np.arange(1, len(lines) + 1), "\t", name)

    def row(self, number: int) -> list[str]:
        return list(map(self._clean, self.lines[number].split(self.delimiter)))

    def _clean(self, cell: str) -> str:
        return unescaped(cell.replace(_INNER, self.delimiter).strip(" \t\0\xa0\ufeff"))

    def column(self, rows: Iterable[int], position: int, width: int | None = None) -> list[str]:
        """The cells at one position. With the lines' `width`, a late one is found from the right."""
        lines, mark = (self.lines[row] for row in rows), self.delimiter
        if width and position > width / 2:
            return [self._clean(line.rsplit(mark, width - position)[1]) for line in lines]
        # split would copy the long rest of each line.
        cell = re.compile(f"(?:[^{mark}]*[{mark}]){{{position}}}([^{mark}]*)")
        return [self._clean(found[1]) if found else "" for found in map(cell.match, lines)]

    def require_width(self, rows: Iterable[int], width: int, least: int | None = None) -> None:
        """Bring lines to `width` cells, refusing those whose cells could have slipped to another column."""
        for row in rows:
            if (found := self.lines[row].count(self.delimiter) + 1) == width:
                continue
            cells = self.lines[row].split(self.delimiter)
            if found < (width if least is None else least) or any(map(str.strip, cells[width:])):
                cause = "It is cut short" if found < width else f"A cell may hold a stray {self.delimiter!r}"
                raise ValueError(
                    f"line {self.places[row]} has {found} cells, where {width} are expected. {cause}."
                )
            self.lines[row] = self.delimiter.join((cells + [""] * width)[:width])

    def numbers(self, rows: Array, positions: Array, headers: Sequence[str] = ()) -> Array:
        """A block of numbers, with NaN for empty cells."""
        check_size(len(rows), len(positions))
        values, columns = np.empty((len(rows), len(positions))), positions.tolist()
        step = max(1, 200_000 // len(columns))
        probes = (
            self.column(rows[evenly_spaced(len(rows), 100)], columns[at])
            for at in evenly_spaced(len(columns), 3)
        )
        decimal = decimal_mark(cell for probe in probes for cell in probe) or self.decimal
        for start in range(0, len(rows), step):
            some = rows[start : start + step]
            lines = [self.lines[row] for row in some]
            if decimal == ",":
                lines = [line.replace(_INNER if self.delimiter == "," else ",", ".") for line in lines]
            try:
                block = np.loadtxt(lines, delimiter=self.delimiter, usecols=columns, comments=None, ndmin=2)
            except ValueError:
                block = np.array([self._cell_by_cell(row, columns, headers, decimal) for row in some])
            values[start : start + step] = block
        return values

    def _cell_by_cell(
        self, row: int, columns: list[int], headers: Sequence[str], decimal: str | None
    ) -> list[float]:
        cells, values = self.lines[row].split(self.delimiter), []
        for column in columns:
            try:
                values.append(float(cells[column]))
            except ValueError:
                cell = self._clean(cells[column])
                value = (
                    np.nan if cell.lower() in MISSING else to_number(cell.removesuffix("%").strip(), decimal)
                )
                if value is None:
                    under = f"under {headers[column]!r}" if headers else f"in column {column + 1}"
                    raise ValueError(
                        f"line {self.places[row]} ({self._clean(cells[0])[:30]!r}) has {cell[:30]!r} "
                        f"{under}, where a number belongs. Correct that cell or empty it."
                    ) from None
                values.append(value / 100 if cell.endswith("%") else value)
        return values


def sheets_of(path: Path) -> list[Grid]:
    from python_calamine import CalamineWorkbook

    with path.open("rb") as stream:
        book = CalamineWorkbook.from_filelike(stream)
    return [Grid.of_rows(_filled_down(book.get_sheet_by_name(name)), name) for name in book.sheet_names]


def _filled_down(sheet: Any) -> list[list[Any]]:
    """A cell merged over several rows holds its value only in the first, but means it for all."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1] if left == right else ():
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _cell_text(cell: Any) -> str:
    # A spreadsheet holds the id 7 as 7.0.
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    # A sheet's cells are not escaped as text files' are, so they must survive being unescaped.
    return "" if cell is None else escaped(cell) if str(cell)[:1] == "'" else str(cell)


def _joined(cells: list[str], delimiter: str) -> str:
    line = delimiter.join(cells)
    if line.count(delimiter) >= len(cells):
        line = delimiter.join(cell.replace(delimiter, _INNER) for cell in cells)
    return line.replace("\n", " ").replace("\r", " ")


def _spaced(line: str) -> list[str]:
    return [quoted or bare for quoted, bare in _SPACED_CELL.findall(line)] if '"' in line else line.split()


def _delimiter(lines: list[str]) -> str | None:
    """The mark that cuts the lines into the most numbers; None for runs of spaces."""
    filled = [line[:2000] for line in lines[:200] + lines[200:][-200:] if line.strip()]
    sample = [re.sub(r'"[^"]*"', "0", filled[number]) for number in evenly_spaced(len(filled), 25)]
    scores: dict[str | None, int] = {}
    for mark in _DELIMITERS:
        if 2 * sum(mark in line for line in sample) >= max(1, len(sample)):
            scores[mark] = sum(is_number(cell) for line in sample for cell in line.split(mark))
    words = [word for line in sample for word in line.split()]
    numbers = sum(map(is_number, words))
    if not scores or ("\t" not in scores and 2 * numbers > len(words) > len(sample)):
        scores[None] = numbers
    return max(scores, key=scores.__getitem__)
