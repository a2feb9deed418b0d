"""The few ways in which a table could hold spectra: in rows, in columns or in long form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, Literal

import numpy as np
import pandas as pd

from spectra._utils.arrays import Array
from spectra._utils.ids import id_column_among
from spectra.bands.headers import MANY_BANDS, BandColumns, find_bands
from spectra.formats.roles import AXIS, names_an_axis, role_of
from spectra.formats.scans import ReadOptions
from spectra.formats.tables.cells import MISSING_WORDS, is_number
from spectra.formats.tables.grid import Grid
from spectra.formats.tables.likeness import (
    MIN_MEDIAN_MICROMETRES,
    is_regular,
    is_similar_level,
    loose_numbers,
)
from spectra.formats.tables.sample_columns import UNIT_COLUMN, is_counter

NO_HEADER = -1
# Titles and footers are looked for in so many lines at each end.
_END_LINES = 200
_MAX_LEADING_COLUMNS = 40
# In long form each band is listed again for each scan.
_MAX_DISTINCT_SHARE_IN_LONG_FORM = 0.6
# A line continues an axis if its step is at most this many times the next.
_MAX_STEP_RATIO = 5
# Where spaces part the cells, these words belong to the header before them.
_REST_OF_HEADER = re.compile(r"(?i)[(\[%].*|dev(iation)?\.?|error|nm|[uµμ]m|cm-1")


@dataclass
class Layout:
    """One possible reading of a table. Titles and footers are outside `rows`, its lines of data.

    `header` is the line that has the `headers`, or NO_HEADER. Unless the spectra are in rows, `axis` is the
    column of bands, and `bands` are those on the lines that were looked at, with these lines as positions.
    """

    kind: Literal["rows", "columns", "long"]
    header: int
    headers: list[str]
    rows: range
    bands: BandColumns
    axis: int = 0
    axis_is_named: bool = False

    @property
    def has_many_bands(self) -> bool:
        return len(self.bands.bands) >= MANY_BANDS

    @property
    def corner(self) -> str:
        """The cell above the axis, or the first of a header of bands."""
        if self.kind != "rows":
            return self.headers[self.axis]
        return next(filter(None, self.headers[: self.bands.positions[0]]), "")


def propose(grid: Grid, options: ReadOptions) -> list[Layout]:
    """At most one reading along the rows, and one down the columns."""
    if len(grid.lines) < 2:
        return []
    top = _top_lines(grid)
    if UNIT_COLUMN in top[0][:2]:
        return _our_own_layout(grid, top[0])
    proposals = [_in_rows(grid, top, options), _down_columns(grid, top)]
    return [layout for layout in proposals if layout]


def end_rows(rows: range) -> list[int]:
    """The first and the last few hundred."""
    return [*rows[:_END_LINES], *rows[_END_LINES:][-_END_LINES:]]


def _count_filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _is_mostly_numbers(cells: list[str]) -> bool:
    present = [cell for cell in cells if cell.lower() not in MISSING_WORDS]
    return sum(map(is_number, present)) > max(1, len(present) / 2)


def _top_lines(grid: Grid) -> list[list[str]]:
    """The cells of each line, down to the first full line of numbers that are no count or setting."""
    n_usual_cells = _count_filled(grid.row(len(grid.lines) // 2))
    top = []
    for row in range(min(_END_LINES, len(grid.lines))):
        cells = grid.row(row)
        top.append(cells)
        is_full = _count_filled(cells) > n_usual_cells / 2
        numbers = list(filter(is_number, cells))
        is_setting = len(set(numbers)) == 1 or is_counter(numbers)
        if is_full and _is_mostly_numbers(cells) and not is_setting:
            break
    return top


def _row_layout(grid: Grid, header: int, headers: list[str], bands: BandColumns) -> Layout:
    layout = Layout("rows", header, headers, range(header + 1, len(grid.lines)), bands)
    layout.axis_is_named = bands.unit is not None or names_an_axis(layout.corner)
    return layout


def _our_own_layout(grid: Grid, headers: list[str]) -> list[Layout]:
    """Our own files end in their bands, however few."""
    last_numbers = list(takewhile(is_number, reversed(headers)))[::-1]
    found = find_bands(headers)
    if 0 < len(last_numbers) < MANY_BANDS:
        positions = np.arange(len(headers) - len(last_numbers), len(headers))
        found = BandColumns(positions, loose_numbers(last_numbers))
    return [replace(_row_layout(grid, 0, headers, found), axis_is_named=True)] if found else []


def _in_rows(grid: Grid, top: list[list[str]], options: ReadOptions) -> Layout | None:
    """The reading under the line that has most bands."""
    layouts = []
    widths_of_word_lines = set()
    for row, cells in enumerate(top[: len(grid.lines) - 1]):
        found = find_bands(cells, options.unit)
        below = grid.row(row + 1)
        if found and len(found.bands) > 1 and _count_filled(cells) > _count_filled(below) / 2:
            # Under a full header of words, a few numbers are values.
            is_lab_line = len(cells) in widths_of_word_lines and len(found.bands) < MANY_BANDS
            if not is_lab_line and not _is_line_of_values(found, cells, below):
                layouts.append(_row_layout(grid, row, cells, found))
        elif _is_header_of_words(cells, below):
            widths_of_word_lines.add(len(below))
    return max(layouts, key=lambda layout: len(layout.bands.bands), default=None)


def _is_header_of_words(cells: list[str], below: list[str]) -> bool:
    is_full = _count_filled(cells) >= max(2, _count_filled(below) - 1)
    heads_values = any(map(is_number, below)) and id_column_among(below) is None
    return is_full and heads_values and not any(map(is_number, cells))


def _is_line_of_values(found: BandColumns, cells: list[str], below: list[str]) -> bool:
    """Whether supposed headers are just the first line of values: like the next line, and no regular grid."""
    if not is_number(cells[found.positions[0]]):
        return False
    is_like_next_line = is_similar_level(found.bands, loose_numbers(below, found.positions))
    is_too_small = np.median(found.bands) < MIN_MEDIAN_MICROMETRES
    return bool(is_like_next_line or is_too_small) and not is_regular(found.bands)


def _down_columns(grid: Grid, top: list[list[str]]) -> Layout | None:
    """The reading beside the first column of bands, of those named as an axis or else the leading ones."""
    middle = grid.row(len(grid.lines) // 2)
    named = set()
    for row in range(len(top)):
        cells = _aligned_headers(grid, row, len(middle))
        for position in {*range(min(len(cells), _MAX_LEADING_COLUMNS)), len(cells) - 1}:
            if role_of(cells[position]) == AXIS and not find_bands([cells[position]]):
                named.add(position)

    leading = next((position for position, cell in enumerate(top[-1]) if cell), 0)
    first_cells = grid.column(range(1, min(_END_LINES, len(grid.lines))), leading)
    if is_counter(first_cells) or leading < next(position for position, cell in enumerate(middle) if cell):
        leading += 1
    candidates = dict.fromkeys([*sorted(named), 0, leading])
    layouts = (_beside_axis(grid, axis, is_named=axis in named) for axis in candidates)
    return next(filter(None, layouts), None)


def _beside_axis(grid: Grid, axis: int, *, is_named: bool) -> Layout | None:
    rows = end_rows(range(len(grid.lines)))
    found = bands_down(grid, rows, axis)
    if found is None:
        return None
    found = _without_stray_ends(grid, found)
    block = range(found.positions[0], found.positions[-1] + 1)
    width = grid.width(block[0])
    n_seen = sum(row in block for row in rows)
    if width == 1 or len(found.bands) <= max(1, n_seen / 2):
        return None

    above = {row: _aligned_headers(grid, row, width) for row in range(block[0])}
    above = {row: cells for row, cells in above.items() if len(cells) > axis}
    named_rows = [row for row, cells in above.items() if names_an_axis(cells[axis])]
    header = _header_above(above, named_rows, axis, grid.row(block[0]))
    headers = above.get(header, [""] * width)
    layout = Layout("columns", header, headers, block, found, axis, axis_is_named=bool(named_rows))
    if is_named and header != NO_HEADER:
        cells = grid.column(block, axis)
        bands_repeat = len(set(cells)) < _MAX_DISTINCT_SHARE_IN_LONG_FORM * len(cells)
        if bands_repeat or (axis > 0 and id_column_among(headers) is not None):
            return replace(layout, kind="long", rows=range(header + 1, block.stop))
    return layout


def bands_down(grid: Grid, rows: Sequence[int], axis: int) -> BandColumns | None:
    """The bands in a column, with their lines as positions."""
    try:
        found = find_bands(grid.column(rows, axis))
    except ValueError:  # Several series, as only ids have.
        return None
    return found and replace(found, positions=np.array(rows)[found.positions])


def _without_stray_ends(grid: Grid, found: BandColumns) -> BandColumns:
    """Without the lines of a title or a footer that begin with a number, such as a count of the bands."""
    kept = np.arange(len(found.bands))
    for _ in ("start", "end"):
        while len(kept) > 2 and _is_stray(grid, found.positions[kept[:3]], found.bands[kept[:3]]):
            kept = kept[1:]
        kept = kept[::-1]
    return replace(found, positions=found.positions[kept], bands=found.bands[kept])


def _is_stray(grid: Grid, rows: Array, bands: Array) -> bool:
    """Whether the first of three lines neither continues the axis of the others nor holds values."""
    step, next_step = np.diff(bands)
    is_adjacent = abs(rows[1] - rows[0]) == 1
    if is_adjacent and (step * next_step == 0 or 0 < step / next_step <= _MAX_STEP_RATIO):
        return False
    cells = grid.row(rows[0])
    inner_cells = grid.row(rows[2])
    if _count_filled(cells) == 1:
        return not is_adjacent or rows[0] == 0 or len(cells) < len(inner_cells)
    if _is_mostly_numbers(inner_cells) and "".join(cells).isdigit():
        return not "".join(inner_cells).isdigit()
    return not _is_mostly_numbers(cells) and not is_adjacent


def _aligned_headers(grid: Grid, row: int, width: int) -> list[str]:
    """A line's cells, as the headers of `width` columns."""
    cells = grid.row(row)
    last_row = len(grid.lines) - 1
    could_be_r_header = row == 0 and len(cells) > 1 and all(cells) and cells[0] != str(last_row)
    if could_be_r_header and grid.has_unheaded_row_names(len(cells), [1, last_row]):
        return ["", *cells]
    if len(cells) <= width or not all(cells):
        return cells
    headers = cells[:1]
    for cell in cells[1:]:
        if _REST_OF_HEADER.fullmatch(cell):
            headers[-1] += f" {cell}"
        else:
            headers.append(cell)
    return headers


def _header_above(above: dict[int, list[str]], named_rows: list[int], axis: int, data: list[str]) -> int:
    """Which of the lines above the bands names the columns. Those below it hold units or lab values."""
    n_others = max(1, _count_filled(data) - 1)
    full = []
    for row, cells in above.items():
        n_labels = _count_filled(cells) - bool(cells[axis])
        is_sentence = _count_filled(cells) > len(data)
        is_setting = is_number(cells[-1]) and row != max(above)
        if n_labels > n_others / 2 and not (n_others == 1 and (is_sentence or is_setting)):
            full.append(row)

    named = [row for row in named_rows if row in full]
    if named:
        is_unit_row = named[-1] - 1 in named
        return named[-2] if is_unit_row else named[-1]
    if n_others == 1:
        # Above a single spectrum stand settings, two to a line, and only the last line can name it.
        return max(above) if above and max(above) in full else NO_HEADER
    full = [row for row in full if _count_filled(above[row]) <= len(data)] or full[-1:]
    with_ids = [row for row in full if not above[row][axis] or id_column_among([above[row][axis]])]
    return next(iter(with_ids + full), NO_HEADER)


def with_given_bands(grid: Grid, options: ReadOptions) -> Layout:
    """The reading in rows of a table whose headers do not give the bands that the user does."""
    wide_enough = (row for row in range(len(grid.lines)) if grid.width(row) >= len(options.bands))
    row = next(wide_enough, 0)
    cells = grid.row(row)
    found = given_band_columns(cells, options)
    band_cells = [cells[position] for position in found.positions]
    is_data = all(map(is_number, band_cells)) and not all(map(str.isdigit, band_cells))
    if is_data and row == 0:
        return _row_layout(grid, NO_HEADER, [""] * len(cells), found)
    return _row_layout(grid, row, cells, found)


def given_band_columns(headers: list[Any], options: ReadOptions) -> BandColumns:
    """The user's bands go to the largest family of like headers if that fits, or to the last columns."""
    bands = np.array(options.bands, float)
    if len(headers) < len(bands):
        raise ValueError(f"bands= lists {len(bands)} bands, but the table has only {len(headers)} columns.")
    # V1 and V2 both have the form V#.
    forms = pd.Series([re.sub(r"[-\d.,]+([eE]-?\d+)?", "#", str(header).strip()) for header in headers])
    family = np.flatnonzero(forms == forms.mode()[0])
    if len(family) > len(bands) + 1:
        raise ValueError(f"bands= lists {len(bands)} bands, but {len(family)} columns look like bands.")
    if MANY_BANDS <= len(family) < len(bands):
        raise ValueError(f"bands= lists {len(bands)} bands, but only {len(family)} columns look like bands.")
    positions = family if len(family) >= len(bands) else np.arange(len(headers))
    return BandColumns(positions[-len(bands) :], bands)
