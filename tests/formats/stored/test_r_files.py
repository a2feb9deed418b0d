"""Files that R wrote."""

import sys
from pathlib import Path

import pandas as pd
import pytest

import spectra as sp
from tests.formats.stored.invented import BANDS, VALUES, assert_is_invented
from tests.helpers import close

FOLDER = Path(__file__).parent / "r_files"
WITH_LAB_VALUES = [
    "matrix_column.rds",
    "workspace.RData",
    "list.rds",
    "wide.rds",
    "nested.rds",
    "filtered.rds",
]


@pytest.mark.parametrize("name", WITH_LAB_VALUES)
def test_spectra_come_with_their_ids_and_lab_values(name):
    assert_is_invented(sp.read(FOLDER / name))


@pytest.mark.parametrize("name", ["lab_in_other_order.rda", "named_vector.rds"])
def test_lab_values_with_ids_of_their_own_are_joined_by_them(name):
    assert_is_invented(sp.read(FOLDER / name))


@pytest.mark.parametrize("name", ["matrix.rds", "transposed.rds"])
def test_a_bare_matrix_is_read_either_way_round(name):
    assert_is_invented(sp.read(FOLDER / name), has_lab=False)


def test_a_sorted_lab_table_follows_its_row_numbers():
    assert sp.read(FOLDER / "sorted_lab.rda").samples["depth"].tolist() == [1, 2, 3, 4]


def test_factors_integers_and_dates_keep_their_meaning():
    samples = sp.read(FOLDER / "matrix_column.rds").samples
    assert samples["site"].fillna("").tolist() == ["north", "south", "", "north"]
    assert samples["depth"].fillna(0).tolist() == [10, 0, 30, 40]
    assert samples["day"].iloc[1] == pd.Timestamp("2020-02-01")


def test_two_matrices_are_a_question():
    with pytest.raises(sp.ReadError, match=r"spc.*smoothed.*sheet="):
        sp.read(FOLDER / "two_matrices.rds")


def test_sheet_names_the_matrix():
    assert_is_invented(sp.read(FOLDER / "two_matrices.rds", sheet="spc"))
    close(sp.read(FOLDER / "two_matrices.rds", sheet="two_matrices$smoothed"), VALUES / 2)


def test_a_matrix_without_an_axis_asks_for_bands():
    with pytest.raises(sp.ReadError, match="bands="):
        sp.read(FOLDER / "no_axis.rds")
    close(sp.read(FOLDER / "no_axis.rds", bands=BANDS), VALUES)


def test_a_lab_table_is_no_spectra():
    with pytest.raises(sp.ReadError, match="no table with bands"):
        sp.read(FOLDER / "lab_only.rds")


@pytest.mark.parametrize("name", ["matrix_column.rds", "transposed.rds", "workspace.RData"])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.98])
def test_a_file_cut_short_is_refused_by_name(tmp_path, name, share):
    data = (FOLDER / name).read_bytes()
    (tmp_path / name).write_bytes(data[: int(share * len(data))])
    with pytest.raises(sp.ReadError, match=name):
        sp.read(tmp_path / name)


def test_without_the_package_the_install_command_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "spectra.formats.stored.r_parser", None)
    with pytest.raises(sp.ReadError, match="pip install rdata"):
        sp.read(FOLDER / "matrix.rds")


def test_lab_values_may_come_from_an_r_file():
    assert_is_invented(sp.read(FOLDER / "matrix.rds", lab=FOLDER / "lab_only.rds"))
