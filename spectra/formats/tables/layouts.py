"""Find how a table holds its spectra: in rows, in columns or in long form."""

import re
from dataclasses import dataclass

import numpy as np

from spectra._utils.arrays import Array, evenly_spaced
from spectra._utils.ids import id_column_among
from spectra.bands.headers import MANY_BANDS, BandColumns, find_bands
from spectra.formats.scans import NotSpectra, Options
from spectra.formats.tables.cells import is_number
from spectra.formats.tables.grid import Grid

AXIS_NAME = re.compile(
    r"(?i)\W*(wave[\W_]?(length|number|len|num)s?|wellen\w+|longueur.*|x_axis.*|wvl|wl|wn|lambda|λ|bands?|"
    r"variable|"
    r"nm|nanomet\w+|[uµμ]m|microns?|cm\W{0,2}1|cm⁻¹|波长|波数)([\W_].*)?"
)
_LONGEST_PREAMBLE = 120


@dataclass
class Layout:
    """`header` is a line, or -1 for none. `axis` is the column of bands, unless the spectra are in rows."""

    kind: str
    header: int
    bands: BandColumns | None = None
    axis: int = 0


def find_layout(grid: Grid, options: Options) -> Layout:
    if not grid.lines:
        raise NotSpectra("it is empty.")
    first, second, last = (grid.row(min(at, len(grid.lines) - 1)) for at in (0, 1, len(grid.lines)))
    if (
        len(second) == len(last) == len(first) + 1 > 2
        and second[-1]
        and all(first)
        and not any(map(is_number, first))
    ):
        # R writes no header above its row names.
        grid.lines[0] = grid.delimiter + grid.lines[0]
    in_rows = _in_rows(grid, options)
    if named := _with_named_axis(grid, in_rows):
        return named
    if in_rows and in_rows.bands and len(in_rows.bands.bands) >= MANY_BANDS and len(grid.lines) < 6:
        return in_rows
    in_columns = _in_columns(grid, options)
    if in_rows and in_columns:
        # Sample numbers can look like wavelengths, but only a spectrum is smooth.
        across, down = _roughness(grid, in_rows, in_columns)
        by_name = id_column_among(grid.row(in_rows.header)) is not None
        return (
            in_columns
            if (down < across / 3 if by_name else in_columns.header < 0 or down < across)
            else in_rows
        )
    if in_columns and in_columns.header >= 0 and not _is_smooth(grid, in_columns):
        names = grid.row(in_columns.header)[in_columns.axis :]
        if id_column_among(names[:1]) is not None or len(grid.lines) < MANY_BANDS:
            in_columns = None
    if layout := in_rows or in_columns:
        return layout
    raise NotSpectra(
        "no wavelengths were found in its header or its first column. Name the band columns by wavelength "
        "(350, 351, …), or give them as read(..., bands=range(350, 2501))."
    )


def _in_rows(grid: Grid, options: Options) -> Layout | None:
    best = None
    for line in range(min(_LONGEST_PREAMBLE, len(grid.lines))):
        cells, below = grid.row(line), grid.row(min(line + 1, len(grid.lines) - 1))
        numbers = np.mean([is_number(cell) for cell in cells if cell] or [False])
        found = find_bands(cells, options.unit) if len(cells) > 1 else None
        if found and not _is_data(found, cells, below) and len(cells) > len(below) / 2:
            best = (
                best
                if best and best.bands and len(best.bands.bands) >= len(found.bands)
                else Layout("rows", line, found)
            )
            if len(found.bands) >= MANY_BANDS or len(found.bands) > len(cells) / 2:
                break
        if numbers > 0.5 and len(cells) >= len(below) and sum(map(bool, cells)) > 2:
            break
    # A title that mentions one number is no header.
    return (
        best
        if best and best.bands and len(best.bands.bands) > 1 and best.header + 1 < len(grid.lines)
        else None
    )


def _is_data(found: BandColumns, cells: list[str], below: list[str]) -> bool:
    """Whether supposed headers are just the first line of values: like the next line, and no regular grid."""
    if not is_number(cells[found.positions[0]]):
        return False
    under = [
        float(below[at].replace(",", "."))
        for at in found.positions
        if at < len(below) and is_number(below[at])
    ]
    alike = bool(under) and 0.2 < np.median(under) / np.median(found.bands) < 5
    return bool(alike or np.median(found.bands) < 0.35) and not _is_regular(
        found.bands, shuffled=found.bands.min() > 100
    )


def _is_regular(bands: Array, *, shuffled: bool = False) -> bool:
    if len(bands) < 3:
        return len(bands) == 2 and bool(bands.min() > 100)
    if shuffled and len(np.unique(bands)) == len(bands):
        bands = np.sort(bands)
    steps = np.diff(bands) * np.sign(bands[-1] - bands[0])
    # Even steps in nm are uneven in cm-1, and the other way round.
    low, high = np.percentile([steps, steps / bands[1:] / bands[:-1]], [10, 90], axis=1, method="nearest")
    return bool(np.sum(steps <= 0) <= min(8, len(steps) // 50) and (high < 8 * low).any())


def _with_named_axis(grid: Grid, in_rows: Layout | None) -> Layout | None:
    last = min(in_rows.header + 1 if in_rows else _LONGEST_PREAMBLE, len(grid.lines) - 1)
    wide = in_rows and in_rows.bands and len(in_rows.bands.bands) >= MANY_BANDS
    for line in reversed(range(last)):
        for position, name in enumerate(grid.row(line)[:40]):
            if not AXIS_NAME.fullmatch(name) or (position and wide):
                continue
            cells = grid.column(range(line + 1, len(grid.lines)), position)
            distinct = list(dict.fromkeys(filter(None, cells)))
            found = find_bands(distinct)
            if found and len(found.bands) > max(1, len(distinct) / 2) and len(grid.row(line)) > 1:
                repeats = len(distinct) < 0.6 * np.count_nonzero(cells)
                if repeats or (position and id_column_among(grid.row(line)) is not None):
                    return Layout("long", line, found, position)
                if not (
                    in_rows
                    and in_rows.header == line
                    and not position
                    and not _is_regular(found.bands, shuffled=True)
                ):
                    line -= _is_units_row(grid, line, position)
                    cells = grid.column(range(line + 1, len(grid.lines)), position)
                    return Layout("columns", line, find_bands(cells), position)
    return None


def _is_units_row(grid: Grid, line: int, position: int) -> bool:
    """Whether one word stands above all spectra, under a line that gives each a name."""
    here, above = (list(filter(None, grid.row(max(at, 0))[position + 1 :])) for at in (line, line - 1))
    return line > 0 and len(set(here)) <= 1 < len(set(above)) and len(above) >= len(here)


def _in_columns(grid: Grid, options: Options) -> Layout | None:
    middle = grid.row(len(grid.lines) // 2)
    position = next((number for number, cell in enumerate(middle) if cell), 0)
    cells = grid.column(range(len(grid.lines)), position)
    found = find_bands(cells, options.unit) if len(middle) > position + 1 else None
    if (
        not found
        or len(found.bands) <= len(cells) / 2
        or not _is_regular(found.bands, shuffled=found.bands.min() > 100)
    ):
        return None
    wide = (
        n
        for n in range(found.positions[0])
        if sum(map(bool, grid.row(n)[position + 1 :])) > (len(middle) - position - 1) / 2
    )
    header = next(wide, -1)
    if len(middle) == position + 2 and header >= 0:
        # Above a single spectrum stand settings, two to a line, and only the last line can name it.
        header = found.positions[0] - 1
    return Layout(
        "columns",
        header,
        BandColumns(found.positions - header - 1, found.bands, found.unit, found.quantity),
        position,
    )


def _block(grid: Grid, rows: Array, columns: Array) -> Array:
    cut = [grid.row(row) for row in rows]
    cells = [[row[at] if at < len(row) else "" for at in columns] for row in cut]
    return np.array(
        [[float(cell.replace(",", ".")) if is_number(cell) else 0 for cell in row] for row in cells]
    )


def _band_rows(layout: Layout) -> Array:
    assert layout.bands is not None
    rows = (layout.header + 1 + layout.bands.positions)[np.argsort(layout.bands.bands)]
    return rows[max(0, len(rows) // 2 - 30) :][:60]


def _roughness(grid: Grid, in_rows: Layout, in_columns: Layout) -> tuple[float, float]:
    assert in_rows.bands is not None
    columns = in_rows.bands.positions[np.argsort(in_rows.bands.bands)]
    block = _block(grid, _band_rows(in_columns), columns[max(0, len(columns) // 2 - 30) :][:60])
    return np.abs(np.diff(block, axis=1)).mean(), np.abs(np.diff(block, axis=0)).mean()


def _is_smooth(grid: Grid, layout: Layout) -> bool:
    rows = _band_rows(layout)
    width = len(grid.row(rows[0])) - layout.axis - 1
    block = _block(grid, rows, layout.axis + 1 + evenly_spaced(width, 20))
    return bool(np.mean(np.abs(np.diff(block, axis=0)).mean(axis=0) < 0.5 * block.std(axis=0)) > 0.7)
