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
