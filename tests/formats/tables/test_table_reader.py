"""Workbooks, and the tables that are refused."""

import numpy as np
import pandas as pd
import pytest
import xlwt

import spectra as sp
from tests.formats.table_helpers import assert_same


def test_workbooks_with_lab_values_on_another_sheet(dozen, tmp_path):
    sheets = {"lab": dozen.samples[::-1].reset_index(), "scans": dozen.to_frame(samples=False).reset_index()}
    old = xlwt.Workbook()
    with pd.ExcelWriter(tmp_path / "soils.xlsx") as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False, startrow=2, startcol=1)
            sheet = old.add_sheet(name)
            for (row, column), cell in np.ndenumerate(np.vstack([frame.columns, frame])):
                sheet.write(row, column, cell)
    old.save(tmp_path / "soils.xls")
    for name in ("soils.xlsx", "soils.xls"):
        assert_same(sp.read(tmp_path / name), dozen)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,a,b\nx,.1,.2\ny,.2,.3\n", "no wavelengths.*bands="),
        ("id,500,600\nx,.1,oops\ny,.2,.3\n", "line 2.*'oops'.*'600'"),
        ("id,500,600,700\nx,.1,.2,.3\ny,.2,.3\n", "line 3.*cut short"),
        ("id,2800,2900,3000\nx,.1,.2,.3\n", "nm or in cm-1"),
        ("", "empty"),
    ],
)
def test_refusals_name_the_file_and_the_cause(tmp_path, text, cause):
    path = tmp_path / "bad.csv"
    path.write_text(text)
    with pytest.raises(sp.ReadError, match=rf"bad\.csv.*{cause}"):
        sp.read(path)
