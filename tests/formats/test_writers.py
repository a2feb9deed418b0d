"""What is written reads back the same, and text stays text."""

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import spectra as sp
from tests.formats.table_helpers import assert_same


@pytest.mark.parametrize("name", ["out.csv", "out.tsv.gz", "out.xlsx", "out.parquet", "out.sli"])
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


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.parquet"])
def test_every_digit_reads_back(tmp_path, name):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(20, 100)) * 10.0 ** rng.integers(-30, 30, (20, 100))
    values[3, 4:7] = [np.nan, np.inf, -np.inf]
    sp.Spectra(values, np.arange(100) * 1.1 + 400, quantity="counts").save(tmp_path / name)
    np.testing.assert_array_equal(sp.read(tmp_path / name).values, values)


def test_parquet_has_the_columns_of_csv(dozen, tmp_path):
    dozen.save(tmp_path / "t.csv")
    dozen.save(tmp_path / "t.parquet")
    assert pl.read_parquet(tmp_path / "t.parquet").columns == list(pd.read_csv(tmp_path / "t.csv"))


def test_parquet_holds_text_as_text_and_numbers_as_numbers(tmp_path):
    table = pd.DataFrame({"plot": ["1.10", "=A1"], "som": [2.5, np.nan], "n": [1, 2], "mixed": [1.5, "<0.1"]})
    sp.write_table(table.set_axis(["007", "7"]), tmp_path / "t.parquet")
    assert pl.read_parquet(tmp_path / "t.parquet").rows() == [
        ("007", "1.10", 2.5, 1, "1.5"),
        ("7", "=A1", None, 2, "<0.1"),
    ]


def test_parquet_refuses_a_lab_column_named_like_a_band(tmp_path):
    spectra = sp.Spectra([[0.1, 0.2]], [500, 600], samples=pd.DataFrame({"500": [1]}))
    with pytest.raises(ValueError, match="two columns named '500'"):
        spectra.save(tmp_path / "t.parquet")
