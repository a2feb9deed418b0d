"""Sheets and blocks are merged cell by cell, in one unit."""

import numpy as np
import pandas as pd
import pytest

import spectra as sp

SCANS = pd.DataFrame({"id": list("ABCD"), "500": 0.1, "600": 0.2})
FIRST = [["id", "som"], ["A", 1.5], ["B", 2.5], ["C", 3.5], ["D", None]]


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        with pd.ExcelWriter(tmp_path / "lab.xlsx") as book:
            for name, rows in sheets.items():
                pd.DataFrame(rows).to_excel(book, sheet_name=name, header=False, index=False)
        return tmp_path / "lab.xlsx"

    return write


def test_a_second_sheet_fills_blanks_and_takes_nothing_away(workbook):
    lab = workbook(first=FIRST, repeats=[["id", "som"], ["C", 3.5], ["D", 4.5]])
    assert sp.read(SCANS, lab=lab).samples.to_dict("list") == {"som": [1.5, 2.5, 3.5, 4.5]}


@pytest.mark.filterwarnings("ignore::spectra.SpectraWarning")
@pytest.mark.parametrize("repeat", [3.9, "<0.3"])
def test_sheets_that_conflict_are_asked_about(workbook, repeat):
    lab = workbook(first=FIRST, repeats=[["id", "som"], ["C", repeat], ["D", 4.5]])
    with pytest.raises(ValueError, match=f"'C' has 3.5 in sheet 'first' and {repeat} in sheet 'repeats'"):
        sp.read(SCANS, lab=lab)


def test_limits_survive_a_merge(workbook):
    lab = workbook(
        one=[["id", "som"], ["A", "<0.3"], ["B", 2.5]], two=[["id", "som"], ["C", "<0.1"], ["D", 4]]
    )
    with pytest.warns(sp.SpectraWarning, match="som_below"):
        found = sp.read(SCANS, lab=lab).samples
    np.testing.assert_array_equal(found["som"], [np.nan, 2.5, np.nan, 4])
    np.testing.assert_array_equal(found["som_below"], [0.3, np.nan, 0.1, np.nan])


def test_a_value_and_a_limit_for_one_sample_conflict():
    lab = pd.DataFrame({"id": ["A", "A"], "som": ["<0.3", "2.5"]})
    with pytest.warns(sp.SpectraWarning), pytest.raises(ValueError, match="several rows"):
        sp.read(SCANS, lab=lab)


def test_remarks_that_differ_are_both_kept(workbook):
    lab = workbook(one=[["id", "by", "som"], ["A", "Ann", 1.5]], two=[["id", "by", "ph"], ["A", "Bo", 6.5]])
    with pytest.warns(sp.SpectraWarning, match="by_2"):
        found = sp.read(SCANS[:1], lab=lab).samples
    assert found.loc["A"].to_dict() == {"by": "Ann", "som": 1.5, "by_2": "Bo", "ph": 6.5}


def test_a_stated_lab_table_corrects_the_scans_and_keeps_their_values():
    lab = pd.DataFrame({"id": ["C", "D"], "som": [3.9, 4.5]})
    with pytest.warns(sp.SpectraWarning):
        found = sp.read(SCANS.assign(som=[1.5, 2.5, 3.5, 4.5]), lab=lab).samples
    assert found.to_dict("list") == {"som": [1.5, 2.5, 3.9, 4.5], "som_scans": [1.5, 2.5, 3.5, 4.5]}


def test_sheets_in_different_units_are_refused(workbook):
    lab = workbook(
        one=[["id", "som"], [None, "%"], ["A", 1.5]], two=[["id", "som"], [None, "g/kg"], ["B", 25]]
    )
    with pytest.raises(ValueError, match="'%' in sheet 'one', and 'g/kg' in sheet 'two'"):
        sp.read(SCANS, lab=lab)


@pytest.mark.parametrize("header", ["", "id,som\n", "\nID,SOM\n"])
def test_blocks_in_different_units_are_refused(tmp_path, header):
    (tmp_path / "lab.csv").write_text(f"id,som\n,%\nA,1.5\nB,2.5\n{header},g/kg\nC,35\nD,45\n")
    with pytest.raises(ValueError, match=r"lab\.csv.*'%' in the block at line 2, and 'g/kg'"):
        sp.read(SCANS, lab=tmp_path / "lab.csv")


def test_blocks_are_stacked_by_their_own_headers(tmp_path):
    text = "id,som,ph\n,g/kg,\nA,15,6\nB,25,7\nid,ph,som\n,,g kg-1\nC,8,35\nD,5,45\n"
    (tmp_path / "lab.csv").write_text(text)
    found = sp.read(SCANS, lab=tmp_path / "lab.csv").samples
    assert found.to_dict("list") == {"som": [15, 25, 35, 45], "ph": [6, 7, 8, 5]}


def test_lab_fractions_among_percent_are_refused():
    with pytest.raises(ValueError, match=r"'C', 'D'.*'clay'"):
        sp.read(SCANS, lab=pd.DataFrame({"id": list("ABCD"), "clay": [25, 31, 0.28, 0.35]}))


def test_one_column_of_two_levels_is_only_warned_of():
    with pytest.warns(sp.SpectraWarning, match="'C', 'D'.*'caco3'"):
        sp.read(SCANS, lab=pd.DataFrame({"id": list("ABCD"), "caco3": [25, 31, 0.28, 0.35]}))
