"""What is written reads back the same, and text stays text."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import spectra as sp
from tests.formats.table_helpers import assert_same


@pytest.mark.parametrize("name", ["out.csv", "out.tsv.gz", "out.xlsx", "out.sli"])
def test_what_is_written_reads_back(dozen, tmp_path, name):
    ids = ["=1+1", "007", "a,b", 'q"{', "Å", "-1", "@x", "'=2", "7", "7", "1E5", "None"]
    spectra = sp.Spectra(
        dozen.values * 9, dozen.bands, unit="cm-1", quantity="kubelka_munk", samples=pd.DataFrame(index=ids)
    )
    spectra.save(tmp_path / name)
    assert_same(sp.read(tmp_path / name), spectra, lab=False)


@pytest.mark.parametrize(("index", "column"), [("core", "sample"), ("id", "id")])
def test_written_ids_are_not_confused_with_other_columns(dozen, tmp_path, index, column):
    dozen.replace(samples=dozen.samples.rename_axis(index).assign(**{column: "x"})).save(tmp_path / "t.csv")
    assert_same(sp.read(tmp_path / "t.csv"), dozen)


@pytest.mark.parametrize("bands", [[500], [1900, 1925]])
def test_few_bands_and_a_sample_named_total_read_back(tmp_path, bands):
    spectra = sp.Spectra(
        np.full((4, len(bands)), 0.2), bands, samples=pd.DataFrame(index=["a", "b", "c", "Total"])
    )
    spectra.save(tmp_path / "t.csv")
    assert_same(sp.read(tmp_path / "t.csv"), spectra, lab=False)


FORMULAS = pd.DataFrame({"=A1": [-1.5]}, ["=1+1"])


def test_a_formula_stays_text_in_a_workbook(tmp_path):
    sp.write_table(FORMULAS, tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert [cell.data_type for row in sheet for cell in row] == ["s", "s", "s", "n"]


def test_a_formula_stays_text_in_a_csv_file(tmp_path):
    sp.write_table(FORMULAS, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text("utf-8-sig").split() == ["id,'=A1", "'=1+1,-1.5"]
