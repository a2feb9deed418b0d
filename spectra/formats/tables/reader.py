"""Spectra from tables: delimited text and workbooks."""

from pathlib import Path

from spectra._utils.arguments import check_choice
from spectra._utils.messages import format_list
from spectra.formats.errors import NotSpectra
from spectra.formats.scans import ReadOptions, Scans
from spectra.formats.tables.column_tables import read_columns
from spectra.formats.tables.evidence import choose_layout
from spectra.formats.tables.grid import Grid
from spectra.formats.tables.layouts import Layout
from spectra.formats.tables.long_tables import read_long_form
from spectra.formats.tables.row_tables import read_rows
from spectra.formats.tables.sample_columns import attach_sample_columns
from spectra.formats.tables.sheets import read_sheets
from spectra.formats.tables.statements import EXPORT_SUFFIXES, apply_statements


def read_text(path: Path, options: ReadOptions) -> Scans:
    grid = Grid.from_file(path, options.encoding)
    stem = EXPORT_SUFFIXES.sub("", path.name)
    return scans_from_grid(grid, choose_layout(grid, options), options, stem)


def read_workbook(path: Path, options: ReadOptions) -> Scans:
    grids = {grid.name: grid for grid in read_sheets(path) if grid.lines}
    if options.sheet is not None:
        check_choice("sheet", options.sheet, grids)

    layouts = {}
    refusal = NotSpectra("it is empty.")
    for name, grid in grids.items():
        try:
            layouts[name] = choose_layout(grid, options)
        except NotSpectra as error:
            refusal = error
        except ValueError:
            if options.sheet in (None, name):
                raise

    with_many_bands = [name for name, layout in layouts.items() if layout.has_many_bands]
    if options.sheet:
        candidates = [name for name in layouts if name == options.sheet]
    else:
        candidates = with_many_bands or list(layouts)
    if not candidates:
        raise refusal
    if len(candidates) > 1:
        raise ValueError(
            f"the sheets {format_list(candidates)} all hold spectra. Choose one with read(..., sheet=...)."
        )

    chosen = candidates[0]
    scans = scans_from_grid(grids[chosen], layouts[chosen], options, path.stem)
    scans.lab_sheets = [
        grid for name, grid in grids.items() if name != chosen and name not in with_many_bands
    ]
    return scans


def scans_from_grid(grid: Grid, layout: Layout, options: ReadOptions, stem: str) -> Scans:
    """`stem` names the spectra that the table itself does not."""
    if layout.kind == "rows":
        scans, columns, labels = read_rows(grid, layout, options)
    elif layout.kind == "columns":
        scans, columns, labels = read_columns(grid, layout, options, stem)
    else:
        scans, columns, labels = read_long_form(grid, layout, options)
    apply_statements(scans, grid, layout, labels)
    scans.notes += grid.notes
    return attach_sample_columns(scans, columns, grid.decimal)
