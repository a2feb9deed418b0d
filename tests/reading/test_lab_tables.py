"""The header of a laboratory's table is found."""

import pandas as pd

import spectra as sp
from tests.formats.table_helpers import assert_same


def test_merged_cells_and_a_header_of_two_rows(dozen, tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    for row in [["Sample", "Site", "Chemistry"], [None, None, "som", "ph", "clay"]]:
        book.active.append(row)
    for number, (name, *values) in enumerate(dozen.samples.itertuples()):
        book.active.append([name, {0: "North", 6: "South"}.get(number), *values])
    for cells in ("A1:A2", "B1:B2", "C1:E1", "B3:B8", "B9:B14"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "lab.xlsx")
    found = sp.read(dozen.to_frame(samples=False), lab=tmp_path / "lab.xlsx")
    assert_same(found, dozen)
    assert found.samples["Site"].tolist() == ["North"] * 6 + ["South"] * 6


def test_a_lab_table_of_one_property_under_no_id_header(folder):
    pd.DataFrame({"som": [1.5, 2.5, 3.5]}, ["A1", "A2", "A10"]).to_csv(folder / "lab.csv")
    assert sp.read(folder, lab=folder / "lab.csv").samples["som"].tolist() == [1.5, 2.5, 3.5]


def test_row_names_as_r_writes_them_are_ids(folder):
    (folder / "lab.csv").write_text('"som","ph"\n"A1",1.5,6\n"A2",2.5,7\n"A10",3.5,8\n')
    assert sp.read(folder, lab=folder / "lab.csv").samples["som"].tolist() == [1.5, 2.5, 3.5]
