"""Workbooks keep their cells in place, and a stray far cell costs nothing."""

import openpyxl
import pytest

import spectra as sp
from spectra.formats.tables.sheets import read_sheets


def write(path, cells, merged=()):
    book = openpyxl.Workbook()
    for address, value in cells.items():
        book.active[address] = value
    for cell_range in merged:
        book.active.merge_cells(cell_range)
    book.save(path)
    return path


@pytest.mark.parametrize("address", ["Z1048576", "XFD1048576"])
def test_a_far_cell_is_left_out_and_named(tmp_path, address):
    path = write(tmp_path / "t.xlsx", {"A1": "id", "B1": "som", "A2": "A", "B2": 1.5, address: "x"})
    with pytest.warns(sp.SpectraWarning, match=address):
        (grid,) = read_sheets(path)
    assert [grid.row(row) for row in range(len(grid.lines))] == [["id", "som"], ["A", "1.5"]]


def test_many_far_cells_are_refused(tmp_path):
    cells = {"A1": "id"} | {f"Z{row}": 1 for row in range(1_000_000, 1_000_030)}
    with pytest.raises(ValueError, match="30 cells far from its table"):
        read_sheets(write(tmp_path / "t.xlsx", cells))


@pytest.mark.filterwarnings("error")
def test_merged_cells_are_filled_down_in_a_table_away_from_the_corner(tmp_path):
    path = write(tmp_path / "t.xlsx", {"C3": "north", "D3": "A", "D4": "B"}, merged=["C3:C4"])
    (grid,) = read_sheets(path)
    assert grid.row(1) == ["", "", "north", "B"]
    assert grid.line_numbers.tolist() == [3, 4]
