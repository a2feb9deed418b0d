"""The columns to join by are chosen by evidence, named in the display, and asked for where in doubt."""

import pandas as pd
import pytest

import spectra as sp

SOM = [1.5, 2.5, 3.5, 4.5]


def scans(**columns):
    return pd.DataFrame({**columns, "500": 0.1, "600": 0.2})


def test_equal_names_settle_a_tie_and_the_display_names_them():
    lab = pd.DataFrame({"Lab ID": [1, 2, 3, 4], "Sample": [4, 3, 2, 1], "som": SOM})
    soils = sp.read(scans(Sample=[1, 2, 3, 4]), lab=lab)
    assert soils.samples["som"].tolist() == SOM[::-1]
    assert "by 'Sample', matched to the scans' 'Sample'" in repr(soils)


@pytest.mark.parametrize(("stated", "expected"), [("Lab ID", SOM), ("Plot", SOM[::-1])])
def test_two_keys_that_disagree_are_asked_about(stated, expected):
    lab = pd.DataFrame({"Lab ID": [1, 2, 3, 4], "som": SOM, "Plot": [4, 3, 2, 1]})
    with pytest.raises(ValueError, match="id_column='Lab ID' or id_column='Plot'"):
        sp.read(scans(Sample=[1, 2, 3, 4]), lab=lab)
    assert sp.read(scans(Sample=[1, 2, 3, 4]), lab=lab, id_column=stated).samples["som"].tolist() == expected


def test_running_numbers_never_beat_the_column_of_the_same_name_silently():
    lab = pd.DataFrame({"Lab ID": [1, 2, 3, 4], "Sample": [4, 13, 12, 11], "som": SOM})
    with pytest.raises(ValueError, match="'Lab ID' and 'Sample'"):
        sp.read(scans(Sample=[1, 2, 3, 4]), lab=lab)


def test_two_keys_that_agree_raise_no_question():
    lab = pd.DataFrame({"Lab ID": [1, 2, 3, 4], "Plot": [1, 2, 3, 4], "som": SOM})
    assert sp.read(scans(Sample=[1, 2, 3, 4]), lab=lab).samples["som"].tolist() == SOM


def test_the_column_that_matches_most_wins():
    lab = pd.DataFrame({"ID": ["A", "x", "y", "z"], "client": list("DCBA"), "som": SOM})
    assert sp.read(scans(id=list("ABCD")), lab=lab).samples["som"].tolist() == SOM[::-1]


def test_a_column_of_the_scans_can_be_the_key():
    lab = pd.DataFrame({"barcode": ["k4", "k3", "k2", "k1"], "som": SOM})
    soils = sp.read(scans(id=list("ABCD"), bag=["k1", "k2", "k3", "k4"]), lab=lab)
    assert soils.samples["som"].to_dict() == dict(zip("ABCD", SOM[::-1], strict=True))


def test_a_table_of_sites_makes_no_replicates():
    sites = pd.DataFrame({"site": ["north", "south"], "rain": [400, 700]})
    soils = sp.read(scans(id=list("ABCD"), site=["north", "north", "south", "south"]), lab=sites)
    assert soils.samples["rain"].to_dict() == {"A": 400, "B": 400, "C": 700, "D": 700}


def test_a_samples_values_never_spread_over_its_site():
    lab = pd.DataFrame({"Sample": ["x", "y"], "site": ["north", "south"], "som": [1.5, 2.5]})
    with pytest.raises(ValueError, match="No lab id matches"):
        sp.read(scans(id=list("ABCD"), site=["north", "north", "south", "south"]), lab=lab)


def test_measurements_are_no_ids():
    lab = pd.DataFrame({"Sample": ["x", "y"], "clay": [2, 1]})
    with pytest.raises(ValueError, match="No lab id matches"):
        sp.read(scans(id=[1, 2]), lab=lab)
