"""Different soils in different files never become replicates."""

import numpy as np
import pandas as pd
import pytest

import spectra as sp
from tests.reading.scan_helpers import BANDS, SOIL


@pytest.fixture
def two_folders(tmp_path):
    for name, level in {"north/1": 1, "north/2": 1.1, "south/1": 1.2}.items():
        path = tmp_path / f"{name}.txt"
        path.parent.mkdir(exist_ok=True)
        np.savetxt(path, np.column_stack([BANDS, SOIL * level]))
    return tmp_path / "*" / "*.txt"


def table(ids, **lab):
    spectra = pd.DataFrame(np.outer(np.linspace(1, 1.2, len(ids)), SOIL[::50]), columns=BANDS[::50])
    return pd.concat([pd.DataFrame({"id": ids, **lab}), spectra], axis=1)


def test_equal_names_in_different_folders_are_different_samples(two_folders):
    assert sp.read(two_folders).samples.index.tolist() == ["north/1", "north/2", "south/1"]


def test_a_pattern_makes_them_replicates(two_folders):
    assert sp.read(two_folders, id_pattern="[^/]+$").samples.index.tolist() == ["1", "2", "1"]


def test_tables_whose_values_conflict_hold_different_soils(tmp_path):
    table(["A", "B"], som=[1.5, 2.5]).to_csv(tmp_path / "a.csv", index=False)
    table(["A", "B"], som=[1.5, 3.5]).to_csv(tmp_path / "b.csv", index=False)
    with pytest.warns(sp.SpectraWarning, match="'B'"):
        assert sp.read(tmp_path).samples.index.tolist() == ["A", "B (a.csv)", "A", "B (b.csv)"]


def test_each_workbook_has_its_own_lab_sheet(tmp_path):
    for name, som in {"a": [1.5, 2.5], "b": [3.5, 4.5]}.items():
        with pd.ExcelWriter(tmp_path / f"{name}.xlsx") as book:
            table([1, 2]).to_excel(book, sheet_name="spectra", index=False)
            pd.DataFrame({"id": [1, 2], "som": som}).to_excel(book, sheet_name="lab", index=False)
    found = sp.read(tmp_path).samples
    assert found["som"].tolist() == [1.5, 2.5, 3.5, 4.5]
    assert found.index.is_unique
