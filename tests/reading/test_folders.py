"""Many files, and joining their lab values."""

import numpy as np
import pandas as pd
import pytest

import spectra as sp
from tests.helpers import close, write_asd

BANDS = np.arange(350.0, 2501)
SOIL = 0.4 - 0.35 * np.exp(-(BANDS - 350) / 400)


@pytest.fixture
def folder(tmp_path):
    for number in (10, 2, 1):
        write_asd(tmp_path / f"A{number}.asd", SOIL * (1 + number / 20))
    return tmp_path


def test_natural_order_and_strays(folder):
    (folder / "Thumbs.db").write_bytes(b"\xd0\xcf\x11\xe0")
    (folder / "notes.txt").write_text("Lamp changed on Monday.\n")
    (folder / "lab.csv").write_text("Sample;SOM\na1;1,5\n A2 ;2,5\nA10;3\n")
    found = sp.read(folder, lab=folder / "lab.csv")
    close(found, np.outer([1.05, 1.1, 1.5], SOIL))
    assert found.samples["SOM"].tolist() == [1.5, 2.5, 3] and found.samples["joins"].iloc[0] == "1000 1800"
    assert all(name in repr(found) for name in ("Thumbs.db", "notes.txt", "lab.csv"))
    close(sp.read(str(folder / "*.asd")), found)


def test_counts_are_never_called_reflectance(folder):
    assert sp.read(write_asd(folder / "raw.asd", SOIL, referenced=False)).quantity == "counts"
    with pytest.raises(sp.ReadError, match=r"counts in .*raw\.asd"):
        sp.read(folder)


def test_a_damaged_file_is_named_and_can_be_skipped(folder):
    (folder / "A2.asd").write_bytes((folder / "A2.asd").read_bytes()[:9000])
    with pytest.raises(sp.ReadError, match=r"A2\.asd.*skip_damaged"):
        sp.read(folder)
    with pytest.warns(sp.SpectraWarning, match=r"A2\.asd"):
        assert list(sp.read(folder, skip_damaged=True).samples.index) == ["A1", "A10"]


def test_drift_is_evened_out_and_other_grids_are_refused(tmp_path):
    def write(name, bands):
        np.savetxt(tmp_path / name, np.column_stack([bands, bands / 5000]), delimiter=",")

    write("a.dpt", np.arange(4000, 600, -2.0))
    write("b.dpt", np.arange(4000, 600, -2.0) - 0.3)
    found = sp.read(tmp_path)
    close(found, [found.bands / 5000] * 2)
    assert "grids differ slightly" in repr(found)
    write("c.dpt", np.arange(4000, 600, -4.0))
    with pytest.raises(sp.ReadError, match=r"850 bands.*c\.dpt"):
        sp.read(tmp_path)


def joined(scans, lab_ids, **options):
    table = pd.DataFrame({"id": scans, "500": 0.1, "600": 0.2})
    return sp.read(
        table, lab=pd.DataFrame({"id": lab_ids, "som": np.arange(len(lab_ids)) + 1.0}), **options
    ).samples


@pytest.mark.parametrize(
    "scans", [["a1 ", "A12"], ["A1_rep2", "A12_rep2"], ["A1.1", "A12.1"], ["A100003.asd", "A1200003.asd"]]
)
def test_scans_find_their_samples(scans):
    assert joined(scans, ["A1", "A12"])["som"].to_dict() == {"A1": 1, "A12": 2}


def test_a1_never_takes_the_scans_of_a12():
    with pytest.warns(sp.SpectraWarning) as caught:
        found = joined(["A1_1", "A12", "A12_1"], ["A1", "B7"])
    assert found["som"].notna().tolist() == [True, False, False]
    assert "'A12'" in str(caught[0].message) and "'B7'" in str(caught[1].message)


def test_a_pattern_conflicts_and_no_match():
    assert joined(["2019-A1-top"], ["A1"], id_pattern=r"-(\w+)-")["som"].to_dict() == {"A1": 1}
    with pytest.raises(ValueError, match="'A1' have several rows"):
        joined(["A1"], ["A1", "A1"])
    with pytest.raises(ValueError, match=r"No lab id matches.*'A1'.*'Z9'"):
        joined(["A1"], ["Z9"])


def test_leftover_row_numbers_never_pass_for_lab_ids():
    table = pd.DataFrame({"id": range(1, 7), "500": 0.1, "600": 0.2})
    lab = pd.DataFrame({"core": range(7, 0, -1), "som": [np.nan, 6, 5, 4, 3, 2, 1]}).dropna()
    with pytest.raises(ValueError, match=r"both the row numbers and 'core'.*id_column"):
        sp.read(table, lab=lab)
    assert sp.read(table, lab=lab, id_column="core").samples["som"].tolist() == [1, 2, 3, 4, 5, 6]


def test_near_misses_are_pointed_out():
    with pytest.warns(sp.SpectraWarning) as caught:
        joined(["S-01", "S-04"], ["S-01", "S4"])
    assert "'S-04' and 'S4'" in str(caught[0].message)


@pytest.mark.parametrize(
    "text",
    [
        "id;som;site\n1.1;3.512;Ames, IA\n1.2;1.534;Ames, IA\n",
        "id;som\n1.1;3,512\n1.2;1,534\n",
        "id,som\nunit,%\n1.1,3.512\n1.2,1.534\n",
    ],
)
def test_other_cells_do_not_decide_what_a_lab_value_is(tmp_path, text):
    (tmp_path / "lab.csv").write_text(text)
    found = sp.read(pd.DataFrame({"id": ["1.1", "1.2"], "500": 0.1, "600": 0.2}), lab=tmp_path / "lab.csv")
    assert found.samples["som"].tolist() == [3.512, 1.534]


def test_a_lab_table_of_one_property_under_no_id_header(folder):
    pd.DataFrame({"som": [1.5, 2.5, 3.5]}, ["A1", "A2", "A10"]).to_csv(folder / "lab.csv")
    assert sp.read(folder, lab=folder / "lab.csv").samples["som"].tolist() == [1.5, 2.5, 3.5]


def test_a_space_between_digits_divides():
    with pytest.warns(sp.SpectraWarning, match="A11"):
        assert joined(["A1 1", "A1 2"], ["A1", "A11", "A12"])["som"].tolist() == [1, 1]


def test_a_column_of_both_tables_goes_before_row_numbers(tmp_path):
    pd.DataFrame({"Plot": [2, 0, 1], "500": 0.1, "600": 0.2}).to_csv(tmp_path / "t.csv")
    lab = pd.DataFrame({"Plot": [0, 1, 2], "som": [0.5, 1.5, 2.5]})
    assert sp.read(tmp_path / "t.csv", lab=lab).samples["som"].tolist() == [2.5, 0.5, 1.5]


def test_files_with_the_same_header_are_named_after_themselves(tmp_path):
    for name in ("A1", "A2"):
        pd.DataFrame({"Wavelength": BANDS, "Spectrum 1": SOIL}).to_csv(tmp_path / f"{name}.csv", index=False)
    assert list(sp.read(tmp_path).samples.index) == ["A1", "A2"]
