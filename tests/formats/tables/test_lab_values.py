"""Lab values as people type them."""

import pandas as pd
import pytest

import spectra as sp
from tests.formats.table_helpers import in_rows


@pytest.mark.parametrize("cell", ["<0.1", "n.d.", "-9999"])
def test_lab_cells_that_are_no_measurements_are_named(dozen, tmp_path, cell):
    frame = in_rows(dozen).astype({"som": object})
    frame.loc["Å3", "som"] = cell
    frame.to_csv(tmp_path / "t.csv")
    with pytest.warns(sp.SpectraWarning, match="Å3") as caught:
        found = sp.read(tmp_path / "t.csv")
    assert cell in str(caught[0].message)
    assert found.samples.som.isna().tolist() == [n == 3 for n in range(12)]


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


def read_column(tmp_path, name, cells):
    ids = [f"S{row}" for row in range(len(cells))]
    pd.DataFrame({"id": ids, name: cells}).to_csv(tmp_path / "lab.csv", sep=";", index=False)
    scans = pd.DataFrame({"id": ids, "500": 0.1, "600": 0.2})
    return sp.read(scans, lab=tmp_path / "lab.csv").samples[name].tolist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,2", "1,5", "2.125", "2,25"], 2.125),
        (["1.2", "1.5", "2,125", "2.25"], 2.125),
        (["850,5", "910,2", "2.125", "640"], 2125),
    ],
)
def test_a_cell_with_the_other_mark_is_judged_by_its_neighbours(tmp_path, cells, expected):
    assert read_column(tmp_path, "som", cells)[2] == expected


def test_a_cell_that_fits_neither_way_is_asked_about(tmp_path):
    with pytest.raises(ValueError, match=r"'2\.125' under 'p' could be 2125 or 2\.125"):
        read_column(tmp_path, "p", ["45,5", "61,2", "2.125"])


@pytest.mark.parametrize("name", ["plot", "Feld"])
def test_the_first_and_the_tenth_plot_stay_two_labels(tmp_path, name):
    assert read_column(tmp_path, name, ["1.1", "1.10", "2.1"]) == ["1.1", "1.10", "2.1"]


def test_measurements_with_a_closing_zero_stay_numbers(tmp_path):
    assert read_column(tmp_path, "som", ["1.1", "1.10", "2.35"]) == [1.1, 1.1, 2.35]
