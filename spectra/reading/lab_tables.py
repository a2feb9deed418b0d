"""Read a laboratory's table: find its header among titles, units and merged cells."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spectra._utils.files import record_input
from spectra._utils.ids import has_ids, id_column_among, id_key
from spectra.bands.headers import MANY_BANDS, find_bands
from spectra.formats.detect import CONTAINER_SIGNATURE, detect_stored_format, read_head
from spectra.formats.errors import reading
from spectra.formats.tables.cells import is_number
from spectra.formats.tables.grid import Grid
from spectra.formats.tables.sample_columns import columns_by_name
from spectra.formats.tables.sheets import read_sheets
from spectra.reading.lab_units import is_unit, require_same_stated_units
from spectra.reading.stored_spectra import stored_tables

_SEARCHED_ROWS = 40
# The header is among the first few lines that are about as full as any; titles above it are short.
_MIN_SHARE_OF_FULLEST = 0.6
_MAX_HEADER_CANDIDATES = 4
_UNITS_LABEL = re.compile(r"(?i)\W*(units?|einheit|unité)?\W*")


@dataclass
class LabTable:
    """`name` is for messages. The columns are lists of text, or a DataFrame's own."""

    name: str
    columns: dict[Any, Any]
    decimal: str | None = None
    units: dict[Any, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


@dataclass
class _Block:
    """The rows under one header or one row of units. Tables that were pasted together have several."""

    first_line: int
    headers: list[str]
    units: dict[Any, str] = field(default_factory=dict)
    rows: list[int] = field(default_factory=list)


def read_lab_tables(lab: Any, encoding: str | None) -> list[LabTable]:
    """The table of a DataFrame or a text file, or those of all the sheets of a workbook."""
    if isinstance(lab, pd.Series | pd.DataFrame):
        return [_lab_table_from_frame(pd.DataFrame(lab))]
    if not isinstance(lab, str | os.PathLike):
        raise ValueError(f"lab must be a file name or a DataFrame, not {type(lab).__name__}.")
    path = Path(lab).expanduser()
    record_input(path)
    with reading(path, "a lab table"):
        grids = _read_grids(path, encoding)
        if len(grids) == 1:
            return [_lab_table_from_grid(grids[0], f"'{path.name}'")]
        return lab_tables_from_sheets(grids)


def _read_grids(path: Path, encoding: str | None) -> list[Grid]:
    head = read_head(path)
    stored_format = detect_stored_format(path, head)
    if stored_format:
        return stored_tables(stored_format.read(path, encoding))
    return read_sheets(path) if CONTAINER_SIGNATURE.match(head) else [Grid.from_file(path, encoding)]


def lab_tables_from_sheets(sheets: list[Grid]) -> list[LabTable]:
    return [_lab_table_from_grid(sheet, f"sheet {sheet.name!r}") for sheet in sheets]


def _lab_table_from_frame(frame: pd.DataFrame) -> LabTable:
    columns = dict(frame.items())
    # An unnamed index beside an id column is what filtering leaves behind.
    could_be_ids = has_ids(frame.index) and id_column_among(list(columns)) is None
    if frame.index.name or could_be_ids:
        columns = {frame.index.name or "": frame.index.to_series()} | columns
    return LabTable("the lab table", columns)


def _lab_table_from_grid(grid: Grid, name: str) -> LabTable:
    top_rows = [grid.row(row) for row in range(min(len(grid.lines), _SEARCHED_ROWS))]
    header = _find_header_row(top_rows)
    if header is None:
        return LabTable(name, {})
    headers = top_rows[header]
    if header + 1 < len(top_rows) and _heads_groups(headers, top_rows[header + 1]):
        header += 1
        headers = [own or group for group, own in zip(headers, top_rows[header], strict=True)]

    blocks = [block for block in _split_into_blocks(grid, header, headers) if block.rows]
    if not blocks:
        return LabTable(name, {label: [] for label in headers if label})
    require_same_stated_units([(f"the block at line {block.first_line}", block.units) for block in blocks])
    units = {label: unit for block in blocks for label, unit in block.units.items()}
    return LabTable(name, _stacked_columns(grid, blocks), grid.decimal, units, grid.notes)


def _split_into_blocks(grid: Grid, header: int, headers: list[str]) -> list[_Block]:
    blocks = [_Block(grid.line_numbers[header], headers)]
    body = grid.rows_below(header)
    for row in body:
        cells = grid.row(row)
        current = blocks[-1]
        line = grid.line_numbers[row]
        if any(map(is_number, cells)):
            current.rows.append(row)
        elif _is_units_row(cells, current.headers, is_first=row == body[0]):
            blocks.append(_Block(line, current.headers, _units_by_name(current.headers, cells)))
        elif _is_another_header(cells, current.headers):
            blocks.append(_Block(line, _spelled_as_in(cells, headers)))
        else:
            current.rows.append(row)
    return blocks


def _is_units_row(cells: list[str], headers: list[str], *, is_first: bool) -> bool:
    has_no_id = _UNITS_LABEL.fullmatch(cells[0]) is not None
    if has_no_id and is_first:
        return True
    # A header that is merged over two rows repeats itself beside the units.
    return (has_no_id or cells[0] == headers[0]) and any(map(is_unit, cells))


def _units_by_name(headers: list[str], cells: list[str]) -> dict[Any, str]:
    units = {}
    for label, cell in zip(headers, cells, strict=False):
        is_stated = is_unit(cell) or not _UNITS_LABEL.fullmatch(cell)
        if label and cell != label and is_stated:
            units[label] = cell
    return units


def _is_another_header(cells: list[str], headers: list[str]) -> bool:
    """Whether a row names the ids' column again, or two of the others."""
    names = {id_key(label) for label in headers if label}
    repeated = {id_key(cell) for cell in cells} & names
    return len(repeated) > 1 or (id_key(headers[0]) in repeated and sum(map(bool, cells)) > 1)


def _spelled_as_in(cells: list[str], headers: list[str]) -> list[str]:
    spellings = {id_key(label): label for label in headers}
    return [spellings.get(id_key(cell), cell) for cell in cells]


def _stacked_columns(grid: Grid, blocks: list[_Block]) -> dict[Any, list[str]]:
    """The blocks under each other, each column by its name."""
    block_columns = [_columns_of(grid, block) for block in blocks]
    stacked: dict[Any, list[str]] = {label: [] for columns in block_columns for label in columns}
    for block, columns in zip(blocks, block_columns, strict=True):
        for label, cells in stacked.items():
            cells += columns.get(label, [""] * len(block.rows))
    return stacked


def _columns_of(grid: Grid, block: _Block) -> dict[str, Any]:
    headers = block.headers
    rows = block.rows
    # Lab tables are often ragged, so here every row must fill the extra cell.
    if grid.has_unheaded_row_names(len(headers), rows) and all(grid.column(rows, len(headers))):
        headers = ["", *headers]
    grid.require_width(rows, len(headers), pad_short_lines=True)

    positions = _positions_besides_spectra(headers)
    return columns_by_name(
        [headers[position] for position in positions],
        [grid.column(rows, position) for position in positions],
    )


def _find_header_row(rows: list[list[str]]) -> int | None:
    n_filled = [sum(map(bool, cells)) for cells in rows]
    n_words = [sum(bool(cell) and not is_number(cell) for cell in cells) for cells in rows]
    threshold = max(1, _MIN_SHARE_OF_FULLEST * max(n_filled, default=0))
    full_rows = [row for row in range(len(rows)) if n_filled[row] > threshold and n_words[row]]
    candidates = full_rows[:_MAX_HEADER_CANDIDATES]
    if not candidates:
        return None

    # A row that names an id column goes first, even the sparse upper row of a header of two.
    naming_ids = []
    for row in range(max(candidates[0] - 1, 0), candidates[-1] + 1):
        could_be_header = row in candidates or _heads_groups(rows[row], rows[row + 1])
        if could_be_header and id_column_among(rows[row]):
            naming_ids.append(row)
    header = naming_ids[0] if naming_ids else candidates[0]

    # Above a single column of values, the header has one word only, and the first full row is a sample.
    is_id_and_value = n_filled[header] == 2 and n_words[header] == 1
    if is_id_and_value and header > 0 and n_words[header - 1] == 1:
        return header - 1
    return header


def _heads_groups(upper: list[str], lower: list[str]) -> bool:
    """Whether `upper` only heads groups of columns, such as "Texture", whose own names are in `lower`."""
    if len(upper) != len(lower) or any(map(is_number, lower)):
        return False
    first = next(position for position, cell in enumerate(upper) if cell)
    if lower[first] not in ("", upper[first]):
        return False
    return any(own and not group for group, own in zip(upper[first:], lower[first:], strict=True))


def _positions_besides_spectra(headers: list[str]) -> list[int]:
    positions = np.arange(len(headers))
    found = find_bands(headers)
    if found and len(found.bands) >= MANY_BANDS:
        positions = np.setdiff1d(positions, found.positions)
    return positions.tolist()
