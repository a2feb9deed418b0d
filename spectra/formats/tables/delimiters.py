"""Find what separates the cells of a text table, and bring its lines into a form that `str.split` can cut."""

import csv
import re

from spectra._utils.arrays import evenly_spaced
from spectra.formats.tables.cells import is_number

# Stands in for a delimiter inside a cell.
INNER_DELIMITER = "\x1f"
_DELIMITERS = ("\t", ";", ",", "|")
_QUOTED_OR_BARE_CELL = re.compile(r'"([^"]*)"|(\S+)')
# The delimiter is judged by the beginnings of a few lines from both ends of the file.
_LINES_FROM_EACH_END = 200
_SAMPLED_LINES = 25
_SAMPLED_CHARACTERS = 2000


def find_delimiter(lines: list[str]) -> str | None:
    """The mark that cuts the lines into the most numbers; None for runs of spaces."""
    sample = _sample_lines(lines)
    n_numbers: dict[str | None, int] = {}
    for mark in _DELIMITERS:
        n_lines_with_mark = sum(mark in line for line in sample)
        if sample and n_lines_with_mark >= len(sample) / 2:
            n_numbers[mark] = sum(is_number(cell) for line in sample for cell in line.split(mark))
    if not n_numbers:
        return None

    words = " ".join(sample).split()
    n_spaced_numbers = sum(map(is_number, words))
    is_mostly_spaced_numbers = n_spaced_numbers > len(words) / 2 and len(words) > len(sample)
    if is_mostly_spaced_numbers and "\t" not in n_numbers:
        n_numbers[None] = n_spaced_numbers
    return max(n_numbers, key=lambda mark: n_numbers[mark])


def _sample_lines(lines: list[str]) -> list[str]:
    """A few lines, with a number in place of each quoted cell."""
    head = lines[:_LINES_FROM_EACH_END]
    rest = lines[_LINES_FROM_EACH_END:]
    tail = rest[-_LINES_FROM_EACH_END:]
    filled = [line[:_SAMPLED_CHARACTERS] for line in head + tail if line.strip()]
    return [re.sub(r'"[^"]*"', "0", filled[number]) for number in evenly_spaced(len(filled), _SAMPLED_LINES)]


def join_cells(cells: list[str], delimiter: str) -> str:
    """One line, which `delimiter` cuts into just these cells."""
    line = "\n".join(cells)
    if line.count("\n") >= len(cells):
        line = "\n".join(cell.replace("\n", " ") for cell in cells)
    return line.replace(delimiter, INNER_DELIMITER).replace("\n", delimiter).replace("\r", " ")


def split_at_spaces(line: str) -> list[str]:
    if '"' not in line:
        return line.split()
    return [in_quotes or bare for in_quotes, bare in _QUOTED_OR_BARE_CELL.findall(line)]


def unquote_in_place(lines: list[str], delimiter: str) -> None:
    """Remove CSV's quoting. A row that spans lines moves onto its first, and leaves the others empty."""
    first = 0
    while first < len(lines):
        if '"' not in lines[first]:
            first += 1
            continue
        # The reader takes further lines only while a quoted cell is open. A space stands for each line break.
        following = (lines[number] + " " for number in range(first, len(lines)))
        reader = csv.reader(following, delimiter=delimiter, skipinitialspace=True)
        cells = next(reader)
        stop = first + reader.line_num
        ran_to_the_end = reader.line_num > 1 and stop == len(lines)
        if ran_to_the_end and '"' not in lines[-1]:
            raise ValueError(f"line {first + 1} opens a quotation mark that never closes.")
        lines[first] = join_cells(cells, delimiter)
        for number in range(first + 1, stop):
            lines[number] = ""
        first = stop
