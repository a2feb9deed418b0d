"""Folders and patterns."""

import numpy as np
import pandas as pd
import pytest

import spectra as sp
from tests.helpers import close
from tests.reading.scan_helpers import BANDS, SOIL


def test_a_damaged_file_is_named_and_can_be_skipped(folder):
    (folder / "A2.asd").write_bytes((folder / "A2.asd").read_bytes()[:9000])
    with pytest.raises(sp.ReadError, match=r"A2\.asd.*skip_damaged"):
        sp.read(folder)
    with pytest.warns(sp.SpectraWarning, match=r"A2\.asd"):
        assert list(sp.read(folder, skip_damaged=True).samples.index) == ["A1", "A10"]


def test_files_with_the_same_header_are_named_after_themselves(tmp_path):
    for name in ("A1", "A2"):
        pd.DataFrame({"Wavelength": BANDS, "Spectrum 1": SOIL}).to_csv(tmp_path / f"{name}.csv", index=False)
    assert list(sp.read(tmp_path).samples.index) == ["A1", "A2"]


@pytest.fixture
def untidy_folder(folder):
    (folder / "Thumbs.db").write_bytes(b"\xd0\xcf\x11\xe0")
    (folder / "notes.txt").write_text("Lamp changed on Monday.\n")
    (folder / "lab.csv").write_text("Sample;SOM\na1;1,5\n A2 ;2,5\nA10;3\n")
    return folder


def test_files_come_in_natural_order_with_their_lab_values(untidy_folder):
    found = sp.read(untidy_folder, lab=untidy_folder / "lab.csv")
    close(found, np.outer([1.05, 1.1, 1.5], SOIL))
    assert found.samples["SOM"].tolist() == [1.5, 2.5, 3]
    assert found.samples["joins"].iloc[0] == "1000 1800"


@pytest.mark.parametrize("stray", ["Thumbs.db", "notes.txt", "lab.csv"])
def test_stray_files_are_named(untidy_folder, stray):
    assert stray in repr(sp.read(untidy_folder, lab=untidy_folder / "lab.csv"))


def test_a_pattern_gives_what_its_folder_does(untidy_folder):
    by_folder = sp.read(untidy_folder, lab=untidy_folder / "lab.csv")
    close(sp.read(str(untidy_folder / "*.asd")), by_folder)
