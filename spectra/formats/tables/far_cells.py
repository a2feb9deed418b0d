"""Take stray cells far from the table out of an .xlsx file, before it is read.

The reader holds each sheet as a full rectangle, so that one cell at Z1048576 would take a gigabyte.
"""

import io
import re
import zipfile
from typing import BinaryIO

import numpy as np

from spectra.formats.limits import check_size

_SHEET_FILE = re.compile(r"xl/worksheets/[^/]+\.xml")
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
# An element <c r="B2">…</c>. One that closes itself has only a format, and takes no room.
_FILLED_CELL = re.compile(
    rb'<((?:\w+:)?c) [^>]*?\br="(?P<column>[A-Z]+)(?P<row>\d+)"[^>]*(?<!/)>.*?</\1>', re.DOTALL
)
_HEAD_BYTES = 4096
_MIN_BYTES_PER_CELL = 10
# A rectangle of this many cells is quick to read, however empty.
_HARMLESS_AREA = 200_000
# A cell is far if so many empty rows, or columns, lie before it. More than a few such cells are a table.
_MIN_EMPTY_STRETCH = 1000
_MAX_STRAY_CELLS = 20
# The reader takes 32 bytes for each cell, empty or not.
_MAX_SPARSE_AREA = 10_000_000


def without_far_cells(stream: BinaryIO) -> tuple[BinaryIO, list[str]]:
    """The workbook, changed only if it has far cells, and their addresses."""
    cleaned_sheets = {}
    addresses = []
    if zipfile.is_zipfile(stream):
        with zipfile.ZipFile(stream) as book:
            for member in book.infolist():
                if _SHEET_FILE.fullmatch(member.filename) and _may_be_mostly_empty(book, member):
                    xml, far_cells = _remove_far_cells(book.read(member))
                    if far_cells:
                        cleaned_sheets[member.filename] = xml
                        addresses += far_cells
            if cleaned_sheets:
                return _copy_with(book, cleaned_sheets), addresses
    stream.seek(0)
    return stream, []


def _may_be_mostly_empty(book: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    with book.open(member) as sheet:
        dimension = _DIMENSION.search(sheet.read(_HEAD_BYTES))
    if not dimension:
        return True
    area = _column_number(dimension[1]) * int(dimension[2])
    return area > max(_HARMLESS_AREA, member.file_size / _MIN_BYTES_PER_CELL)


def _remove_far_cells(xml: bytes) -> tuple[bytes, list[str]]:
    rows = set()
    columns = set()
    for cell in _FILLED_CELL.finditer(xml):
        columns.add(cell["column"])
        rows.add(int(cell["row"]))
    column_numbers = {letters: _column_number(letters) for letters in columns}
    last_row = _last_before_empty_stretch(rows)
    last_column = _last_before_empty_stretch(set(column_numbers.values()))
    if last_row == max(rows, default=0) and last_column == max(column_numbers.values(), default=0):
        check_size(last_row, last_column)
        return xml, []

    addresses = []

    def keep_if_near(cell: re.Match[bytes]) -> bytes:
        if int(cell["row"]) <= last_row and column_numbers[cell["column"]] <= last_column:
            return cell[0]
        addresses.append((cell["column"] + cell["row"]).decode())
        return b""

    cleaned = _FILLED_CELL.sub(keep_if_near, xml)
    if len(addresses) <= _MAX_STRAY_CELLS:
        return cleaned, addresses
    if max(rows) * max(column_numbers.values()) > _MAX_SPARSE_AREA:
        raise ValueError(
            f"a sheet has {len(addresses):,} cells far from its table, from {addresses[0]} on. Delete them, "
            "or move them to a sheet of their own."
        )
    return xml, []


def _last_before_empty_stretch(numbers: set[int]) -> int:
    in_order = np.array(sorted(numbers) or [0])
    before_stretches = in_order[:-1][np.diff(in_order) > _MIN_EMPTY_STRETCH]
    return int(before_stretches[0] if len(before_stretches) else in_order[-1])


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _copy_with(book: zipfile.ZipFile, replacements: dict[str, bytes]) -> BinaryIO:
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as target:
        for name in book.namelist():
            target.writestr(name, replacements.get(name) or book.read(name))
    copy.seek(0)
    return copy
