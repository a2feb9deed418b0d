"""Find how a table holds its spectra: in rows, in columns or in long form."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from spectra._utils.arrays import Array, evenly_spaced
from spectra._utils.ids import id_column_among
from spectra.bands.headers import MANY_BANDS, BandColumns, find_bands
from spectra.formats.errors import NotSpectra
from spectra.formats.scans import ReadOptions
from spectra.formats.tables.cells import is_number
from spectra.formats.tables.grid import Grid

AXIS_NAME = re.compile(
    r"(?i)\W*(wave[\W_]?(length|number|len|num)s?|wellen\w+|longueur.*|x_axis.*|wvl|wl|wn|lambda|λ|bands?|"
    r"variable|nm|nanomet\w+|[uµμ]m|microns?|cm\W{0,2}1|cm⁻¹|波长|波数)([\W_].*)?"
)
NO_HEADER = -1
_MAX_PREAMBLE_LINES = 120
_MAX_AXIS_POSITION = 40
# Fewer lines than this cannot be the bands of spectra that stand in many columns.
_MIN_LINES_FOR_COLUMNS = 6
# In long form each band is listed again for each scan.
_MAX_DISTINCT_SHARE_IN_LONG_FORM = 0.6
# A header named like ids speaks for rows, unless the columns are this many times smoother.
_SMOOTHER_TO_OVERRULE_IDS = 3
# Smaller numbers are bands only in µm, and could as well be values or sample numbers.
_MIN_SURE_BAND = 100
_MIN_MEDIAN_MICROMETRES = 0.35
# Smoothness is judged in a block from the middle of the table.
_PROBED_BANDS = 60
_PROBED_SPECTRA = 20


@dataclass
class Layout:
    """`header` is a row, or NO_HEADER. `axis` is the column of bands, unless the spectra are in rows."""

    kind: Literal["rows", "columns", "long"]
    header: int
    bands: BandColumns
    axis: int = 0

    @property
    def has_many_bands(self) -> bool:
        return len(self.bands.bands) >= MANY_BANDS


def find_layout(grid: Grid, options: ReadOptions) -> Layout:
    if not grid.lines:
        raise NotSpectra("it is empty.")
    _add_header_for_row_names(grid)

    in_rows = _as_rows(grid, options)
    by_axis_name = _by_axis_name(grid, in_rows)
    if by_axis_name:
        return by_axis_name
    if in_rows and in_rows.has_many_bands and len(grid.lines) < _MIN_LINES_FOR_COLUMNS:
        return in_rows

    in_columns = _as_columns(grid, options)
    if in_rows and in_columns:
        return _smoother_of(grid, in_rows, in_columns)
    if in_rows:
        return in_rows
    if in_columns and not _is_table_of_numbered_samples(grid, in_columns):
        return in_columns
    raise NotSpectra(
        "no wavelengths were found in its header or its first column. Name the band columns by wavelength "
        "(350, 351, …), or give them as read(..., bands=range(350, 2501))."
    )


def _add_header_for_row_names(grid: Grid) -> None:
    headers = grid.row(0)
    last_row = len(grid.lines) - 1
    is_header_of_words = len(headers) > 1 and all(headers) and not any(map(is_number, headers))
    if is_header_of_words and grid.has_unheaded_row_names(len(headers), [min(1, last_row), last_row]):
        grid.lines[0] = grid.delimiter + grid.lines[0]


def _as_rows(grid: Grid, options: ReadOptions) -> Layout | None:
    """The layout if some line is a header of bands."""
    last_row = len(grid.lines) - 1
    best = None
    for row in range(min(_MAX_PREAMBLE_LINES, len(grid.lines))):
        cells = grid.row(row)
        below = grid.row(min(row + 1, last_row))
        found = find_bands(cells, options.unit) if len(cells) > 1 else None
        if found and not _is_first_data_line(found, cells, below) and len(cells) > len(below) / 2:
            if best is None or len(found.bands) > len(best.bands.bands):
                best = Layout("rows", row, found)
            if len(found.bands) >= MANY_BANDS or len(found.bands) > len(cells) / 2:
                break
        filled = [cell for cell in cells if cell]
        is_mostly_numbers = len(filled) > 2 and sum(map(is_number, filled)) > len(filled) / 2
        if is_mostly_numbers and len(cells) >= len(below):
            break
    # A title that mentions one number is no header.
    if best is None or len(best.bands.bands) <= 1 or best.header == last_row:
        return None
    return best


def _is_first_data_line(found: BandColumns, cells: list[str], below: list[str]) -> bool:
    """Whether supposed headers are just the first line of values: like the next line, and no regular grid."""
    if not is_number(cells[found.positions[0]]):
        return False
    cells_below = [below[position] for position in found.positions if position < len(below)]
    numbers_below = [float(cell.replace(",", ".")) for cell in cells_below if is_number(cell)]
    median = np.median(found.bands)
    is_like_next_line = bool(numbers_below) and 0.2 < np.median(numbers_below) / median < 5
    if not (is_like_next_line or median < _MIN_MEDIAN_MICROMETRES):
        return False
    return not _is_regular(found.bands, may_be_shuffled=found.bands.min() > _MIN_SURE_BAND)


def _is_regular(bands: Array, *, may_be_shuffled: bool) -> bool:
    """Whether numbers run one way, but for a few detector overlaps, in steps of like size."""
    if len(bands) < 3:
        return len(bands) == 2 and bool(bands.min() > _MIN_SURE_BAND)
    if may_be_shuffled and len(np.unique(bands)) == len(bands):
        bands = np.sort(bands)
    steps = np.diff(bands) * np.sign(bands[-1] - bands[0])
    max_steps_back = min(8, len(steps) // 50)
    if np.sum(steps <= 0) > max_steps_back:
        return False
    # Even steps in nm are uneven in cm-1, and the other way round.
    reciprocal_steps = steps / bands[1:] / bands[:-1]
    small, large = np.percentile([steps, reciprocal_steps], [10, 90], axis=1, method="nearest")
    return bool((large < 8 * small).any())


def _by_axis_name(grid: Grid, in_rows: Layout | None) -> Layout | None:
    """The layout if a header such as "Wavelength" stands above a column of bands."""
    n_searched = in_rows.header + 1 if in_rows else _MAX_PREAMBLE_LINES
    n_searched = min(n_searched, len(grid.lines) - 1)
    n_positions = 1 if in_rows and in_rows.has_many_bands else _MAX_AXIS_POSITION
    for row in reversed(range(n_searched)):
        for position, name in enumerate(grid.row(row)[:n_positions]):
            if AXIS_NAME.fullmatch(name):
                layout = _under_axis_name(grid, row, position, in_rows)
                if layout:
                    return layout
    return None


def _under_axis_name(grid: Grid, header: int, position: int, in_rows: Layout | None) -> Layout | None:
    headers = grid.row(header)
    cells = _cells_below(grid, header, position)
    filled = [cell for cell in cells if cell]
    distinct = list(dict.fromkeys(filled))
    found = find_bands(distinct)
    if not found or len(found.bands) <= max(1, len(distinct) / 2) or len(headers) == 1:
        return None

    bands_repeat = len(distinct) < _MAX_DISTINCT_SHARE_IN_LONG_FORM * len(filled)
    if bands_repeat or (position > 0 and id_column_among(headers) is not None):
        return Layout("long", header, found, position)

    # In the corner of a table in rows, the name may be that of the header, and stand above sample numbers.
    is_corner = in_rows is not None and in_rows.header == header and position == 0
    if is_corner and not _is_regular(found.bands, may_be_shuffled=True):
        return None
    if _is_units_row(grid, header, position):
        header -= 1
    found = find_bands(_cells_below(grid, header, position))
    assert found is not None
    return Layout("columns", header, found, position)


def _cells_below(grid: Grid, header: int, position: int) -> list[str]:
    return grid.column(range(header + 1, len(grid.lines)), position)


def _filled_cells_after(grid: Grid, row: int, position: int) -> list[str]:
    return [cell for cell in grid.row(row)[position + 1 :] if cell]


def _is_units_row(grid: Grid, row: int, position: int) -> bool:
    """Whether one word stands above all spectra, under a line that gives each a name."""
    if row == 0:
        return False
    here = _filled_cells_after(grid, row, position)
    above = _filled_cells_after(grid, row - 1, position)
    return len(set(here)) <= 1 and len(set(above)) > 1 and len(above) >= len(here)


def _as_columns(grid: Grid, options: ReadOptions) -> Layout | None:
    """The layout if the first filled column holds bands."""
    middle = grid.row(len(grid.lines) // 2)
    axis = next((position for position, cell in enumerate(middle) if cell), 0)
    n_spectra = len(middle) - axis - 1
    if n_spectra == 0:
        return None
    cells = grid.column(range(len(grid.lines)), axis)
    found = find_bands(cells, options.unit)
    if not found or len(found.bands) <= len(cells) / 2:
        return None
    if not _is_regular(found.bands, may_be_shuffled=found.bands.min() > _MIN_SURE_BAND):
        return None

    first_band_row = found.positions[0]
    full_rows = (
        row for row in range(first_band_row) if len(_filled_cells_after(grid, row, axis)) > n_spectra / 2
    )
    header = next(full_rows, NO_HEADER)
    if n_spectra == 1 and header != NO_HEADER:
        # Above a single spectrum stand settings, two to a line, and only the last line can name it.
        header = first_band_row - 1
    below_header = replace(found, positions=found.positions - header - 1)
    return Layout("columns", header, below_header, axis)


def _smoother_of(grid: Grid, in_rows: Layout, in_columns: Layout) -> Layout:
    """Sample numbers can look like wavelengths, but only a spectrum is smooth."""
    block = _block_of_numbers(grid, _middle_band_rows(in_columns), _middle_positions(in_rows.bands))
    roughness_across = np.abs(np.diff(block, axis=1)).mean()
    roughness_down = np.abs(np.diff(block, axis=0)).mean()
    if id_column_among(grid.row(in_rows.header)) is not None:
        is_in_columns = roughness_down < roughness_across / _SMOOTHER_TO_OVERRULE_IDS
    else:
        is_in_columns = in_columns.header == NO_HEADER or roughness_down < roughness_across
    return in_columns if is_in_columns else in_rows


def _is_table_of_numbered_samples(grid: Grid, in_columns: Layout) -> bool:
    """Whether the supposed bands are sample numbers, as in a lab table."""
    if in_columns.header == NO_HEADER or _has_smooth_columns(grid, in_columns):
        return False
    axis_header = grid.row(in_columns.header)[in_columns.axis : in_columns.axis + 1]
    return id_column_among(axis_header) is not None or len(grid.lines) < MANY_BANDS


def _has_smooth_columns(grid: Grid, layout: Layout) -> bool:
    """Whether, in most columns, neighbours differ by far less than the column's spread."""
    rows = _middle_band_rows(layout)
    n_spectra = grid.width(rows[0]) - layout.axis - 1
    block = _block_of_numbers(grid, rows, layout.axis + 1 + evenly_spaced(n_spectra, _PROBED_SPECTRA))
    mean_steps = np.abs(np.diff(block, axis=0)).mean(axis=0)
    is_smooth = mean_steps < 0.5 * block.std(axis=0)
    return bool(is_smooth.mean() > 0.7)


def _middle_positions(found: BandColumns) -> Array:
    """The positions of the middle bands, in order of wavelength."""
    positions = found.positions[np.argsort(found.bands)]
    start = max(0, len(positions) // 2 - _PROBED_BANDS // 2)
    return positions[start : start + _PROBED_BANDS]


def _middle_band_rows(layout: Layout) -> Array:
    return layout.header + 1 + _middle_positions(layout.bands)


def _block_of_numbers(grid: Grid, rows: Array, positions: Array) -> Array:
    """The cells as numbers, with 0 for any that is none."""
    block = []
    for row in rows:
        cells = grid.row(row)
        chosen = [cells[position] if position < len(cells) else "" for position in positions]
        block.append([float(cell.replace(",", ".")) if is_number(cell) else 0 for cell in chosen])
    return np.array(block)
