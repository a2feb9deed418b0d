"""Scans find their own sample's lab values, and no other's."""

import numpy as np
import pandas as pd
import pytest

import spectra as sp


def join(scans, lab_ids, **options):
    table = pd.DataFrame({"id": scans, "500": 0.1, "600": 0.2})
    return sp.read(
        table, lab=pd.DataFrame({"id": lab_ids, "som": np.arange(len(lab_ids)) + 1.0}), **options
    ).samples


@pytest.mark.parametrize(
    "scans", [["a1 ", "A12"], ["A1_rep2", "A12_rep2"], ["A1.1", "A12.1"], ["A100003.asd", "A1200003.asd"]]
)
def test_scans_find_their_samples(scans):
    assert join(scans, ["A1", "A12"])["som"].to_dict() == {"A1": 1, "A12": 2}


def test_a1_never_takes_the_scans_of_a12():
    with pytest.warns(sp.SpectraWarning) as caught:
        found = join(["A1_1", "A12", "A12_1"], ["A1", "B7"])
    assert found["som"].notna().tolist() == [True, False, False]
    assert "'A12'" in str(caught[0].message)
    assert "'B7'" in str(caught[1].message)


def test_leftover_row_numbers_never_pass_for_lab_ids():
    table = pd.DataFrame({"id": range(1, 7), "500": 0.1, "600": 0.2})
    lab = pd.DataFrame({"core": range(7, 0, -1), "som": [np.nan, 6, 5, 4, 3, 2, 1]}).dropna()
    with pytest.raises(ValueError, match=r"both the row numbers and 'core'.*id_column"):
        sp.read(table, lab=lab)
    assert sp.read(table, lab=lab, id_column="core").samples["som"].tolist() == [1, 2, 3, 4, 5, 6]


def test_near_misses_are_pointed_out():
    with pytest.warns(sp.SpectraWarning) as caught:
        join(["S-01", "S-04"], ["S-01", "S4"])
    assert "'S-04' and 'S4'" in str(caught[0].message)


def test_a_space_between_digits_divides():
    with pytest.warns(sp.SpectraWarning, match="A11"):
        assert join(["A1 1", "A1 2"], ["A1", "A11", "A12"])["som"].tolist() == [1, 1]


def test_a_column_of_both_tables_goes_before_row_numbers(tmp_path):
    pd.DataFrame({"Plot": [2, 0, 1], "500": 0.1, "600": 0.2}).to_csv(tmp_path / "t.csv")
    lab = pd.DataFrame({"Plot": [0, 1, 2], "som": [0.5, 1.5, 2.5]})
    assert sp.read(tmp_path / "t.csv", lab=lab).samples["som"].tolist() == [2.5, 0.5, 1.5]


def test_a_pattern_finds_the_id_within_a_name():
    assert join(["2019-A1-top"], ["A1"], id_pattern=r"-(\w+)-")["som"].to_dict() == {"A1": 1}


def test_lab_rows_that_contradict_each_other_are_refused():
    with pytest.raises(ValueError, match="'A1' have several rows"):
        join(["A1"], ["A1", "A1"])


def test_when_nothing_matches_both_sets_of_ids_are_shown():
    with pytest.raises(ValueError, match=r"No lab id matches.*'A1'.*'Z9'"):
        join(["A1"], ["Z9"])
