"""Not every column is a sample."""

import numpy as np
import pandas as pd
import pytest

import spectra as sp
from tests.helpers import close

BANDS = np.arange(400.0, 1000, 20)
SOIL = 0.4 - 0.3 * np.exp(-(BANDS - 400) / 300)
DARK = np.full(len(BANDS), 900.0)
WHITE = 30000 - (BANDS - 700) ** 2 / 10
COUNTS = DARK + SOIL * (WHITE - DARK)


def read(tmp_path, columns):
    pd.DataFrame(columns, pd.Index(BANDS, name="Wavelength")).to_csv(tmp_path / "t.csv")
    return sp.read(tmp_path / "t.csv")


@pytest.mark.parametrize(
    "columns",
    [
        {"Sample": COUNTS, "Dark": DARK, "Reference": WHITE, "Reflectance": SOIL},
        {"a": WHITE, "b": SOIL, "c": DARK, "d": COUNTS},
        {"Mean": SOIL, "SD": SOIL / 50},
        {"Baseline": SOIL * 0 + 1, "pit 1": SOIL},
        {"pit 1": SOIL, "Wavenumber": 1e7 / BANDS, "Channel": np.arange(len(BANDS))},
    ],
)
def test_only_the_sample_is_read(tmp_path, columns):
    close(read(tmp_path, columns).values, [SOIL])


def test_a_note_names_what_is_left_out(tmp_path):
    assert "'Dark' (dark)" in repr(read(tmp_path, {"Dark": DARK, "pit 1": SOIL}))


def test_a_reference_alone_is_read(tmp_path):
    close(read(tmp_path, {"Reference": WHITE}).values, [WHITE])


@pytest.mark.parametrize("name", ["Wavelength 2", "x2"])
def test_a_different_axis_is_refused(tmp_path, name):
    with pytest.raises(sp.ReadError, match="second, different axis"):
        read(tmp_path, {"pit 1": SOIL, name: BANDS + 5, "pit 2": SOIL})


def test_a_column_of_remarks_is_left_out_by_name(tmp_path):
    with pytest.warns(sp.SpectraWarning, match="'Remarks'"):
        close(read(tmp_path, {"pit 1": SOIL, "Remarks": "checked"}).values, [SOIL])
